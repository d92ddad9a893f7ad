"""Strategies that spoil a good file a little, which reaches further into a reader than noise."""

import copy
import json

from hypothesis import strategies as st

_INSERTS = [
    *(b"", b"\n", b"\r", b"\t", b" ", b",", b";", b'"', b"\\", b"\0", b"\xff", b"\xef\xbb\xbf"),
    *(b"[", b"]", b"{", b"}", b"<", b">", b"&", b"#", b"=", b"-", b"|", b"_", b"O", b"B-", b"I-"),
    *(b"-1", b"9" * 5000, b"1e999", b"\\ud800", b"# id ", *(c.encode() for c in "²😀\u2028\x85")),
]
_VALUES = [
    *(None, True, -1, 0, 3, 10**30, 0.5, float("nan"), "", " ", "x", "O", "\0", "\ud800", "../x"),
    *([], [None], [""], [[]], [[0, 0]], [{}], {}, {"": None}),
]


@st.composite
def spoilt_bytes(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(content)))
        insert = draw(st.sampled_from(_INSERTS))
        cut = draw(st.sampled_from([0, 1, len(insert), 7, len(content)]))
        content = content[:at] + insert + content[at + cut :]
    return content


@st.composite
def spoilt_json(draw, value):
    """Valid JSON, in which one value is another or is missing."""
    value = copy.deepcopy(value)
    holder, key = draw(st.sampled_from(list(_places(value))))
    if (other := draw(st.sampled_from([*_VALUES, ...]))) is ...:
        del holder[key]
    else:
        holder[key] = other
    return json.dumps(value).encode()


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
