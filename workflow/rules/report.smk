# From the bundle of records to tables, figures and the page. They rerun when the report's code changes.

TABLES = [*(f"table{number}" for number in range(1, 10)), "audit", "figure4"]


rule tables:
    input:
        bundle=BUNDLE,
        code=report_code(),
    output:
        [
            report(f"{REPORT}/tables/{name}.{kind}", caption="../report/table.rst", category="Tables")
            for name in TABLES
            for kind in ("csv", "tex")
        ],
    log:
        f"results/logs/tables/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=1000,
        runtime=short_runtime,
    script:
        "../../scripts/tables.py"


rule figures:
    input:
        bundle=BUNDLE,
        code=report_code(),
    output:
        png=report(f"{REPORT}/figures/figure4.png", caption="../report/figure4.rst", category="Figures"),
        pdf=report(f"{REPORT}/figures/figure4.pdf", caption="../report/figure4.rst", category="Figures"),
    log:
        f"results/logs/figures/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=1000,
        runtime=short_runtime,
    script:
        "../../scripts/figures.py"


rule report:
    input:
        bundle=BUNDLE,
        figure=rules.figures.output.png,
        code=report_code(),
    output:
        report(f"{REPORT}/report.html", caption="../report/page.rst", category="Report"),
    log:
        f"results/logs/report/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=1000,
        runtime=short_runtime,
    script:
        "../../scripts/page.py"


rule partial:
    """Render whatever has finished, into a folder of its own. It trains nothing."""
    log:
        f"results/logs/partial/{settings.preset}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        mem_mb=2000,
        runtime=short_runtime,
    params:
        folder=f"{REPORT}-partial",
    script:
        "../../scripts/partial.py"
