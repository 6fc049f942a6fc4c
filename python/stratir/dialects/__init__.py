"""Builders for the ops of every dialect, made from their definitions when they are asked for.

Each dialect is a module with two names for each op. `arith.addi(a, b)` gives the result; with several it gives a list
of them, and with none the op. `arith.AddIOp(a, b)` gives the op, and is also its class for `isinstance`. A dialect from
IRDL is found inside `with context:`.
"""

from __future__ import annotations

import enum
import functools
import sys
from types import ModuleType
from typing import Any

from stratir import _ir
from stratir._ir import Context, Operation
from stratir.dialects._builder import Builder, spelling

__all__ = ["Dialect", "OpClass"]


class OpClass(type):
    """The class of the ops of one name. Calling it builds one."""

    OPERATION_NAME: str
    _builder: Builder

    def __call__(cls, *arguments: Any, **fields: Any) -> Operation:
        return cls._builder.build(*arguments, **fields)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Operation) and instance.name == cls.OPERATION_NAME


@functools.cache
def _plain_context() -> Context:
    return Context()


class Dialect(ModuleType):
    """The builders of one dialect."""

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__"):
            for context in filter(None, (_plain_context(), Context.current)):
                if op_name := self._find(context, name):
                    made = self._make(Builder(context, op_name), name)
                    # What IRDL defines may differ from one context to the next.
                    if context is _plain_context():
                        setattr(self, name, made)
                    return made
        raise AttributeError(f"the dialect `{self._prefix[:-1]}` has no op for `{name}`")

    def __dir__(self) -> list[str]:
        return [name.replace(".", "_") for name in self._names(Context.current or _plain_context())]

    @property
    def _prefix(self) -> str:
        return self.__name__.rpartition(".")[2] + "."

    def _names(self, context: Context) -> list[str]:
        prefix = self._prefix
        return [name.removeprefix(prefix) for name in _ir.op_names(context) if name.startswith(prefix)]

    def _find(self, context: Context, name: str) -> str | None:
        names = self._names(context)
        wanted = spelling(name.removesuffix("Op") if _is_class(name) else name)
        found = name if name in names else next((own for own in names if spelling(own) == wanted), None)
        return self._prefix + found if found else None

    @staticmethod
    def _make(builder: Builder, name: str) -> Any:
        if _is_class(name):
            return OpClass(
                name, (), {"OPERATION_NAME": builder.name, "_builder": builder, "__doc__": builder.describe()}
            )

        def build(*arguments: Any, **fields: Any) -> Any:
            op = builder.build(*arguments, **fields)
            results = list(op.results)
            return results[0] if len(results) == 1 else results or op

        build.__name__, build.__doc__ = name, builder.describe()
        return build


def _is_class(name: str) -> bool:
    return name[0].isupper() and name.endswith("Op")


def __getattr__(name: str) -> Dialect:
    if name.startswith("_"):
        raise AttributeError(name)
    return Dialect(f"{__name__}.{name}")


# This lets `import stratir.dialects.arith` work too.
for _name in {name.partition(".")[0] for name in _ir.op_names(_plain_context())}:
    globals()[_name] = sys.modules[f"{__name__}.{_name}"] = Dialect(f"{__name__}.{_name}")

CmpIPredicate = enum.IntEnum("CmpIPredicate", "eq ne slt sle sgt sge ult ule ugt uge", start=0)
CmpFPredicate = enum.IntEnum(
    "CmpFPredicate", "AlwaysFalse OEQ OGT OGE OLT OLE ONE ORD UEQ UGT UGE ULT ULE UNE UNO AlwaysTrue", start=0
)
vars(globals()["arith"]).update(CmpIPredicate=CmpIPredicate, CmpFPredicate=CmpFPredicate)
