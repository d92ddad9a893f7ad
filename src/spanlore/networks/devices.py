"""Checking a device's name."""

import re

import torch

from spanlore.errors import SpanloreError


def find_device(name: str) -> torch.device:
    """`cpu`, `cuda`, `cuda:N`, or `auto` for a GPU if there is one."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise SpanloreError(f"{name!r} is no device. Use cpu, cuda or cuda:N.")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise SpanloreError(
            f"PyTorch {torch.__version__} finds no GPU for {name}. "
            "Install a CUDA build of PyTorch, or use --device cpu."
        )
    return device
