"""`spanlore train`, `tune` and `recipes`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from spanlore.cli import options
from spanlore.cli.data import read_labelled
from spanlore.errors import SpanloreError, needs_extra
from spanlore.workers import launched_rank

if TYPE_CHECKING:
    from spanlore.training.job import Job
    from spanlore.training.run import Dispatcher


def train(
    files: options.Train,
    output: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    dev: options.Dev = None,
    recipe: options.Recipe = None,
    start_from: options.StartFrom = None,
    keep: Annotated[
        bool, Option("--keep", help="Keep the --from model's types, and all that is not corrected.")
    ] = False,
    minutes: Annotated[
        float | None, Option(help="The most time for training, without loading and export.")
    ] = None,
    encoder: options.Encoder = None,
    kb: options.Knowledge = None,
    settings: options.Settings = None,
    resume: options.Resume = False,
    dry_run: options.DryRun = False,
    device: options.TrainingDevice = "auto",
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
) -> None:
    """Train a model on labelled files, and export it for fast tagging."""
    from spanlore.render.summaries import reports_text
    from spanlore.runtime.folder import ModelFolder
    from spanlore.training.api import run_job
    from spanlore.training.job import prepare_job, run_settings, warn_of_losses
    from spanlore.training.plan import plan_text, training_runs
    from spanlore.training.recipe_files import parse_settings

    documents = read_labelled(files, input_format, encoding, columns)
    held = read_labelled(dev, input_format, encoding, columns) if dev else None
    given, resumed = parse_settings(settings or []), output if resume else None
    changes = run_settings(given, keep=keep, minutes=minutes, resumed=resumed)
    job = prepare_job(documents, held, recipe, encoder, changes, kb, start_from)
    warn_of_losses(job)
    if dry_run or not job.system.is_one_member:
        with needs_extra("train", "Training"):
            print(plan_text(job, training_runs(job.system), output), end="\n\n", flush=True)
    if not dry_run:
        with training_on(cluster, device, threads) as (dispatch, here):
            try:
                run_job(job, output, here, resume=resume, dispatch=dispatch)
            except KeyboardInterrupt:
                if dispatch or launched_rank() is not None or not _offer_best(job, output, here):
                    raise
        if reports := ModelFolder.open(output).manifest.reports:
            print(reports_text([report.model_dump() for report in reports]))


def _offer_best(job: "Job", output: Path, device: str) -> bool:
    """After Ctrl-C, ask whether the best epoch is to be the model, and say if it now is."""
    from spanlore.networks.encoder import find_device
    from spanlore.runtime.folder import MANIFEST, ModelFolder
    from spanlore.training.checkpoints import best_folder
    from spanlore.training.run import finish_early

    if not ((best := best_folder(output)) / MANIFEST).exists():
        return False
    run = ModelFolder.open(best).manifest.member.run
    score = f", with dev macro-F1 {100 * run.score:.1f}" if job.data.has_dev else ""
    if _agrees(f"\nFinish the model from epoch {run.best_epoch}{score}?"):
        finish_early(job.data, job.system.first, output, find_device(device))
        return True
    print(
        f"Stopped. Add --resume to go on, or make a model of epoch {run.best_epoch}{score}: "
        f"spanlore export {best} --output DIR",
        file=sys.stderr,
    )
    return False


def _agrees(question: str) -> bool:
    return sys.stdin.isatty() and confirm(question, default=True, err=True)


def tune(
    files: options.Train,
    output: Annotated[Path, Option(metavar="DIR", help="For the scores and the winning recipe.")],
    dev: options.Dev = None,
    recipe: options.Recipe = None,
    start_from: options.StartFrom = None,
    encoder: options.Encoder = None,
    kb: options.Knowledge = None,
    settings: options.Settings = None,
    resume: options.Resume = False,
    dry_run: options.DryRun = False,
    device: options.TrainingDevice = "auto",
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
) -> None:
    """Try a recipe's grid for each stage and context, and write the winning recipe."""
    from spanlore.render.summaries import trials_text
    from spanlore.training.job import prepare_job, run_settings
    from spanlore.training.plan import plan_text, tuning_runs
    from spanlore.training.recipe_files import parse_settings

    documents = read_labelled(files, input_format, encoding, columns)
    held = read_labelled(dev, input_format, encoding, columns) if dev else None
    given = {"min_dev": 0} | parse_settings(settings or [])  # Trials are compared on dev.
    changes = run_settings(given, keep=False, minutes=None, resumed=output if resume else None)
    job = prepare_job(documents, held, recipe, encoder, changes, kb, start_from)
    if not job.data.has_dev:
        raise SpanloreError("Nothing is held out to compare the trials on. Give --dev.")
    job.system.points(job.system.first)  # A fault in the grid shows before any run starts.
    with needs_extra("train", "Tuning"):
        from spanlore.networks.encoder import find_device
        from spanlore.training import tuning
    print(plan_text(job, tuning_runs(job.system), output), end="\n\n", flush=True)
    if not dry_run:
        with training_on(cluster, device, threads) as (dispatch, here):
            trials = tuning.tune(job, output, find_device(here), resume=resume, dispatch=dispatch)
        print(trials_text([trial.model_dump() for trial in trials]))


def recipes(
    name: Annotated[str | None, Argument(metavar="[NAME|FILE]", show_default=False)] = None,
    settings: options.Settings = None,
) -> None:
    """List the recipes, or print all settings of one as TOML to start your own from."""
    import tomli_w

    from spanlore.training.recipe_files import load_system, parse_settings, recipe_names

    if name is None:
        for each in recipe_names():
            print(f"{each:<15}{load_system(each).first.description}")
    else:
        print(tomli_w.dumps(load_system(name, parse_settings(settings or [])).table()), end="")


@contextmanager
def training_on(
    cluster: str | None, device: str, threads: int | None
) -> Iterator[tuple["Dispatcher | None", str]]:
    """What spreads the runs, if anything, and the device for the work that stays here."""
    if cluster is None:
        if threads:
            with needs_extra("train", "Training"):
                import torch
            torch.set_num_threads(threads)
        yield None, device
        return
    from spanlore.cluster.connection import connected

    with connected(cluster):
        from spanlore.cluster.training import Tasks

        yield Tasks.fitting(device, threads), "cpu" if device == "cpu" else "auto"
