"""Store a dataset's own node features, take those of an archive that `reuse` names, or pretrain some."""

from pathlib import Path
from typing import Any

from job_setup import archives_of, dataset_of, logged, resources_of

from isnn.data.dataset import read_prepared
from isnn.io.files import read_arrays, write_arrays
from isnn.runs.features import write_features

snakemake: Any

with logged(snakemake):
    output = Path(snakemake.output[0])
    dataset = read_prepared(Path(snakemake.input[0]))
    pretraining = dataset_of(snakemake).pretraining
    in_archives = (archive.features_file(dataset.sha256, pretraining) for archive in archives_of(snakemake))
    if archived := next(filter(None, in_archives), None):
        write_arrays(output, *read_arrays(archived))
    else:
        write_features(output, dataset, pretraining.settings, resources_of(snakemake))
