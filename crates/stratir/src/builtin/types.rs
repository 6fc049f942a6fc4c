//! The builtin types that have no shape.

use super::StringAttr;
use crate::limits::MAX_INTEGER_WIDTH;
use crate::num::FloatFormat;
use crate::text::{BuiltinSyntax, Printer};
use crate::{Context, Type, ty};

/// Whether an integer type says how its top bit is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// An integer of any width, such as `i32`.
#[ty("builtin.integer", format = builtin, verify = check_width)]
pub struct IntegerType {
    /// The number of bits.
    width: u32,
    /// Whether it is signed, unsigned or neither.
    #[opaque]
    signedness: Signedness,
}

impl IntegerType {
    /// The type `iN`.
    #[inline]
    #[track_caller]
    pub fn signless(context: &Context, width: u32) -> Self {
        Self::new(context, width, Signedness::Signless)
    }
}

fn check_width(integer: IntegerType, context: &Context) -> Result<(), String> {
    if integer.width(context) > MAX_INTEGER_WIDTH {
        Err(format!("an integer has at most {MAX_INTEGER_WIDTH} bits"))
    } else {
        Ok(())
    }
}

impl BuiltinSyntax for IntegerType {
    fn print(self, printer: &mut Printer<'_>) {
        printer.write(match self.signedness(printer.context()) {
            Signedness::Signless => "i",
            Signedness::Signed => "si",
            Signedness::Unsigned => "ui",
        });
        printer.unsigned(self.width(printer.context()).into());
    }
}

/// `index`: an integer as wide as the target's addresses. Its constants have 64 bits.
#[ty("builtin.index", format = builtin)]
pub struct IndexType;

impl BuiltinSyntax for IndexType {
    fn print(self, printer: &mut Printer<'_>) {
        printer.write("index");
    }
}

/// A float, such as `f32` or `f8E4M3FN`.
#[ty("builtin.float", format = builtin)]
pub struct FloatType {
    /// Which kind of float it is.
    #[opaque]
    format: FloatFormat,
}

impl BuiltinSyntax for FloatType {
    fn print(self, printer: &mut Printer<'_>) {
        printer.write(self.format(printer.context()).keyword());
    }
}

/// `none`: the type with one value.
#[ty("builtin.none", format = builtin)]
pub struct NoneType;

impl BuiltinSyntax for NoneType {
    fn print(self, printer: &mut Printer<'_>) {
        printer.write("none");
    }
}

/// `(i32, i32) -> f32`
#[ty("builtin.function", format = builtin)]
pub struct FunctionType {
    /// What it takes.
    inputs: Vec<Type>,
    /// What it returns.
    results: Vec<Type>,
}

impl BuiltinSyntax for FunctionType {
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer.functional_type(self.inputs(context).iter().copied(), self.results(context).iter().copied());
    }
}

/// `complex<f32>`
#[ty("builtin.complex", format = builtin, verify = check_complex)]
pub struct ComplexType {
    /// The type of each part: an integer or a float.
    element_type: Type,
}

fn check_complex(complex: ComplexType, context: &Context) -> Result<(), String> {
    let part = complex.element_type(context);
    let valid = part.is::<IntegerType>(context) || part.is::<FloatType>(context);
    if valid { Ok(()) } else { Err("the parts of a complex number are integers or floats".into()) }
}

impl BuiltinSyntax for ComplexType {
    fn print(self, printer: &mut Printer<'_>) {
        printer.list("complex<", ">", [self.element_type(printer.context())], Printer::ty);
    }
}

/// `tuple<i32, f32>`
#[ty("builtin.tuple", format = builtin, alias = tuple_alias)]
pub struct TupleType {
    /// The type of each member.
    types: Vec<Type>,
}

fn tuple_alias(tuple: &TupleTypeParameters) -> Option<&'static str> {
    (tuple.types.len() > 16).then_some("tuple")
}

impl BuiltinSyntax for TupleType {
    fn print(self, printer: &mut Printer<'_>) {
        printer.list("tuple<", ">", self.types(printer.context()).iter().copied(), Printer::ty);
    }
}

/// A type of a dialect that is not registered, kept as its text.
#[ty("builtin.opaque", format = builtin)]
pub struct OpaqueType {
    /// The dialect's prefix.
    namespace: StringAttr,
    /// What follows the prefix and its dot, or stands between `<` and `>` after the prefix.
    body: String,
}

impl BuiltinSyntax for OpaqueType {
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer
            .dialect_symbol('!', self.namespace(context).as_str(context), |printer| printer.write(self.body(context)));
    }
}

impl Type {
    /// Whether it is the signless integer of this width.
    #[inline]
    #[track_caller]
    pub fn is_signless(self, context: &Context, width: u32) -> bool {
        let wanted = IntegerTypeParameters { width, signedness: Signedness::Signless };
        self.entry(context).data.downcast_ref() == Some(&wanted)
    }

    /// The width of its constants, if it is an integer or `index`.
    #[inline]
    #[track_caller]
    pub fn int_width(self, context: &Context) -> Option<u32> {
        let integer = self.cast::<IntegerType>(context).map(|integer| integer.width(context));
        integer.or_else(|| self.is::<IndexType>(context).then_some(64))
    }

    /// Its format, if it is a float.
    #[inline]
    #[track_caller]
    pub fn float_format(self, context: &Context) -> Option<FloatFormat> {
        Some(self.cast::<FloatType>(context)?.format(context))
    }

    /// The width of its constants, if it is an integer, `index` or a float.
    #[doc(alias = "getIntOrFloatBitWidth")]
    #[track_caller]
    pub fn scalar_width(self, context: &Context) -> Option<u32> {
        self.int_width(context).or_else(|| Some(self.float_format(context)?.width()))
    }

    /// Whether it is a `ui` integer.
    #[track_caller]
    pub fn is_unsigned(self, context: &Context) -> bool {
        self.cast::<IntegerType>(context).is_some_and(|integer| integer.signedness(context) == Signedness::Unsigned)
    }
}
