"""What the training loop tells someone who watches a run."""

from isnn.io.settings import Value


class Progress(Value):
    epoch: int
    seconds: float = 0.0
    """The time that the epochs so far have taken."""
    best_score: float | None = None
    """The best validation score among the epochs that may be selected, once there is one."""
    curve: list[float | None] = []  # noqa: RUF012
    """Each epoch's validation micro-F1."""
