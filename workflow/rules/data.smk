# From a source to a prepared dataset with node features. Downloads run on the submit host.

from isnn.data.generated import GENERATORS_VERSION


rule download:
    output:
        "results/raw/{source}/{dataset}/edge_list.txt",
        "results/raw/{source}/{dataset}/subgraphs.pth",
    log:
        "results/logs/download/{source}-{dataset}.log",
    wildcard_constraints:
        source="github|stand_in-[0-9a-f]+",
    priority: asks.first
    retries: 0
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
        dataset=told.dataset,
    message:
        "Download {wildcards.dataset}"
    script:
        "../../scripts/download.py"


rule download_subgraphs:
    output:
        "results/raw/{source}/{dataset}/subgraphs.pth",
    log:
        "results/logs/download/{source}-{dataset}.log",
    wildcard_constraints:
        source="no_graph|rebuilt",
    priority: asks.first
    retries: 0
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
        dataset=told.dataset,
    message:
        "Download the subgraphs of {wildcards.dataset}"
    script:
        "../../scripts/download.py"


rule download_benchmark:
    output:
        "results/raw/benchmark/{dataset}/{file}",
    log:
        "results/logs/download/{dataset}-{file}.log",
    priority: asks.first
    retries: 0
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
    message:
        "Download {wildcards.file} of {wildcards.dataset}"
    script:
        "../../scripts/download_benchmark.py"


rule download_archive:
    output:
        "results/raw/upstream.zip",
    log:
        "results/logs/download/upstream.log",
    priority: asks.first
    retries: 0
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
    message:
        "Download SubGNN's archive"
    script:
        "../../scripts/download_archive.py"


rule download_upstream:
    input:
        archive=reads.upstream_archive,
    output:
        "results/raw/upstream/{dataset}/edge_list.txt",
        "results/raw/upstream/{dataset}/subgraphs.pth",
        "results/raw/upstream/{dataset}/gin_embeddings.pth",
    log:
        "results/logs/download/upstream-{dataset}.log",
    priority: asks.first
    retries: 0
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
        dataset=told.dataset,
    message:
        "Take {wildcards.dataset} from SubGNN's archive"
    script:
        "../../scripts/download.py"


rule generate:
    output:
        f"results/raw/generated-{GENERATORS_VERSION}/{{dataset}}/edge_list.txt",
        f"results/raw/generated-{GENERATORS_VERSION}/{{dataset}}/subgraphs.pth",
    log:
        "results/logs/generate/{dataset}.log",
    priority: asks.first
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    message:
        "Generate {wildcards.dataset}"
    script:
        "../../scripts/generate.py"


rule prepare:
    input:
        raw=reads.raw_files,
    output:
        "results/data/{dataset}/{key}/dataset.safetensors",
    log:
        "results/logs/prepare/{dataset}-{key}.log",
    priority: asks.first
    conda:
        "../../envs/cpu.yaml"
    resources:
        **asks.on_cpu(),
        mem_mb=asks.reading_memory,
        runtime=asks.reading_time,
    params:
        dataset=told.dataset,
    message:
        "Read and check {wildcards.dataset}"
    script:
        "../../scripts/prepare.py"


rule folds:
    input:
        dataset=reads.dataset_for_folds,
    output:
        "results/data/{dataset}/{key}/folds-{folds_key}.safetensors",
        "results/data/{dataset}/{key}/folds-{folds_key}.csv",
    log:
        "results/logs/folds/{dataset}-{key}-{folds_key}.log",
    priority: asks.first
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
    message:
        "Make the folds of {wildcards.dataset}"
    script:
        "../../scripts/folds.py"


rule features:
    input:
        dataset=reads.dataset_for_features,
    output:
        "results/data/{dataset}/{key}/features-{features_key}.safetensors",
    log:
        "results/logs/features/{dataset}-{key}-{features_key}.log",
    priority: asks.first
    conda:
        asks.environment
    threads: settings.threads
    resources:
        **asks.on_device(),
        mem_mb=asks.features_memory,
        runtime=asks.features_time,
    params:
        config=told.config,
        dataset=told.dataset,
        device=asks.device,
    message:
        "Make the node features of {wildcards.dataset}"
    script:
        "../../scripts/features.py"
