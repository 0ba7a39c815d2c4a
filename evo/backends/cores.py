"""How many cores this process may use."""

import os


def usable_cores() -> int:
    """Count as joblib does, up to a Slurm job's share, which not every site enforces."""
    import joblib

    cores = joblib.cpu_count()
    return min(cores, int(os.environ.get("SLURM_CPUS_ON_NODE", cores)))
