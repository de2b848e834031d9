"""Says which protocol some scores had: when their runs stopped, their tuning, their device and their features."""

from collections.abc import Iterable

import pandas as pd

from isnn.paper.prose import sentences
from isnn.runs.record import Record

_PROTOCOL = """
    {% for stop in stops %}
      {% if not loop.last %} {{ "The" if stop.is_whole else "Some" }} runs of {{ stop.names | listed }}
      {% else %} {{ "The runs" if loop.first else "The others" }}
      {% endif %}
      {% if stop.epochs %} have all {{ [stop.epochs] | span }} epochs{{ ", with no early stop" if loop.length == 1 }}.
      {% else %} stop early, after {{ patiences | span }} epochs with no better validation score.
      {% endif %}
    {% endfor %}

    {% for tuning in tunings %}
      {% set names = tuning.names | listed if not loop.last else "each method" if loop.first else "the others" %}
      {% if not tuning.most %} Nothing was tuned{{ "" if loop.length == 1 else " for " ~ names }}.
      {% elif not tuning.least %} Validation chose among up to {{ tuning.most }} settings for {{ names }}.
      {% else %} Validation chose among {{ [tuning.least, tuning.most] | span }} settings for {{ names }}.
      {% endif %}
    {% endfor %}

    They ran on {{ devices | listed }}.
    {% if not unshared.empty %}
      On {{ unshared.dataset.unique() | listed }} they do not all have the same node features, as those were pretrained
      more than once: some or all runs of {{ unshared.name.unique() | listed }} have other features than most runs do.
    {% elif features | length == 1 %}
      Their node features have the hash {{ features[0][:6] }}.
    {% elif features %}
      On each dataset, they have the same node features.
    {% endif %}
"""
_OF_A_CELL = ["cell", "records", "dataset_label", "method_label", "tuned_points", "is_fitted_once", "uses_features"]
_COLUMNS = ["dataset", "name", "points", "is_trained", "epochs", "patience", "device", "features"]


def protocol_of(scores: pd.DataFrame) -> list[str]:
    """Return a note for a table of those scores, or none if no run of them has finished."""
    runs = _runs(scores)
    if runs.empty:
        return []
    trained = runs[runs["is_trained"]]
    stops_early = trained["patience"] > 0
    grids = runs.groupby("name", sort=False, as_index=False)["points"].agg(least="min", most="max")
    with_features = runs.dropna(subset="features")
    usual = with_features.groupby("dataset")["features"].transform(lambda own: own.mode().iloc[0])
    values = {
        "stops": _groups(trained.assign(epochs=trained["epochs"].mask(stops_early, 0)), ["epochs"]),
        "patiences": trained.loc[stops_early, "patience"],
        "tunings": _groups(grids, ["least", "most"]),
        "devices": runs["device"].unique(),
        "features": list(with_features["features"].unique()),
        "unshared": with_features[with_features["features"] != usual],
    }
    return [sentences(_PROTOCOL, **values)]


def features_of(records: Iterable[Record]) -> set[str]:
    return {record.provenance.features_sha256 for record in records if record.provenance.features_sha256}


def patience_of(record: Record) -> int:
    """Return the epochs without a better validation score after which a run stops, or 0 if it never stops early."""
    patience = 0 if record.timed else record.params.get("patience") or 0
    return patience if patience < epochs_of(record) else 0


def epochs_of(record: Record) -> int:
    limit = None if record.timed else record.params.get("max_epochs")
    return min(record.epochs, limit or record.epochs)


def _runs(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for cell in scores.loc[scores["n"] > 0, _OF_A_CELL].drop_duplicates("cell").itertuples():
        for record in cell.records:
            origin = record.provenance
            stopping = (not cell.is_fitted_once, epochs_of(record), patience_of(record))
            device = "a CPU" if origin.device == "cpu" else f"a GPU ({origin.hardware.gpu})"
            features = origin.features_sha256 if cell.uses_features else None
            rows.append((cell.dataset_label, cell.method_label, cell.tuned_points, *stopping, device, features))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _groups(runs: pd.DataFrame, columns: list[str]) -> list[dict[str, object]]:
    """Return each set of values in those columns with its methods' `names`. The largest is last, and needs no names.

    A group `is_whole` if none of its methods is also in another group.
    """
    members = runs.drop_duplicates([*columns, "name"])
    members = members.assign(is_whole=~members["name"].duplicated(keep=False))
    groups = members.groupby(columns, as_index=False).agg(names=("name", list), is_whole=("is_whole", "all"))
    return sorted(groups.to_dict("records"), key=lambda group: len(group["names"]))
