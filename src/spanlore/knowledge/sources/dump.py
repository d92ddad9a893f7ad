"""A MediaWiki XML dump, or an archive of untitled articles, as jobs that other processes can do.

A multistream dump has a bzip2 stream for the header, then one for each 100 pages. Unpacking is most
of the work on a dump, and these streams let all cores share it.
"""

import bz2
import io
import re
import tarfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple

from lxml import etree

from spanlore.errors import SpanloreError, first_line
from spanlore.knowledge.entry import ANY_LANGUAGE, Entry, language_code
from spanlore.knowledge.sources.records import Batch
from spanlore.knowledge.wiki.article import article_entry, is_disambiguation
from spanlore.knowledge.wiki.wikitext import BrokenMarkupError, Site
from spanlore.storage.source import Source, unpacking

MAX_PAGE = 10_000_000  # Characters. Wikipedia allows about 2 MB.
_MAX_PARSED = 100_000_000  # Bytes. Even a page that is skipped must be held in memory once.
_JOB_CHARACTERS = 1_000_000
_PAGE_OVERHEAD = 200
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]|]+)", re.IGNORECASE)
_HIDDEN_NAMESPACES = ("6", "14")

_END = b"</mediawiki>"
_STREAM_START = b"BZh91AY&SY"
_RUN_BYTES = 300_000
_MAX_STREAM = 10_000_000


class Page(NamedTuple):
    """`namespace` is missing in old dumps."""

    title: str
    namespace: str | None
    redirect: str | None
    text: str


def dump_jobs(source: Source, lang: str | None) -> Iterator[Callable[[], Batch]]:
    """Jobs that each read a run of pages. `lang` overrides the language in the header."""
    if header := _multistream_header(source):
        site = _site(next(_elements(io.BytesIO(header + _END), source.name)), lang)
        for streams, is_last in _multistream_runs(source):
            yield partial(_read_streams, site, source.name, streams, is_last)
        return
    with source.unpacked() as file:
        pages, size, site = list[Page](), 0, Site(lang or ANY_LANGUAGE)
        for number, element in enumerate(_elements(file, source.name)):
            if number == 0:
                site = _site(element, lang)
            if _name(element) == "page":
                pages.append(_page(element))
                size += len(pages[-1].text) + _PAGE_OVERHEAD
            if size >= _JOB_CHARACTERS:
                yield partial(_read_pages, site, pages)
                pages, size = [], 0
        yield partial(_read_pages, site, pages)


def archive_jobs(source: Source, lang: str | None) -> Iterator[Callable[[], Batch]]:
    """Jobs that count the links in a tar archive, each of whose files is an article's wikitext."""
    site = Site(lang or _language_in_name(source))
    texts, size = list[str](), 0
    for text in _archived_texts(source):
        texts.append(text)
        if (size := size + len(text) + _PAGE_OVERHEAD) >= _JOB_CHARACTERS:
            yield partial(_read_links, site, texts)
            texts, size = [], 0
    yield partial(_read_links, site, texts)


def articles_in(source: Source, *, is_archive: bool) -> Iterator[tuple[Site, Page]]:
    """Each article of a dump, or of an archive, whose articles have no titles."""
    if is_archive:
        site = Site(_language_in_name(source))
        yield from ((site, Page("", "0", None, text)) for text in _archived_texts(source))
        return
    with source.unpacked() as file:
        for number, element in enumerate(_elements(file, source.name)):
            if number == 0:
                site = _site(element, None)
            if _name(element) == "page" and 0 < len((page := _page(element)).text) <= MAX_PAGE:
                yield site, page


def _language_in_name(source: Source) -> str:
    """The language of `frwiki-articles.tar`."""
    try:
        return language_code(source.path.name.partition("wiki")[0])
    except ValueError:
        raise SpanloreError(
            f"The name of {source.name} does not start like enwiki, so its language is unknown. "
            "Give it with --lang."
        ) from None


def _archived_texts(source: Source) -> Iterator[str]:
    """The text of each file in a tar archive."""
    try:
        with source.unpacked() as file, tarfile.open(fileobj=file, mode="r|") as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # It would remember them all.
                if member.isfile() and (content := archive.extractfile(member)):
                    with source.record():
                        yield _decoded(source, member.name, content.read(MAX_PAGE))
    except tarfile.TarError as error:
        raise SpanloreError(
            f"{source.name} is not a whole tar archive ({first_line(error)}). Copy it again."
        ) from None


def _decoded(source: Source, name: str, data: bytes) -> str:
    try:
        return data.decode(source.encoding)
    except (UnicodeError, LookupError):
        raise SpanloreError(
            f"{source.name}: {name!r} is not {source.encoding} text. Check --encoding."
        ) from None


def _read_links(site: Site, texts: Iterable[str]) -> Batch:
    """A batch with nothing but the links in these articles."""
    return Batch(anchors=[(site.lang, *link, n) for link, n in site.anchors(texts).items()])


def _read_streams(site: Site, name: str, streams: bytes, is_last: bool) -> Batch:
    """Read a run of bzip2 streams. The last must have the closing tag, or the dump is cut short."""
    with unpacking(name), bz2.open(io.BytesIO(streams)) as file:
        xml = b"<mediawiki>" + file.read() + (b"" if is_last else _END)
    elements = _elements(io.BytesIO(xml), name)
    return _read_pages(site, (_page(each) for each in elements if _name(each) == "page"))


def _read_pages(site: Site, pages: Iterable[Page]) -> Batch:
    """Sort pages into entries, redirects and those that are skipped, and count their links."""
    batch, articles = Batch(), []
    for title, namespace, redirect, text in pages:
        if not title or (namespace != "0" if namespace else not site.article_title(title)):
            batch.skipped["pages outside the articles"] += 1
        elif redirect is not None:
            batch.redirects.append((site.lang, title, redirect))
        elif len(text) > MAX_PAGE:
            batch.oversized.append(title)
        elif is_disambiguation(title, text):
            batch.entries.append(Entry(title, site.lang, is_listing=True))
        else:
            articles.append(text)
            try:
                batch.entries.append(article_entry(site, title, text))
            except BrokenMarkupError:
                batch.skipped["pages with broken markup"] += 1
    batch.anchors = _read_links(site, articles).anchors
    return batch


@dataclass
class _BoundedFile:
    """A file that refuses to give the parser more than `_MAX_PARSED` bytes for one element."""

    file: IO[bytes]
    label: str
    pending: int = 0

    def read(self, size: int) -> bytes:
        data = self.file.read(size)
        self.pending += len(data)
        if self.pending > _MAX_PARSED:
            raise SpanloreError(
                f"{self.label} has a page of over {_MAX_PARSED:,} bytes, which is too long even to "
                "skip. Take it out of the dump."
            )
        return data


def _elements(file: IO[bytes], name: str) -> Iterator[Any]:
    """The header and each page, which is freed once the next is asked for."""
    tags = ("{*}siteinfo", "{*}page", "{*}revision")
    bounded = _BoundedFile(file, name)
    # At its own limit on text, the parser would stop for good, so ours takes its place.
    parser = etree.iterparse(bounded, tag=tags, resolve_entities=False, huge_tree=True)
    try:
        for _, element in parser:
            bounded.pending = 0
            previous = element.getprevious()
            if previous is not None and previous.tag == element.tag:
                element.getparent().remove(previous)  # Only the last revision is kept.
            if _name(element) != "revision":
                _check_root(element.getroottree().getroot(), name)
                yield element
        _check_root(parser.root, name)
    except etree.XMLSyntaxError as error:
        if re.search("Premature end|not finished|Couldn't find end", str(error)):
            raise SpanloreError(f"{name} stops in the middle. Download or copy it again.") from None
        raise SpanloreError(
            f"{name} is not well-formed XML ({first_line(error)}). If it stops in the middle or "
            "is damaged, download it again."
        ) from None


def _check_root(root: Any, name: str) -> None:
    if _name(root) != "mediawiki":
        raise SpanloreError(
            f"{name} is XML, but no MediaWiki dump. Give a pages-articles dump, or entries as "
            "JSON Lines or CSV."
        )


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _site(element: Any, lang: str | None) -> Site:
    """The wiki's language and namespaces, from the dump's first element."""
    root = element.getroottree().getroot()
    names = {
        each.get("key"): each.text.casefold() for each in element.iter("{*}namespace") if each.text
    }
    declared = root.get("{http://www.w3.org/XML/1998/namespace}lang")
    try:
        lang = lang or language_code(declared or element.findtext("{*}dbname", "")[:-4])
    except ValueError:
        lang = ANY_LANGUAGE
    hidden = frozenset(names[key] for key in _HIDDEN_NAMESPACES if key in names)
    return Site(lang, hidden, frozenset(names.values()))


def _page(element: Any) -> Page:
    """A page's fields. Only an article that is not a redirect keeps its text."""
    fields = {_name(child): child for child in element}
    title, namespace = (fields[key].text if key in fields else None for key in ("title", "ns"))
    is_wanted = namespace in (None, "0") and "revision" in fields
    text = fields["revision"].findtext("{*}text", "") if is_wanted else ""
    redirect = fields["redirect"].get("title", "") if "redirect" in fields else None
    if not redirect and (match := _REDIRECT.match(text)):
        redirect = Site(ANY_LANGUAGE).article_title(match[1])
    return Page((title or "").strip(), namespace, redirect, text if redirect is None else "")


def _multistream_header(source: Source) -> bytes | None:
    """The XML before the first page, if the file is a multistream dump."""
    if source.path.suffix.lower() != ".bz2" or not source.path.is_file():
        return None
    with source.raw() as file, unpacking(source.name):
        stream = bz2.BZ2Decompressor()
        xml = stream.decompress(file.read(_MAX_STREAM), _RUN_BYTES)
        if not (stream.eof and xml.rstrip().endswith(b"</siteinfo>")):
            return None
        second = bz2.BZ2Decompressor()
        pages = second.decompress(stream.unused_data, 10 * _MAX_STREAM)
        is_short = second.eof and stream.unused_data.startswith(_STREAM_START)
        return xml if is_short and pages.rstrip().endswith(b"</page>") else None


def _multistream_runs(source: Source) -> Iterator[tuple[bytes, bool]]:
    """Runs of whole streams after the header, each with whether it is the last."""
    with source.raw() as file:
        data = file.read(_RUN_BYTES)
        data = data[data.index(_STREAM_START, 1) :]
        while more := file.read(_RUN_BYTES):
            if (cut := data.rfind(_STREAM_START)) > 0:
                yield data[:cut], False
                data = data[cut:]
            data += more
        yield data, True
