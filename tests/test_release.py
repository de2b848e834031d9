"""What someone who cites isnn relies on: the pinned versions and the citation."""

import tomllib
from importlib.metadata import PackageNotFoundError, distribution

import yaml
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from isnn.doctor.software import tested_versions as pins

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# Which of these there are depends on the build of torch.
OF_CUDA = ("nvidia-", "cuda-", "triton")


def test_every_package_that_is_installed_for_isnn_is_pinned():
    extras = PROJECT["optional-dependencies"]
    waiting = [Requirement(text) for text in PROJECT["dependencies"] + extras["dev"] + extras["notebook"]]
    pinned = pins()
    seen = set()
    while waiting:
        needed = waiting.pop()
        name = canonicalize_name(needed.name)
        if needed in seen or name.startswith(OF_CUDA):
            continue
        seen.add(needed)
        assert name in pinned and pinned[name] in needed.specifier, f"envs/constraints.txt has no pin for {needed}"
        try:
            further = map(Requirement, distribution(name).requires or ())
        except PackageNotFoundError:  # Only `make notebook` installs that extra.
            continue
        for requirement in further:
            chosen = ("", *needed.extras)
            if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in chosen):
                waiting.append(requirement)
    assert len({canonicalize_name(needed.name) for needed in seen}) > 120


def test_the_citation_has_the_packages_version_and_the_paper():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert citation["version"] == PROJECT["version"]
    assert [paper["title"] for paper in citation["references"]] == ["Implicit Subgraph Neural Network"]
