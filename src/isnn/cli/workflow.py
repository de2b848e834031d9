"""The command `isnn workflow`."""

import os
import sys
from pathlib import Path

import typer

from isnn.workflow_files import WORKFLOW_ROOT


def workflow(context: typer.Context) -> None:
    """Run the paper's experiments, on its datasets or on yours.

    This starts the Snakemake workflow that comes with isnn, which writes results/ and reports/ in the current folder.
    All arguments go to Snakemake, and `snakemake --help` lists them. With none but --cores, it runs the whole paper,
    which takes days. Add -n to see first what would run, and for how long.

    \b
    Examples:
      isnn workflow --cores all --config preset=demo
      isnn workflow table2 --cores all --config datasets=my_data seeds=3
      isnn workflow progress --cores 1
    """
    root = WORKFLOW_ROOT
    arguments = [*context.args, "--snakefile", str(root / "workflow" / "Snakefile")]
    # A shipped profile can be named as it is in a checkout.
    for place, argument in enumerate(arguments):
        if argument.startswith("profiles/") and not Path(argument).exists() and (root / argument).is_dir():
            arguments[place] = str(root / argument)
    if not any(argument.startswith("--workflow-profile") for argument in arguments):
        arguments += ["--workflow-profile", str(root / "profiles" / "default")]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments])
