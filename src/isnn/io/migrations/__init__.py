"""Brings what an earlier release stored to today's layout as it is read. No other module knows an earlier layout.

Format version 1 has two layouts. That of release 60eb5c4 lacks the versions of the code, the hashes of a user's files,
and a few keys. That of d7af78b differs from version 2 in its configs and in the arrays of two methods. In version 2,
which 9ad9860 wrote, the methods that are fitted once kept their models in other places than they do in version 3.
A graph had no repeats then, and `auto` described hubs and categories in another way, which its models keep.
"""

from isnn.io.files import FORMAT_VERSION, check_version
from isnn.io.migrations.arrays import read_checkpoint, read_model_arrays, read_times, upgrade_dataset_info
from isnn.io.migrations.configs import upgrade_archive_config, upgrade_config
from isnn.io.migrations.estimators import upgrade_classifier_state, upgrade_embedding_state
from isnn.io.migrations.runs import (
    UNKNOWN_VERSION,
    dataset_as_begun,
    read_model_description,
    read_settings,
    read_workflow_run,
    set_aside_if_unsound,
    upgrade_archive_file,
    upgrade_run,
)

__all__ = [
    "FORMAT_VERSION",
    "UNKNOWN_VERSION",
    "check_version",
    "dataset_as_begun",
    "read_checkpoint",
    "read_model_arrays",
    "read_model_description",
    "read_settings",
    "read_times",
    "read_workflow_run",
    "set_aside_if_unsound",
    "upgrade_archive_config",
    "upgrade_archive_file",
    "upgrade_classifier_state",
    "upgrade_config",
    "upgrade_dataset_info",
    "upgrade_embedding_state",
    "upgrade_run",
]
