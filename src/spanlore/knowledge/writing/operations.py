"""`build`, `add`, `remove` and `reindex`. Each takes effect whole or not at all."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from spanlore.errors import SpanloreError
from spanlore.knowledge.manifest import DRAFT, FORMAT, MANIFEST, load_manifest
from spanlore.knowledge.sources.inputs import Input
from spanlore.knowledge.store import ENTRIES
from spanlore.knowledge.work import Work
from spanlore.knowledge.writing.change import Change
from spanlore.knowledge.writing.draft import SKIPPED, write_draft
from spanlore.knowledge.writing.publishing import changing, publish_segment
from spanlore.storage.manifests import refuse_newer


def build(inputs: Sequence[Input], folder: Path, work: Work) -> Counter[str]:
    """Make the folder's base from these inputs. One that is there serves until then."""
    with changing(folder):
        if (folder / MANIFEST).exists():
            _check_is_ours(folder)
        draft, counts = _read(inputs, folder, work)
        publish_segment(folder, draft, [], None, work)
    return counts


def add(
    inputs: Sequence[Input], folder: Path, work: Work, *, sync: bool = False
) -> tuple[Counter[str], Counter[str]]:
    """Return the counts of what was read, and of what changed.

    An entry replaces the one with its id. With `sync`, the inputs' sources keep no other entries.
    """
    load_manifest(folder)
    with changing(folder):
        draft, counts = _read(inputs, folder, work)
        if sync and (counts[f"{SKIPPED}rows that cannot be read"]):
            raise SpanloreError(
                "--sync would remove the entries of the rows that cannot be read. Correct them, "
                "or leave out --sync."
            )
        change = Change(folder)
        change.add(draft / ENTRIES, {each.source for each in inputs} if sync else ())
        change.commit(work)
    return counts, change.counts


def remove(ids: Sequence[str], sources: Sequence[str], folder: Path, work: Work) -> int:
    """Remove entries by id and whole sources. If one of them is unknown, nothing is removed."""
    load_manifest(folder)
    with changing(folder):
        change = Change(folder)
        if unknown := [source for source in sources if source not in change.sources()]:
            raise SpanloreError(f"{folder} has no source {unknown[0]!r}. 'kb info' lists them.")
        if unknown := [each for each in dict.fromkeys(ids) if not change.remove(each)]:
            raise SpanloreError(
                f"{folder} has no entry with the id {unknown[0]!r}, so nothing was removed. "
                "'kb show NAME' gives a name's ids."
            )
        change.empty(sources)
        change.commit(work)
    return change.counts["removed"]


def reindex(folder: Path, work: Work) -> None:
    """Write all entries again as one segment, with new indexes."""
    load_manifest(folder)
    with changing(folder):
        Change(folder).commit(work, whole=True)


def _read(inputs: Sequence[Input], folder: Path, work: Work) -> tuple[Path, Counter[str]]:
    draft, counts = write_draft(folder / DRAFT, inputs, work)
    if not (counts["entries"] or counts["bare names"]):
        names = ", ".join(each.file.name for each in inputs[:3])
        raise SpanloreError(
            f"There are no entries in {names}. Check that it is the right file. To empty a source, "
            "use 'kb remove --source'."
        )
    return draft, counts


def _check_is_ours(folder: Path) -> None:
    """A user's own file may well be called `knowledge.json`. A damaged one of ours is replaced."""
    refuse_newer(folder / MANIFEST, "knowledge base", FORMAT)
    if not any(folder.glob(f"segment-*/{ENTRIES}")):
        raise SpanloreError(
            f"{folder} holds files that Spanlore did not write there. Choose a new or empty folder."
        )
