"""Telling the native module which subclass stands for which kind of type, attribute or location."""

from collections.abc import Callable
from typing import TypeVar

from stratir import _ir

_Class = TypeVar("_Class", bound=type)


def kind(name: str) -> Callable[[_Class], _Class]:
    """Make the decorated class that of each object of this kind."""

    def register(cls: _Class) -> _Class:
        _ir.register_class(cls, name)
        return cls

    return register
