"""Fits the weights of `linking/coherence.py` to the links of a dump that the pack did not count.

python starter-data/coherence_weights.py DATA/dumps/enwiki-excerpt.xml.bz2
"""

import argparse
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

import spanlore
from spanlore.features.windows import pad
from spanlore.knowledge.kb import INCLUDED, KnowledgeBase
from spanlore.linking.coherence import Coherence, coherence_features

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from links import gold_ids, wikipedia

# The gold is always an article, so it would give `is_article` any weight at all. The rescorer's
# score keeps its whole weight, since in a short query nothing else speaks.
FIXED = {"log_score": 1.0, "is_article": 1.5}


def examples(dump):
    """Each ambiguous mention's features, and which of its entries are articles and are right."""
    model, kb = spanlore.load(), KnowledgeBase.open(INCLUDED)
    for text, mentions in wikipedia(dump):
        titles = {(start, end): title for start, end, title in mentions}
        with patch("spanlore.runtime.linking.reranked", lambda _, links: links):
            links = dict(zip(titles, model.link(text, titles, other_entries=99), strict=True))
        links = {edges: link for edges, link in links.items() if link}
        for edges, features in coherence_features(text, links).items():
            ids = [each.id for each in (links[edges], *links[edges].others)]
            if (right := np.isin(ids, list(gold_ids(kb, titles[edges])))).any():
                yield features, np.array(["wiki" in each for each in ids]), right


def fitted(features, articles, right):
    fixed = torch.tensor([FIXED.get(name, 0.0) for name in Coherence._fields])
    free = torch.zeros(len(fixed), requires_grad=True)
    optimizer = torch.optim.LBFGS([free], max_iter=100, line_search_fn="strong_wolfe")

    def loss():
        optimizer.zero_grad()
        odds = features.float() @ fixed.where(fixed > 0, free)
        every, own = (odds.masked_fill(~each, -1e9).logsumexp(1) for each in (articles, right))
        (total := (every - own).sum() + free.square().sum() / 2).backward()
        return total

    optimizer.step(loss)
    return Coherence(*(round(each, 1) for each in fixed.where(fixed > 0, free).tolist()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    columns = zip(*examples(parser.parse_args().dump), strict=True)
    print(fitted(*(torch.from_numpy(pad(each)) for each in columns)))
