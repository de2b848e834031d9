"""Tables as LaTeX."""

import shutil
import subprocess

import pytest

from isnn.render.table import Entry, Table, latex_text

GREEK = "".join(map(chr, [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3CA)]))


def matrix(size):
    rows = [(f"{place}. Signalling by TGF-β receptors", [Entry("1,234")] * size) for place in range(size)]
    return Table("confusion", "A matrix", " ".join(GREEK), ["Label", *map(str, range(size))], rows, [], [])


def test_a_matrix_is_split_only_if_it_is_wider_than_a_page():
    assert [matrix(size).latex().count(r"\toprule") > 1 for size in (8, 12, 18)] == [False, False, True]


def test_greek_letters_are_letters():
    assert latex_text("NF-κB β") == r"NF-$\kappa$B $\beta$" and "U+" not in latex_text(GREEK)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_widest_whole_matrix_compiles_and_fits(tmp_path):
    start = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + matrix(12).latex() + r"Text.\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    assert "Overfull" not in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
