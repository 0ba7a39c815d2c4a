#!/bin/bash
# An example Slurm job. Submit it from a folder that all the nodes share, with the size you want:
#
#     sbatch --nodes=4 --cpus-per-task=16 --mem-per-cpu=1G slurm_job.sh data.csv diagnosis [FLAGS]
#
# evo starts a worker for each of the job's CPUs. When Slurm stops the job, the search saves; a
# requeued job resumes it, as does the same command.
#
#SBATCH --job-name=evo
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --time=04:00:00
#SBATCH --signal=B:TERM@60
#SBATCH --requeue
#SBATCH --open-mode=append

set -e
if [ -f .venv/bin/activate ]; then source .venv/bin/activate; fi

# exec lets Slurm's signal reach evo. Put no srun before it: evo calls srun for its workers.
# For a script of your own: exec evo launch my_search.py
exec evo select "$1" --target "$2" --backend scoop --out results/slurm-run "${@:3}"
