//! Constants, and putting numbers together and taking them apart.

use stratir::builtin::{ArrayAttr, ComplexType, FloatAttr, FloatType, IndexType, IntegerAttr};
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;

use super::{ComplexFloat, part_of};

/// A complex number of floats, as in `#complex.number<:f32 1.0, 0.5>`.
#[attribute("complex.number", format = custom, verify = check_number)]
pub struct NumberAttr {
    /// The complex type.
    #[self_type]
    ty: Type,
    /// The real part.
    real: FloatAttr,
    /// The imaginary part.
    imag: FloatAttr,
}

fn check_number(number: NumberAttr, context: &Context) -> Result<(), String> {
    match is_constant_of(number.parts(context), number.ty(context), context) {
        true => Ok(()),
        false => Err(format!("its parts do not make a {}", number.ty(context).display(context))),
    }
}

impl NumberAttr {
    /// Its two parts, as a [`ConstantOp`] holds them.
    pub fn parts(self, context: &Context) -> ArrayAttr {
        ArrayAttr::new(context, [self.real(context).into(), self.imag(context).into()])
    }
}

impl ElementSyntax for NumberAttr {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let context = parser.context();
        parser.expect("<")?;
        parser.expect(":")?;
        let ty = parser.type_as::<FloatType>()?;
        // As in MLIR, a part is spelled as a double, even in hexadecimal.
        let part = |parser: &mut Parser<'_>| {
            let number = parser.float(FloatFormat::F64)?;
            Ok::<_, Diagnostic>(FloatAttr::new(context, number.convert(ty.format(context)).0))
        };
        let real = part(parser)?;
        parser.expect(",")?;
        let imag = part(parser)?;
        parser.expect(">")?;
        Ok(Self::new(context, ComplexType::new(context, ty), real, imag))
    }

    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        let [real, imag] = [self.real(context), self.imag(context)].map(|part| {
            let part = part.value(context);
            // The bits of a narrower infinity or NaN would be read back as a tiny double.
            if part.is_finite() { part } else { part.convert(FloatFormat::F64).0 }
        });
        printer.write("<:");
        printer.ty(self.real(context).ty(context));
        printer.display(format_args!(" {real}, {imag}>"));
    }
}

/// Whether `pair` holds the two parts of a number of the type `ty`.
pub(super) fn is_constant_of(pair: ArrayAttr, ty: Type, context: &Context) -> bool {
    let is_part = |item: &Attribute| {
        (item.is::<FloatAttr>(context) || item.is::<IntegerAttr>(context)) && item.ty(context) == part_of(ty, context)
    };
    pair.items(context).len() == 2 && pair.items(context).iter().all(is_part)
}

/// A constant.
#[op(
    "complex.constant",
    traits(ConstantLike, Pure, ContextFree),
    implements(Verify, Fold, ValueNames),
    format = "$value attr-dict `:` type($complex)"
)]
pub struct ConstantOp {
    /// The real and the imaginary part.
    value: Property<ArrayAttr>,
    /// The number.
    complex: OpResult<ComplexType>,
}

impl ConstantOp {
    /// The constant with these parts, which have one format.
    pub fn floats(context: &Context, real: Float, imaginary: Float) -> ConstantOpBuilder {
        let ty = ComplexType::new(context, FloatType::new(context, real.format()));
        Self::build(pair_attribute(context, [real, imaginary]), ty)
    }
}

pub(super) fn pair_attribute(context: &Context, parts: [Float; 2]) -> ArrayAttr {
    ArrayAttr::new(context, parts.map(|part| Attribute::from(FloatAttr::new(context, part))))
}

impl Verify for ConstantOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let ty = self.complex(ir).ty(ir);
        match is_constant_of(self.value(ir), ty, ir) {
            true => Ok(()),
            false => Err(self.error(ir, format_args!("needs two numbers of the element type of {}", ty.display(ir)))),
        }
    }
}

impl Fold for ConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.value(ir))
    }
}

impl ValueNames for ConstantOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.complex(ir), "cst");
    }
}

/// The number with two given parts.
#[op("complex.create", traits(Pure), implements(Fold), format = "$real `,` $imaginary attr-dict `:` type($complex)")]
pub struct CreateOp {
    /// The real part.
    #[type_from(complex, part_of)]
    real: Operand<AnyFloat>,
    /// The imaginary part.
    #[type_from(complex, part_of)]
    imaginary: Operand<AnyFloat>,
    /// The number.
    complex: OpResult<ComplexFloat>,
}

/// Reads the bits of a complex number as an integer or a float, or the reverse. The real part has the low bits.
#[op(
    "complex.bitcast",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    format = "$input attr-dict `:` type($input) `to` type($result)"
)]
pub struct BitcastOp {
    /// The operand.
    input: Operand,
    /// The same bits.
    result: OpResult,
}

impl Verify for BitcastOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (from, to) = (self.input(ir).ty(ir), self.result(ir).ty(ir));
        let width = |ty: Type| ty.scalar_width(ir).filter(|_| !ty.is::<IndexType>(ir)).map(u64::from);
        let fits = |complex: Type, scalar: Type| {
            part_of(complex, ir).and_then(width).is_some_and(|half| Some(2 * half) == width(scalar))
        };
        if from == to || fits(from, to) || fits(to, from) {
            return Ok(());
        }
        let types = format_args!("{} and {}", from.display(ir), to.display(ir));
        Err(self.error(ir, format_args!("needs a complex number, and an integer or float as wide, not {types}")))
    }
}
