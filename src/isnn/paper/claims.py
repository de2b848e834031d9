"""A claim gets two answers: whether its published number is reproduced, and whether its effect holds."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from isnn.paper.figures import effects_plot
from isnn.paper.pairs import Design, Family
from isnn.paper.prose import sentences
from isnn.paper.study import Study
from isnn.paper.tables import tests_table
from isnn.render.chart import Chart
from isnn.render.table import Table
from isnn.stats.verdicts import Effect, Reproduced, verdict_on_gain, verdict_on_published

Parts = dict[str, Callable[[], Table | Chart]]
"""What makes each of some tables and figures, by its path in the report's folder without an ending."""
Judgement = tuple[Effect, dict[str, Any]]
"""A verdict, and the values that its evidence names."""
NOT_RUN: Judgement = ("not run", {})


class Verdict(NamedTuple):
    """A row of the table of claims."""

    claim: str
    text: str
    reproduced: Reproduced
    effect: Effect
    on_published: str
    on_effect: str


class Claim:
    """A subclass sets these attributes, and gives `judge`. It may give `figure`."""

    name: str
    text: str
    terms = ""
    """This explains its words and its rule."""
    evidence: str
    """A template of the sentences that go with the verdict."""
    experiments: Sequence[str]
    """Those whose runs it reads. The first one judges it."""
    folded: Sequence[str] = ()
    """The tables that the page shows with it."""
    has_published_differences = False

    def __init__(self, study: Study) -> None:
        self.study = study

    def judge(self) -> Judgement:
        """Apply the claim's rule. This is called only if one of its experiments is in the plan."""
        raise NotImplementedError

    def against_published(self) -> tuple[Reproduced, str]:
        return "none published", ""

    @property
    def is_planned(self) -> bool:
        return not self.study.plan.cells.keys().isdisjoint(self.experiments)

    @property
    def families(self) -> Sequence[Family]:
        return ()

    def parts(self) -> Parts:
        figure = getattr(self, "figure", None)
        return {f"figures/claim_{self.name}": figure} if figure and self.is_planned else {}

    @cached_property
    def verdict(self) -> Verdict:
        reproduced, on_published = self.against_published()
        effect, values = self.judge() if self.is_planned else NOT_RUN
        if effect == "not run":
            on_effect = (
                f"The runs that judge it are not in this report. They are of the experiment {self.experiments[0]}."
            )
        else:
            on_effect = sentences(self.evidence, effect=effect, **values)
        return Verdict(self.name, self.text, reproduced, effect, on_published, on_effect)


class PairedClaim(Claim):
    """A claim that paired tests judge. A subclass gives its designs, in place of `judge`."""

    designs: Sequence[Design]
    """The first judges the effect. With `has_published_differences`, the last is held against those."""
    rule = staticmethod(verdict_on_gain)
    evidence = """
        This is judged on {{ pairs.first_dataset_title.unique() | listed }}, by the tests headed
        “{{ family.design.title }}”.
        {% if pairs | length > 1 %}
          The differences run from {{ pairs.difference.min() | signed }} to {{ pairs.difference.max() | signed }}.
        {% else %}
          The difference is {{ pairs.difference.min() | signed }}.
        {% endif %}
        {% for outcome, own in pairs.groupby("effect", sort=false) if pairs.effect.nunique() > 1 %}
          {% if outcome == "holds" %} The gain is real for {{ own.label.unique() | listed }}.
          {% elif outcome == "reversed" %} The loss is real for {{ own.label.unique() | listed }}.
          {% elif outcome == "undecided" %} The gain is undecided for {{ own.label.unique() | listed }}.
          {% else %} The difference is too small to matter for {{ own.label.unique() | listed }}.
          {% endif %}
        {% endfor %}
        {% if effect == "undecided" and undecided | length and undecided.test.notna().all() %}
          The 95% intervals of what is undecided rule out any difference below {{ undecided.ci_low.min() | signed }}
          or above {{ undecided.ci_high.max() | signed }}.
        {% endif %}
        {% if family.lacking %} This leaves out {{ family.lacking | counted("comparison") }} that did not run.
        {% elif not family.is_complete %} Some of its runs are lacking.
        {% endif %}
        {% if family.looks > 1 %} This is a second look, so its p-values are doubled. {% endif %}
        {% for title, answer in others %} By the tests headed “{{ title }}”, the answer is “{{ answer }}”. {% endfor %}
    """
    _on_published = """
        {% if pairs.empty %}
          The comparisons on the fixed split were not run.
        {% elif pairs.published_difference.isna().all() %}
          The paper gives no figures for it on the data that was run here.
        {% elif inside | length == 0 %}
          There are too few runs for an interval to hold the published differences against.
        {% else %}
          For {{ least.label }} on {{ least.first_dataset_label }} the paper has
          {{ least.published_difference | signed }}, and we get {{ least.difference | signed }}
          (95% interval: {{ least.ci_low | signed }} to {{ least.ci_high | signed }}).
          {% if inside | length > 1 %}
            Our intervals contain {{ inside | sum or "none" }} of the {{ inside | length }} published differences.
          {% endif %}
        {% endif %}
    """

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.experiments = list(dict.fromkeys(name for design in self.designs for name in design.experiments))

    @cached_property
    def families(self) -> Sequence[Family]:
        return [design.tested(self.study) for design in self.designs]

    def judge(self) -> Judgement:
        family, *others = self.families[:-1] if self.has_published_differences else self.families
        if family.pairs.empty:
            return NOT_RUN
        answers = [(one.design.title, self.rule(one.tests, one.is_complete)) for one in others if len(one.pairs)]
        undecided = family.pairs[family.pairs["effect"] == "undecided"]
        values = {"family": family, "pairs": family.pairs, "undecided": undecided, "others": answers}
        return self.rule(family.tests, family.is_complete), values

    def against_published(self) -> tuple[Reproduced, str]:
        if not self.has_published_differences:
            return super().against_published()
        pairs = self.families[-1].pairs
        compared = pairs.dropna(subset="reproduced").sort_values("published_difference", kind="stable")
        inside = list(compared["reproduced"])
        if inside and self.study.cut_short:
            return "not comparable", self.study.cut_short
        # The least published gain is the one that the claim rests on.
        least = next(compared.itertuples(), None)
        return verdict_on_published(inside), sentences(self._on_published, pairs=pairs, inside=inside, least=least)

    def parts(self) -> Parts:
        if not any(design.is_planned(self.study) for design in self.designs):
            return {}
        return {
            f"tables/tests_{self.name}": lambda: tests_table(self.study, self.text, self.families),
            f"figures/claim_{self.name}": lambda: effects_plot(f"The claim: {self.text}", self.families),
        }
