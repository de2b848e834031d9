"""A pretend GPU. Its tensors hold CPU data, call their device `cuda`, and refuse what CUDA refuses.

`install` changes torch for the rest of the process, and leaves isnn's own code as it is. tensors.py runs the
operators, rules.py says which of them CUDA would refuse or wait for, and runtime.py stands in for `torch.cuda`.
"""

from pretend_cuda.runtime import install
from pretend_cuda.tensors import gpu

__all__ = ["gpu", "install"]
