"""The model card, written from the facts of the run."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from spanlore.runtime.manifest import Manifest


def model_card(manifest: Manifest) -> str:
    templates = Environment(
        loader=PackageLoader("spanlore.training"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["percent"] = lambda fraction: f"{100 * fraction:.1f}"
    return templates.get_template("card.md.jinja").render(
        manifest=manifest, member=manifest.member, run=manifest.run, recipe=manifest.recipe
    )
