"""Names a file that is no text table for what it is, by how it starts and whatever its ending."""

import re

_UNPACK = "Unpack it. Only files that end in .gz or .zip are read as they are."
_AS_TABLE = "Save it as a table."
_AS_GRAPH = "Save a graph as GraphML, and anything else as a table."
_STARTS = {
    rb"(?i)\s*(<!doctype html|<html|<head|<body|404: Not Found)": "is a web page, not data. Download the raw file.",
    rb"version https://git-lfs": "is a pointer of Git LFS, not data. Download the file that it stands for.",
    rb"\s*<\?xml": "is XML, of which only GraphML is read.",
    rb'\s*(\[\s*)?\{\s*"': f"is JSON, which is not read. {_AS_GRAPH}",
    rb"(?i)(%.*\n|\s)*\*(vertices|network)\s": f"is a Pajek file, which is not read. {_AS_GRAPH}",
    rb"format-version: 1\.\d": "is an ontology in the OBO format, which is not read. Save its links as a table.",
    rb"\x93NUMPY": "is a NumPy array, which is read only as features. Save it as a table, as numpy.savetxt does.",
    rb"BZh\d1AY&SY": f"is packed with bzip2. {_UNPACK}",
    rb"\xfd7zXZ\0": f"is packed with xz. {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"is packed with Zstandard. {_UNPACK}",
    rb"7z\xbc\xaf": f"is packed with 7-Zip. {_UNPACK}",
    rb"Rar!\x1a": f"is packed with RAR. {_UNPACK}",
    rb"\x1f\x8b": f"is packed with gzip. {_UNPACK}",
    rb"(?s).{257}ustar[\0 ]": "is a tar archive. Unpack it, and give the file that is meant.",
    rb"PK\x03\x04": f"is a zip archive, as a workbook and a saved tensor also are. {_UNPACK}",
    rb"\xd0\xcf\x11\xe0": "is a workbook of the old kind, .xls. Save it as .xlsx.",
    rb"\x89HDF": f"is an HDF5 file, which is not read. {_AS_TABLE}",
    rb"(RD[AX]\d\n)?X\n\0\0\0": f"is saved R data, which is not read. {_AS_TABLE}",
    rb"\x80[\x02-\x05]": f"is a pickle, which is never loaded. {_AS_GRAPH}",
    rb"\xff\xfe|\xfe\xff": "is not UTF-8 text: it is UTF-16, which Excel calls Unicode Text. Save it as UTF-8.",
    rb"[^\0]*\0": "is not UTF-8 text: it is binary, or UTF-16. Save it as UTF-8.",
}


def other_format(start: bytes) -> str | None:
    """Return the rest of a sentence about the file, if its first bytes show that it is no text that isnn reads."""
    start = start.removeprefix(b"\xef\xbb\xbf")
    return next((verdict for pattern, verdict in _STARTS.items() if re.match(pattern, start)), None)
