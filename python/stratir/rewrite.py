"""Patterns, as Python functions or in PDL, and the greedy driver that applies them."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from stratir import _ir
from stratir._ir import Context, InsertionPoint, Module, Operation, Value
from stratir.dialects import OpClass

__all__ = [
    "FrozenRewritePatternSet",
    "GreedyRewriteConfig",
    "GreedySimplifyRegionLevel",
    "PDLModule",
    "Pattern",
    "PatternRewriter",
    "RewritePatternSet",
    "apply_patterns_and_fold_greedily",
]


class PatternRewriter:
    """What a pattern gets as its second argument. The driver hears of all edits, with or without it."""

    def __init__(self, ip: InsertionPoint) -> None:
        self._ip: InsertionPoint | None = ip

    @property
    def ip(self) -> InsertionPoint:
        """The point before the matched op. It is the current one while the pattern runs."""
        return self._point()

    def replace_op(self, op: Operation, new: Operation | Value | Iterable[Value]) -> None:
        """Give the uses of an op's results to those of another op, or to values, and erase it."""
        self._point()
        op.replace_with(new.results if isinstance(new, Operation) else [new] if isinstance(new, Value) else new)

    def erase_op(self, op: Operation) -> None:
        """Erase an op whose results have no uses."""
        self._point()
        op.erase()

    def _point(self) -> InsertionPoint:
        if self._ip is None:
            raise RuntimeError("a PatternRewriter cannot be used after its pattern has returned")
        return self._ip


Pattern = Callable[[Operation, PatternRewriter], object]
"""A pattern has applied if it has changed the IR. What it returns does not count."""

_Source = str | bytes | Module | Operation


@dataclass(frozen=True)
class FrozenRewritePatternSet:
    """Patterns that can no longer be added to."""

    _functions: tuple[tuple[str, str | None, int, Callable[[Operation], None]], ...] = ()
    _pdl: tuple[_Source, ...] = ()


class RewritePatternSet:
    """Patterns. Those for an op are tried from the highest benefit down. It belongs to no context."""

    def __init__(self, context: Context | None = None) -> None:
        self._patterns = FrozenRewritePatternSet()

    def add(self, root: str | OpClass | None, fn: Pattern, benefit: int = 1) -> None:
        """Add a pattern for the ops of a name or a class of `stratir.dialects`, or with `None` for all ops.

        While it runs, new ops go before the matched one and get its location.
        """
        if not callable(fn):
            raise TypeError(f"a pattern must be callable, and a `{type(fn).__name__}` is not")
        if not isinstance(root, str | OpClass | None):
            raise TypeError("the root of a pattern is the name of an op, its class, or None")
        op_name = root.OPERATION_NAME if isinstance(root, OpClass) else root
        entry = (getattr(fn, "__name__", "pattern"), op_name, benefit, _adapted(fn))
        self._patterns = FrozenRewritePatternSet((*self._patterns._functions, entry), self._patterns._pdl)

    def add_pdl(self, source: _Source) -> None:
        """Add the `pdl.pattern`s of text, bytecode or a module. They are compiled when they are applied."""
        self._patterns = FrozenRewritePatternSet(self._patterns._functions, (*self._patterns._pdl, source))

    def freeze(self) -> FrozenRewritePatternSet:
        """The patterns that it has now."""
        return self._patterns


class PDLModule:
    """The `pdl.pattern`s of text, bytecode or a module."""

    def __init__(self, module: _Source) -> None:
        self._source = module

    def freeze(self) -> FrozenRewritePatternSet:
        """Its patterns."""
        return FrozenRewritePatternSet(_pdl=(self._source,))


class GreedySimplifyRegionLevel(enum.IntEnum):
    """Whether the driver also erases unreachable blocks and dead arguments, and whether it merges equal blocks."""

    DISABLED = 0
    NORMAL = 1
    AGGRESSIVE = 2


@dataclass(slots=True)
class GreedyRewriteConfig:
    """The settings of the greedy driver. A negative bound is none."""

    max_iterations: int = 10
    """How often all of a function's ops may be visited."""
    max_num_rewrites: int = -1
    """How many rewrites one function may take. With no bound given, it is 65,536 and 64 for each op."""
    use_top_down_traversal: bool = True
    region_simplification_level: GreedySimplifyRegionLevel = GreedySimplifyRegionLevel.NORMAL


def apply_patterns_and_fold_greedily(
    op: Operation | Module,
    set: FrozenRewritePatternSet | RewritePatternSet | PDLModule,
    config: GreedyRewriteConfig | None = None,
) -> None:
    """Fold, apply patterns and erase dead ops inside `op`, until nothing changes. A pass may call it.

    Raises:
        stratir.Error: If the IR is invalid before or after, or the patterns do not converge. An exception in a pattern
            comes out as itself.
    """
    patterns = set.freeze() if isinstance(set, RewritePatternSet | PDLModule) else set
    if not isinstance(op, Operation | Module) or not isinstance(patterns, FrozenRewritePatternSet):
        raise TypeError("this takes an Operation or a Module, and a set of patterns")
    config = config or GreedyRewriteConfig()
    rounds, rewrites = (None if bound < 0 else bound for bound in (config.max_iterations, config.max_num_rewrites))
    settings = (rounds, rewrites, config.use_top_down_traversal, config.region_simplification_level)
    _ir.apply_patterns(op.operation, patterns._functions, patterns._pdl, settings)


def _adapted(pattern: Pattern) -> Callable[[Operation], None]:
    def run(op: Operation) -> None:
        rewriter = PatternRewriter(InsertionPoint(op))
        try:
            with rewriter.ip, op.location:
                pattern(op, rewriter)
        finally:
            rewriter._ip = None

    return run
