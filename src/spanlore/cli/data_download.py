"""`spanlore data download`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.corpus import multiconer

logger = logging.getLogger(__name__)


def download(
    languages: Annotated[list[str], Argument(metavar="LANG...", help="Such as en, multi or all.")],
    output: Annotated[Path, Option(metavar="DIR", help="The folder for the files.")] = Path("data"),
    splits: Annotated[
        list[str] | None, Option("--split", help="train, dev or test.  [default: train and dev]")
    ] = None,
    mirror: Annotated[
        str, Option(metavar="URL", envvar="HF_ENDPOINT", help="The Hugging Face Hub's address.")
    ] = multiconer.HUB,
) -> None:
    """Download MultiCoNER II, and print the path of each file."""
    from spanlore.render.progress import download_bar
    from spanlore.storage import downloads

    for name, url in multiconer.file_addresses(
        languages, splits or ["train", "dev"], mirror
    ).items():
        if (output / name).exists():
            logger.info("%s is there already, and stays as it is.", output / name)
        else:
            with download_bar(name) as report:
                downloads.download(url, output / name, report)
        print(output / name)
    logger.info(multiconer.CREDIT)
