"""The NumPy side of each head: its arrays and its decoding."""

from spanlore.heads.base import Head, HeadName
from spanlore.heads.clac_sequence import ClacSequence
from spanlore.heads.clac_span import ClacSpan
from spanlore.heads.crf import Crf
from spanlore.heads.nlpeople_spans import NlpeopleSpans
from spanlore.heads.nlpeople_types import NlpeopleTypes
from spanlore.heads.word_span import WordSpan

HEADS: dict[HeadName, type[Head]] = {
    "clac-sequence": ClacSequence,
    "clac-span": ClacSpan,
    "crf": Crf,
    "nlpeople-spans": NlpeopleSpans,
    "nlpeople-types": NlpeopleTypes,
    "word-span": WordSpan,
}
