import os

from isnn.io.processes import own_process

# This must come before torch's import.
own_process()

import pytest  # noqa: E402
import torch  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

# Tests run side by side, one to a core.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)
# No test may depend on what another left behind, or write into the home folder.
os.environ["ISNN_CACHE"] = "off"
# The tests start hundreds of processes. Without bytecode, each would compile all that it imports anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def pytest_collection_modifyitems(items):
    """The folders of quick tests come last, so that no core waits for a slow file at the end."""
    quick = ("data", "evaluation", "graph", "nn", "readers", "stats")
    items.sort(key=lambda item: item.path.parent.name in quick)
