# Commands on results/ and on archives of records. These rules have no output, so they always run. None trains.

from isnn.study.prune import describe_pruning

RECORDS = str(Path(settings.records or f"records/{settings.preset}").expanduser().absolute())


rule progress:
    """Print the runs that are left, and what they will cost. Safe beside a running workflow."""
    log:
        f"results/logs/progress/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
    script:
        "../../scripts/progress.py"


rule partial:
    """Render whatever has finished, into a folder of its own. Safe beside a running workflow."""
    log:
        f"results/logs/partial/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
        source="results",
        folder=f"{rendered.folder}-partial",
    script:
        "../../scripts/render.py"


rule export:
    """Add the runs that have finished to the archive. Safe beside a running workflow."""
    log:
        f"results/logs/export/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
        archive=lambda wildcards: RECORDS,
    script:
        "../../scripts/export.py"


rule merged:
    """Render the report from the archive. It needs no data."""
    log:
        f"results/logs/merged/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    threads: 4
    params:
        config=told.config,
        source="archive",
        archive=lambda wildcards: RECORDS,
        folder=f"{rendered.folder}-merged",
    script:
        "../../scripts/render.py"


rule reference:
    """Render the report of the committed records, whatever the config says."""
    log:
        f"results/logs/reference/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    threads: 4
    params:
        source="committed",
        folder="reports/reference",
    script:
        "../../scripts/render.py"


rule prune:
    """List the runs that this config does not need. With confirm=true, delete them."""
    log:
        f"results/logs/prune/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        config=told.config,
        listing=lambda wildcards: describe_pruning(settings),
    message:
        "{params.listing}"
    script:
        "../../scripts/prune.py"
