"""What the other tests rely on CUDA to refuse or to wait for. A real GPU thus checks the pretend one."""

import pytest
import torch

pytestmark = pytest.mark.gpu


@pytest.fixture
def ones(device):
    if device == "cpu":
        pytest.skip("needs two devices")
    return torch.ones(3, 3, device=device)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ones: ones + torch.ones(3, 3), "same device"),
        (lambda ones: torch.cat([ones, torch.ones(1, 3)]), "same device"),
        (lambda ones: ones.index_select(0, torch.tensor([0])), "same device"),
        (lambda ones: ones.numpy(), "can't convert cuda"),
        (lambda ones: ones.long() @ ones.long(), "not implemented"),
        (lambda ones: ones.normal_(generator=torch.Generator()), "device type for generator"),
    ],
)
def test_it_refuses(ones, call, message):
    with pytest.raises((RuntimeError, TypeError), match=message):
        call(ones)


@pytest.mark.parametrize(
    ("call", "count"),
    [
        (lambda ones: (ones @ ones + torch.tensor(1.0)).sum(), 0),
        (lambda ones: torch.ones(3).to(ones.device, non_blocking=True), 0),
        (lambda ones: torch.ones(3).to(ones.device), 1),
        (lambda ones: float(ones.sum()), 1),
        (lambda ones: ones.cpu(), 1),
        (lambda ones: ones[ones > 0], 1),
    ],
)
def test_the_host_waits(ones, counting_waits, call, count):
    with counting_waits() as waits:
        call(ones)
    assert waits.count == count
