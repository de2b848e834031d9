"""The command `isnn example`."""

from isnn.cli.arguments import Example
from isnn.data.example import gene_sets, write_example
from isnn.data.payments_example import payment_cases
from isnn.render.text import listed


def run(given: Example) -> None:
    tables = payment_cases() if given.payments else gene_sets()
    write_example(given.folder, tables)
    print(f"{given.folder} now has {listed(list(tables))}.")
