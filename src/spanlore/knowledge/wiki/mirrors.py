"""Finding the latest complete dump of a Wikipedia, in either of Wikimedia's two layouts."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from spanlore.errors import SpanloreError
from spanlore.storage.downloads import Checksum, read_page, remote_size

_DATES_TRIED = 4
_FILE_NAME = re.compile(r"\w[\w.-]*\.bz2")


class DumpFile(NamedTuple):
    name: str
    url: str
    size: int | None
    checksum: Checksum


def latest_dump(lang: str, mirror: str) -> list[DumpFile]:
    """The files of the newest dump that is finished. On the same day, multistream goes first."""
    if not re.fullmatch(r"[a-z]{2,12}(-[a-z]+)*", lang):
        raise SpanloreError(f"{lang!r} names no Wikipedia. Give a code such as en, zh or simple.")
    wiki, mirror = f"{lang.replace('-', '_')}wiki", mirror.rstrip("/")
    editions = [
        *_editions(f"{mirror}/{wiki}", _dated_files),
        *_editions(f"{mirror}/other/mediawiki_content_current/{wiki}", _content_files),
    ]
    for _, url, list_files in sorted(editions, key=lambda edition: edition[0], reverse=True):
        if files := list_files(url):
            sized = [each._replace(size=each.size or remote_size(each.url)) for each in files]
            return sorted(sized, key=lambda each: each.name)
    raise SpanloreError(f"{mirror} has no complete dump of {wiki}. Check the code and --mirror.")


_Lister = Callable[[str], list[DumpFile]]


def _editions(url: str, list_files: _Lister) -> list[tuple[str, str, _Lister]]:
    dates = set(re.findall(r'href="(?:[^"]*/)?(\d{4}-?\d\d-?\d\d)/?"', read_page(f"{url}/") or ""))
    return [(d.replace("-", ""), f"{url}/{d}", list_files) for d in sorted(dates)[-_DATES_TRIED:]]


def _dated_files(url: str) -> list[DumpFile]:
    """`LANGwiki/DATE/`. A mirror may lack the status, but sums are listed only for whole files."""
    status = read_page(f"{url}/dumpstatus.json")
    if status is None:
        wiki, date = url.split("/")[-2:]
        sums = _listed(url, f"{wiki}-{date}-sha1sums.txt", "sha1")
        for ending in ("-pages-articles-multistream.xml.bz2", "-pages-articles.xml.bz2"):
            if whole := [each for each in sums if each.name.endswith(ending)]:
                return whole
        return []
    try:
        jobs = json.loads(status)["jobs"]
        for job in ("articlesmultistreamdump", "articlesdump"):
            if jobs.get(job, {}).get("status") == "done":
                return [
                    DumpFile(name, f"{url}/{name}", int(f["size"]), Checksum("sha1", f["sha1"]))
                    for name, f in jobs[job]["files"].items()
                    if _is_pages(name)
                ]
    except (ValueError, KeyError, TypeError, AttributeError):
        return []  # A status that is still being written.
    return []


def _content_files(url: str) -> list[DumpFile]:
    """`other/mediawiki_content_current/LANGwiki/DATE/`, which has its sums once it is complete."""
    return _listed(f"{url}/xml/bzip2", "SHA256SUMS", "sha256")


def _listed(url: str, sums: str, algorithm: str) -> list[DumpFile]:
    lines = re.findall(
        r"^([0-9a-fA-F]+)\s+\*?(?:\./)?(\S+)", read_page(f"{url}/{sums}") or "", re.M
    )
    return [
        DumpFile(name, f"{url}/{name}", None, Checksum(algorithm, value))
        for value, name in lines
        if _is_pages(name)
    ]


def _is_pages(name: str) -> bool:
    """The name becomes a path here, so it must be a plain one."""
    return bool(_FILE_NAME.fullmatch(name)) and ".xml" in name and "index" not in name
