"""How the estimator holds its trained model: in a folder, which it can copy, and which travels in a pickle."""

import tempfile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from isnn.data.label_form import LabelForm
from isnn.errors import InputError
from isnn.io.files import read_json
from isnn.io.migrations import upgrade_classifier_state
from isnn.runs.saved_model import SavedModel


class _NotTrainedError(InputError, NotFittedError):
    """scikit-learn's tools expect the second, and this library's users the first."""


class Storing:
    classes_: tuple[str, ...] | np.ndarray
    """The classes, in the order of `predict_proba`'s columns. After `fit(dataset)` they are a tuple of text."""
    record_: dict[str, Any]
    """The content of run.json: scores, the selected epoch and provenance."""
    _saved: SavedModel | None = None
    _form: LabelForm | None = None
    _scratch: tempfile.TemporaryDirectory[str] | None = None

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `load_model` and `isnn predict` can open.

        Args:
            folder: A folder that is empty, or does not exist yet.
        """
        self._model.copy_to(Path(folder))

    def __sklearn_is_fitted__(self) -> bool:
        return self._saved is not None

    def __getstate__(self) -> dict[str, Any]:
        """Carry the saved model's files, so that another process needs neither our folder nor our objects."""
        state = {name: value for name, value in vars(self).items() if name != "_scratch"}
        if self._saved is not None:
            with tempfile.TemporaryDirectory(prefix="isnn-") as copy:
                self._saved.copy_to(Path(copy))
                state["_saved"] = self._saved.source, {path.name: path.read_bytes() for path in Path(copy).iterdir()}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(upgrade_classifier_state(state))
        if isinstance(state.get("_saved"), tuple):
            source, files = state["_saved"]
            self._scratch = tempfile.TemporaryDirectory(prefix="isnn-")
            for name, content in files.items():
                Path(self._scratch.name, name).write_bytes(content)
            self._open(Path(self._scratch.name), Path(source), self._form)

    @property
    def _model(self) -> SavedModel:
        if self._saved is None:
            raise _NotTrainedError("This classifier is not trained yet. Call fit, or use load_model.")
        return self._saved

    def _open(self, folder: Path, method_file: Path | None, form: LabelForm | None) -> None:
        model = SavedModel(folder, method_file)
        stored = model.dataset.classes
        record = model.run.files.record
        self.record_ = read_json(record) if record.exists() else {}
        # A dataset sorts its classes in its own way, and lacks one that no subgraph has.
        places = {name: place for place, name in enumerate(form.names if form else stored)}
        self._columns = [places[name] for name in stored]
        self.classes_ = form.classes if form else stored
        self._form = form
        self._saved = model
