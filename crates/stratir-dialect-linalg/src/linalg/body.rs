//! The bodies that named ops imply.

use stratir::builtin::{FloatType, IntegerType};
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;
use stratir_dialect_std::arith::ConstantOp;
use stratir_dialect_std::support::{Checked, check_count, require};

use super::scalar::{apply, are_sum_and_product, cast, float_constant};
use super::structured::element_of;
use super::{ElementwiseKind, IndexOp, TypeFn, TypeFnAttr, YieldOp};

/// What one iteration of a named op gives to its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Body {
    /// The input as it is.
    Move,
    /// The input, converted.
    Convert(TypeFn),
    /// A function of the inputs.
    Function(ElementwiseKind),
    /// The old element plus the product of two inputs, which are converted first.
    Product(TypeFn),
    /// The same, with the third and fourth inputs taken from the first and second.
    QuantizedProduct,
    /// A function of the old element and the first input. The second only gives the window's shape.
    Pool(ElementwiseKind, TypeFn),
    /// A number between the first two inputs, from the indices and a seed.
    Random,
}

/// An op whose body follows from its name, its properties and its operands' types.
#[interface(op)]
pub(super) trait Named {
    /// That body.
    fn implied_body(self, ir: &Ir) -> Body;
}

/// Creates a named op, such as a [`FillOp`](super::FillOp) or [`TransposeOp`](super::TransposeOp), with the body that
/// its name implies. It fails, and creates nothing, if there is no such body for the types of the operands.
pub fn create<B: Build>(rewriter: &mut Rewriter<'_>, builder: B) -> Result<B::Op> {
    let op = rewriter.create(builder);
    imply_body(rewriter, op.into()).map(|()| op)
}

fn imply_body(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    fill_body(rewriter, op).map_err(|problem| {
        let error = op.error(rewriter, problem);
        rewriter.erase(op);
        error
    })
}

fn fill_body(rewriter: &mut Rewriter<'_>, op: Op) -> Checked {
    let body = op.interface::<AnyNamed>(rewriter).ok_or("implies no body")?.implied_body(rewriter);
    let elements: Vec<_> = op.operands(rewriter).types().map(|ty| element_of(ty, rewriter)).collect();
    check_count("its number of operands", body.input_count() + 1, elements.len())?;
    rewriter.fill_region(op.region_at(rewriter, 0), elements, |rewriter, arguments| body.build(rewriter, arguments))
}

impl Body {
    pub(super) fn input_count(self) -> usize {
        match self {
            Self::Move | Self::Convert(_) => 1,
            Self::Product(_) | Self::Pool(..) => 2,
            Self::Random => 3,
            Self::QuantizedProduct => 4,
            Self::Function(function) => function.arity(),
        }
    }

    /// The body of an op whose property `cast` is `attribute`.
    pub(super) fn with_cast(self, context: &Context, attribute: Option<Attribute>) -> Self {
        let Some(how) = attribute.and_then(|attribute| attribute.cast::<TypeFnAttr>(context)) else { return self };
        match self {
            Self::Convert(_) => Self::Convert(how.value(context)),
            Self::Product(_) => Self::Product(how.value(context)),
            _ => self,
        }
    }

    /// Creates the ops and the terminator, from an element of each input and then of the destination.
    pub(super) fn build(self, rewriter: &mut Rewriter<'_>, arguments: &[Value]) -> Checked {
        use ElementwiseKind::{Add, Mul, Sub};
        let (inputs, old) = (&arguments[..self.input_count()], arguments[self.input_count()]);
        let ty = old.ty(rewriter);
        let accumulate = |rewriter: &mut Rewriter<'_>, factors: [Value; 2]| {
            let product = apply(rewriter, Mul, &factors)?;
            apply(rewriter, Add, &[old, product])
        };
        let new = match self {
            Self::Move => inputs[0],
            Self::Convert(how) => cast(rewriter, inputs[0], ty, how)?,
            Self::Function(function) => apply(rewriter, function, inputs)?,
            Self::Product(how) => {
                let factors = [cast(rewriter, inputs[0], ty, how)?, cast(rewriter, inputs[1], ty, how)?];
                accumulate(rewriter, factors)?
            }
            Self::QuantizedProduct => {
                let mut centred = |index: usize| {
                    let value = cast(rewriter, inputs[index], ty, TypeFn::CastSigned)?;
                    let zero_point = cast(rewriter, inputs[index + 2], ty, TypeFn::CastSigned)?;
                    apply(rewriter, Sub, &[value, zero_point])
                };
                let factors = [centred(0)?, centred(1)?];
                accumulate(rewriter, factors)?
            }
            Self::Pool(function, how) => {
                let value = cast(rewriter, inputs[0], ty, how)?;
                apply(rewriter, function, &[old, value])?
            }
            Self::Random => {
                let random = random_number(rewriter, [inputs[0], inputs[1]], inputs[2])?;
                cast(rewriter, random, ty, TypeFn::CastSigned)?
            }
        };
        rewriter.create(YieldOp::build([new]));
        Ok(())
    }
}

/// Two steps of a linear congruential generator, one for the row and one for the column, scaled to the range.
fn random_number(rewriter: &mut Rewriter<'_>, [least, most]: [Value; 2], seed: Value) -> Result<Value, String> {
    use ElementwiseKind::{Add, Mul, Sub};
    const MULTIPLIER: i64 = 1_103_515_245;
    const INCREMENT: i64 = 12_345;
    /// About one in 2 to the 32nd.
    const UNIT: f64 = 2.328_306_4e-10;

    let (word, real) = (IntegerType::signless(rewriter, 32).into(), FloatType::new(rewriter, FloatFormat::F64).into());
    let constant = |rewriter: &mut Rewriter<'_>, number: i64, ty: Type| {
        let wide = rewriter.create(ConstantOp::int(rewriter, IntegerType::signless(rewriter, 64), number));
        cast(rewriter, wide.result(rewriter), ty, TypeFn::CastSigned)
    };
    let counter = |rewriter: &mut Rewriter<'_>, dimension: u64| {
        let index = rewriter.create(IndexOp::build(dimension));
        cast(rewriter, index.result(rewriter), word, TypeFn::CastSigned)
    };

    let offset = constant(rewriter, i32::MAX.into(), real)?;
    let (column, row) = (counter(rewriter, 1)?, counter(rewriter, 0)?);
    let mut state = seed;
    for index in [row, column] {
        let mixed = apply(rewriter, Add, &[index, state])?;
        let multiplier = constant(rewriter, MULTIPLIER, word)?;
        let product = apply(rewriter, Mul, &[mixed, multiplier])?;
        let increment = constant(rewriter, INCREMENT, word)?;
        state = apply(rewriter, Add, &[product, increment])?;
    }
    let signed = cast(rewriter, state, real, TypeFn::CastSigned)?;
    let unsigned = apply(rewriter, Add, &[offset, signed])?;
    let range = apply(rewriter, Sub, &[most, least])?;
    let unit = float_constant(rewriter, Float::from_f64(FloatFormat::F64, UNIT));
    let step = apply(rewriter, Mul, &[range, unit])?;
    let scaled = apply(rewriter, Mul, &[unsigned, step])?;
    apply(rewriter, Add, &[scaled, least])
}

/// Checks that a body in generic form is a sum of products, since the custom form will not show it.
pub(super) fn check_product_body(op: Op, ir: &Ir) -> Checked {
    let is_product = op.region_at(ir, 0).entry(ir).and_then(|block| match_product(block, ir)).is_some();
    require!(is_product, "needs a body that adds the product of its inputs to its destination")
}

fn match_product(block: Block, ir: &Ir) -> Option<()> {
    /// The body is not verified yet, so its casts may form a cycle.
    const MOST_CASTS: usize = 8;
    let uncast = |value: Value| {
        let source = |value: &Value| {
            let cast = value.defining_op(ir).filter(|op| op.operands(ir).len() == 1)?;
            Some(cast.operand(ir, 0))
        };
        std::iter::successors(Some(value), source).take(MOST_CASTS).last().unwrap_or(value)
    };
    let binary = |value: Value| {
        let op = value.defining_op(ir).filter(|op| op.operands(ir).len() == 2)?;
        Some((op.kind(ir), [uncast(op.operand(ir, 0)), uncast(op.operand(ir, 1))]))
    };
    let arguments = block.arguments(ir);
    let (lhs, rhs, old) = (arguments.get(0)?, arguments.get(1)?, arguments.get(2)?);
    let (sum, terms) = binary(uncast(block.last_op(ir)?.operands(ir).get(0)?))?;
    let old_at = terms.iter().position(|&term| term == old)?;
    let (product, factors) = binary(terms[1 - old_at])?;
    (are_sum_and_product(sum, product) && (factors == [lhs, rhs] || factors == [rhs, lhs])).then_some(())
}
