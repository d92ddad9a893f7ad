"""`train` and `export`. PyTorch is imported only once the input has passed its checks."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spanlore.corpus.datasets import Documents
from spanlore.errors import SpanloreError, needs_extra
from spanlore.runtime.loading import KnowledgeChoice, load
from spanlore.runtime.recognizer import Recognizer
from spanlore.training.job import Job, find_parent, prepare_job, run_settings, warn_of_losses
from spanlore.workers import launched_rank

if TYPE_CHECKING:
    from spanlore.training.run import Dispatcher


def train(
    documents: Documents,
    *,
    output: str | os.PathLike[str],
    dev: Documents | None = None,
    recipe: str | os.PathLike[str] | None = None,
    start_from: str | os.PathLike[str] | None = None,
    keep: bool = False,
    minutes: float | None = None,
    encoder: str | os.PathLike[str] | None = None,
    kb: KnowledgeChoice = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    device: str = "auto",
) -> Recognizer:
    """Train a model into the folder `output`, and return it loaded for the CPU.

    `settings` override the recipe's. Without `dev`, a share of `documents` is held out.
    `recipe` is by default `fast`, or `adapt` when the model `start_from` is trained further.
    With `keep`, that model keeps its types and all else that `documents` do not correct.
    Training takes at most `minutes`, not counting loading and export.
    `kb` is as for `load`. A model learns to use knowledge only if it is trained with some.
    `resume` goes on with a run that was stopped, given the same data and settings.
    """
    resumed = Path(output) if resume else None
    changes = run_settings(settings, keep=keep, minutes=minutes, resumed=resumed)
    job = prepare_job(documents, dev, recipe, encoder, changes, kb, start_from)
    warn_of_losses(job)
    run_job(job, Path(output), device, resume=resume)
    return load(Path(output), kb=kb if job.data.knowledge else None)


def run_job(
    job: Job, output: Path, device: str, *, resume: bool, dispatch: "Dispatcher | None" = None
) -> None:
    parent = job.system.first.start_from
    if parent and find_parent(parent).path.resolve() == output.resolve():
        raise SpanloreError(f"{output} is the model to start from. Choose another --output.")
    with needs_extra("train", "Training"):
        from spanlore.networks.encoder import find_device
        from spanlore.training.run import run_elsewhere, run_member
        from spanlore.training.stages import run_stages
    if launched_rank() is not None and (dispatch or not job.system.is_one_member):
        raise SpanloreError(
            "accelerate launch trains one member. For several, leave it out and use --cluster."
        )
    if not job.system.is_one_member:
        run_stages(job, output, find_device(device), resume=resume, dispatch=dispatch)
    elif dispatch:
        run_elsewhere(job.data, job.system.first, output, dispatch, resume=resume)
    else:
        target = find_device(device)
        run_member(job.data, job.system.first, output, target, resume=resume, is_whole_model=True)
