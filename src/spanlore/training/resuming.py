"""Whether a run may use a folder, and whether it goes on from what is there."""

import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypedDict

from spanlore.errors import SpanloreError
from spanlore.runtime.folder import CHECKPOINT, MANIFEST, ModelFolder
from spanlore.storage.files import write_text

PLAN = f"{CHECKPOINT}/plan.json"
MEMBERS = f"{CHECKPOINT}/members"
_FREE_TO_CHANGE = {"description", "credits", "checkpoint_minutes", "export"}


class Plan(TypedDict):
    """The fingerprint of the data and knowledge, and the recipe as a table."""

    data: str
    recipe: dict[str, Any]


def is_finished(output: Path, plan: Plan, *, resume: bool) -> bool:
    """Check that this run may use the folder, and clear away what cannot be resumed."""
    has_progress = any((output / CHECKPOINT).glob("*.safetensors")) or any(
        (output / MEMBERS).rglob("*.safetensors")
    )
    if (output / PLAN).exists() and has_progress:
        if not resume:
            raise unfinished(output)
        check_same(output, json.loads((output / PLAN).read_bytes()), plan)
        return False
    for path in (output / CHECKPOINT).glob("*"):  # The plan stays: it marks the folder as ours.
        if path.is_dir():
            shutil.rmtree(path)
        elif path != output / PLAN:
            path.unlink()
    if not resume or not (output / MANIFEST).exists() or (output / PLAN).exists():
        return False
    manifest = ModelFolder.open(output).manifest
    check_same(output, Plan(data=manifest.fingerprint, recipe=manifest.recipe), plan)
    return True


def begin(output: Path, plan: Plan) -> None:
    write_text(output / PLAN, json.dumps(plan))


def finish(output: Path) -> None:
    (output / PLAN).unlink()
    shutil.rmtree(output / CHECKPOINT)


def unfinished(output: Path) -> SpanloreError:
    return SpanloreError(
        f"{output} holds an unfinished run. Add --resume to go on with it, or delete "
        f"{output / CHECKPOINT} to start again."
    )


def check_same(output: Path, before: Plan, now: Plan) -> None:
    values = dict(_dotted(now["recipe"]))
    changes = [
        f"{key} was {value} and is now {values.get(key, 'set in another way')}"
        for key, value in _dotted(before["recipe"])
        if key not in _FREE_TO_CHANGE and values.get(key) != value
    ]
    if changes or before["data"] != now["data"]:
        raise SpanloreError(
            f"The run in {output} cannot be resumed: "
            f"{changes[0] if changes else 'the --from model, knowledge or data has changed'}. "
            "Undo the change, or train into another folder."
        )


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping) and key != "grid":
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
