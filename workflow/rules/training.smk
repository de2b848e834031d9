# The stages of a run. A job is one setting of one method on one dataset, and loops over its seeds.
# A stage's output is a folder with a subfolder for each seed. Only what `score` writes is kept.


rule precompute:
    """Compute what a method needs before training, such as SubGNN's similarities."""
    input:
        dataset=reads.dataset,
        features=reads.features,
        folds=reads.folds,
        choice=reads.choice,
    output:
        temp(directory("results/precomputed/{dataset}/{job}")),
    log:
        "results/logs/precompute/{dataset}/{job}.log",
    priority: asks.priority(stage=1)
    conda:
        "../../envs/cpu.yaml"
    threads: settings.threads
    resources:
        **asks.on_cpu(),
        mem_mb=asks.cpu_stage_memory,
        runtime=asks.cpu_stage_time,
    params:
        config=told.config,
        stage="precompute",
        job=told.job,
        what=told.job_in_words,
    message:
        "Prepare to train {params.what}"
    script:
        "../../scripts/stage.py"


rule pretrain:
    """Train with no edges between supernodes, and give the network's state and the subgraphs' embeddings."""
    input:
        dataset=reads.dataset,
        features=reads.features,
        folds=reads.folds,
        choice=reads.choice,
        precomputed=branch(reads.precomputes, "results/precomputed/{dataset}/{job}", []),
    output:
        temp(directory("results/pretrained/{dataset}/{job}")),
    log:
        "results/logs/pretrain/{dataset}/{job}.log",
    priority: asks.priority(stage=2)
    conda:
        asks.environment
    threads: settings.threads
    resources:
        **asks.on_device(),
        mem_mb=asks.training_memory,
        runtime=asks.training_time,
    params:
        config=told.config,
        stage="pretrain",
        job=told.job,
        what=told.job_in_words,
        device=asks.device,
    message:
        "Pretrain {params.what}"
    script:
        "../../scripts/stage.py"


rule hybrid_graph:
    """Build E_s, the edges between supernodes, from the pretrained embeddings."""
    input:
        dataset=reads.dataset,
        features=reads.features,
        folds=reads.folds,
        choice=reads.choice,
        precomputed=branch(reads.precomputes, "results/precomputed/{dataset}/{job}", []),
        pretrained="results/pretrained/{dataset}/{job}",
    output:
        temp(directory("results/hybrid_graphs/{dataset}/{job}")),
    log:
        "results/logs/hybrid_graph/{dataset}/{job}.log",
    priority: asks.priority(stage=3)
    conda:
        "../../envs/cpu.yaml"
    threads: settings.threads
    resources:
        **asks.on_cpu(),
        mem_mb=asks.cpu_stage_memory,
        runtime=asks.cpu_stage_time,
    params:
        config=told.config,
        stage="hybrid_graph",
        job=told.job,
        what=told.job_in_words,
    message:
        "Join the supernodes of {params.what}"
    script:
        "../../scripts/stage.py"


rule train:
    """Train, and keep the epoch that is best on validation."""
    input:
        dataset=reads.dataset,
        features=reads.features,
        folds=reads.folds,
        choice=reads.choice,
        precomputed=branch(reads.precomputes, "results/precomputed/{dataset}/{job}", []),
        pretrained=branch(reads.pretrains, "results/pretrained/{dataset}/{job}", []),
        hybrid_graph=branch(reads.pretrains, "results/hybrid_graphs/{dataset}/{job}", []),
    output:
        temp(directory("results/trained/{dataset}/{job}")),
    log:
        "results/logs/train/{dataset}/{job}.log",
    priority: asks.priority(stage=4)
    conda:
        asks.environment
    threads: settings.threads
    resources:
        **asks.on_device(),
        mem_mb=asks.training_memory,
        runtime=asks.training_time,
    params:
        config=told.config,
        stage="train",
        job=told.job,
        what=told.job_in_words,
        device=asks.device,
    message:
        "Train {params.what}"
    script:
        "../../scripts/stage.py"


rule timing:
    """Run all stages in one process, with a GPU to itself or, on the CPU, the machine."""
    input:
        dataset=reads.dataset,
        features=reads.features,
        folds=reads.folds,
        choice=reads.choice,
    output:
        temp(directory("results/timed/{dataset}/{job}")),
    log:
        "results/logs/timing/{dataset}/{job}.log",
    priority: asks.priority(stage=0)
    conda:
        asks.environment
    threads: asks.timing_threads
    resources:
        **asks.on_device(),
        mem_mb=asks.training_memory,
        runtime=asks.training_time,
        _nodes=asks.timing_places,
        slurm_extra=asks.timing_slurm_options,
    params:
        config=told.config,
        stage="train",
        job=told.job,
        what=told.job_in_words,
        device=asks.device,
    message:
        "Time {params.what}"
    script:
        "../../scripts/stage.py"


rule score:
    """Keep a job's runs, and score them on the test split. So a forced job replaces its runs only once it has trained."""
    input:
        dataset=reads.dataset,
        features=reads.features,
        folds=reads.folds,
        choice=reads.choice,
        trained=branch(reads.is_timed, "results/timed/{dataset}/{job}", "results/trained/{dataset}/{job}"),
    output:
        runs=directory("results/runs/{dataset}/{job}"),
        records="results/records/{dataset}/{job}.json",
    log:
        "results/logs/score/{dataset}/{job}.log",
    priority: asks.first
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
        job=told.job,
        what=told.job_in_words,
    message:
        "Record {params.what}"
    script:
        "../../scripts/score.py"


rule choose:
    """Pick a grid's best point by validation score."""
    input:
        dataset=reads.dataset_for_choice,
        records=reads.candidates_records,
    output:
        "results/tuning/{dataset}/{job}.json",
    log:
        "results/logs/choose/{dataset}/{job}.log",
    priority: asks.first
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
        tuning=told.tuning,
        what=told.tuning_in_words,
    message:
        "Choose the settings of {params.what}"
    script:
        "../../scripts/choose.py"
