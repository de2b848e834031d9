"""Table 3: the AUROC of Table 2's runs, and the claim that rests on it."""

from isnn.paper.claims import PairedClaim
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.experiments.table2 import ISNN_AND_BASELINES, in_folds_and_on_split


class Auroc(PairedClaim):
    name = "auroc"
    text = "ISNN has a higher AUROC than the baselines"
    whose = "paper"
    place = 2
    terms = """AUROC is the chance that a subgraph of a class is ranked above one of another. The paper makes an
        exception of GLASS on EM-USER, so that comparison is left out."""
    designs = in_folds_and_on_split(ISNN_AND_BASELINES, "table3", metric="auroc")


class Table3(Experiment):
    title = "AUROC"
    paper_table = 3
    remarks = ("AUROC is macro one-vs-rest.",)
    marks_best = True
    claims = (Auroc,)
    section = PAPERS_TABLES
    is_folded = True
    compares_methods = True
