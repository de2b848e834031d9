"""The page's sentences outside the claims. Each says only what the records show, whatever was or was not run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from isnn.io.console import counted
from isnn.io.migrations import UNKNOWN_VERSION
from isnn.paper.comparisons import Comparison, Family
from isnn.paper.designs import AUDIT_CELLS, BASELINES
from isnn.paper.graph_controls import CONTROL_MARGIN, controls_of
from isnn.paper.hardware import machine_of
from isnn.paper.scores import Result, Scores, cut_short_note, interval_text, published
from isnn.render.text import listed, number, signed
from isnn.runs.record import AbsentRun
from isnn.study.methods import values_text


class Summary:
    """The first screen speaks of one dataset: the first on which ISNN, or else any method, has a score."""

    def __init__(self, scores: Scores, families: Mapping[str, Sequence[Family]]) -> None:
        self.scores, self.families, plan = scores, families, scores.plan
        tables = ("table2", "table3", "rivals", "audit", "table7")
        found = {name: scores.by_method(name, *tables) for name, one in plan.datasets.items() if not one.is_auxiliary}
        self.name = max(found, key=lambda name: ("isnn" in found[name], bool(found[name]), name in plan.run_datasets))
        self.dataset, self.results = plan.datasets[self.name], found[self.name]
        self.label, self.isnn = scores.dataset_label(self.name), self.results.get("isnn")
        self.not_run = [dataset.label for dataset in plan.datasets_not_run]
        self.cut_short = cut_short_note(scores) if scores.is_cut_short else None
        self.absent = [run for own in scores.source.runs.values() for run in own if isinstance(run, AbsentRun)]

    def published_score(self, method: str, metric: str = "micro_f1", dataset: str | None = None) -> float | None:
        table, name = "table2" if metric == "micro_f1" else "table3", dataset or self.dataset.paper_name or ""
        return published().get((table, name, method, None, metric), (None, None))[0]

    @cached_property
    def best_baseline(self) -> Result | None:
        return max(
            (self.results[name] for name in BASELINES if name in self.results), key=lambda one: one.mean, default=None
        )

    @property
    def differs(self) -> bool:
        paper, interval = self.published_score("isnn"), self.isnn.interval if self.isnn else None
        if self.cut_short:
            return False
        return paper is not None and interval is not None and not interval[0] <= paper <= interval[1]

    def verdict(self) -> str | None:
        """Say whether ISNN's published score is reproduced, if there is one and our runs can tell."""
        paper = self.published_score("isnn")
        if paper is None or self.isnn is None or self.isnn.interval is None or self.cut_short:
            return None
        if self.differs and self.isnn.mean < paper:
            return f"On {self.label}, the paper's main result does not reproduce."
        return f"On {self.label}, we {'exceed' if self.differs else 'reproduce'} the paper's score for ISNN."

    def what_was_published(self) -> str:
        start = "The paper's model, ISNN, classifies sets of nodes (subgraphs) of a graph."
        if (paper := self.published_score("isnn")) is None:
            return f"{start} It has no figures for {self.label}, so nothing here confirms or contradicts its scores."
        rival = max(self.published_score(name) or 0 for name in BASELINES)
        return (
            f"{start} On {self.label}, {_DESCRIPTIONS[self.dataset.paper_name or '']}, it reports a micro-F1 "
            f"(accuracy, in effect) of {number(paper)}, and {number(rival)} for the best of its baselines."
        )

    def what_we_get(self) -> str:
        if self.isnn is None:
            honest = [one for one in self.results.values() if not one.uses_held_out_labels]
            if not honest:
                return f"The main comparison, on the fixed split of {self.label}, has no score in this report."
            best = max(honest, key=lambda one: one.mean)
            name = self.scores.method_label(best.cell.method)
            return f"ISNN has no score in the main comparison. On {self.label}, {name} leads with {_score(best)}."
        text = f"Built as the paper describes it, ISNN has a micro-F1 of {_score(self.isnn)} on {self.label}."
        if rival := self.best_baseline:
            text += f" The best baseline here, {self.scores.method_label(rival.cell.method)}, has {number(rival.mean)}."
        if self.published_score("isnn") is not None and self.isnn.interval and not self.cut_short:
            text += f" The published score is {'outside' if self.differs else 'inside'} our interval."
        return text

    def what_the_labels_do(self) -> str:
        start = "The authors' released code builds its graph from validation and test labels"
        change = self._leak("as released", self.name)
        if change is None:
            return f"{start}. The audit that measures the effect of that has no result on {self.label} here."
        text = (
            f"{start}. Built that way, ISNN scores {number(change.first.mean)}; with that one thing changed to "
            f"training labels, {number(change.second.mean)}."
        )
        if change.effect != "holds":
            text += " These runs do not show a gain from those labels."
        elif described := self._leak("as described", self.name):
            score = number(described.first.mean)
            text += f" It needs the released settings too: with the paper's, those labels give {score}."
        leaking = (result for result in self.scores.finished("audit_scales") if result.uses_held_out_labels)
        scales = [result for result in leaking if result.cell.dataset == self.name]
        if scales and change.first.mean > max(result.mean for result in scales):
            text += f" And {number(change.first.mean)} is the best of {len(scales) + 1} feature scales."
        return text + (" We can't tell which code made the paper's tables." if self.dataset.paper_name else "")

    def where_the_score_comes_from(self) -> str | None:
        """Set ISNN's cross-validated score beside those of the controls that have no use of the graph."""
        controls = controls_of(self.scores, self.name)
        cross_validated = self.scores.by_method(self.name, "graph_controls", "cv")
        parts = []
        if controls.rewired:
            parts.append(f"{number(controls.rewired.mean)} on a graph rewired at random")
        if "membership" in cross_validated:
            score = number(cross_validated["membership"].mean)
            parts.append(f"a linear model that sees only which nodes a subgraph has scores {score}")
        if "isnn" not in cross_validated or not parts:
            return None
        isnn = cross_validated["isnn"].mean
        blind = [result.mean for result in (controls.rewired, cross_validated.get("membership")) if result]
        answer = "Mostly from which nodes a subgraph has. " if isnn - max(blind) < CONTROL_MARGIN else ""
        return f"{answer}Cross-validated, ISNN scores {number(isnn)}, and {', and '.join(parts)}."

    def what_was_not_run(self) -> str:
        scores, sentences = self.scores, []
        if self.not_run:
            floor = {scores.plan.datasets[one.cell.dataset].entry.label for one in scores.finished("floor")}
            but = ", except with methods that need no graph" if floor & set(self.not_run) else ""
            sentences.append(
                f"The paper's {listed(self.not_run)} {'were' if self.not_run[1:] else 'was'} not run{but}."
            )
        elif not any(one.paper_name for one in scores.plan.main_datasets.values()):
            sentences.append("None of the paper's datasets was run.")
        if scores.config.methods or not scores.plan.cells.keys() >= _PAPERS_EXPERIMENTS:
            sentences.append("This call ran only some of the methods or experiments.")
        if self.absent:
            sentences.append(f"{counted(len(self.absent), 'planned run')} did not finish.")
        if self.dataset.paper_name and any(one.pretraining for one in scores.records):
            sentences.append("We pretrained the node features, so they are not the paper's own.")
        return " ".join(sentences) or "Nothing: every planned run finished."

    def audit_sentences(self) -> Iterator[str]:
        for dataset in self.scores.plan.datasets:
            control = self.scores.by_method(dataset, "audit", metric="auroc", shuffled=True)
            for setting, (leaking, honest, _) in AUDIT_CELLS.items():
                sentences = []
                if change := self._leak(setting, dataset):
                    bounds = f" (95% interval: {' to '.join(map(signed, change.interval))})" if change.interval else ""
                    sentences.append(
                        f"Eₛ from all labels scores {number(change.first.mean)} and Eₛ from training labels "
                        f"{number(change.second.mean)}, a difference of {signed(change.difference)}{bounds}."
                    )
                if sentences and leaking in control and honest in control:
                    sentences.append(
                        f"With the held-out labels shuffled, their AUROCs are {number(control[leaking].mean)} and "
                        f"{number(control[honest].mean)}."
                    )
                if sentences:
                    yield f"On {self.scores.dataset_label(dataset)} with the settings {setting}, " + " ".join(sentences)

    def comparison_sentences(self) -> Iterator[str]:
        for dataset in self.scores.plan.datasets:
            honest = [one for one in self.scores.by_method(dataset, "cv").values() if not one.uses_held_out_labels]
            if honest[1:]:
                best = max(honest, key=lambda one: one.mean)
                yield (
                    f"On {self.scores.dataset_label(dataset)}, the highest cross-validated micro-F1 is that of "
                    f"{self.scores.method_label(best.cell.method)}: {_score(best)}."
                )

    def floor_sentences(self) -> Iterator[str]:
        for result in (result for result in self.scores.finished("floor") if result.cell.method == "membership"):
            dataset = self.scores.plan.datasets[result.cell.dataset]
            below = sum(
                (self.published_score(name, dataset=dataset.paper_name) or 1) < result.mean for name in BASELINES
            )
            yield (
                f"On {dataset.label} it scores {number(result.mean)}, which is above the published score of "
                f"{below or 'none'} of the paper's {len(BASELINES)} baselines."
            )

    def weak_choices(self) -> Iterator[str]:
        """Name each choice on the fixed split that most folds, each by its own validation rows, did not make."""
        choices = self.scores.source.choices
        bases = self.scores.full_tunings
        folds = {
            (base.dataset.name, base.method.name): choices[key].folds
            for key, base in bases.items()
            if base.cross_validated
        }
        for key, base in bases.items():
            if not base.cross_validated and (own := folds.get((base.dataset.name, base.method.name))):
                ((favourite, count),) = Counter(values_text(one.chosen) for one in own).most_common(1)
                if favourite != values_text(choices[key].chosen) and 2 * count > len(own):
                    chosen = values_text(choices[key].chosen)
                    yield f"{base.method.label} has {chosen}, where {count} of {len(own)} folds chose {favourite}"

    def provenance(self) -> dict[str, list[str]]:
        records = self.scores.records
        origins = [record.provenance for record in records]
        days = sorted(origin.finished[:10] for origin in origins)
        machines = Counter(("Timed runs" if one.timed else "Other runs", machine_of(one)) for one in records)
        versions = ({name: version for name, version in origin.versions.items() if version} for origin in origins)
        unhashed = sorted({one.method for one in records if one.method_version == UNKNOWN_VERSION})
        planned = self.scores.plan.methods
        outdated = {record.method for record in records if record.method_version != planned[record.method].version}
        found = {
            "Hardware": [f"{kind} ({count:,}): {machine}" for (kind, machine), count in sorted(machines.items())],
            "Commits": sorted({origin.commit or "none: not run from a git checkout" for origin in origins}),
            "Versions": sorted({", ".join(f"{name} {version}" for name, version in own.items()) for own in versions}),
            "Runs finished (UTC)": [" to ".join(dict.fromkeys(days[:1] + days[-1:]))],
            "Methods whose runs have no hash of their file, which may have changed since": unhashed,
            "Methods whose runs are of an earlier version": sorted(outdated.difference(unhashed)),
        }
        for name, summary in self.scores.source.summaries.items():
            dataset = self.scores.plan.datasets[name]
            own = [origin for origin in origins if origin.dataset_sha256 == summary.sha256]
            swapped = ["Its validation and test splits are swapped, as the published loaders swap them."]
            found[dataset.label + (", without its graph" if dataset.origin == "no_graph" else "")] = [
                *(swapped if dataset.entry.swap_val_test else []),
                f"SHA-256 of the prepared dataset: {summary.sha256}",
                *sorted(
                    {
                        f"SHA-256 of its {one.features['source']} features: {one.features_sha256}"
                        for one in own
                        if one.features
                    }
                ),
                *sorted({f"SHA-256 of its folds: {one.folds_sha256}" for one in own if one.folds_sha256}),
            ]
        return {name: values for name, values in found.items() if any(values)}

    def _leak(self, setting: str, dataset: str) -> Comparison | None:
        comparisons = self.families["audit"][list(AUDIT_CELLS).index(setting)].comparisons
        return next(
            (one for one in comparisons if one.first.uses_held_out_labels and one.first.cell.dataset == dataset), None
        )


_PAPERS_EXPERIMENTS = {*(f"table{number}" for number in range(2, 10)), "figure4", "audit"}
_DESCRIPTIONS = {
    "ppi_bp": "where sets of proteins are sorted into biological processes",
    "hpo_metab": "where sets of symptoms are sorted into metabolic diseases",
    "hpo_neuro": "where sets of symptoms are sorted into neurological diseases",
    "em_user": "where a user's workouts tell their gender",
}


def _score(result: Result) -> str:
    runs = counted(len(result.records), "fold" if result.records[0].folds else "seed")
    return f"{number(result.mean)} ({runs}{f'; 95% interval {interval_text(result)}' if result.interval else ''})"
