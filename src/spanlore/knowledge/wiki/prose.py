"""Finding the paragraph in a block, and tidying what left-out templates leave behind."""

import html
import re

from spanlore.knowledge.wiki.template import GAP, LINK

_VARIANT_LANGUAGES = {"zh", "gan", "wuu", "sr", "kk"}
_VARIANTS = re.compile(r"-\{([^{}]*+)\}-")
_VARIANT = re.compile(r"(?:^|;)\s*(?:[^;:]*=>)?([a-z]{2,3}(?:-[a-z]+)?)\s*:")
_NOT_PROSE = (*"*#:;|!={}", "----")
_SWITCH = re.compile(r"__[^\W\d_]+(?:_[^\W\d_]+)*__")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\]]*+ ?([^\[\]]*+)\]")
_BRACKETS = re.compile(r"(\s?)([(（\[])([^()（）\[\]]*+)([)）\]])")
_SEPARATOR = re.compile(r"([;,；，])")
_EDGE = f"{GAP} ;,:；，：、/"
_PUNCTUATION = [
    (re.compile(f" ?{GAP}[{GAP} ]*+(?=[,.;，。)])"), ""),
    (re.compile(f"{GAP}|'''''|'''|''"), ""),
    (re.compile(r"([,;，])(?: ?[,;，])+"), r"\1"),
    (re.compile(r", ?\.(?!\w)"), "."),
]
_MIN_LETTERS = 4
_MAX_PARAGRAPH = 20_000


def paragraph_of(block: str, lang: str) -> tuple[str, list[str]]:
    """The block's first run of prose lines as clean text, and the titles that it links to."""
    lines: list[str] = []
    items: list[str] = []
    for line in _SWITCH.sub("", block[:_MAX_PARAGRAPH]).split("\n"):
        if not (line := line.lstrip(f"{GAP} \t").rstrip()):
            continue
        if line[0] in "*#" and lines and lines[-1].endswith((":", "：")):
            items.append(line.lstrip("*#: ").rstrip(";,"))
        elif lines and (items or line.startswith(_NOT_PROSE)):
            break
        elif not line.startswith(_NOT_PROSE) and (lines or not _is_hatnote(line)):
            lines.append(line)
    text = " ".join([*lines, "; ".join(items)])
    links = [html.unescape(title) for title in LINK.findall(text) if GAP not in title]
    text = tidy(LINK.sub("", text), lang)
    return (text, list(dict.fromkeys(links))) if _has_letters(text) else ("", [])


def tidy(text: str, lang: str) -> str:
    if lang.partition("-")[0] in _VARIANT_LANGUAGES:
        text = _VARIANTS.sub(_one_variant, text)
    text = " ".join(html.unescape(_EXTERNAL_LINK.sub(rf"\1{GAP}", text)).split())
    text = _BRACKETS.sub(_tidy_brackets, _BRACKETS.sub(_tidy_brackets, text))
    for pattern, replacement in _PUNCTUATION:
        text = pattern.sub(replacement, text)
    return " ".join(re.sub("[\x01\x02]", "", text).split()).lstrip(",; ")


def _is_hatnote(line: str) -> bool:
    """A line all in italics, such as ''For the river, see Orn.''"""
    return line.startswith("''") and line.rstrip(f".{GAP}").endswith("''") and "'''" not in line


def _has_letters(text: str) -> bool:
    return sum(map(str.isalpha, text[:200])) >= _MIN_LETTERS


def _one_variant(match: re.Match[str]) -> str:
    """Of `-{zh-hans:激光;zh-hant:雷射}-`, the simplified form, or else the first."""
    flags, bar, body = match[1].rpartition("|")
    if bar and flags.strip() in ("H", "T", "-"):  # These set a rule and show nothing.
        return ""
    _, *parts = _VARIANT.split(body)
    forms = dict(zip(parts[::2], parts[1::2], strict=True))
    form = forms.get("zh-hans") or forms.get("zh-cn") or next(iter(forms.values()), body)
    return form.strip("; ") if forms else body


def _tidy_brackets(match: re.Match[str]) -> str:
    """Drop each part that has lost its value, as in `(pronounced ; born 1970)`."""
    space, opening, inside, closing = match.groups()
    parts = _SEPARATOR.split(inside)
    kept = "".join(
        part + separator
        for part, separator in zip(parts[::2], [*parts[1::2], ""], strict=True)
        if not _is_hollow(part)
    ).strip(_EDGE)
    return f"{space}{opening}{kept}{closing}" if kept else GAP


def _is_hollow(part: str) -> bool:
    rest = part.replace("''", "").strip(f"{_EDGE}'")
    if not rest or GAP not in part:
        return not rest
    ends_in_gap = part.rstrip(" '").endswith(GAP)
    is_label = part.rstrip(f"{GAP} '").endswith((":", "：")) or (
        len(rest.split()) <= 2 and "''" not in part and not re.search(r"\d", rest)
    )
    return ends_in_gap and is_label
