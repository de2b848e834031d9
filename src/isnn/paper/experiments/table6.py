"""Table 6: SubGNN with and without its similarities, and the claim that they add nothing."""

from isnn.paper.claims import NO_GAIN_EVIDENCE, PairedClaim
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.pairs import ON_SPLIT, Design
from isnn.stats.verdicts import MARGIN


class Similarities(PairedClaim):
    name = "similarities"
    text = "SubGNN's similarities are no better than random ones"
    whose = "paper"
    place = 6
    terms = f"""SubGNN weights its messages by similarities of position, neighbourhood and structure, and SubGNN-rand by
        random numbers. The claim is supported if a gain of {MARGIN} is ruled out."""
    designs = (
        Design(ON_SPLIT, ["table6"], [("subgnn", "subgnn_random")], paper_tables=["table6"], expects_gain=False),
    )
    evidence = NO_GAIN_EVIDENCE


class Table6(Experiment):
    title = "SubGNN with random similarities"
    paper_table = 6
    remarks = ("SubGNN-rand is SubGNN with random numbers in place of its similarities.",)
    claims = (Similarities,)
    section = PAPERS_TABLES
    is_folded = True
