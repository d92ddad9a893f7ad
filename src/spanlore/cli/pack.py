"""`spanlore kb pack`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import ByteSize, TypeAdapter, ValidationError
from typer import Argument, Option

from spanlore.cli.kb_options import work
from spanlore.corpus.writing import csv_line, write_chunks
from spanlore.errors import SpanloreError
from spanlore.storage.files import protect_folders

if TYPE_CHECKING:
    from spanlore.knowledge.pack.merging import Row


def pack(
    kb: Annotated[Path, Argument(metavar="BASE", help="A knowledge folder.")],
    output: Annotated[Path, Option(metavar="FILE", help="The pack to write.")],
    max_size: Annotated[str, Option(metavar="SIZE", help="The most that it may take.")] = "30MB",
    credits: Annotated[str, Option(metavar="TEXT", help="Its sources and licence.")] = "",
    merges: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Also list the entries that were merged.")
    ] = None,
) -> None:
    """Write a knowledge base's most popular names and kinds as one small, read-only file."""
    from rich.filesize import decimal

    from spanlore.knowledge.kb import KnowledgeBase
    from spanlore.knowledge.pack.writer import write_pack
    from spanlore.storage.files import is_pack

    try:
        size = TypeAdapter(ByteSize).validate_python(max_size)
    except ValidationError:
        raise SpanloreError(f"--max-size {max_size} is no size. Give one such as 30MB.") from None
    protect_folders(output, replaces_pack=True)
    protect_folders(merges, "--merges")
    if output.is_dir() or (output.is_file() and output.stat().st_size and not is_pack(output)):
        raise SpanloreError(f"{output} exists and is not a pack. Choose another --output.")
    if merges and merges.resolve() == output.resolve():
        raise SpanloreError(f"{output} is also the file for --merges. Choose another.")
    if (knowledge := KnowledgeBase.open(kb)).pack:
        raise SpanloreError(f"{kb} is a pack already. Give the folder that it was made from.")
    packed = write_pack(knowledge, output, size, work(), credits)
    if merges:
        write_chunks(_merge_lines(packed.merges), merges)
    print(
        f"Wrote {output}, {decimal(packed.size)}. Entries: {packed.entries:,}; their names: "
        f"{packed.names:,}; bare names: {packed.listed_names:,}.\n"
        f"Merged into other entries: {len(packed.merges):,}.\n"
        f"Left out: entries: {packed.dropped_entries:,}; other names of those kept: "
        f"{packed.dropped_names:,}."
    )


def _merge_lines(merges: Iterable[tuple["Row", "Row"]]) -> Iterator[str]:
    yield "\ufeff" + csv_line(["id", "text", "merged_id", "merged_text"])
    for pair in merges:
        yield csv_line([cell for _, entry in pair for cell in (entry.id, entry.text or entry.kind)])
