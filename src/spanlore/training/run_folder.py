"""The output folder while a run is under way, and how it becomes a model."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors.torch import save_file

from spanlore.networks.member import MemberNetwork
from spanlore.runtime.folder import CHECKPOINT, publish, stored
from spanlore.runtime.manifest import Manifest, StoredFile
from spanlore.storage.files import write_text
from spanlore.storage.folders import new_generation
from spanlore.training.checkpoint import Position

LOG = "epochs.jsonl"


@dataclass(frozen=True)
class RunFolder:
    """`checkpoint/` holds the state to resume from, and the best epoch as a model of its own."""

    path: Path
    manifest: Manifest

    @property
    def state(self) -> Path:
        return self.path / CHECKPOINT / "state.safetensors"

    @property
    def best(self) -> Path:
        return best_folder(self.path)

    def keep_best(self, network: MemberNetwork, position: Position) -> None:
        path = new_generation(self.best, "weights") / "model.safetensors"
        save_file({name: each.contiguous() for name, each in network.state_dict().items()}, path)
        shutil.copymode(self.best / self.manifest.member.tokenizer.path, path)  # Not owner-only.
        manifest, weights = with_results(self.manifest, position), stored(self.best, path)
        publish(self.best, manifest.with_members(lambda member: member.changed(weights=weights)))

    def write_log(self, epochs: Sequence[dict[str, Any]]) -> None:
        write_text(self.path / LOG, "".join(json.dumps(epoch) + "\n" for epoch in epochs))


def best_folder(output: Path) -> Path:
    return output / CHECKPOINT / "best"


def write_tokenizer(folder: Path, tokenizer_json: str) -> StoredFile:
    path = new_generation(folder, "tokenizer") / "tokenizer.json"
    path.write_text(tokenizer_json, encoding="utf-8")
    return stored(folder, path)


def with_results(manifest: Manifest, position: Position) -> Manifest:
    results = position.model_dump(include={"epochs", "best_epoch", "best_scores"})
    return manifest.with_members(lambda member: member.changed(run=member.run.changed(**results)))
