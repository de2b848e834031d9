"""The workflow's rules, drawn without Graphviz. A test holds them to `snakemake --rulegraph`."""

import pandas as pd

from isnn.paper.figures import figure_of
from isnn.render.chart import FlowChart, Panels

# Each rule's place, and the rules whose outputs it reads. Those that only fetch or make raw files are `download`,
# and `experiment` stands for the rule of each experiment.
RULES: dict[str, tuple[tuple[float, float], str]] = {
    "download": ((2, 0), ""),
    "prepare": ((2, 1), "download"),
    "folds": ((3.8, 1.9), "prepare"),
    "features": ((0.2, 1.9), "prepare"),
    "precompute": ((4.1, 3.3), "prepare features folds choose"),
    "pretrain": ((2.4, 3.3), "prepare features folds choose"),
    "hybrid_graph": ((3.6, 4.5), "prepare features folds choose pretrain"),
    "train": ((2.4, 5.5), "prepare features folds choose precompute pretrain hybrid_graph"),
    "choose": ((1.1, 4.2), "prepare score"),
    "timing": ((0, 5.5), "prepare features choose"),
    "score": ((1.3, 6.7), "prepare features folds choose train timing"),
    "experiment": ((3, 7.7), "prepare score"),
    "report": ((1.5, 8.6), "score experiment"),
    "notebook": ((3.4, 9.3), "report experiment"),
}
# Nearly every rule reads these, so their arrows are drawn faintly.
_DATA = ("prepare", "features", "folds")


def rule_graph() -> Panels:
    edges = [(source, name) for name, (_, sources) in RULES.items() for source in sources.split()]
    arrows = pd.DataFrame(edges, columns=["source", "rule"])
    is_faint = arrows["source"].isin(_DATA) & ~arrows["rule"].isin(_DATA)
    chart = FlowChart({name: place for name, (place, _) in RULES.items()}, dict(zip(edges, is_faint, strict=True)))
    caption = (
        "Snakemake's rules, when every stage is on. Faint arrows carry the prepared data. Tuning's candidates pass "
        "through score to choose, whose choice feeds the final runs. Each experiment has a rule of its own name."
    )
    return figure_of("The rule graph", caption, [chart], arrows, height=4.6)
