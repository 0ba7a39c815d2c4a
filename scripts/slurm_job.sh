#!/bin/bash
# An example Slurm job. Submit it from a folder that all the nodes share:
#
#     sbatch slurm_job.sh data.csv diagnosis
#
# evo finds the nodes and their cores by itself, and reaches them by ssh. At the time limit the
# search saves and stops; the same command then resumes it.
#
#SBATCH --job-name=evo
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=1G
#SBATCH --time=04:00:00
#SBATCH --signal=B:TERM@60
#SBATCH --requeue

set -e
source .venv/bin/activate

# exec lets Slurm's signal reach evo, and there is no srun: evo starts its own workers.
# For a script of your own: exec evo launch my_search.py
exec evo select "$1" --target "$2" --backend scoop --out results/slurm-run
