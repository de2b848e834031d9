"""Take a job's seeds through one stage."""

from pathlib import Path
from typing import Any

from job_setup import config_of, job_inputs_of, logged, resources_of

from isnn.runs.devices import one_device
from isnn.study.execute import resources_for, run_stage

snakemake: Any

with logged(snakemake):
    inputs = job_inputs_of(snakemake, earlier_stages=["precomputed", "pretrained", "hybrid_graph"])
    with one_device(resources_for(inputs.job, resources_of(snakemake))) as resources:
        output = Path(snakemake.output[0])
        run_stage(snakemake.params.stage, inputs, output, resources, config_of(snakemake).saved_models)
