"""Building an op from the arguments of a call, by its definition."""

from __future__ import annotations

import contextlib
import numbers
from collections.abc import Iterator
from typing import Any, NamedTuple

from stratir import _ir, ir

# What MLIR's builders of functions call these fields.
_ALIASES = {"name": "symname", "type": "functiontype", "visibility": "symvisibility"}


class _Field(NamedTuple):
    name: str
    sort: str
    """`Operand`, `Result`, `Property`, `Region` or `Successor`."""
    arity: str
    """`One`, `Optional` or `List`."""


def spelling(name: str) -> str:
    """What all the ways to write a name have in common."""
    return name.replace("_", "").replace(".", "").lower()


def _is_list(argument: object) -> bool:
    return isinstance(argument, list | tuple | ir.HandleList)


def _items(argument: Any) -> list[Any]:
    return [] if argument is None else list(argument) if _is_list(argument) else [argument]


def _sorts_for(argument: Any) -> tuple[str, ...]:
    """The sorts of field, other than a property, that a positional argument may be for."""
    items = _items(argument)
    if not items:
        return ("Result", "Operand", "Successor")
    if isinstance(items[0], ir.Value | ir.Operation):
        return ("Operand",)
    if isinstance(items[0], ir.Block):
        return ("Successor",)
    return ("Result",) if isinstance(items[0], ir.Type) else ()


class Builder:
    """The builder of one kind of op."""

    def __init__(self, context: ir.Context, name: str) -> None:
        fields, self._infers_types, *has_sizes = _ir.describe_op(context, name)
        self.name = name
        self._fields = [_Field(*field) for field in fields]
        self._by_keyword = {spelling(field.name): field for field in self._fields}
        self._size_names = {
            sort: f"{sort.lower()}SegmentSizes"
            for sort, is_stored in zip(("Operand", "Result"), has_sizes, strict=True)
            if is_stored
        }

    def describe(self) -> str:
        """The docstring of the builder."""
        fields = ", ".join(f"{field.name} ({field.sort.lower()})" for field in self._fields)
        return f"Build a '{self.name}'. Its fields are: {fields or 'none'}."

    def build(
        self, *arguments: Any, loc: ir.Location | None = None, ip: Any = None, regions: int | None = None, **named: Any
    ) -> ir.Operation:
        """Create the op. Each positional argument goes to the next free field of the sort that it suits."""
        given = {self._field_named(keyword): argument for keyword, argument in named.items()}
        unnamed_properties = []
        for argument in self._spelled_out(arguments):
            if field := self._next_field(argument, given):
                given[field] = argument
            else:
                unnamed_properties.append(argument)
        self._guess_result_type(given)
        groups = {sort: self._groups(sort, given) for sort in ("Operand", "Result", "Successor")}
        operands, types, successors = ([item for group in lists for item in group] for lists in groups.values())

        context = self._context(loc, ip, [*operands, *types])
        for argument in unnamed_properties:
            given[self._property_for(argument, given, types, context)] = argument
        attributes = {}
        for field, argument in given.items():
            if field.sort == "Property" and argument is not None:
                attribute = self._attribute(field, argument, types, context)
                if attribute is None:
                    raise TypeError(f"the property `{field.name}` of '{self.name}' cannot be made from {argument!r}")
                # A flag that is off is absent.
                if argument is not False or not isinstance(attribute, ir.UnitAttr):
                    attributes[field.name] = attribute
        for sort, name in self._size_names.items():
            attributes[name] = ir.DenseI32ArrayAttr.get(map(len, groups[sort]), context)
        is_inferred = self._infers_types and not types
        results = None if is_inferred else types
        return ir.Operation.create(self.name, results, operands, attributes, successors, regions, loc, ip, is_inferred)

    def _spelled_out(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        """A call may start with the function that it calls, in place of its result types and name."""
        callee = arguments[0] if arguments and "callee" in self._by_keyword else None
        if not isinstance(callee, ir.Operation) or "function_type" not in callee.attributes:
            return arguments
        return (callee.type.results, callee.sym_name.value, *arguments[1:])

    def _field_named(self, keyword: str) -> _Field:
        field = self._by_keyword.get(spelling(keyword)) or self._by_keyword.get(_ALIASES.get(keyword, ""))
        if field is None or field.sort == "Region":
            raise TypeError(f"`{keyword}` is no field that can be given. {self.describe()}")
        return field

    def _next_field(self, argument: Any, given: dict[_Field, Any]) -> _Field | None:
        """It is `None` for what can only be a property."""
        for sort in _sorts_for(argument):
            # An empty list after an operand is not meant for results.
            is_late = self._infers_types or any(field.sort != "Result" for field in given)
            if sort == "Result" and not _items(argument) and is_late:
                continue
            for field in self._fields:
                if field.sort == sort and field not in given:
                    return field
        return None

    def _property_for(
        self, argument: Any, given: dict[_Field, Any], types: list[ir.Type], context: ir.Context | None
    ) -> _Field:
        """Properties have no order, so an argument with no keyword must suit just one, of which a required one wins."""
        for arity in ("One", "Optional"):
            free = [field for field in self._fields if field[1:] == ("Property", arity) and field not in given]
            suited = [field for field in free if self._attribute(field, argument, types, context) is not None]
            if len(suited) > 1:
                raise TypeError(f"{argument!r} needs a keyword: {' or '.join(field.name for field in suited)}")
            if suited:
                return suited[0]
        raise TypeError(f"there is no field left for {argument!r}. {self.describe()}")

    def _guess_result_type(self, given: dict[_Field, Any]) -> None:
        """An op such as `stablehlo.add` may have a result of another type than its operands, but seldom does."""
        missing = [field for field in self._fields if field.arity == "One" and field not in given]
        if self._infers_types or [field.sort for field in missing] != ["Result"]:
            return
        operands = [item for field, group in given.items() if field.sort == "Operand" for item in _items(group)]
        types = {(item.result if isinstance(item, ir.Operation) else item).type for item in operands}
        if len(types) == 1:
            given[missing[0]] = types.pop()

    def _groups(self, sort: str, given: dict[_Field, Any]) -> list[list[Any]]:
        fields = [field for field in self._fields if field.sort == sort]
        groups = [_items(given.get(field)) for field in fields]
        if sort == "Result" and self._infers_types and not any(groups):
            return groups
        for field, group in zip(fields, groups, strict=True):
            if field.arity == "One" and not group:
                raise TypeError(f"'{self.name}' needs its {sort.lower()} `{field.name}`")
            if field.arity != "List" and len(group) > 1:
                raise TypeError(f"the {sort.lower()} `{field.name}` of '{self.name}' is not a list")
        return groups

    @staticmethod
    def _context(loc: ir.Location | None, ip: Any, parts: list[Any]) -> ir.Context | None:
        if parts or loc:
            return getattr(parts[0] if parts else loc, "context", None)
        return ip.block.owner.context if isinstance(ip, ir.InsertionPoint) else None

    def _attribute(
        self, field: _Field, argument: Any, types: list[ir.Type], context: ir.Context | None
    ) -> ir.Attribute | None:
        candidates = _candidates(argument, types, context)
        return next((found for found in candidates if _ir.accepts_attribute(self.name, field.name, found)), None)


def _candidates(argument: Any, types: list[ir.Type], context: ir.Context | None) -> Iterator[ir.Attribute]:
    """The attributes that a plain Python value may mean, of which the likeliest is first."""
    if isinstance(argument, ir.Attribute):
        yield argument
    elif isinstance(argument, numbers.Real):
        yield from _number_candidates(argument, types, context)
    elif isinstance(argument, str):
        yield ir.StringAttr.get(argument, context)
        yield ir.FlatSymbolRefAttr.get(argument, context)
        with contextlib.suppress(ir.MLIRError):
            yield ir.Attribute.parse(argument, context)
    elif isinstance(argument, ir.Type):
        yield ir.TypeAttr.get(argument)
    elif isinstance(argument, ir.AffineMap):
        yield ir.AffineMapAttr.get(argument)
    elif isinstance(argument, dict):
        yield ir.DictAttr.get(argument, context)
    elif _is_list(argument):
        yield from _list_candidates(list(argument), context)
    elif hasattr(argument, "__array__"):
        yield ir.DenseElementsAttr.get(argument, type=types[0] if types else None, context=context)


def _number_candidates(number: Any, types: list[ir.Type], context: ir.Context | None) -> Iterator[ir.Attribute]:
    is_integer = isinstance(number, numbers.Integral)
    # The value of a constant has the type of its result.
    for whole in types[:1]:
        element = whole.element_type if isinstance(whole, ir.VectorType | ir.RankedTensorType) else whole
        own: ir.Attribute | None = None
        if isinstance(element, ir.FloatType):
            own = ir.FloatAttr.get(element, number)
        elif is_integer and isinstance(element, ir.IntegerType | ir.IndexType):
            with contextlib.suppress(OverflowError):
                own = ir.IntegerAttr.get(element, number)
        if own is not None and element is whole:
            yield own
        elif own is not None and ir.ShapedType(whole).has_static_shape:
            yield ir.DenseElementsAttr.get_splat(whole, own)
    if isinstance(number, bool):
        yield ir.BoolAttr.get(number, context)
        yield ir.UnitAttr.get(context)
    for name in ("i64", "i32", "index", "i16", "i8", "si64", "si32", "ui64", "ui32") if is_integer else ():
        with contextlib.suppress(OverflowError):
            yield ir.IntegerAttr.get(ir.Type.parse(name, context), number)
    yield ir.FloatAttr.get_f64(number, context)
    yield ir.FloatAttr.get_f32(number, context)


def _list_candidates(items: list[Any], context: ir.Context | None) -> Iterator[ir.Attribute]:
    if all(isinstance(item, numbers.Integral) for item in items):
        yield ir.DenseI64ArrayAttr.get(items, context)
        with contextlib.suppress(ValueError):
            yield ir.DenseI32ArrayAttr.get(items, context)
        yield ir.DenseBoolArrayAttr.get(items, context)
    # The inputs and results of a function.
    if len(items) == 2 and all(_is_list(side) and all(isinstance(item, ir.Type) for item in side) for side in items):
        yield ir.TypeAttr.get(ir.FunctionType.get(items[0], items[1], context))
    held = [next(_candidates(item, [], context), None) for item in items]
    if None not in held:
        yield ir.ArrayAttr.get([item for item in held if item is not None], context)
