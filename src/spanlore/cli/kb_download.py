"""`spanlore kb download`."""

import logging
import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.errors import SpanloreError

logger = logging.getLogger(__name__)


def download(
    languages: Annotated[list[str], Argument(metavar="LANG...", help="Such as en, zh or simple.")],
    output: Annotated[Path, Option(metavar="DIR", help="The folder to fill.")] = Path("dumps"),
    mirror: Annotated[
        str, Option(metavar="URL", help="A host with Wikimedia's layout.")
    ] = "https://dumps.wikimedia.org",
    dry_run: Annotated[bool, Option("--dry-run", help="Say the size, and stop.")] = False,
) -> None:
    """Download the latest complete dump of each Wikipedia, and print the path of each file."""
    from rich.filesize import decimal

    from spanlore.knowledge.wiki.mirrors import latest_dump
    from spanlore.render.progress import download_bar
    from spanlore.storage import downloads

    dumps = {lang: latest_dump(lang, mirror) for lang in languages}
    for lang, files in dumps.items():
        size = decimal(sum(each.size or 0 for each in files))
        logger.info("%s: %s in %d file(s), such as %s.", lang, size, len(files), files[0].name)
    if dry_run:
        return
    output.mkdir(parents=True, exist_ok=True)
    wanted = [each for files in dumps.values() for each in files]
    needed = sum(downloads.bytes_missing(output / each.name, each.size or 0) for each in wanted)
    if needed > (free := shutil.disk_usage(output).free):
        raise SpanloreError(
            f"{output} has room for {decimal(free)} of {decimal(needed)}. Choose another --output."
        )
    for each in wanted:
        path = output / each.name
        if not (path.exists() and each.checksum.fits(path)):
            with download_bar(each.name) as report:
                downloads.download(each.url, path, report, each.checksum)
        print(path)
    logger.info("Wikipedia's text is CC BY-SA. Next: spanlore kb build %s --output kb", output)
