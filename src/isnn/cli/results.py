"""The printing that `isnn fit` and `isnn evaluate` share."""

import textwrap

import typer

from isnn.evaluation.caveats import Answer


def command_words(context: typer.Context) -> list[str]:
    """Return the command again, without what only says on which hardware it ran."""
    words = ["isnn", context.info_name or ""]
    arguments_first = sorted(context.command.params, key=lambda parameter: parameter.param_type_name == "option")
    for parameter in arguments_first:
        value = context.params[parameter.name or ""]
        if value == parameter.default or parameter.name in ("jobs", "device"):
            continue
        flag = parameter.opts[0]
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, bool):
                words.append(flag if item else parameter.secondary_opts[0])
            else:
                words += [flag, str(item)] if flag.startswith("-") else [str(item)]
    return words


def print_answers(answers: list[Answer]) -> None:
    for answer in answers:
        print(textwrap.fill(f"{answer.lead} {answer.detail}", 100, break_on_hyphens=False))
        print(f"    {answer.command}\n" if answer.command else "")
