"""Reads a GraphML file, one element at a time. networkx refuses attribute types that other tools write."""

from typing import Any

from defusedxml import EntitiesForbidden
from defusedxml.ElementTree import iterparse

from isnn.errors import InputError
from isnn.readers.edges import Edges, Members
from isnn.readers.formats.attributed import KEY, AttributedGraph
from isnn.readers.input_file import InputFile


def read(file: InputFile, members: Members) -> Edges:
    file.format = "GraphML"
    graph = AttributedGraph(file)
    names: dict[str, str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    with file.parsing("GraphML"), file.open_bytes() as stream:
        try:
            for _, element in iterparse(stream):
                tag = element.tag.rpartition("}")[2]
                if tag == "key":
                    name = names[element.get("id")] = element.get("attr.name", element.get("id"))
                    for kind, values in defaults.items():
                        if element.get("for", "all") in (kind, "all") and element.findtext("{*}default"):
                            values[name] = element.findtext("{*}default")
                elif tag in defaults:
                    _add(graph, tag, element, defaults[tag] | _attributes(element, names))
                    element.clear()
                elif tag == "graph":
                    graph.directed |= element.get("edgedefault") == "directed"
                elif tag == "hyperedge":
                    raise InputError(f"{file.path} has a hyperedge, and an edge must join two nodes.")
        except EntitiesForbidden:
            raise InputError(f"{file.path} declares XML entities, which are not expanded. Remove them.") from None
    if (graphs := len(element.findall("{*}graph"))) > 1:
        raise InputError(f"{file.path} is a GraphML file with {graphs} graphs. Save the one that is meant by itself.")
    return graph.edges((KEY, "name", "label"), members)


def _attributes(element: Any, names: dict[str, str]) -> dict[str, str]:
    attributes = {names.get(data.get("key"), data.get("key")): data.text for data in element.iterfind("{*}data")}
    # yEd keeps a node's label among its drawing instructions.
    attributes.setdefault("label", element.findtext("{*}data//{*}NodeLabel"))
    return {name: value for name, value in attributes.items() if value and value.strip()}


def _add(graph: AttributedGraph, tag: str, element: Any, attributes: dict[str, str]) -> None:
    if tag == "node":
        graph.add_node(element.attrib["id"], attributes)
    else:
        graph.add_edge(element.attrib["source"], element.attrib["target"], attributes)
        graph.directed |= element.get("directed") == "true"
