"""What those parameters mean that several methods declare each for themselves. `isnn methods NAME` prints them."""

ALPHA = "A number between 0 and 1, called α. The larger it is, the more a node's embedding takes from distant nodes."
C = "How closely the training labels are fitted, which scikit-learn calls C. A smaller value gives a simpler model."
KAPPA = "The largest norm that the weights may have, called κ. It is below 1, so that there is exactly one fixed point."
MAX_STEPS = "The most steps that are taken to find a fixed point."
POOLING = (
    "How the members' vectors become one for the subgraph: their sum, their mean, or with size their sum divided by "
    "the root of their number."
)
TOLERANCE = "A fixed point counts as found when one more step would change it by less than this share of its size."
