"""Finding ops by their class in `stratir.dialects`."""

from stratir._ir import Module, Operation


def get_ops_of_type(root: Operation | Module, op_class: type | None = None) -> list[Operation]:
    """The ops of a class, or all ops, among `root` and those inside it. Each comes after those that it holds."""
    ops: list[Operation] = []
    root.operation.walk(ops.append, op_class=op_class)
    return ops


def get_parent_of_type(op: Operation, op_class: type) -> Operation | None:
    """The nearest op of a class that `op` is inside."""
    parent = op.parent
    while parent is not None and not isinstance(parent, op_class):
        parent = parent.parent
    return parent
