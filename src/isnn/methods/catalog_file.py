"""Reads catalog.yaml as it stands. `isnn fit --help` lists the methods from it, so this imports nothing slow."""

from pathlib import Path
from typing import Any

import yaml


def read_catalog() -> dict[str, dict[str, Any]]:
    return yaml.safe_load(Path(__file__).with_name("catalog.yaml").read_bytes())
