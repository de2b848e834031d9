"""The variants of E_s where E_s has a chance to matter. The claims of table4.py rest on it."""

from isnn.paper.experiment import Experiment


class Edges(Experiment):
    title = "The variants of Eₛ at the released γ, with a late epoch"
    section = None
