"""Two values of γ in cross-validation, which judge the claim of table8.py."""

from isnn.paper.experiment import Experiment


class TwoGammas(Experiment):
    title = "An ordinary γ and a large one, cross-validated"
    section = None
