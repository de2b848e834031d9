"""Methods that the paper does not have, on its fixed split."""

import pandas as pd

from isnn.paper.experiment import OUR_COMPARISON, Experiment
from isnn.paper.experiments.table2 import main_figures
from isnn.paper.study import with_published

_OTHER_RUNS = "These are other runs than those of Tables 2 and 3, so a method's scores here may differ from those."


class Rivals(Experiment):
    title = "Stronger rivals and ISNN+, on the fixed split"
    section = OUR_COMPARISON
    html = '{{ show("rivals", folded=true) }}'
    compares_methods = True

    def scores(self) -> pd.DataFrame:
        return with_published(super().scores(), main_figures())

    def notes(self, shown: pd.DataFrame) -> list[str]:
        is_apart = self.studies.of("table2") is not self.study
        return [*super().notes(shown), *([_OTHER_RUNS] if is_apart else [])]
