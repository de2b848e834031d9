"""Importing this puts a checkout's own library first, as the Snakefile does, and sets the process up for it."""

import sys
from pathlib import Path
from types import TracebackType


def _print_unless_ctrl_c(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """Ctrl-C can reach a job while it still imports the library, before `logged` is there to end it in a sentence."""
    if kind is not KeyboardInterrupt:
        sys.__excepthook__(kind, error, traceback)


sys.excepthook = _print_unless_ctrl_c

if (library := Path(__file__).resolve().parents[1] / "src").is_dir():
    sys.path.insert(0, str(library))

from isnn.io.processes import own_process  # noqa: E402

own_process()
