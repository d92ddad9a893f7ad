"""The commands, and the one place where errors become a line and an exit status."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from spanlore.cli import (
    data,
    evaluate,
    kb,
    kb_reading,
    kb_wikipedia,
    mentions,
    models,
    pack,
    serve,
    tag,
    teach,
    train,
)
from spanlore.errors import SpanloreError, printable
from spanlore.version import __version__
from spanlore.workers import launched_rank

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(tag.tag)
app.command()(teach.teach)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(train.tune)
app.command()(models.ensemble)
app.command()(models.export)
app.command()(serve.serve)
app.command()(train.recipes)

data_app = typer.Typer(no_args_is_help=True, help="Get, check, convert and misspell labelled data.")
data_app.command()(data.check)
data_app.command()(data.convert)
data_app.command()(data.noise)
data_app.command()(data.download)
data_app.command()(data.label_config)
data_app.command()(mentions.mentions)
app.add_typer(data_app, name="data")

kb_app = typer.Typer(no_args_is_help=True, help="Build, change and look into a knowledge base.")
kb_app.command()(kb.build)
kb_app.command()(kb.add)
kb_app.command()(kb.remove)
kb_app.command()(pack.pack)
kb_app.command()(kb_reading.show)
kb_app.command()(kb_reading.search)
kb_app.command()(kb_reading.context)
kb_app.command()(kb_reading.info)
kb_app.command()(kb_wikipedia.download)
kb_app.command()(kb_wikipedia.translate)
kb_app.command()(kb.reindex)
app.add_typer(kb_app, name="kb")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"spanlore {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find fine-grained named entities in short, lower-case, misspelt text."""


class _Stderr(logging.Handler):
    """Looks standard error up each time, since a progress bar swaps it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        is_warning = record.levelno >= logging.WARNING
        print(_line("Warning", message) if is_warning else printable(message), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A mistake of the user's ends it with one line and status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    logger, handler = logging.getLogger("spanlore"), _Stderr()
    logger.addHandler(handler)
    logger.setLevel(logging.ERROR if launched_rank() else logging.INFO)
    try:
        app(arguments, prog_name="spanlore")
    except SpanloreError as error:
        _fail(str(error))
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str) else ""
        _fail(f"{place}{error.strerror or error}. Check the path, its rights and the free space.")
    finally:
        logger.removeHandler(handler)


def _fail(message: str) -> None:
    print(_line("Error", message), file=sys.stderr)
    sys.exit(2)


def _line(level: str, message: str) -> str:
    return f"{level}: {printable(' '.join(message.splitlines()))}"
