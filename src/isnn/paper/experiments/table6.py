"""Table 6: SubGNN with and without its similarities."""

from isnn.paper.experiment import PAPERS_TABLES, Experiment


class Table6(Experiment):
    title = "SubGNN with random similarities"
    paper_table = 6
    remarks = ("SubGNN-rand is SubGNN with random numbers in place of its similarities.",)
    section = PAPERS_TABLES
