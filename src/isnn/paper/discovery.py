"""Finds the experiments. The file experiments/<name>.py belongs to the config's `experiment_settings.<name>`."""

import importlib
import pkgutil
from functools import cache

from isnn.paper import experiments
from isnn.paper.experiment import Experiment
from isnn.paper.study import Study


@cache
def experiment_classes() -> dict[str, type[Experiment]]:
    """Return the last subclass of `Experiment` that each file defines, by the file's name."""
    found = {}
    for file in pkgutil.iter_modules(experiments.__path__):
        module = importlib.import_module(f"{experiments.__name__}.{file.name}")
        defined = [one for one in vars(module).values() if isinstance(one, type) and one.__module__ == module.__name__]
        own = [one for one in defined if issubclass(one, Experiment)]
        if not own:
            raise TypeError(f"{module.__file__} must define a subclass of Experiment.")
        found[file.name] = own[-1]
    return found


def experiment_named(name: str, study: Study) -> Experiment:
    return experiment_classes().get(name, Experiment)(name, study)


def all_experiments(study: Study, *others: Study) -> list[Experiment]:
    """Return the experiments that a report speaks of, in the config's order, whether or not they are run.

    Each has the last study that runs it, or else the first.
    """
    classes = experiment_classes()
    without_runs = [name for name in classes if not classes[name].has_runs]
    names = dict.fromkeys([*without_runs, *study.config.experiment_settings, *classes])
    running = {name: other for other in others for name in other.plan.cells}
    found = [experiment_named(name, running.get(name, study)) for name in names]
    run = [experiment for experiment in found if experiment.name in experiment.study.plan.cells]
    return found if any(experiment.is_about_paper for experiment in run) else run
