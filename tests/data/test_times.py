"""A column of times makes the latest subgraphs the test rows."""

from datetime import datetime, timedelta

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import isnn
from isnn.io.files import write_csv

ROWS = 50
DAYS = np.random.default_rng(0).permutation(ROWS)
MOMENTS = [datetime(2023, 11, 20, 13) + timedelta(days=2 * int(day)) for day in DAYS]
LATEST = np.flatnonzero(DAYS >= 40).tolist()


def table(**columns):
    nodes = [f"{3 * row} {3 * row + 1} {3 * row + 2}" for row in range(ROWS)]
    return pd.DataFrame({"nodes": nodes, "label": np.arange(ROWS) % 2} | columns)


def loaded(folder, frame, save="csv", **options):
    write_csv(folder / "edges.csv", ["source", "target"], nx.path_graph(3 * ROWS).edges)
    getattr(frame, "to_excel" if save == "xlsx" else f"to_{save}")(folder / f"subgraphs.{save}", index=False)
    return isnn.load_dataset(folder, **options)


def written(form):
    return [moment.strftime(form) for moment in MOMENTS]


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S+01:00", "%Y%m%d", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%Y %I:%M %p", "%d %b %Y"]
)
def test_dates_as_users_write_them_give_the_same_test_rows(tmp_path, form):
    assert loaded(tmp_path, table(Date=written(form))).rows("test").tolist() == LATEST


@pytest.mark.parametrize("save", ["xlsx", "parquet"])
def test_so_do_the_dates_of_workbooks_and_parquet_files(tmp_path, save):
    assert loaded(tmp_path, table(timestamp=MOMENTS), save).rows("test").tolist() == LATEST


def test_a_column_called_time_may_be_a_duration_and_counts_only_if_it_is_named(tmp_path):
    plain = loaded(tmp_path, table())
    assert loaded(tmp_path, table(time=DAYS, survival_time=DAYS)).sha256 == plain.sha256
    assert loaded(tmp_path, table(date=DAYS), column={"time": "none"}).sha256 == plain.sha256
    assert loaded(tmp_path, table(date=["2024-01-01"] * ROWS)).sha256 == plain.sha256
    assert loaded(tmp_path, table(week=DAYS), column={"time": "week"}).rows("test").tolist() == LATEST


def test_subgraphs_of_one_time_stay_on_one_side_and_one_with_no_time_is_not_tested(tmp_path):
    years = np.where(DAYS == 49, "NA", (2000 + DAYS // 13).astype(str))
    assert sorted(DAYS[loaded(tmp_path, table(date=years)).rows("test")]) == list(range(39, 49))


def test_a_subgraph_with_a_row_for_each_member_has_the_latest_of_their_times(tmp_path):
    owners = np.arange(ROWS).repeat(2)
    days = np.column_stack([DAYS, -DAYS]).ravel()
    frame = pd.DataFrame({"subgraph": owners, "node": range(2 * ROWS), "label": owners % 2, "date": days})
    assert loaded(tmp_path, frame).rows("test").tolist() == LATEST


def test_the_users_own_test_rows_come_first_and_their_dates_are_not_read(tmp_path):
    splits = np.where(np.arange(ROWS) < 10, "test", "train")
    assert loaded(tmp_path, table(date=["spring"] * ROWS, split=splits)).rows("test").tolist() == list(range(10))


def test_a_time_may_be_a_covariate_too(tmp_path):
    dataset = loaded(tmp_path, table(date=DAYS), covariates="date")
    assert dataset.rows("test").tolist() == LATEST and dataset.covariates.values[:, 0].tolist() == DAYS.tolist()


def test_training_leaves_out_the_relatives_and_the_groups_of_the_latest(tmp_path):
    first, second = np.argsort(DAYS)[:2]
    frame = table(date=DAYS, group=np.arange(ROWS))
    frame.loc[first, "nodes"] = frame.loc[LATEST[0], "nodes"]
    frame.loc[second, "group"] = LATEST[1]
    assert loaded(tmp_path, frame).rows("unlabelled").tolist() == sorted([first, second])
    assert loaded(tmp_path, frame, groups="none").rows("unlabelled").tolist() == []


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"date": [f"{1 + day % 12}/{1 + day // 12}/2024" for day in DAYS]}, "may start with its day or its month"),
        ({"date": ["13/01/2024", "01/13/2024"] * 25}, "starts with its month, and '13/01/2024' with its day"),
        ({"date": [*written("%Y-%m-%d")[1:], "soon"]}, "line 51: the time 'soon' is not a date"),
        (
            {"date": DAYS, "group": DAYS % 5},
            "40 of the 40 earlier ones share a group, or many members, with one of the latest",
        ),
        ({"date": np.arange(ROWS) % 2}, "fewer than two classes to train on before '1'"),
    ],
)
def test_times_that_cannot_give_test_rows_are_refused_with_the_way_out(tmp_path, columns, message):
    with pytest.raises(isnn.InputError, match=f'{message}.*column={{"time": "none"}}'):
        loaded(tmp_path, table(**columns))
