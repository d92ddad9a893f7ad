"""`spanlore train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from spanlore.cli import options
from spanlore.cli.clusters import training_on
from spanlore.cli.files import read_labelled
from spanlore.errors import needs_extra


def train(
    files: options.Train,
    output: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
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
    """Train a model on labelled files, and export it for fast tagging."""
    from spanlore.render.runs import reports_text
    from spanlore.runtime.folder import ModelFolder
    from spanlore.training.api import run_job
    from spanlore.training.job import prepare_job
    from spanlore.training.plan import plan_text, training_runs
    from spanlore.training.recipe_files import parse_settings

    documents = read_labelled(files, input_format, encoding, columns)
    held = read_labelled(dev, input_format, encoding, columns) if dev else None
    changes = parse_settings(settings or [])
    job = prepare_job(documents, held, recipe, encoder, changes, kb, start_from)
    if dry_run or not job.system.is_one_member:
        with needs_extra("train", "Training"):
            print(plan_text(job, training_runs(job.system), output), end="\n\n", flush=True)
    if not dry_run:
        with training_on(cluster, device, threads) as (spread, here):
            run_job(job, output, here, resume=resume, spread=spread)
        if reports := ModelFolder.open(output).manifest.reports:
            print(reports_text([report.model_dump() for report in reports]))
