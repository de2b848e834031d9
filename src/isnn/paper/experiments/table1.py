"""Table 1: the sizes of the datasets."""

from dataclasses import replace

import pandas as pd

from isnn.paper.claims import Parts
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.tables import entry, table_of
from isnn.render.table import Table

_SIZES = ["nodes", "edges", "subgraphs", "classes"]
_SPLITS = ["train", "val", "test"]
_PUBLISHED = {
    "ppi_bp": (17_080, 316_591, 1_591, 6),
    "hpo_metab": (14_587, 3_238_174, 2_400, 6),
    "hpo_neuro": (14_587, 3_238_174, 4_000, 10),
    "em_user": (57_333, 4_573_417, 324, 2),
}
_CREDIT = (
    "Alsentzer, Finlayson, Li and Zitnik built and labelled the paper's datasets "
    "(Subgraph Neural Networks, NeurIPS 2020)."
)


class Table1(Experiment):
    section = PAPERS_TABLES
    html = '{{ show("table1", folded=true) }}'
    has_runs = False
    describes_data = True

    def parts(self) -> Parts:
        return {"tables/table1": self.table}

    def csv(self) -> pd.DataFrame:
        published = [f"published_{size}" for size in _SIZES]
        rows = []
        for name, dataset in self.study.plan.datasets.items():
            row: dict[str, object] = {"dataset": name, "kind": dataset.kind}
            row |= dict(zip(published, _PUBLISHED.get(dataset.paper_name or "", ()), strict=False))
            if summary := self.study.source.summaries.get(name):
                row |= summary.model_dump() | summary.splits | {"classes": len(summary.classes)}
            if not dataset.is_auxiliary:
                rows.append(row)
        return pd.DataFrame(rows, columns=["dataset", "kind", *_SIZES, "task", *_SPLITS, *published], dtype=object)

    def table(self) -> Table:
        csv = self.csv()
        counted = csv.dropna(subset="nodes").set_index("dataset")
        shown = pd.DataFrame({"Dataset": [*map(str.capitalize, _SIZES), "Task", "Train / validation / test"]})
        for name, row in counted.iterrows():
            sizes = [entry(f"{row[size]:,}", _papers(row[size], row[f"published_{size}"])) for size in _SIZES]
            splits = " / ".join(f"{count:,}" for count in row[_SPLITS])
            shown.insert(shown.shape[1], self.study.plan.datasets[name].label, [*sizes, row["task"], splits], True)
        caption = (
            "Counted from the files, all of which we read. Edges are distinct undirected pairs, self-loops included."
        )
        notes = self.study.warnings_on(counted.index)
        if "paper" in set(counted["kind"]):
            notes.append(_CREDIT)
        return replace(table_of("Datasets", caption, shown, csv, notes), paper_number=1)


def _papers(ours: int, published: float) -> str:
    return f"paper: {published:,}" if pd.notna(published) and published != ours else ""
