"""Table 7: supernode edges that use the training labels."""

import pandas as pd

from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.experiments.table4 import note_on_equal_rows


class Table7(Experiment):
    title = "Label-aware supernode edges"
    paper_table = 7
    remarks = (
        "ISNN-class-rand joins random pairs of training supernodes within each class, and ISNN-Star joins each class's "
        "most central one to the others.",
        "The paper heads this table HPO-METAB, but its ISNN column equals its result on PPI-BP in Tables 2 and 3. So "
        "we do not compare our ISNN with that column.",
    )
    section = PAPERS_TABLES
    is_folded = True

    def notes(self, shown: pd.DataFrame) -> list[str]:
        return [*super().notes(shown), *note_on_equal_rows(shown)]
