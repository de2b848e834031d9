"""The command `isnn doctor`."""

import sys

from isnn.cli.arguments import Doctor
from isnn.doctor.examination import examine
from isnn.io.console import counted
from isnn.study.config import load_config, overrides_from
from isnn.study.plan import make_plan
from isnn.workflow_files import WORKFLOW_ROOT


def run(given: Doctor) -> None:
    overrides = overrides_from(given.configfile or [], given.settings or [])
    config = load_config(WORKFLOW_ROOT / "config.yaml", WORKFLOW_ROOT / "workflow/presets", overrides)
    problems = 0
    for finding in examine(make_plan(config).selected(), given.downloads):
        problems += finding.level == "problem"
        print(f"{finding.level:9}{finding.text}", flush=True)
        if finding.remedy:
            print(f"{'':9}{finding.remedy}")
    print(f"Found {counted(problems, 'problem') if problems else 'no problem'} for the preset {config.preset}.")
    if problems:
        sys.exit(1)
