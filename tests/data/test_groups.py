"""Relatives, the user's groups, and the splits and folds that keep them whole."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from helpers import members_of, toy

import isnn
from isnn.data import relatives
from isnn.data.dataset import read_prepared, write_prepared
from isnn.data.folds import make_folds
from isnn.io.files import digest, write_csv


def families(rng, count, nodes, hub=()):
    """Each family has four subgraphs, which share five of their twelve members."""
    cores = [rng.choice(nodes, 5, replace=False) for _ in range(count)]
    return [{*hub, *cores[row // 4], *rng.integers(nodes, size=7)} for row in range(4 * count)]


def linked(subgraphs, nodes):
    links = relatives.find_relatives(members_of([sorted(nodes) for nodes in subgraphs], nodes))
    return {tuple(sorted(pair)) for pair in zip(links.first.tolist(), links.second.tolist(), strict=True)}


def folder_of(path, subgraphs, labels, **columns):
    write_csv(path / "edges.csv", ["source", "target"], nx.path_graph(1000).edges)
    columns = {"nodes": [" ".join(map(str, nodes)) for nodes in subgraphs], "label": labels} | columns
    write_csv(path / "subgraphs.csv", list(columns), zip(*columns.values(), strict=True))
    return path


def parts_each(groups, parts):
    return max(len(set(parts[groups == group].tolist())) for group in set(groups.tolist()))


@pytest.mark.parametrize("hub", [(), (0,)])
def test_the_relatives_are_the_families_with_or_without_a_hub(hub):
    expected = {pair for first in range(0, 400, 4) for pair in combinations(range(first, first + 4), 2)}
    assert linked(families(np.random.default_rng(0), 100, 3000, hub), 3000) == expected


def test_subgraphs_that_overlap_by_chance_are_seldom_relatives():
    rng = np.random.default_rng(0)
    frequencies = rng.beta(0.5, 1.5, 300)
    subgraphs = [np.flatnonzero(rng.random(300) < frequencies * rng.uniform(0.3, 1.5)) for _ in range(300)]
    assert np.mean([len({*subgraphs[0]} & {*other}) / min(len(subgraphs[0]), len(other)) for other in subgraphs]) > 0.4
    assert len(linked(subgraphs, 300)) <= 5


def test_the_pairs_looked_at_grow_linearly_when_all_subgraphs_share_a_hub(monkeypatch):
    sizes, most_shared = [], relatives._most_shared
    monkeypatch.setattr(relatives, "_most_shared", lambda *given: sizes.append(given[0].nnz) or most_shared(*given))
    totals = []
    for count in (200, 800):
        linked(families(np.random.default_rng(0), count, 30 * count, hub=(0,)), 30 * count)
        totals.append(sum(sizes))
        sizes.clear()
    assert totals[1] < 4.5 * totals[0]


def test_a_chain_is_cut_but_a_class_that_only_draws_on_its_own_nodes_is_no_family():
    graph, rng, labels = nx.path_graph(1000), np.random.default_rng(0), np.arange(450) // 150
    chain = isnn.make_dataset(graph, [range(2 * row, 2 * row + 10) for row in range(450)], labels)
    assert np.bincount(chain.groups).max() == 45 and chain.grouping.parted < 0.2 * 450
    subgraphs = [30 * label + rng.choice(30, 8, replace=False) for label in labels]
    drawn = isnn.make_dataset(graph, subgraphs, labels)
    assert np.bincount(drawn.groups).max() < 10 and not drawn.grouping.inseparable


def test_the_splits_keep_relatives_together_unless_the_user_says_otherwise(tmp_path):
    family, site = np.arange(200) // 4, np.arange(200) % 20
    subgraphs = families(np.random.default_rng(0), 50, 1000)
    plain = isnn.load_dataset(folder_of(tmp_path, subgraphs, family % 2, site=site))
    assert parts_each(family, plain.splits) == 1 and plain.summary()["splits"] == {"train": 160, "val": 20, "test": 20}
    assert parts_each(family, isnn.load_dataset(tmp_path, groups="none").splits) > 1
    assert parts_each(site, isnn.load_dataset(tmp_path, groups="site").splits) == 1
    assert parts_each(site, isnn.make_dataset(nx.path_graph(1000), subgraphs, family % 2, groups=site).splits) == 1
    for column in ("group", "fold"):
        assert (
            parts_each(site, isnn.load_dataset(folder_of(tmp_path, subgraphs, family % 2, **{column: site})).splits)
            == 1
        )
        assert parts_each(family, isnn.load_dataset(tmp_path, groups="overlap").splits) == 1


def test_letter_case_parts_no_group_and_relatives_with_no_group_stay_together(tmp_path):
    family = np.arange(80) // 4
    cells = ["" if kin < 10 else f"{'pP'[row % 2]}{kin}" for row, kin in enumerate(family)]
    folder_of(tmp_path, families(np.random.default_rng(0), 20, 1000), family % 2, group=cells)
    assert (isnn.load_dataset(tmp_path).groups // 4).tolist() == family.tolist()


def test_a_column_that_looks_like_a_group_is_named_and_one_that_renames_the_classes_is_not(tmp_path):
    rng, rows = np.random.default_rng(0), np.arange(120)
    labels = rows // 4 % 3
    others = {"name_of_class": labels + 7, "sex": rows % 2, "age": rng.integers(20, 50, 120)}
    subgraphs = rng.integers(1000, size=(120, 6))
    assert isnn.load_dataset(folder_of(tmp_path, subgraphs, labels, **others)).grouping.grouplike_column is None
    dataset = isnn.load_dataset(folder_of(tmp_path, subgraphs, labels, **others, patient=rows // 4))
    assert (dataset.grouping.grouplike_column, dataset.grouping.parts_grouplike_column) == ("patient", True)
    write_prepared(tmp_path / "prepared", dataset)
    assert read_prepared(tmp_path / "prepared").grouping == dataset.grouping


def test_a_group_column_that_names_the_classes_is_refused_with_the_way_out(tmp_path):
    folder_of(tmp_path, np.arange(120).reshape(40, 3), np.arange(40) % 2, group=["case", "control"] * 20)
    with pytest.raises(isnn.InputError, match=r'nearly all of a class into one group.*groups="overlap"'):
        isnn.load_dataset(tmp_path)


@pytest.mark.parametrize(("task", "expected"), [("multiclass", "c598520845796355"), ("multilabel", "e297f585a2f0e871")])
def test_folds_without_groups_are_those_of_d7af78b_to_the_bit(task, expected):
    assert digest(make_folds(toy(task, count=203), np.arange(203), 10, 0, str)).startswith(expected)
