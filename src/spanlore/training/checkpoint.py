"""The state of an unfinished run, kept in safetensors and JSON."""

import json
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from spanlore.errors import SpanloreError, first_line
from spanlore.storage.files import replacing


class Position(BaseModel):
    """How far a run has come. `epochs` has the log record of each finished epoch."""

    epochs: list[dict[str, Any]] = []
    batch: int = 0
    loss_sum: float = 0.0
    seconds: float = 0.0
    best_epoch: int = 0
    best_scores: dict[str, Any] = {}
    scaler: dict[str, Any] = {}


def save_state(
    path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer, position: Position
) -> None:
    """Write one file, so that weights, optimizer and position always belong together."""
    tensors = {
        f"network/{name}": weight.detach()
        for name, weight in network.named_parameters()
        if weight.requires_grad
    }
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    with replacing(path) as draft:
        save_file(tensors, draft, metadata={"position": position.model_dump_json()})


def load_state(path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> Position:
    try:
        tensors = load_file(path)
        with safe_open(path, "pt") as file:
            position = Position.model_validate(json.loads(file.metadata()["position"]))
    except SafetensorError as error:
        raise SpanloreError(
            f"{path} is damaged ({first_line(error)}). Delete it to start the run again."
        ) from error
    weights: dict[str, torch.Tensor] = {}
    states: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in tensors.items():
        match key.split("/"):
            case ["network", name]:
                weights[name] = tensor
            case ["optimizer", index, name]:
                states.setdefault(int(index), {})[name] = tensor.clone()
    network.load_state_dict(weights, strict=False)  # Frozen weights come from the encoder.
    optimizer.load_state_dict(optimizer.state_dict() | {"state": states})
    return position
