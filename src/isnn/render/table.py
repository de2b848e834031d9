"""A table is declared once. It is written as CSV and LaTeX here, drawn as PDF in drawing.py, and shown by the page."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from isnn.io.files import write_csv, write_text

# In points: a column of a two-column paper, the gap between two cells, and a wide character at footnotesize.
_COLUMN_WIDTH, _GAP, _CHARACTER = 230, 6, 4.7
_MOST_COLUMNS = 6
# In points too: the height of a page's text, and that of a line of a cell and of a caption.
_PAGE_HEIGHT, _LINE, _CAPTION_LINE = 630, 9.7, 12
# TeX calls a Greek letter by its name in Unicode, but for its spelling of these two.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
} | {"ς": "varsigma"}
_GREEK |= {letter: _GREEK[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"}
_LATEX = (
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # After a line break, these would start an argument.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "−": "$-$"}
    | {"ₛ": "$_s$", "†": r"\dag{}", "–": "--", "“": "``", "”": "''", "‖": r"$\|$", "ß": r"\ss{}", "ø": r"\o{}"}
    | {"µ": r"$\mu$", "×": r"$\times$", "≤": r"$\leq$", "≥": r"$\geq$", "°": r"$^\circ$", "′": "$'$"}
    | {"‘": "`", "’": "'", "—": "---", "…": r"\dots{}"}
    | {letter: f"$\\{name}$" for letter, name in _GREEK.items()}
    # TeX has no commands for the Greek letters that look like Latin ones.
    | dict(zip("οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "oABEZHIKMNOPTX", strict=True))
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u030c\u0327", "`'^~=\"rvc", strict=True))


@dataclass(frozen=True)
class Entry:
    text: str
    notes: Sequence[str] = ()
    """Smaller lines below the text."""
    best: bool = False
    link: str | None = None


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    columns: Sequence[str]
    """The heading of the rows' labels, and then one for each entry of a row."""
    rows: Sequence[tuple[str, Sequence[Entry]]]
    """A row with no entries is a heading for those below it. A table of which nothing was run has no rows."""
    csv_header: Sequence[str]
    csv_rows: Sequence[Sequence[object]]
    footnotes: Sequence[str] = ()
    paper_number: int | None = None

    @property
    def heading(self) -> str:
        return f"Table {self.paper_number}: {self.title}" if self.paper_number else self.title

    @property
    def wide(self) -> bool:
        """Whether it needs more than a phone's width."""
        noted = any(entries[-1].notes for _, entries in self.rows if entries)
        return len(self.columns) + noted > 4

    def write(self, folder: Path) -> None:
        write_csv(folder / f"{self.name}.csv", self.csv_header, self.csv_rows)
        write_text(folder / f"{self.name}.tex", self.latex())

    def latex(self) -> str:
        """Return a float that needs the booktabs package alone, or several if one would not fit a page.

        They span both columns only if one is too narrow.
        """
        # LaTeX numbers the caption itself.
        title = f"{self.title} (the paper's Table {self.paper_number})" if self.paper_number else self.title
        caption = " ".join([f"{title}.", self.caption, *self.footnotes] if self.rows else [f"{title}. Not run."])
        parts = self._parts() if self.rows else []
        least = max((sum(self._widths(column)[0] + _GAP for column in part) for part in parts), default=0)
        kind = "table" if least <= _COLUMN_WIDTH else "table*"
        room = _COLUMN_WIDTH * (1 if kind == "table" else 2)

        lines = []
        caption_height = _CAPTION_LINE * _line_count(caption, room)
        for number, page in enumerate(self._pages(parts, room, caption_height)):
            lines += [
                rf"\begin{{{kind}}}[tp]",
                rf"\caption{{{latex_text(f'{title}, continued.' if number else caption)}}}",
                rf"\label{{tab:{self.name}{f'-{number + 1}' if number else ''}}}",
                rf"\centering\footnotesize\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}",
                *(line for part in parts for line in page._tabular(part, self._fitted_widths(part, room), room)),
                rf"\end{{{kind}}}",
            ]
        return "\n".join(lines) + "\n"

    def _parts(self) -> list[list[int]]:
        """Return the columns of each part of a table that is too wide. All parts have the rows' labels."""
        count = len(self.columns)
        width = self._widths(0)[0] + sum(self._widths(column)[1] for column in range(1, count)) + _GAP * count
        step = count if width <= 2 * _COLUMN_WIDTH else _MOST_COLUMNS
        return [[0, *range(start, min(start + step, count))] for start in range(1, count, step)]

    def _pages(self, parts: Sequence[Sequence[int]], room: float, caption_height: float) -> list[Self]:
        """Share the rows among as many tables as it takes. Each begins with the heading of the group that it is in."""
        widths = [dict(zip(part, self._fitted_widths(part, room), strict=True)) for part in parts]
        # Each part has its rules, its columns' headings and a group's.
        frame = 5 * _LINE * len(parts)
        pages: list[list[tuple[str, Sequence[Entry]]]] = [[]]
        height = caption_height + frame
        for label, entries in self.rows:
            row_height = _LINE * sum(_row_lines(label, entries, own) for own in widths)
            if entries and pages[-1] and height + row_height > _PAGE_HEIGHT:
                headings = [row for row in pages[-1] if not row[1]]
                if not pages[-1][-1][1]:
                    pages[-1].pop()
                pages.append(headings[-1:])
                height = 2 * _CAPTION_LINE + frame
            pages[-1].append((label, entries))
            height += row_height
        return [replace(self, rows=rows) for rows in pages]

    def lines_of(self, column: int) -> list[list[str]]:
        """Return the lines of each cell of a column, from its heading down."""
        cells = (
            [label] if column == 0 else [entries[column - 1].text, *entries[column - 1].notes]
            for label, entries in self.rows
            if entries
        )
        return [[self.columns[column]], *cells]

    def _widths(self, column: int) -> tuple[float, float]:
        """Estimate the least width at which a column reads well, and the width at which nothing in it wraps."""
        heading, *cells = self.lines_of(column)
        longest = max(_length(line) for cell in cells for line in cell)
        word = max(_length(word) for cell in (heading, *cells) for line in cell for word in ["", *line.split()])
        # A short word can have wide letters alone.
        least = max(min(word, 20), min(longest, 14), 5)
        return _CHARACTER * least, _CHARACTER * max(longest, least)

    def _fitted_widths(self, columns: Sequence[int], room: float) -> list[float]:
        """Each column gets a share of the line, so that a cell wraps and the table never overflows."""
        least, most = zip(*map(self._widths, columns), strict=True)
        spare, wanted = room - _GAP * len(columns) - sum(least), sum(most) - sum(least)
        return [
            low + (high - low) * min(max(spare, 0) / max(wanted, 1), 1) for low, high in zip(least, most, strict=True)
        ]

    def _tabular(self, columns: Sequence[int], widths: Sequence[float], room: float) -> list[str]:
        total = max(room, sum(widths) + _GAP * len(columns))

        span = rf"\multicolumn{{{len(columns)}}}{{@{{}}p{{{sum(widths) / total:.3f}\linewidth}}@{{}}}}"

        def row(cells: Sequence[str]) -> str:
            return " & ".join(rf"\raggedright {cell}" for cell in cells) + r" \tabularnewline"

        return [
            r"\begin{tabular}{@{}" + "".join(rf"p{{{width / total:.3f}\linewidth}}" for width in widths) + "@{}}",
            r"\toprule",
            row([latex_text(self.columns[column]) for column in columns]),
            r"\midrule",
            *(
                row([latex_text(label), *(_latex_entry(entries[column - 1]) for column in columns[1:])])
                if entries
                else rf"{span}{{\raggedright\emph{{{latex_text(label)}}}}} \tabularnewline"
                for label, entries in self.rows
            ),
            r"\bottomrule",
            r"\end{tabular}\par",
        ]


def _row_lines(label: str, entries: Sequence[Entry], widths: Mapping[int, float]) -> int:
    """Estimate how many lines a row takes in some columns, which have those widths."""
    if not entries:
        return _line_count(label, sum(widths.values()))
    cells = [Entry(label), *entries]
    return max(
        sum(_line_count(line, width) for line in (cells[column].text, *cells[column].notes))
        for column, width in widths.items()
    )


def _line_count(text: str, width: float) -> int:
    return max(math.ceil(_CHARACTER * _length(text) / width), 1)


def latex_text(text: str) -> str:
    """Keep any text as text. A long word may break, and a script that pdfLaTeX lacks shows as code points there."""
    words = (
        r"\allowbreak{}".join("".join(map(_latex_character, piece)) for piece in _pieces(word))
        for word in unicodedata.normalize("NFC", text).split()
    )
    return " ".join(words)


def _pieces(word: str) -> list[str]:
    return re.findall(r"[ -~]{1,10}|.", word) if _length(word) > 20 else [word]


def _length(text: str) -> int:
    return sum(1 if one.isascii() or one in _LATEX or _accented(one) else len("[U+0000]") for one in text)


def _accented(character: str) -> str | None:
    letter, *marks = list(unicodedata.normalize("NFD", character))
    return (
        f"\\{_ACCENTS[marks[0]]}{{{letter}}}" if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS else None
    )


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if not character.isprintable():
        return ""
    if character.isascii():
        return character
    # XeLaTeX and LuaLaTeX define \Umathchar, and take any character.
    return _accented(character) or rf"\ifdefined\Umathchar {character}\else{{[}}U+{ord(character):04X}{{]}}\fi{{}}"


def _latex_entry(entry: Entry) -> str:
    text = latex_text(entry.text)
    notes = (rf"{{\scriptsize {latex_text(note)}}}" for note in entry.notes)
    return r"\newline ".join([rf"\textbf{{{text}}}" if entry.best else text, *notes])
