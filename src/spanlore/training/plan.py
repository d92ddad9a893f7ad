"""What a run is about to do: its members and steps, and the disk and memory that it needs."""

import shutil
from collections.abc import Mapping, Sequence
from math import ceil, prod
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, NamedTuple

from rich.filesize import decimal

from spanlore.features.inputs import NOT_PASTED
from spanlore.render.terminal import new_table, plain, rendered
from spanlore.text.document import offsets_of
from spanlore.training.job import Job, find_parent
from spanlore.training.recipe import SPANS, Recipe, System

if TYPE_CHECKING:
    from spanlore.networks.encoder import Encoder

_BYTES_A_WEIGHT = {"int8": 1, "static": 1, "float": 4, "none": 0}
# A checkpoint has the weights and Adam's two moments. Two exist while one replaces the other, and
# the best epoch's weights are a seventh copy.
_CHECKPOINT_COPIES = 7
_FLOATS_A_CHANNEL = 18  # What a transformer layer keeps of each piece for the backward pass.


class Runs(NamedTuple):
    """`kept` of the runs are on disk at the same time, and `exported` of those also as graphs."""

    stage: str
    recipe: Recipe
    runs: int
    kept: int
    exported: int = 0
    grid: Sequence[Recipe] = ()


def training_runs(system: System) -> list[Runs]:
    plan = []
    for name, recipes in system.stages.items():
        plan += [Runs(name, each, each.seeds, each.seeds, each.seeds) for each in recipes]
        plan += _fold_runs(recipes) if name == SPANS else []
    return plan


def tuning_runs(system: System) -> list[Runs]:
    points, plan = prod(map(len, system.grid.values())), []
    for name, recipes in system.stages.items():
        plan += [Runs(name, each, points, 1, grid=system.points(each)) for each in recipes]
        plan += _fold_runs(recipes) if name == SPANS else []
    return plan


def _fold_runs(recipes: Sequence[Recipe]) -> list[Runs]:
    return [Runs("folds", each, each.folds, each.folds) for each in recipes if each.folds]


def plan_text(job: Job, plan: Sequence[Runs], output: Path) -> str:
    """The steps are those of all epochs, without augmentation or early stopping."""
    table = new_table(["stage", "head", "context"], ["runs", "epochs", "steps a run"])
    total = 0
    for stage, recipe, runs, _, _, grid in plan:
        steps = round(mean(_steps(each, len(job.data.train)) for each in grid or [recipe]))
        total += runs * steps
        numbers = str(runs), str(recipe.epochs), f"{steps:,}"
        table.add_row(stage or "only", recipe.head, recipe.context, *numbers)
    home = next(folder for folder in (output, *output.resolve().parents) if folder.exists())
    encoders = _encoders(plan)
    longest = max(len(offsets_of(document)) for document in job.data.train)
    memory = max(
        _memory(encoders[each.recipe.encoder], recipe, longest)
        for each in plan
        for recipe in each.grid or [each.recipe]
    )
    return (
        f"{rendered(table)}Runs: {sum(each.runs for each in plan)}, of "
        f"{plain(', '.join(encoders))} on {len(job.data.train):,} sentences, in about {total:,} "
        f"steps.\nDisk needed: about {decimal(_disk(plan, encoders))}, with "
        f"{decimal(shutil.disk_usage(home).free)} free.\n"
        f"Memory needed: about {decimal(memory)} on the training device, for the longest batch."
    )


def _steps(recipe: Recipe, sentences: int) -> int:
    own = max(recipe.epochs * ceil(sentences / recipe.batch_size), recipe.min_steps)
    replayed = recipe.epochs * ceil(recipe.replay / recipe.batch_size)
    return own + max(own, replayed) if recipe.keep else own


def _encoders(plan: Sequence[Runs]) -> dict[str, "Encoder"]:
    from spanlore.networks.encoder import weightless

    sources = {each.recipe.encoder: each.recipe.start_from for each in plan}
    return {
        name: weightless(find_parent(parent).manifest.member.encoder_config if parent else name)
        for name, parent in sources.items()
    }


def _weights(encoder: "Encoder") -> int:
    return sum(weight.numel() for weight in encoder.parameters())


def _disk(plan: Sequence[Runs], encoders: Mapping[str, "Encoder"]) -> int:
    members = sum(
        _weights(encoders[recipe.encoder]) * (4 * kept + _BYTES_A_WEIGHT[recipe.export] * exported)
        for _, recipe, _, kept, exported, _ in plan
    )
    return members + 4 * _CHECKPOINT_COPIES * max(map(_weights, encoders.values()))


def _memory(encoder: "Encoder", recipe: Recipe, words: int) -> int:
    """Bytes for the weights, their gradients and Adam's moments, and a batch's activations.

    Activations are counted in 32 bits, so mixed precision needs less.
    """
    config, frozen = encoder.config, encoder.embeddings.weight.numel() * recipe.freeze_embeddings
    context = 0 if recipe.context in NOT_PASTED else recipe.context_pieces
    pieces = min(2 * words + context, recipe.window, encoder.max_pieces)
    attention = 3 * config.get("num_attention_heads", 1) * pieces * recipe.attention_dropout
    floats = _FLOATS_A_CHANNEL * encoder.size + attention
    activations = recipe.batch_size * pieces * config.get("num_hidden_layers", 1) * floats
    return int(4 * (4 * _weights(encoder) - 3 * frozen + activations))
