"""The public names, arguments, flags, routes and settings are those in `surface.txt`."""

from pathlib import Path

from support.surface import surface

LISTED = set(Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines())


def test_nothing_that_was_offered_has_gone_or_changed():
    assert sorted(LISTED - set(surface())) == []


def test_whatever_is_new_has_been_listed():
    assert sorted(set(surface()) - LISTED) == []
