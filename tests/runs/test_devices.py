"""Choosing a device."""

from dataclasses import replace

import pytest
from helpers import QUIET, fit, toy

from isnn import InputError


@pytest.mark.parametrize(
    ("device", "message"), [("cuda:99", "'cuda:99' does not exist"), ("gpu", "Unknown device 'gpu'")]
)
def test_a_device_that_is_not_there_is_refused_before_anything_is_written(tmp_path, device, message):
    with pytest.raises(InputError, match=message):
        fit(toy(), tmp_path / "run", resources=replace(QUIET, device=device))
    assert not (tmp_path / "run").exists()
