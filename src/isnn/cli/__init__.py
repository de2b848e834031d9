"""The `isnn` command. arguments.py declares what each subcommand takes, and the module of its name carries it out.

That module is imported only when its command runs. Importing them all would take `isnn --help` from 0.1 s to 1.3 s.
"""

import sys
from importlib import import_module
from inspect import Signature, get_annotations, signature
from typing import Any

import typer
from typer.core import TyperCommand

from isnn.cli import workflow
from isnn.cli.arguments import Doctor, Embed, Evaluate, Example, Fit, Inspect, Methods, Predict
from isnn.cli.method_list import ListsMethods
from isnn.io.console import reporting
from isnn.io.processes import own_process

_HELP = """Classify subgraphs, and reproduce the paper "Implicit Subgraph Neural Network" (ISNN).

A subgraph is a collection of nodes in one large graph, such as the genes of a pathway in a network of proteins. Those
nodes are its members. From subgraphs whose class you know, isnn learns to give a class to new ones.

To try it, write a small dataset and evaluate it:

\b
  isnn example my_data
  isnn evaluate my_data --out result

`isnn COMMAND --help` describes a command, and `isnn methods` lists the methods.
"""

app = typer.Typer(
    help=_HELP,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _add_command(name: str, declared: type, kind: type[TyperCommand] = TyperCommand) -> None:
    def command(**given: Any) -> None:
        with reporting():
            import_module(f"isnn.cli.{name}").run(declared(**given))

    # Typer takes the options from the signature. The command's own come first, and then those that it inherits.
    own = get_annotations(declared)
    parameters = sorted(signature(declared).parameters.values(), key=lambda parameter: parameter.name not in own)
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    app.command(name, cls=kind, help=declared.__doc__)(command)


_add_command("inspect", Inspect)
_add_command("fit", Fit, ListsMethods)
_add_command("evaluate", Evaluate, ListsMethods)
_add_command("predict", Predict)
_add_command("embed", Embed)
_add_command("methods", Methods)
_add_command("example", Example)
_add_command("doctor", Doctor)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(workflow.workflow)


def main() -> None:
    own_process()
    # A name that the terminal can't show must not end a command.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    app()
