"""`spanlore data check`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from spanlore.cli import options
from spanlore.cli.files import read_labelled
from spanlore.errors import SpanloreError


def check(
    files: options.Train,
    dev: Annotated[list[Path] | None, Option(metavar="FILE", help="Compared with TRAIN.")] = None,
    recipe: options.Recipe = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
) -> None:
    """Report what labelled files hold, and what would go wrong in training on them."""
    from spanlore.corpus.statistics import overlap, summarize
    from spanlore.render.summaries import summaries_text
    from spanlore.training.data import unseen_types
    from spanlore.training.reach import out_of_reach
    from spanlore.training.recipe_files import load_system, parse_settings

    resolved = load_system(recipe or "fast", parse_settings(settings or [])).first
    train = read_labelled(files, input_format, encoding, columns)
    held = read_labelled(dev or [], input_format, encoding, columns)
    summaries = {name: summarize(part) for name, part in (("train", train), ("dev", held)) if part}
    limits = out_of_reach([*train, *held], resolved)
    shared, unseen = overlap(train, held), unseen_types(summaries["train"].types, held)
    if as_json:
        report = {name: asdict(summary) for name, summary in summaries.items()}
        findings = {"out_of_reach": list(map(asdict, limits)), "unseen_types": unseen}
        print(json.dumps(report | {"overlap": shared} | findings, indent=1, ensure_ascii=False))
    else:
        print(summaries_text(summaries))
        if held:
            print(f"Overlap: {shared} of the {len(held)} dev sentences are also in train.")
        print(
            f"Out of reach for the recipe {recipe}: {sum(each.count for each in limits)} entities."
        )
        for finding in (*limits, *unseen):
            print(finding)
    if unseen and not resolved.allow_unseen_types:
        raise SpanloreError(f"{unseen[0]} Correct it, or add examples.")
