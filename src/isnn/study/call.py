"""What one call of Snakemake was asked to do. Only this file reads Snakemake's `workflow` object."""

import os
import re
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from isnn.errors import InputError, RunError
from isnn.study.config import Config, load_config, with_names_as_typed

WORKFLOW_PID = "ISNN_WORKFLOW_PID"
"""This variable of the environment tells a script which process started it, so that it ends if that one is killed."""


class Call:
    """Snakemake learns its executor and what is forced only after it has read the rules, so ask those no sooner."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    def tie_scripts_to_this_process(self) -> None:
        os.environ[WORKFLOW_PID] = str(os.getpid())

    def load_config(self, root: Path, overrides: Mapping[str, Any]) -> Config:
        """Lay Snakemake's `config`, which has the user's values alone, over config.yaml and the preset."""
        files = self._workflow.overwrite_configfiles
        typed = with_names_as_typed(overrides, files, self._workflow.config_settings.config_args)
        return load_config(root / "config.yaml", root / "workflow/presets", typed)

    @property
    def runs_locally(self) -> bool:
        """Whether this process starts the jobs on its own machine. On a cluster's node it is itself a job."""
        return self._workflow.is_main_process and self._workflow.local_exec

    @property
    def submits_to_slurm(self) -> bool:
        return self._workflow.is_main_process and self._workflow.executor_plugin.name == "slurm"

    @property
    def uses_conda(self) -> bool:
        return bool(self._workflow.deployment_settings.deployment_method)

    @property
    def cores(self) -> int:
        return self._workflow.cores

    @property
    def jobs(self) -> int | None:
        """The value of `--jobs`, unless it stands for `--cores`."""
        return self._workflow.nodes

    @property
    def gpu_limit(self) -> int | None:
        """The N of `--resources gpu=N`, if that is given."""
        return self._workflow.global_resources.get("gpu").value

    def default_resource(self, name: str) -> str | None:
        """Return what a site's profile sets under `default-resources`, unless it is computed for each job."""
        defaults = self._workflow.resource_settings.default_resources or {}
        if name not in defaults:
            return None
        literal = re.fullmatch(r"""'([^']*)'|"([^"]*)"|([\w,.-]+)""", str(defaults[name].raw))
        return literal[literal.lastindex or 0] if literal else None

    @cached_property
    def _forced(self) -> set[str]:
        """The rules and files that are named to be forced."""
        settings = self._workflow.dag_settings
        return {*settings.forcerun, *(settings.targets if settings.forcetargets else ())}

    def forces(self, *names: str) -> bool:
        """Say whether one of those rules or files is forced."""
        return self._workflow.dag_settings.forceall or not self._forced.isdisjoint(names)

    @cached_property
    def may_redo_finished_work(self) -> bool:
        """Whether anything is forced. Without the shipped profiles, a changed script or list of inputs counts too."""
        settings = self._workflow.dag_settings
        triggers = {trigger.name for trigger in settings.rerun_triggers}
        return bool(settings.forceall or settings.forcetargets or settings.forcerun or triggers - {"MTIME", "PARAMS"})


def refuse(error: InputError | RunError) -> NoReturn:
    """End the call with one sentence. Snakemake would print an exception with its traceback."""
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2 if isinstance(error, InputError) else 1)
