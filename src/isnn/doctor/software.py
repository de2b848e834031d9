"""Python and the libraries."""

import platform
import shlex
import sys
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, requires, version

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from isnn.doctor.finding import Finding
from isnn.workflow_files import WORKFLOW_ROOT

_CONSTRAINTS = WORKFLOW_ROOT / "envs/constraints.txt"
_SHOWN = ("torch", "torch-geometric", "numpy", "scipy", "scikit-learn", "gensim", "snakemake")


def pip_install(*arguments: str, python: str = sys.executable) -> str:
    return shlex.join([python, "-m", "pip", "install", *arguments])


def tested_versions() -> dict[str, str]:
    pins = (line.split("==") for line in _CONSTRAINTS.read_text().splitlines() if "==" in line)
    return {canonicalize_name(name): pinned for name, pinned in pins}


def check_software() -> Iterator[Finding]:
    yield Finding("ok", f"Python {platform.python_version()} on {platform.system()} {platform.machine()}.")
    if not _installed("isnn"):
        yield Finding("problem", "isnn is not installed.", f"Run: {pip_install('--editable', str(WORKFLOW_ROOT))}")
        return
    yield Finding("ok", ", ".join(f"{name} {_installed(name)}" for name in ("isnn", *_SHOWN) if _installed(name)) + ".")
    tested, untested = tested_versions(), []
    for needed in (one for one in map(Requirement, requires("isnn") or ()) if not one.marker):
        found, pinned = _installed(needed.name), tested.get(canonicalize_name(needed.name))
        if not found or not needed.specifier.contains(found, prereleases=True):
            remedy = f"Run: {pip_install('--constraint', str(_CONSTRAINTS), str(needed))}"
            yield Finding("problem", f"isnn needs {needed}, and {found or 'none'} is installed.", remedy)
        elif pinned and found.partition("+")[0] != pinned:
            untested.append(f"{needed.name} {found} ({pinned})")
    if untested:
        yield Finding(
            "note",
            f"These packages are not at the versions that isnn was tested with, which are in brackets: "
            f"{', '.join(untested)}.",
        )


def _installed(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None
