"""The failures that users are told about in a sentence, with no traceback."""

import errno


class InputError(ValueError):
    """A file, an option or a setting is wrong, and the message says which. A command then exits with status 2.

    Example:
        >>> import isnn
        >>> try:
        ...     isnn.load_dataset("no_such_folder")
        ... except isnn.InputError as error:
        ...     print(error)
        no_such_folder is not a folder. ...
    """


class RunError(RuntimeError):
    """The input was fine, but the work could not be done. A command then exits with status 1.

    A download may have failed, or training may have diverged, or a file may not be what it should be.

    Example:
        >>> from pathlib import Path
        >>> import isnn
        >>> Path("mirror/ppi_bp").mkdir(parents=True)
        >>> Path("mirror/ppi_bp/edge_list.txt").touch()
        >>> try:
        ...     isnn.load_dataset("ppi_bp", data_mirror="mirror")
        ... except isnn.RunError as error:
        ...     print(error)
        mirror/ppi_bp/edge_list.txt is the wrong file: it is empty.
    """


class DamagedFileError(RunError):
    """A file that isnn wrote is no longer what it wrote."""


# torch reports a failed allocation as a RuntimeError, on the CPU and on CUDA.
_TORCH_MEMORY_MESSAGES = ("out of memory", "can't allocate memory", "bad_alloc")


def explain(error: BaseException) -> str | None:
    """Return the cause of an expected failure in a sentence, or None if it is a bug."""
    if isinstance(error, InputError | RunError):
        return str(error)
    kept = "Finished work is kept, and the same command resumes."
    if isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError) and any(text in str(error) for text in _TORCH_MEMORY_MESSAGES)
    ):
        return f"Out of memory. Run fewer jobs at once, or give the job more memory. {kept} ({error})"
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return f"The disk is full or a quota is reached: {error.strerror}{where}. Free some space. {kept}"
        return f"{error.strerror or error}{where}"
    return None
