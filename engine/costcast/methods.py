"""What the `fit_` functions have in common: a choice of method, and progress."""

from collections.abc import Callable
from typing import Literal, get_args

from costcast.errors import InputError, quoted

Method = Literal["default", "paper"]
# The yearly growth of construction prices to expect where nothing says otherwise.
LONG_RUN_RATE = 0.03
# Called with the steps done and the steps in all.
Progress = Callable[[int, int], None]
# The same, after the name of what is being downloaded or fitted.
NamedProgress = Callable[[str, int, int], None]
# `forecast` is what the formulas use, a `model` is one of its candidates, and a `rule` is what an
# estimator would type.
ForecasterKind = Literal["forecast", "model", "rule"]


def check_method(method: str) -> None:
    if method not in get_args(Method):
        raise InputError(f'There is no method {quoted(method)}. Use "default" or "paper".')
