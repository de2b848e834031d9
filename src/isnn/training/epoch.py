"""One epoch of one or several runs, as a function."""

from collections.abc import Callable, Sequence

from isnn.training.trainee import Trainee


def epoch_function(trainees: Sequence[Trainee]) -> Callable[[], None]:
    (trainee,) = trainees
    return lambda: trainee.validate(trainee.learner.train_epoch())
