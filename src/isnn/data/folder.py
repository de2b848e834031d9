"""Reads a dataset from its files."""

from collections.abc import Sequence
from pathlib import Path

from isnn.data.assemble import assemble
from isnn.data.dataset import Dataset
from isnn.data.folds import BY_OVERLAP, NO_GROUPS
from isnn.errors import InputError
from isnn.readers.dataset_files import InputFiles
from isnn.readers.layout import split_sheet
from isnn.readers.options import ReadOptions
from isnn.readers.text import header_word


class DatasetReader(InputFiles):
    """Makes a Dataset of a dataset's files. `groups` is as in `load_dataset`."""

    def __init__(self, folder: Path | None, options: ReadOptions, groups: str | None = None) -> None:
        if groups is not None and not (isinstance(groups, str) and groups.strip()):
            raise InputError(f"groups must be a column's name, {BY_OVERLAP} or {NO_GROUPS}.")
        if groups not in (None, BY_OVERLAP, NO_GROUPS):
            options = options.model_copy(update={"column": options.column | {"group": (groups,)}})
        super().__init__(folder, options)
        named = options.column.get("group", (NO_GROUPS,))[0]
        self._chosen_groups = groups or (None if named == NO_GROUPS else named)

    @property
    def groups(self) -> str | None:
        """The user's choice or, once the files are read, the column of patients that the readers took for groups."""
        found = (file.roles.get("group", "group") for file in self.subgraphs)
        return self._chosen_groups or next((name for name in found if header_word(name) != "group"), None)

    def refuse_as_output(self, folder: Path, own_names: Sequence[str] = ()) -> None:
        """Refuse a folder for results that holds one of the input files, itself or under one of `own_names`."""
        place = folder.resolve()
        for file in self.files:
            path = split_sheet(file.path)[0]
            for spelled in (path.resolve(), path.parent.resolve() / path.name):
                if spelled.parent == place or any(spelled.is_relative_to(place / name) for name in own_names):
                    raise InputError(
                        f"{folder} holds the input {path.name}. Results need a folder of their own, so that no input "
                        f"is overwritten and no result is later read as data. Give one such as {folder / 'result'}."
                    )

    def read(self) -> Dataset:
        return assemble(self.read_contents(), self.groups)
