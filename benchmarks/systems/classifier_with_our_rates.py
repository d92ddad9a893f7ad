"""transformers' token classifier, with the optimiser's settings of the recipe `starter`."""

from functools import partial

import classifier

BATCH_SIZES, load = classifier.BATCH_SIZES, classifier.load
train = partial(classifier.train, rates=(2e-4, 1.5e-3), warmup=0.04, weight_decay=0.01)
