"""Writing a finished model's folder, with its graphs and its card, from one or several others."""

import logging
import os
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from jinja2 import Environment, PackageLoader, StrictUndefined

from spanlore.errors import SpanloreError, needs_extra
from spanlore.render.summaries import report_titles
from spanlore.runtime.folder import MANIFEST, ModelFolder, publish, stored
from spanlore.runtime.manifest import (
    Combine,
    Graphs,
    Manifest,
    Member,
    Precision,
    Stage,
    StoredFile,
)
from spanlore.storage.files import write_text
from spanlore.storage.folders import new_generation, writing_to

logger = logging.getLogger(__name__)


@dataclass
class Publisher:
    """Collects members' files in `output`. The caller holds the folder's lock.

    With a `precision`, members are exported anew. With `takes_over`, their folders are about to be
    deleted, so files are linked where the file system allows, and not copied.
    """

    output: Path
    precision: Precision | None
    keeps_weights: bool = True
    takes_over: bool = False
    _tokenizers: dict[str, StoredFile] = field(default_factory=dict)

    def add(self, source: ModelFolder, member: Member) -> Member:
        """The member with its files in the output."""
        if self.precision:
            graphs: Graphs | None = self._export(source, member, self.precision)
        else:
            graphs = member.graphs and self._copy_graphs(source, member.graphs)
        if source.path.resolve() == self.output.resolve():
            return member.changed(graphs=graphs)
        if (key := member.tokenizer.sha256) not in self._tokenizers:
            self._tokenizers[key] = self._copier(source, "tokenizer")(member.tokenizer)
        weights = member.weights if self.keeps_weights else None
        return member.changed(
            tokenizer=self._tokenizers[key],
            weights=weights and self._copier(source, "weights")(weights),
            graphs=graphs,
        )

    def publish(self, manifest: Manifest) -> None:
        publish(self.output, manifest)
        # Exporting in place keeps the card, since its owner may have added to it.
        if self._tokenizers:
            write_text(self.output / "README.md", model_card(manifest))

    def _export(self, source: ModelFolder, member: Member, precision: Precision) -> Graphs:
        if not member.weights:
            raise SpanloreError(
                f"{source.path} holds only graphs. Export from the folder that training wrote."
            )
        with needs_extra("train", "Exporting"):
            from spanlore.export.graphs import write_graphs
            from spanlore.runtime.torch_backend import load_network
        network = load_network(source, member)
        return write_graphs(source.inputs(member), network, self.output, precision)

    def _copy_graphs(self, source: ModelFolder, graphs: Graphs) -> Graphs:
        copy = self._copier(source, "graphs")
        parts = {name: copy(file) for name, file in graphs if isinstance(file, StoredFile)}
        return graphs.changed(**parts, data=list(map(copy, graphs.data)))

    def _copier(self, source: ModelFolder, stem: str) -> Callable[[StoredFile], StoredFile]:
        """A function that copies files into one new generation."""
        home = new_generation(self.output, stem)

        def copy(file: StoredFile) -> StoredFile:
            path = source.file(file)
            try:
                (os.link if self.takes_over else shutil.copyfile)(path, home / path.name)
            except OSError:
                shutil.copyfile(path, home / path.name)
            return stored(self.output, home / path.name)

        return copy


def model_card(manifest: Manifest) -> str:
    templates = Environment(
        loader=PackageLoader("spanlore.export"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["percent"] = lambda fraction: f"{100 * fraction:.1f}"
    return templates.get_template("card.md.jinja").render(
        manifest=manifest,
        member=manifest.members[0],
        run=manifest.members[0].run,
        languages=_iso_codes(lang for each in manifest.members for lang in each.run.languages),
        encoders=list(dict.fromkeys(each.encoder for each in manifest.members)),
        reports=zip(report_titles(len(manifest.reports)), manifest.reports, strict=False),
    )


def _iso_codes(languages: Iterable[str]) -> list[str]:
    """The Hub refuses a card with any language but an ISO 639 code or `multilingual`."""
    primary = {re.split("[-_]", lang.strip().lower())[0] for lang in languages}
    codes = {code for code in primary - {"und"} if re.fullmatch("[a-z]{2,3}", code)}
    return sorted(codes) + ["multilingual"] * ("multi" in primary)


def join_models(models: Sequence[ModelFolder], output: Path, combine: Combine) -> Manifest:
    """Each member of each model gets one voice. The output has its own copy of every file."""
    first = models[0].manifest
    for model in models:
        _check(models[0], model, output, combine)
    with writing_to(output, marks=(MANIFEST,)):
        publisher, stages = Publisher(output, None), []
        for at in range(len(first.stages)):
            own = ((model, each) for model in models for each in model.manifest.stages[at].members)
            stages.append(Stage(members=[publisher.add(*each) for each in own], combine=combine))
        knowledge = next(filter(None, (model.manifest.knowledge for model in models)), None)
        credits = dict.fromkeys(model.manifest.recipe.get("credits", "") for model in models)
        recipe = {"credits": "\n\n".join(filter(None, credits))}
        publisher.publish(manifest := Manifest(recipe=recipe, knowledge=knowledge, stages=stages))
    return manifest


def _check(first: ModelFolder, model: ModelFolder, output: Path, combine: Combine) -> None:
    if model.path.resolve() == output.resolve():
        raise SpanloreError(f"{output} is one of the models. Choose another --output.")
    if len(model.manifest.stages) != len(first.manifest.stages):
        raise SpanloreError(
            f"Of {first.path} and {model.path}, one has two stages and the other one. Tag with "
            "each, and give 'spanlore ensemble' the files of predictions."
        )
    for ours, theirs in zip(first.manifest.stages, model.manifest.stages, strict=True):
        if ours.members[0].takes_spans != theirs.members[0].takes_spans:
            raise SpanloreError(f"Of {first.path} and {model.path}, one is only a second stage.")
        if combine == "average" and not all(map(ours.members[0].scores_like, theirs.members)):
            raise SpanloreError(
                f"{model.path} cannot be averaged with {first.path}: that needs the same head, "
                "labels, tokenizer and window. Use --combine vote."
            )
    if model.manifest.labels != first.manifest.labels:
        logger.warning("%s and %s have different labels.", first.path, model.path)


def export(
    model: str | os.PathLike[str],
    *,
    precision: Precision = "int8",
    output: str | os.PathLike[str] | None = None,
) -> None:
    """Export a trained model to ONNX, in its own folder.

    With `output`, write a copy for deployment there instead, without the PyTorch weights.
    """
    if precision not in get_args(Precision):
        raise SpanloreError(f"{precision!r} is no precision. Use int8, static or float.")
    source = ModelFolder.open(Path(model))
    target = Path(model if output is None else output)
    with writing_to(target, marks=(MANIFEST,)):
        publisher = Publisher(target, precision, keeps_weights=False)
        publisher.publish(source.manifest.with_members(lambda each: publisher.add(source, each)))
