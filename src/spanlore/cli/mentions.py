"""`spanlore data mentions`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.cli.data import read_labelled
from spanlore.corpus.reading import read
from spanlore.errors import SpanloreError
from spanlore.storage.files import protect_folders, protect_input

Files = list[Path] | None


def mentions(
    articles: Annotated[
        list[Path], Argument(metavar="ARTICLES...", help="Dumps, or archives of wikitext.")
    ],
    kb: Annotated[Path, Option(metavar="DIR", help="A knowledge folder of the same wiki.")],
    wordnet: Annotated[Path, Option(metavar="DIR", help="WordNet's database files.")],
    output: Annotated[Path, Option(metavar="FILE", help="The JSON Lines file to write.")],
    templates: Annotated[Path | None, Option(metavar="DIR", help="Templates of queries.")] = None,
    labelled: Annotated[Files, Option(metavar="FILE", help="With types in words.")] = None,
    exclude: Annotated[Files, Option(metavar="FILE", help="Texts to leave out.")] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="A map from types to the model's own labels.")
    ] = None,
    sentences: Annotated[int, Option(min=1, help="At most so many from articles.")] = 250_000,
    queries: Annotated[int, Option(min=0, help="So many from templates.")] = 250_000,
    seed: Annotated[int, Option(help="Of the sample and the queries.")] = 1,
) -> None:
    """Make the sentences from which a model learns to type by name, and to link."""
    from spanlore.knowledge.kb import KnowledgeBase
    from spanlore.training.distant.building import Ingredients, LabelMap, build_mentions
    from spanlore.training.distant.queries import read_domains
    from spanlore.training.distant.wordnet import WordNet

    # A wrong path should show now, and not after minutes of work.
    if output.is_dir():
        raise SpanloreError(f"{output} is a folder. Name a file to write.")
    protect_folders(output)
    for path in filter(None, (*articles, *(labelled or ()), *(exclude or ()), labels)):
        protect_input(path, output)
        path.stat()
    for path in templates.glob("*.toml") if templates else ():
        protect_input(path, output)
    if (opened := KnowledgeBase.open(kb)).pack:
        raise SpanloreError(f"{kb} is a pack, which has no text. Give --kb a knowledge folder.")
    given = Ingredients(
        articles,
        opened,
        WordNet(wordnet),
        read_domains(templates) if templates else (),
        read_labelled(labelled or [], None, "utf-8", None),
        [document for path in exclude or () for document in read(path, labelled=False)],
        LabelMap.read(labels) if labels else None,
    )
    counts = build_mentions(given, output, sentences=sentences, queries=queries, seed=seed)
    for source, count in counts.items():
        print(f"{source:<20}{count:>10,} sentences")
