# From records to tables, figures and the page. Each experiment has a rule of its own name.

from isnn.io.files import digest
from isnn.study.rule_inputs import declarable

NOTEBOOK = ROOT / "workflow/notebooks/records.ipynb"


for experiment in rendered.experiments:

    rule:
        name:
            experiment.name
        input:
            records=rendered.records(experiment),
            sources=rendered.sources_if_due(experiment.name, experiment.plan, experiment.files),
        output:
            tables=report(experiment.tables, caption="../report/table.rst", category="Tables"),
            figures=report(experiment.figures, caption="../report/figure.rst", category="Figures"),
            stamp=experiment.stamp,
        log:
            f"results/logs/render/{settings.preset}/{experiment.name}.log",
        priority: asks.first
        localrule: True
        conda:
            "../../envs/cpu.yaml"
        params:
            shown=experiment.digest,
            name=experiment.name,
            plan=experiment.plan_json,
        message:
            f"Render {experiment.name}"
        script:
            "../../scripts/experiment.py"


for description in rendered.descriptions:

    rule:
        name:
            description.name
        input:
            datasets=rendered.datasets,
            sources=rendered.sources_if_due(description.name, description.plan, description.files),
        output:
            tables=report(description.tables, caption="../report/table.rst", category="Tables"),
            stamp=description.stamp,
        log:
            f"results/logs/render/{settings.preset}/{description.name}.log",
        priority: asks.first
        localrule: True
        conda:
            "../../envs/cpu.yaml"
        params:
            shown=description.digest,
            name=description.name,
            plan=description.plan_json,
        message:
            f"Render {description.name}"
        script:
            "../../scripts/describe_data.py"


rule report:
    """Write the page, and the tables and figures that draw on several experiments."""
    input:
        records=rendered.records(),
        shown=rendered.shown_files,
        sources=rendered.sources_if_due("report", rendered.page.plan, rendered.report_files),
    output:
        page=report(f"{rendered.folder}/report.html", caption="../report/page.rst", category="Report"),
        runs_page=f"{rendered.folder}/runs.html",
        config=f"{rendered.folder}/config.yaml",
        runs=report(f"{rendered.folder}/tables/runs.csv", caption="../report/runs.rst", category="Tables"),
        tables=report(rendered.page.tables, caption="../report/table.rst", category="Tables"),
        figures=report(rendered.page.figures, caption="../report/figure.rst", category="Figures"),
        stamp=rendered.page.stamp,
    log:
        f"results/logs/render/{settings.preset}/report.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        shown=rendered.page.digest,
        plan=rendered.page.plan_json,
    message:
        "Render the report"
    script:
        "../../scripts/report.py"


rule notebook:
    input:
        runs=f"{rendered.folder}/tables/runs.csv",
        tables=rendered.shown_tables,
        # Its date says nothing in a copy of the project, so it counts by its content below.
        notebook=ancient(declarable(NOTEBOOK)),
        sources=rendered.sources_if_due("notebook", rendered.page.plan, [rendered.notebook]),
    output:
        report(rendered.notebook, caption="../report/notebook.rst", category="Report"),
    log:
        f"results/logs/render/{settings.preset}/notebook.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    params:
        content=digest(NOTEBOOK.read_text()),
    message:
        "Run the notebook"
    script:
        "../../scripts/run_notebook.py"
