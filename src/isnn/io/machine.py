"""How much memory and how many cores a process may use here."""

import os
from collections.abc import Iterator
from pathlib import Path

from threadpoolctl import threadpool_info

from isnn.errors import InputError


def allowed_cores() -> int:
    """Return the cores that this process may have, by its affinity and by the quota of a container or a job."""
    # Commands that never ask for cores are spared this import.
    from joblib import cpu_count

    return cpu_count()


def usable_cores() -> int:
    """Return the allowed cores, or fewer if OMP_NUM_THREADS says so. OpenMP reads that as a list, outermost first."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked):
        return min(int(asked), allowed_cores())
    return allowed_cores()


def threads_of_blas() -> int:
    """A run sets its limit on threads for BLAS. Code that starts threads of its own keeps to the same limit."""
    return min((pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"), default=1)


def machine_bytes() -> int:
    """Return the memory of this machine, or less where a container or a cluster's job sets a limit."""
    if given := os.environ.get("ISNN_MEMORY_MB"):
        if not given.strip().isdecimal():
            raise InputError(f"ISNN_MEMORY_MB must be a whole number of megabytes, not {given!r}.")
        return int(given) * 10**6
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *control_group_limits(Path("/"))])


def control_group_limits(root: Path) -> Iterator[int]:
    """Yield the memory limit of each control group around this process, in bytes. /proc and /sys are under `root`."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers == "":  # Version 2 has one hierarchy for all controllers.
            name = "memory.max"
        elif "memory" in controllers.split(","):  # Version 1 has one for each.
            name = "memory.limit_in_bytes"
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            path = root / "sys/fs/cgroup" / controllers / folder / name
            if path.is_file() and (limit := path.read_text().strip()).isdecimal():
                yield int(limit)
