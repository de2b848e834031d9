"""A condition of the option `where`, such as `qualifier!=NOT` or `score>=700`."""

import operator
import re
from typing import NamedTuple, Self

COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_FORM = re.compile(r"(.+?)(!=|>=|<=|==|=|>|<)(.*)", re.DOTALL)


class Condition(NamedTuple):
    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _FORM.fullmatch(text.strip())
        if found is None:
            raise ValueError(f"expected COLUMN=VALUE, with any of the signs = != > >= < <=, and found {text!r}")
        column, sign, value = found.groups()
        if sign in COMPARISONS and not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", value.strip()):
            raise ValueError(f"the sign {sign} compares numbers, and {text!r} has none after it")
        return cls(column.strip(), sign.replace("==", "="), value.strip())

    def __str__(self) -> str:
        return self.column + self.sign + self.value
