"""Ops with names, and the ops that hold them."""

import itertools
from collections.abc import Callable, Iterator

from stratir._ir import Attribute, Operation, WalkOrder, WalkResult
from stratir.ir._attributes import ArrayAttr, DictAttr, StringAttr, SymbolRefAttr

_NAME = "sym_name"
_VISIBILITY = "sym_visibility"


class SymbolTable:
    """The symbols directly inside an op such as a module, by name. It follows every edit to the IR."""

    def __init__(self, operation: Operation) -> None:
        self._op = operation.operation
        if not self._op._holds_symbols():
            raise TypeError(f"'{self._op.name}' is no symbol table")

    def __getitem__(self, name: str) -> Operation:
        symbol = self._op._lookup_symbol(name)
        if symbol is None:
            raise KeyError(name)
        return symbol

    def __contains__(self, name: str) -> bool:
        return self._op._lookup_symbol(name) is not None

    def __iter__(self) -> Iterator[str]:
        ops = self._op.regions[0].blocks[0]
        return (self.get_symbol_name(op).value for op in ops if _NAME in op.attributes)

    def __delitem__(self, name: str) -> None:
        self[name].erase()

    def erase(self, operation: Operation) -> None:
        """Erase one of its symbols."""
        if operation.parent != self._op:
            raise ValueError("the operation is not in this table")
        operation.erase()

    def insert(self, operation: Operation) -> StringAttr:
        """Move a symbol to the end of the table, unless it is there, and return its name. One that is taken changes."""
        name = self.get_symbol_name(operation).value
        holder = self._op._lookup_symbol(name)
        if operation.parent != self._op:
            self._op.regions[0].blocks[0].append(operation)
        if holder not in (None, operation):
            candidates = (f"{name}_{number}" for number in itertools.count())
            self.set_symbol_name(operation, next(free for free in candidates if free not in self))
        return self.get_symbol_name(operation)

    @staticmethod
    def get_symbol_name(symbol: Operation) -> StringAttr:
        """The name of a symbol."""
        if _NAME not in symbol.attributes:
            raise ValueError(f"this '{symbol.name}' is no symbol")
        return StringAttr(symbol.attributes[_NAME])

    @staticmethod
    def set_symbol_name(symbol: Operation, name: str) -> None:
        """Rename a symbol, but not the references to it."""
        SymbolTable.get_symbol_name(symbol)
        symbol.attributes[_NAME] = StringAttr.get(name, symbol.context)

    @staticmethod
    def get_visibility(symbol: Operation) -> StringAttr:
        """`public`, `private` or `nested`."""
        return StringAttr(symbol.attributes.get(_VISIBILITY, StringAttr.get("public", symbol.context)))

    @staticmethod
    def set_visibility(symbol: Operation, visibility: str) -> None:
        """Make a symbol `public`, `private` or `nested`."""
        if visibility not in ("public", "private", "nested"):
            raise ValueError(f"a symbol is 'public', 'private' or 'nested', not {visibility!r}")
        symbol.attributes[_VISIBILITY] = StringAttr.get(visibility, symbol.context)

    @staticmethod
    def replace_all_symbol_uses(old_symbol: str, new_symbol: str, from_op: Operation) -> None:
        """Make the references inside `from_op` that start with one name start with another. Nested tables are left."""
        root = from_op.operation

        def visit(op: Operation) -> WalkResult:
            if op == root:
                return WalkResult.ADVANCE
            for name, attribute in op.attributes.items():
                renamed = _renamed(attribute, old_symbol, new_symbol)
                if renamed != attribute:
                    op.attributes[name] = renamed
            return WalkResult.SKIP if op._holds_symbols() else WalkResult.ADVANCE

        root.walk(visit, WalkOrder.PRE_ORDER)

    @staticmethod
    def walk_symbol_tables(
        from_op: Operation, all_sym_uses_visible: bool, callback: Callable[[Operation, bool], object]
    ) -> None:
        """Call `callback` on each table, innermost first, with whether all the uses of its symbols can be seen."""

        def is_closed(table: Operation) -> bool:
            is_hidden = _NAME not in table.attributes or SymbolTable.get_visibility(table).value == "private"
            if is_hidden or table == from_op or table.parent is None:
                return is_hidden or all_sym_uses_visible
            return not table.parent._holds_symbols() or is_closed(table.parent)

        def visit(op: Operation) -> None:
            if op._holds_symbols():
                callback(op, is_closed(op))

        from_op.walk(visit)


def _renamed(attribute: Attribute, old: str, new: str) -> Attribute:
    context = attribute.context
    if isinstance(attribute, SymbolRefAttr):
        first, *rest = SymbolRefAttr(attribute).value
        return SymbolRefAttr.get([new, *rest], context) if first == old else attribute
    if isinstance(attribute, ArrayAttr):
        return ArrayAttr.get([_renamed(item, old, new) for item in attribute], context)
    if isinstance(attribute, DictAttr):
        return DictAttr.get({entry.name: _renamed(entry.attr, old, new) for entry in attribute}, context)
    return attribute
