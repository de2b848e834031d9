"""Tells a graph file's format, by an option, its ending or its banner, and reads it."""

from isnn.readers.edges import Edges, Members, with_sorted_ids
from isnn.readers.formats import edge_table, gml, graphml, matrix_market, sif, sparse_npz
from isnn.readers.graph import Graph, graph_of
from isnn.readers.input_file import InputFile, check_answered
from isnn.readers.options import EDGE_ROLES


def read_graph(file: InputFile, members: Members = frozenset) -> Graph:
    edges = _read_edges(file, members)
    check_answered([file], EDGE_ROLES)
    check_answered([file], ["where"], only_own=True)
    edges = with_sorted_ids(file, edges)
    return graph_of(edges, file.options, file)


def _read_edges(file: InputFile, members: Members) -> Edges:
    if file.ending == ".npz":
        return sparse_npz.read(file)
    start = file.start if file.is_text else ""
    if file.ending == ".graphml" or (start.lstrip().startswith("<") and "<graphml" in start):
        return graphml.read(file, members)
    if file.ending == ".mtx" or matrix_market.BANNER.match(start):
        return matrix_market.read(file, members)
    if file.ending == ".gml" or gml.BANNER.search(start):
        return gml.read(file, members)
    is_table = "source" in file.asked or file.says("edge-list")
    if file.says("sif") or (file.ending == ".sif" and not is_table):
        return sif.read(file, members)
    return edge_table.read(file, members)
