"""The one exception for mistakes that a user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class SpanloreError(Exception):
    """A problem with input, settings or a folder. The message names the place and the remedy."""


def first_line(error: BaseException) -> str:
    """A library's message, cut down to fit into one of ours."""
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap imports of optional packages, so that a missing one names the extra that has it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SpanloreError(
            f"{purpose} needs {error.name}, which is not installed. Install the '{extra}' extra: "
            f'pip install ".[{extra}]" in the Spanlore checkout.'
        ) from error
