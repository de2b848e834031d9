"""Methods that the paper does not have, on its fixed split."""

import pandas as pd

from isnn.paper.experiment import OUR_COMPARISON, Experiment
from isnn.paper.experiments.table2 import main_figures
from isnn.paper.study import with_published


class Rivals(Experiment):
    title = "Stronger rivals and ISNN+, on the fixed split"
    section = OUR_COMPARISON
    html = '{{ show("rivals", folded=true) }}'
    compares_methods = True

    def scores(self) -> pd.DataFrame:
        return with_published(super().scores(), main_figures())
