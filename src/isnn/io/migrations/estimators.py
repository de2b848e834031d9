"""What is inside an estimator that a user of an earlier release pickled, as `joblib.dump` does.

A classifier carries the files of its saved model, which are upgraded as any others are.
"""

from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from isnn.io.migrations.auto import NODE_TABLES_BEFORE_VERSION_3

_ARGUMENTS_SINCE_D7AF78B = ("directed", "repeats", "covariates", "metric")


def upgrade_classifier_state(state: Mapping[str, Any]) -> dict[str, Any]:
    if is_dataclass(dataset := state.get("graph")):
        # A field that a `Dataset` has gained is found on its class, unless a factory makes its default.
        for field in fields(dataset):
            if field.default_factory is not MISSING:
                vars(dataset).setdefault(field.name, field.default_factory())
    return dict.fromkeys(_ARGUMENTS_SINCE_D7AF78B) | dict(state)


def upgrade_embedding_state(state: Mapping[str, Any]) -> dict[str, Any]:
    # A later step of a user's pipeline may check the names of the columns, which were numbered.
    numbered = [f"{part}{column}" for part, centre in state["centres"].items() for column in range(len(centre))]
    return {"column_names": numbered, **state, "tables": NODE_TABLES_BEFORE_VERSION_3 | state["tables"]}
