"""Pipelines of passes, which may be Python functions."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping

from stratir import _ir
from stratir._ir import Context, Module, Operation
from stratir._native import Error

__all__ = ["ExternalPass", "PassFunction", "PassManager", "available_passes"]


class ExternalPass:
    """What a pass in Python gets as its second argument, if it takes one."""

    def __init__(self) -> None:
        self._has_failed = False

    def signal_pass_failure(self) -> None:
        """Make the pipeline stop with `stratir.Error` once the pass returns."""
        self._has_failed = True


PassFunction = Callable[[Operation], object] | Callable[[Operation, ExternalPass], object]
"""A pass. It may change the op that it is given and what is inside that, and may read all the IR."""


def available_passes() -> dict[str, str]:
    """The name and summary of each pass that a pipeline can name."""
    return dict(_ir.pass_summaries())


class PassManager:
    """A pipeline for the ops named `anchor_op`. It belongs to no context, so `context` is only accepted.

    Nested pipelines run in parallel, unless the whole one has a pass in Python. That runs on the calling thread, on the
    ops in their order.
    """

    def __init__(self, anchor_op: str = "any", context: Context | None = None) -> None:
        self._anchor = _checked_name(anchor_op)
        self._stages: list[str | PassManager] = []
        # Nested pipelines share the dict.
        self._functions: dict[str, PassFunction] = {}
        self._verifies_each = True

    @staticmethod
    def parse(
        pipeline: str, context: Context | None = None, *, passes: Mapping[str, PassFunction] | None = None
    ) -> PassManager:
        """Read a pipeline such as `builtin.module(func.func(cse))`, which can also name the keys of `passes`."""
        functions = {_checked_name(name): _checked_function(function) for name, function in (passes or {}).items()}
        anchor, stages = _split(_ir.check_pipeline(pipeline, list(functions)))
        manager = PassManager(anchor)
        manager._functions = functions
        manager._stages += [stages] if stages else []
        return manager

    def add(
        self,
        run: str | PassFunction,
        name: str | None = None,
        argument: str | None = None,
        description: str | None = None,
        op_name: str | None = None,
    ) -> None:
        """Add stages from their text, such as `cse,func.func(canonicalize)`, or a function as a pass.

        Args:
            run: The text, or the function.
            name: What the pipeline's text and errors call the function. By default it is the function's own name.
            argument: The same, as MLIR calls it.
            description: Not used.
            op_name: The kind of op that the function is for. In a pipeline for another kind, it is nested on those.
        """
        if isinstance(run, str):
            _, stages = _split(_ir.check_pipeline(f"{self._anchor}({run})", list(self._functions)))
            self._stages += [stages] if stages else []
            return
        name = self._name_for(_checked_function(run), argument or name)
        self._functions[name] = run
        pipeline = self.nest(op_name) if op_name and op_name != self._anchor else self
        pipeline._stages.append(name)

    def nest(self, anchor_op: str) -> PassManager:
        """Add a pipeline for the ops of this name that are directly inside, and return it to be filled."""
        nested = PassManager(anchor_op)
        nested._functions = self._functions
        self._stages.append(nested)
        return nested

    def enable_verifier(self, enable: bool) -> None:
        """Set whether the IR is verified after each pass. It always is at the start, and with any pass in Python."""
        self._verifies_each = enable

    def run(self, operation: Operation | Module) -> None:
        """Verify an op, and run the pipeline on it. Other threads can run meanwhile, but cannot use that module.

        Raises:
            stratir.Error: If the IR is invalid or a pass fails. An exception in a Python pass comes out as itself.
        """
        if not isinstance(operation, Operation | Module):
            raise TypeError(f"a pipeline runs on an Operation or a Module, not on a `{type(operation).__name__}`")
        op = operation.operation
        functions = [(name, _adapted(name, function)) for name, function in self._functions.items()]
        _ir.run_pipeline(op, str(self), functions, self._verifies_each)

    def _name_for(self, function: PassFunction, wanted: str | None) -> str:
        stem = _checked_name(wanted) if wanted else re.sub(r"\W", "", getattr(function, "__name__", "")) or "pass"
        name, builtin = stem, available_passes()
        while name in builtin or self._functions.get(name, function) is not function:
            name += "_"
        return name

    def __str__(self) -> str:
        return f"{self._anchor}({','.join(map(str, self._stages))})"


def _split(pipeline: str) -> tuple[str, str]:
    anchor, _, rest = pipeline.partition("(")
    return anchor, rest.removesuffix(")")


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"[^(){},\s]+", name):
        raise ValueError(f"{name!r} cannot be a name in a pipeline")
    return name


def _checked_function(function: PassFunction) -> PassFunction:
    if not callable(function):
        raise TypeError(f"a pass must be callable, and a `{type(function).__name__}` is not")
    return function


def _takes_the_pass(function: PassFunction) -> bool:
    """Whether it needs a second argument."""
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return True
    except ValueError:
        # Some functions that are written in C have no signature.
        pass
    return False


def _adapted(name: str, function: Callable[..., object]) -> Callable[[Operation], None]:
    takes_the_pass = _takes_the_pass(function)

    def run(op: Operation) -> None:
        state = ExternalPass()
        with op.location:
            function(op, state) if takes_the_pass else function(op)
        if state._has_failed:
            raise Error(f"the pass `{name}` failed on the '{op.name}' at {op.location}")

    return run
