"""A claim gets one verdict for each dataset that it ran on, with one sentence of evidence. See docs/verdicts.md."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from isnn.paper.figures import effects_plot
from isnn.paper.paired_tables import tests_table
from isnn.paper.pairs import Design, Family
from isnn.paper.prose import sentences
from isnn.paper.studies import Studies
from isnn.render.chart import Chart
from isnn.render.table import Table
from isnn.stats.verdicts import Verdict

Parts = dict[str, Callable[[], Table | Chart]]
"""What makes each of some tables and figures, by its path in the report's folder without an ending."""
GENERATED = "generated"
"""This is the dataset of a claim that is judged once, on all of its experiment's generated graphs."""
UNFINISHED = "The runs that judge it have not finished."
NO_GAIN_EVIDENCE = """
    {{ family.design.title }}, the lead of {{ pair.first_label }} over {{ pair.second_label }} is {{ pair | lead }}
    {%- if family.pairs | length > 1 %}, and that is the least favourable of {{ family.pairs | length }} comparisons
    {%- endif %}
"""


class Judgement(NamedTuple):
    """A row of the table of claims."""

    claim: str
    dataset: str
    whose: str
    verdict: Verdict
    evidence: str
    text: str
    dataset_label: str
    on_rebuilt_graph: bool

    @property
    def anchor(self) -> str:
        return f"rebuilt-claim-{self.claim}" if self.on_rebuilt_graph else f"claim-{self.claim}"


class Claim:
    """A subclass sets these attributes, and gives `judge`. It may give `figure`."""

    name: str
    text: str
    whose: Literal["paper", "ours"] = "ours"
    place = 100
    """The claims are listed in the order of this."""
    terms = ""
    """This explains its words and its rule."""
    experiments: Sequence[str]
    """Those whose runs it reads."""
    folded: Sequence[str] = ()
    """The tables that the page shows with it."""
    qualified_by: str | None = None
    """A claim of ours to read with it. The page points to that one where it is not supported."""

    def __init__(self, studies: Studies) -> None:
        self.studies = studies

    def judge(self) -> Iterator[tuple[str, Verdict, str]]:
        """Yield each dataset with its verdict and its evidence. This is called only if the claim is planned."""
        raise NotImplementedError

    @property
    def target(self) -> str:
        """The experiment to run for a verdict."""
        return self.experiments[0]

    @property
    def is_planned(self) -> bool:
        return bool(self.studies.having(*self.experiments))

    @property
    def families(self) -> Sequence[Family]:
        return ()

    def parts(self) -> Parts:
        figure = getattr(self, "figure", None)
        return {f"figures/claim_{self.name}": figure} if figure and self.is_planned else {}

    @cached_property
    def judgements(self) -> list[Judgement]:
        found = []
        for name, verdict, evidence in self.judge() if self.is_planned else ():
            label = "Generated graphs" if name == GENERATED else self.studies.datasets[name].label
            is_rebuilt = self.studies.is_rebuilt(name)
            found.append(Judgement(self.name, name, self.whose, verdict, evidence, self.text, label, is_rebuilt))
        return found

    def verdict_on(self, dataset: str) -> Verdict | None:
        return next((one.verdict for one in self.judgements if one.dataset == dataset), None)


class PairedClaim(Claim):
    """A claim that paired tests judge. A subclass gives its designs, in place of `judge`."""

    designs: Sequence[Design]
    """Each of these can decide it. The sharpest is first."""
    beside: Sequence[Design] = ()
    """These are shown with them, and decide nothing."""
    evidence = """
        {% set clear, count = family.count("ahead"), family.size() %}
        {% set lead = "of " ~ pair.first_label ~ " over " ~ pair.second_label %}
        {% set smallest = "smaller" if count == 2 else "smallest" %}
        {{ family.design.title }},
        {% if count == 1 %}
          the lead {{ lead }} is {{ pair | lead }}
        {%- elif clear == count %}
          {{ "both" if count == 2 else "all " ~ count }} leads are clear, and the {{ smallest }}, {{ lead }}, is
          {{ pair | lead }}
        {%- elif family.count("no gain") == count %}
          a gain is ruled out in all {{ count }} comparisons, and the largest lead, {{ lead }}, is {{ pair | lead }}
        {%- else %}
          {{ clear or ("neither" if count == 2 else "none") }} of the {{ count }} leads
          {{ "are" if clear > 1 else "is" }} clear, and
          {% if pair.outcome == "behind" %} that {{ lead }} is a clear loss, at {{ pair | lead }}
          {%- elif pair.outcome == "no gain" %} that {{ lead }} is {{ pair | lead }}, which rules out a gain that counts
          {%- elif clear == count - 1 %} the other, {{ lead }}, is {{ pair | lead }}
          {%- else %} the {{ smallest }}{{ " of the others" if clear }}, {{ lead }}, is {{ pair | lead }}
          {%- endif %}
        {%- endif %}
    """
    """A template of the evidence from one family and its telling pair. It is a sentence without its full stop."""
    _sentence = """
        {{ evidence }}
        {%- if family.lacking %}, with {{ family.lacking | counted("more comparison") }} not run
        {%- elif family.is_waiting %}, with some runs still lacking
        {%- endif %}
        {%- if dissent %}, but the tests headed “{{ dissent.design.title }}” give “{{ dissent.verdict }}”{% endif %}.
    """

    def __init__(self, studies: Studies) -> None:
        super().__init__(studies)
        designs = [*self.designs, *self.beside]
        self.experiments = list(dict.fromkeys(name for design in designs for name in design.experiments))

    @property
    def target(self) -> str:
        return self.designs[-1].experiments[0]

    @cached_property
    def planned_datasets(self) -> set[str]:
        return {
            name for design in self.designs for study in self.studies.all for name in design.planned_datasets(study)
        }

    @property
    def is_planned(self) -> bool:
        return bool(self.planned_datasets)

    @cached_property
    def families(self) -> Sequence[Family]:
        """Each dataset's are together."""
        families = [family for design in [*self.designs, *self.beside] for family in design.tested(*self.studies.all)]
        return sorted(families, key=lambda family: list(self.studies.datasets).index(family.dataset))

    @cached_property
    def deciding(self) -> dict[str, Family]:
        """Each dataset's first family that decides, or else the one with the fewest pairs lacking."""
        judging = [family for family in self.families if family.design in self.designs]
        ranked = sorted(judging, key=lambda family: (family.verdict == "can't tell", family.lacking))
        return {one.dataset: next(best for best in ranked if best.dataset == one.dataset) for one in judging}

    def judge(self) -> Iterator[tuple[str, Verdict, str]]:
        for dataset, family in self.deciding.items():
            if family.telling_pair is None:
                yield dataset, "can't tell", UNFINISHED
                continue
            others = (one for one in self.families if one.dataset == dataset and one.design in self.designs)
            dissent = next((one for one in others if one.verdict not in (family.verdict, "can't tell")), None)
            evidence = sentences(self.evidence, family=family, pair=family.telling_pair, claim=self)
            sentence = sentences(self._sentence, evidence=evidence, family=family, dissent=dissent)
            yield dataset, "mixed" if dissent else family.verdict, sentence

    def pairs_on(self, dataset: str, design: Design) -> list[Any]:
        """Return the rows of one design's tests on one dataset."""
        families = (one for one in self.families if one.dataset == dataset and one.design == design)
        return [pair for family in families for pair in family.rows]

    @property
    def on_real_graphs(self) -> dict[str, Family]:
        """The deciding families that have a result, but for those on rebuilt graphs."""
        real = {name: family for name, family in self.deciding.items() if not self.studies.is_rebuilt(name)}
        return {name: family for name, family in real.items() if family.telling_pair}

    def parts(self) -> Parts:
        """The tests on rebuilt graphs are left to their own section."""
        if all(map(self.studies.is_rebuilt, self.planned_datasets)):
            return {}

        def shown() -> list[Family]:
            return [family for family in self.families if not self.studies.is_rebuilt(family.dataset)]

        return {
            f"tables/tests_{self.name}": lambda: tests_table(self.studies, self.text, shown()),
            f"figures/claim_{self.name}": lambda: effects_plot(f"The claim: {self.text}", shown()),
        }
