"""`spanlore tune`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from spanlore.cli import options
from spanlore.cli.clusters import training_on
from spanlore.cli.files import read_labelled
from spanlore.errors import needs_extra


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
    from spanlore.render.runs import trials_text
    from spanlore.training.job import prepare_job
    from spanlore.training.plan import plan_text, tuning_runs
    from spanlore.training.recipe_files import parse_settings

    documents = read_labelled(files, input_format, encoding, columns)
    held = read_labelled(dev, input_format, encoding, columns) if dev else None
    changes = parse_settings(settings or [])
    job = prepare_job(documents, held, recipe, encoder, changes, kb, start_from)
    job.system.points(job.system.first)  # A fault in the grid shows before any run starts.
    with needs_extra("train", "Tuning"):
        from spanlore.networks.devices import find_device
        from spanlore.training import tuning
    print(plan_text(job, tuning_runs(job.system), output), end="\n\n", flush=True)
    if not dry_run:
        with training_on(cluster, device, threads) as (spread, here):
            trials = tuning.tune(job, output, find_device(here), resume=resume, spread=spread)
        print(trials_text([trial.model_dump() for trial in trials]))
