"""Finds the experiments. The file experiments/<name>.py belongs to the config's `experiment_settings.<name>`."""

import importlib
import pkgutil
from functools import cache

from isnn.paper import experiments
from isnn.paper.experiment import Experiment
from isnn.paper.studies import Studies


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


def experiment_named(name: str, studies: Studies) -> Experiment:
    return experiment_classes().get(name, Experiment)(name, studies)


def all_experiments(studies: Studies) -> list[Experiment]:
    """Return the experiments that a report speaks of, in the config's order, whether or not they are run."""
    classes = experiment_classes()
    without_runs = [name for name in classes if not classes[name].has_runs]
    configured = [name for study in [studies.main, *studies.all] for name in study.config.experiment_settings]
    found = [experiment_named(name, studies) for name in dict.fromkeys([*without_runs, *configured, *classes])]
    run = [experiment for experiment in found if studies.having(experiment.name)]
    return found if any(experiment.is_about_paper for experiment in run) else run
