"""Tagged texts for people to read: a table in the terminal, or a page."""

from collections.abc import Iterable, Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from rich.console import Group
from rich.padding import Padding
from rich.table import Table

from spanlore.render.terminal import plain, rendered
from spanlore.text.document import Document, Entity, highlighted
from spanlore.text.markup import hue_of

_COLOURS = {15: "red", 40: "dark_orange", 90: "yellow", 170: "green", 250: "blue", 320: "magenta"}


def table_lines(documents: Iterable[Document], *, to_stdout: bool = True) -> Iterator[str]:
    """Each text with its entities in colour, and a row for each of them below it."""
    for document in documents:
        text, table = plain(document.text), Table.grid(padding=(0, 2))
        table.add_column(min_width=28, overflow="fold")
        table.add_column(min_width=21, overflow="fold")
        for entity in document.entities:
            colour = next((c for hue, c in _COLOURS.items() if hue_of(entity.label) < hue), "red")
            text.stylize(f"bold {colour}", entity.start, entity.end)
            score = "" if entity.score is None else f"{entity.score:.2f}"
            cells = [plain(entity.text), plain(entity.label, colour), plain(score, "dim")]
            cells += [plain(entity.source, "dim")] if entity.source else []
            table.add_row(*cells, *([plain(meaning)] if (meaning := _meaning(entity)) else []))
        rows = table if document.entities else plain("no entities", "dim")
        yield rendered(Group(text, Padding(rows, (0, 2), expand=False)), to_stdout=to_stdout)


def _meaning(entity: Entity) -> str:
    """Its value, or its entry with any runners-up."""
    if (value := entity.value) is not None:
        return "= " + " ".join(map(str, value.values() if isinstance(value, dict) else [value]))
    if not (entry := entity.entry):
        return ""
    others = ", ".join(other.title for other in entry.others)
    return f"→ {entry.title}" + (f" (or {others})" if others else "")


def page_lines(documents: Iterable[Document]) -> Iterator[str]:
    """One HTML file that loads nothing from elsewhere."""
    return template("entities.html.jinja").generate(documents=documents, highlight=highlighted)


def template(name: str) -> Template:
    """One of the package's templates. It escapes every value that is not marked safe."""
    templates = Environment(
        loader=PackageLoader("spanlore.render"),
        autoescape=True,
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    templates.filters["percent"] = lambda fraction: f"{100 * fraction:.1f}"
    templates.filters["figure"] = lambda number: f"{number:,}"
    return templates.get_template(name)
