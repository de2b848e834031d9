"""Whether ISNN's range is lost in its model or in Algorithm 1: more inner steps, and the fixed point solved exactly."""

from collections.abc import Iterator
from typing import Any

from isnn.paper.claims import GENERATED, Claim
from isnn.paper.experiment import RANGE
from isnn.paper.experiments.reach import NO_RANGE_YET, TASKS, ReachTable, best_settings, ranges, task_scores
from isnn.paper.prose import sentences
from isnn.paper.study import in_order
from isnn.stats.verdicts import Outcome, Verdict, verdict_on_gain


class AlgorithmLimits(Claim):
    name = "algorithm_range"
    text = "Algorithm 1 is what limits ISNN's range"
    place = 5
    terms = """Algorithm 1 takes K steps towards the fixed point in each epoch. Here it has the K that is best on
        validation, and its rival is the same model with the fixed point solved and differentiated exactly. If that one
        sees farther, the range is lost in Algorithm 1. If it does not, the range is lost in the model or in how its
        weights are learned."""
    evidence = """
        When ISNN's fixed point is solved exactly, and not by Algorithm 1 with up to {{ most_steps }} inner steps, its
        range
        {% for task in tasks -%}
          {{ ", and" if not loop.first }}
          {% if task.text_solved == task.text %} stays {{ task.text }}
          {% else %} goes from {{ task.text }} to {{ task.text_solved }}
          {% endif %}
          in {{ names[task.task] }}
        {%- endfor %}.
    """
    experiments = ("reach_steps",)
    folded = ("reach_steps",)

    @property
    def is_planned(self) -> bool:
        return {"isnn", "isnn_solved"} <= set(self.studies.of("reach_steps").planned_cells("reach_steps")["method"])

    def judge(self) -> Iterator[tuple[str, Verdict, str]]:
        scores = task_scores(self.studies, "reach_steps")
        found = ranges(best_settings(scores)).query("not is_open")
        solved = found.query("method == 'isnn_solved'")
        both = found.query("method == 'isnn'").merge(solved, on="task", suffixes=("", "_solved"))
        tasks = list(in_order(both, "task", TASKS).itertuples())
        outcomes: dict[str, Outcome] = dict.fromkeys(TASKS, "can't tell")
        outcomes |= {task.task: _outcome(task) for task in tasks}
        evidence = NO_RANGE_YET
        if tasks:
            records = scores.query("method == 'isnn' and n > 0")["records"].explode()
            most_steps = max(record.params["inner_steps"] for record in records)
            evidence = sentences(self.evidence, tasks=tasks, names=TASKS, most_steps=most_steps)
        yield GENERATED, verdict_on_gain(outcomes.values()), evidence


def _outcome(task: Any) -> Outcome:
    if task.hops_solved == task.hops:
        # If both see as far as was tried, neither has lost any range.
        return "can't tell" if task.hops == task.farthest else "no gain"
    return "ahead" if task.hops_solved > task.hops else "behind"


class ReachSteps(ReachTable):
    title = "The range with more inner steps, and with the fixed point solved"
    claims = (AlgorithmLimits,)
    summary = {  # noqa: RUF012
        RANGE: """
            {% for judgement in experiment.made_claims.algorithm_range.judgements %}
              <p>
              {% if judgement.verdict == "supported" %}
                Some range is lost in Algorithm 1, the paper's way of training.
              {% elif judgement.verdict == "mixed" %}
                In one kind of task, some range is lost in Algorithm 1, the paper's way of training.
              {% elif judgement.verdict == "can't tell" %}
                We can't tell whether the range is lost in the model or in Algorithm 1, the paper's way of training.
              {% else %}
                The range is lost in the model or in how its weights are learned, and not in Algorithm 1's inner steps.
              {% endif %}
              {{ judgement.evidence }}
              </p>
            {% endfor %}
        """
    }
