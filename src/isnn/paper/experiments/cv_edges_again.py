"""The second look at cv_edges, which judges the claims of table4.py."""

from isnn.paper.experiment import Experiment


class EdgesAgain(Experiment):
    title = "The variants of Eₛ again, with more seeds in each fold"
    section = None
