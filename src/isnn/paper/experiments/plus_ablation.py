"""What each part of ISNN+ adds."""

from isnn.paper.experiment import OUR_COMPARISON, Experiment
from isnn.paper.pairs import IN_FOLDS, Design

_REMOVED = ("no_spreading", "one_alpha", "no_membership", "plain_sums", "no_landmarks", "no_shapes")


class PlusAblation(Experiment):
    title = "ISNN+ with a part removed"
    designs = (Design(IN_FOLDS, ["plus_ablation"], [("isnn_plus", f"isnn_plus_{part}") for part in _REMOVED]),)
    tests_name = "tests_plus_ablation"
    tests_title = "ISNN+ against itself with a part removed"
    section = OUR_COMPARISON
    html = '{{ show("plus_ablation", folded=true) }} {{ show("tests_plus_ablation", folded=true) }}'
