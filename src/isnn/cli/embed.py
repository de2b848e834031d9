"""The command `isnn embed`."""

import sys

from threadpoolctl import threadpool_limits

from isnn.cli.arguments import Embed
from isnn.io.console import counted
from isnn.io.files import check_outputs, write_csv
from isnn.io.machine import usable_cores
from isnn.readers.dataset_files import InputFiles
from isnn.readers.layout import split_sheet
from isnn.readers.options import CommandOptions
from isnn.runs.embedding import fit_embedding, wanted_parts


def run(given: Embed) -> None:
    wanted = wanted_parts(given.parts)
    files = InputFiles(given.data_dir, CommandOptions.from_attributes(given).without_labels())
    check_outputs([given.out], [split_sheet(file.path)[0] for file in files.files])
    contents = files.read_contents(needs_labels=False)
    with threadpool_limits(usable_cores()):
        embedding = fit_embedding(contents, wanted)
    names = [subgraph.name for subgraph in contents.subgraphs]
    columns = embedding.column_names
    write_csv(given.out, ["subgraph", *columns], zip(names, *embedding.fitted.T, strict=True))
    print(f"{given.out} has {len(columns):,} numbers for each of {counted(len(names), 'subgraph')}.", file=sys.stderr)
