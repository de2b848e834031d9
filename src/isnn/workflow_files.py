"""Where the workflow's own files are: inside an installed package, or beside the source in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
WORKFLOW_ROOT = _PACKAGE / "packaged" if (_PACKAGE / "packaged").is_dir() else _PACKAGE.parents[1]
