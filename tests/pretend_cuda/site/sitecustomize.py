"""With this folder on PYTHONPATH, the workflow's jobs and the probe of the GPUs get the pretend GPU too."""

import sys
from pathlib import Path

if sys.orig_argv[-1].endswith(("stage.py", "features.py", "gpu_probe.py")):
    sys.path.append(str(Path(__file__).parents[2]))
    import pretend_cuda

    pretend_cuda.install()
