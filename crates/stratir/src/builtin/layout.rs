//! Affine maps, integer sets and strides, as attributes.

use crate::affine::{AffineMap, IntegerSet};
use crate::attribute;
use crate::text::{BuiltinSyntax, Printer};

/// `affine_map<(d0)[s0] -> (d0 + s0)>`
#[attribute("builtin.affine_map", format = builtin, alias = "map")]
pub struct AffineMapAttr {
    /// The map.
    #[opaque]
    #[by_ref]
    value: AffineMap,
}

impl BuiltinSyntax for AffineMapAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.display(format_args!("affine_map<{}>", self.value(printer.context())));
    }
}

/// `affine_set<(d0) : (d0 >= 0)>`
#[attribute("builtin.integer_set", format = builtin, alias = "set")]
pub struct IntegerSetAttr {
    /// The set.
    #[opaque]
    #[by_ref]
    value: IntegerSet,
}

impl BuiltinSyntax for IntegerSetAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.display(format_args!("affine_set<{}>", self.value(printer.context())));
    }
}

/// `strided<[4, 1], offset: ?>`
#[attribute("builtin.strided", format = builtin)]
pub struct StridedLayoutAttr {
    /// The distance between neighbours in each dimension, in elements, or [`DYNAMIC`](super::DYNAMIC).
    strides: Vec<i64>,
    /// Where the first element is, or [`DYNAMIC`](super::DYNAMIC).
    offset: i64,
}

impl BuiltinSyntax for StridedLayoutAttr {
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.list("strided<[", "]", self.strides(context).iter().copied(), Printer::size);
        if self.offset(context) != 0 {
            printer.write(", offset: ");
            printer.size(self.offset(context));
        }
        printer.write(">");
    }
}
