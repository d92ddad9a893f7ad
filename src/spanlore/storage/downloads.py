"""Downloads that go on where they stopped, and that wait when a server asks them to."""

import logging
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from spanlore.errors import SpanloreError, first_line
from spanlore.storage.files import digest
from spanlore.version import __version__

USER_AGENT = (
    f"Spanlore/{__version__} (named entity recognition library; download started by a user)"
)
_ATTEMPTS = 5
_TIMEOUT = 60
_MAX_WAIT = 900
_CHUNK = 1 << 20
_MAX_PAGE = 20 << 20
_TEMPORARY = {429, 500, 502, 503, 504}

logger = logging.getLogger(__name__)

T = TypeVar("T")
Report = Callable[[int, int | None], object]


class Checksum(NamedTuple):
    algorithm: str
    value: str

    def fits(self, path: Path) -> bool:
        return digest(path, self.algorithm) == self.value.lower()


def download(
    url: str,
    path: Path,
    report: Report = lambda done, total: None,
    checksum: Checksum | None = None,
) -> None:
    """Fetch `url` into `path`, which exists only once it is whole. `report` is told the bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = _part(path)
    _patiently(url, lambda: _fetch_rest(url, part, report))
    if checksum and not checksum.fits(part):
        part.unlink()
        raise SpanloreError(
            f"{url} does not have its published checksum, and was removed. Run this again, or "
            "try another --mirror."
        )
    part.replace(path)


def bytes_missing(path: Path, size: int) -> int:
    """How much of a file of this size is still to be downloaded."""
    return size - max(each.stat().st_size if each.exists() else 0 for each in (path, _part(path)))


def read_page(url: str) -> str | None:
    """A small text, or `None` if the server has no such page."""

    def fetch() -> str | None:
        try:
            with urlopen(_request(url, {}), None, _TIMEOUT) as response:
                return str(response.read(_MAX_PAGE).decode(errors="replace"))
        except HTTPError as error:
            if error.code == HTTPStatus.NOT_FOUND:
                return None
            raise

    return _patiently(url, fetch)


def remote_size(url: str) -> int | None:
    def ask() -> int | None:
        with urlopen(_request(url, {}, "HEAD"), None, _TIMEOUT) as response:
            length = response.headers.get("Content-Length", "")
            return int(length) if length.isdecimal() else None

    return _patiently(url, ask)


def _part(path: Path) -> Path:
    return path.with_name(f"{path.name}.part")


def _fetch_rest(url: str, part: Path, report: Report) -> None:
    have = part.stat().st_size if part.exists() else 0
    try:
        response = urlopen(
            _request(url, {"Range": f"bytes={have}-"} if have else {}), None, _TIMEOUT
        )
    except HTTPError as error:
        if not have or error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            raise
        if error.headers.get("Content-Range") != f"bytes */{have}":
            part.unlink()
            _fetch_rest(url, part, report)
        return
    have = have if response.status == HTTPStatus.PARTIAL_CONTENT else 0
    total = None if response.length is None else have + response.length
    with response, part.open("ab" if have else "wb") as file:
        while chunk := response.read1(_CHUNK):
            have += file.write(chunk)
            report(have, total)
    if total is not None and have < total:
        raise IncompleteRead(b"", total - have)


def _request(url: str, headers: dict[str, str], method: str = "GET") -> Request:
    if not url.startswith(("http://", "https://")):
        raise SpanloreError(f"{url} is no web address. Give one that starts with https://.")
    return Request(url, headers={"User-Agent": USER_AGENT} | headers, method=method)


def _patiently(url: str, action: Callable[[], T]) -> T:
    """Try again after a broken transfer or a busy server, but not where there is no server."""
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            return action()
        except HTTPError as error:
            problem, wait = f"HTTP {error.code} {error.reason}", _retry_after(error, attempt)
            if error.code not in _TEMPORARY or wait > _MAX_WAIT:
                break
        except (HTTPException, ConnectionError, TimeoutError) as error:
            problem, wait = f"the transfer broke off ({type(error).__name__})", attempt - 1
        except OSError as error:
            problem = first_line(error)
            break
        if attempt < _ATTEMPTS:
            logger.warning("%s: %s. Trying again in %.0f s.", url, problem, wait)
            time.sleep(wait)
    raise SpanloreError(
        f"Cannot download {url}: {problem}. Check the network or --mirror, and run this again."
    )


def _retry_after(error: HTTPError, attempt: int) -> float:
    value = error.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return int(value)
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except ValueError:
        return float(2**attempt)
