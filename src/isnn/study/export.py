"""Adds the runs that have finished to an archive."""

from isnn.runs.record import Record
from isnn.study.archive import Archive
from isnn.study.plan import Plan
from isnn.study.results import Results


def export(plan: Plan, results: Results, archive: Archive) -> int:
    """Add a plan's finished runs to an archive, and return how many were new there."""
    judged_by = _scores_that_tuning_saw(plan, results)
    found = []
    incomplete = set()
    for job in plan.jobs.values():
        summary = results.summary(job.dataset)
        for run in results.records(job):
            if summary is None or not isinstance(run, Record):
                incomplete.add(job.key)
                continue
            seen = judged_by.get(run.key, run.tuning_score)
            found.append((job, summary, run if seen == run.tuning_score else run.replace(tuning_val_micro_f1=seen)))
    complete = [name for name in plan.cells if incomplete.isdisjoint(plan.only([name]).scored_jobs)]
    added = archive.add(found, plan.config, [*plan.config.selected_experiments, *complete])
    for dataset in plan.run_datasets.values():
        if dataset.features_file.exists() and (summary := results.summary(dataset)):
            archive.add_features(dataset.features_file, summary.sha256, dataset.pretraining)
    return added


def _scores_that_tuning_saw(plan: Plan, results: Results) -> dict[object, float | None]:
    """Return the validation score by which each run of a grid was judged.

    A winner that an archive had unscored is trained again to be scored, and on another machine its validation score
    may then differ. The score that won goes with it, so that the archive makes the same choice.
    """
    scores: dict[object, float | None] = {}
    for tuning in plan.tunings.values():
        if choice := results.choice(tuning):
            for point, job in enumerate(tuning.candidates):
                for identity in results.identities(job):
                    scores[identity.key] = choice.score_of(point, identity.seed)
    return scores
