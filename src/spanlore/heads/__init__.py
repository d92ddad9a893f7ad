"""The NumPy side of each head: its arrays and its decoding."""

from spanlore.heads.clac import ClacSequence, ClacSpan
from spanlore.heads.crf import Crf
from spanlore.heads.head import Head, HeadName
from spanlore.heads.nlpeople import NlpeopleSpans, NlpeopleTypes
from spanlore.heads.open_span import OpenSpan
from spanlore.heads.word_span import WordSpan

HEADS: dict[HeadName, type[Head]] = {
    "clac-sequence": ClacSequence,
    "clac-span": ClacSpan,
    "crf": Crf,
    "nlpeople-spans": NlpeopleSpans,
    "nlpeople-types": NlpeopleTypes,
    "open-span": OpenSpan,
    "word-span": WordSpan,
}
