"""The model card, written from the facts of the run."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from spanlore.render.runs import report_titles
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
        manifest=manifest,
        member=manifest.members[0],
        run=manifest.members[0].run,
        languages=sorted({lang for each in manifest.members for lang in each.run.languages}),
        encoders=list(dict.fromkeys(each.encoder for each in manifest.members)),
        reports=zip(report_titles(len(manifest.reports)), manifest.reports, strict=False),
    )
