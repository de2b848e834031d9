# The stages of a run. A job loops over its seeds, and its output lists their folders in results/runs/.


rule precompute:
    """What a method computes once before training, such as SubGNN's similarities."""
    input:
        job_data,
    output:
        "results/jobs/{dataset}/{job}/precompute.json",
    log:
        "results/logs/precompute/{dataset}/{job}.log",
    conda:
        "../../envs/cpu.yaml"
    threads: settings.threads
    resources:
        **SLURM,
        mem_mb=memory,
        runtime=runtime_of(lambda job: 1000),
    params:
        job=job_json,
        stage="precompute",
    script:
        "../../scripts/stage.py"


rule pretrain:
    """Train with an empty E_s."""
    input:
        job_data,
        precomputed,
    output:
        "results/jobs/{dataset}/{job}/pretrain.json",
    log:
        "results/logs/pretrain/{dataset}/{job}.log",
    conda:
        training_environment
    threads: settings.threads
    resources:
        **SLURM,
        gpu=GPUS,
        mem_mb=memory,
        runtime=runtime_of(lambda job: plan.work(job) / 3),
    params:
        job=job_json,
        stage="pretrain",
    script:
        "../../scripts/stage.py"


rule hybrid_graph:
    """Build E_s from the pretrained embeddings."""
    input:
        job_data,
        rules.pretrain.output,
    output:
        "results/jobs/{dataset}/{job}/hybrid_graph.json",
    log:
        "results/logs/hybrid_graph/{dataset}/{job}.log",
    conda:
        "../../envs/cpu.yaml"
    threads: settings.threads
    resources:
        **SLURM,
        mem_mb=memory,
        runtime=runtime_of(lambda job: 200),
    params:
        job=job_json,
        stage="hybrid_graph",
    script:
        "../../scripts/stage.py"


rule train:
    """Train each seed that has not finished."""
    input:
        job_data,
        precomputed,
        built_graph,
    output:
        "results/jobs/{dataset}/{job}/train.json",
    log:
        "results/logs/train/{dataset}/{job}.log",
    conda:
        training_environment
    threads: settings.threads
    resources:
        **SLURM,
        gpu=GPUS,
        mem_mb=memory,
        runtime=runtime_of(plan.work),
    params:
        job=job_json,
        stage="train",
    script:
        "../../scripts/stage.py"


rule timing:
    """All stages in one process, with the machine, or on a cluster the GPU, to itself."""
    input:
        job_data,
    output:
        "results/jobs/{dataset}/{job}/timing.json",
    log:
        "results/logs/timing/{dataset}/{job}.log",
    conda:
        training_environment
    threads: timing_threads
    resources:
        **SLURM,
        gpu=GPUS,
        mem_mb=memory,
        runtime=runtime_of(plan.work),
        slurm_extra="" if GPUS else "--exclusive",
    params:
        job=job_json,
        stage="train",
    script:
        "../../scripts/stage.py"


rule choose:
    """Pick a grid's best point by validation score."""
    input:
        lambda wildcards: [job.trained_file for job in tuning_of(wildcards).candidates],
    output:
        "results/tuning/{dataset}/{job}.json",
    log:
        "results/logs/choose/{dataset}/{job}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=1000,
        runtime=short_runtime,
    params:
        tuned=lambda wildcards: tuning_of(wildcards).keys,
        candidates=lambda wildcards: [job.to_json() for job in tuning_of(wildcards).candidates],
    script:
        "../../scripts/choose.py"
