"""What comes with an answer: its sources, assumptions and warnings, and its progress."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

#: A spec, a query or an answer, or a part of one, as it crosses into the engine or back.
Record: TypeAlias = dict[str, Any]

Listener: TypeAlias = Callable[[float], object]
Progress: TypeAlias = bool | Listener


class ShadecastWarning(UserWarning):
    """Why an answer may be wrong, with the remedy."""


def warn(messages: Iterable[str]) -> None:
    """Warns at the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in dict.fromkeys(messages):
        warnings.warn(with_remedy(message), ShadecastWarning, stacklevel=level)


def with_remedy(message: str) -> str:
    """The engine's advice, with the argument that follows it here."""
    return message.replace("elevation that reaches farther", "elevation that reaches farther (surroundings=)")


def sentences(assumptions: Iterable[Record]) -> str:
    return " ".join(assumption["sentence"] for assumption in assumptions)


@contextmanager
def listener(progress: Progress, title: str) -> Iterator[Listener | None]:
    """For `True`, a bar that shows in a terminal or a notebook once the work has taken a second."""
    if not isinstance(progress, bool):
        yield progress
    elif not progress:
        yield None
    else:
        from tqdm.auto import tqdm

        form = "{l_bar}{bar}| {elapsed}<{remaining}"
        with tqdm(total=1000, desc=title, delay=1, leave=False, disable=None, bar_format=form) as bar:
            yield lambda share: bar.update(int(share * 1000) - bar.n)
