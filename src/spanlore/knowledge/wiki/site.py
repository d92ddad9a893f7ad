"""What a dump's header says about its wiki, and what that makes of a link."""

import re
from dataclasses import dataclass

# Every wiki understands the English names, and headers do not list a namespace's older names.
_ALWAYS_HIDDEN = re.compile(
    "file|image|bild|immagine|imagen|imagem|зображення|تصویر|图像|圖像"
    "|category|kategorie?|catégorie|categor[ií]a|категорія|رده|श्रेणी|বিষয়শ্রেণী|分类|分類"
)
_PROJECTS = re.compile("w|wikt|wiktionary|wikisource|wikiquote|wikipedia|commons|help|media")
_MEDIA = re.compile(r"\.(?:jpe?g|png|gif|svg|tiff?|webp|og[gav]|webm|pdf|djvu|mid|wav|mp3)$", re.I)
_WIKI_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")


@dataclass(frozen=True)
class Site:
    """`hidden` has the namespaces of files and categories, and `namespaces` all, in lower case."""

    lang: str
    hidden: frozenset[str] = frozenset()
    namespaces: frozenset[str] = frozenset()

    def shows_link(self, target: str) -> bool:
        """Pictures, categories and links to other languages are no part of the text."""
        prefix, colon, rest = target.partition(":")
        if not colon or not prefix:
            return True
        name = prefix.strip().casefold()
        return not (
            name in self.hidden
            or _ALWAYS_HIDDEN.fullmatch(name)
            or _MEDIA.search(rest.strip())
            or (_WIKI_PREFIX.fullmatch(prefix) and not _PROJECTS.fullmatch(name))
        )

    def article_title(self, target: str) -> str:
        """The title of the article that a link leads to, or nothing if it leads elsewhere."""
        title = " ".join(target.partition("#")[0].replace("_", " ").split())
        prefix, colon, _ = title.partition(":")
        name = prefix.strip().casefold()
        if colon and (len(name) < 2 or name in self.namespaces or _PROJECTS.fullmatch(name)):
            return ""
        return title[:1].upper() + title[1:]
