"""Table 3: the AUROC of Table 2's runs."""

from isnn.paper.experiment import PAPERS_TABLES, Experiment


class Table3(Experiment):
    title = "AUROC"
    paper_table = 3
    remarks = ("AUROC is macro one-vs-rest.",)
    marks_best = True
    section = PAPERS_TABLES
    compares_methods = True
