"""The largest input that is accepted. Anything larger is refused before the memory is asked for."""

from pathlib import Path
from zipfile import ZipFile

from isnn.errors import InputError
from isnn.io.machine import machine_bytes

FILE_BYTES = 4_000_000_000
LINE_BYTES = 50_000_000
# Each limit, and the least that a run's peak grows by for each one more, in bytes.
# Once all sizes are known, runs/memory.py has an estimate for each method.
LIMITS = {
    "nodes": (50_000_000, 150),
    "edges": (200_000_000, 45),
    "subgraphs": (1_000_000, 1_000),
    "memberships": (50_000_000, 100),
    "classes": (2_000, 500_000),
    "feature values": (1_000_000_000, 8),
}
# Readers check their counts as they go, and any machine has this much.
_BYTES_OF_ANY_MACHINE = 1_000_000_000


def check(what: str, count: int, where: object) -> None:
    limit, bytes_each = LIMITS[what]
    need = count * bytes_each
    if count > limit:
        raise InputError(
            f"{where} has at least {count:,} {what}, and the limit is {limit:,}. "
            f"It would need about {need / 1e9:,.1f} GB of memory."
        )
    if need > _BYTES_OF_ANY_MACHINE and need > (have := machine_bytes()):
        raise InputError(
            f"{where} has at least {count:,} {what}, which need about {need / 1e9:,.1f} GB of memory, and this machine "
            f"has {have / 1e9:,.1f} GB. To try anyway, set the environment variable ISNN_MEMORY_MB to more megabytes."
        )


def check_file(path: Path, size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(f"{path} holds at least {size:,} bytes, and the limit is {FILE_BYTES:,}.")


def check_archive(path: Path, archive: ZipFile) -> None:
    """The sizes that an archive declares can be trusted, because zipfile reads no further."""
    check_file(path, sum(member.file_size for member in archive.infolist()))
