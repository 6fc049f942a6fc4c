//! Arithmetic on offsets, sizes and strides, which creates ops only for what is not known.

use stratir::builtin::{DYNAMIC, IndexType, IntegerAttr};
use stratir::prelude::*;

use crate::arith::{AddIOp, ConstantOp, MulIOp};

/// An index that is a number or a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "OpFoldResult")]
pub enum Mixed {
    /// It is known now.
    Static(i64),
    /// It is known when the program runs.
    Dynamic(Value),
}

impl Mixed {
    /// The number that `value` is, if it is a constant, and otherwise itself.
    pub fn of(ir: &Ir, value: Value) -> Self {
        let constant = constant_index(&FoldContext::new(ir), value).filter(|&number| number != DYNAMIC);
        constant.map_or(Self::Dynamic(value), Self::Static)
    }

    /// A list in which each [`DYNAMIC`] stands for the next of `values`.
    pub fn list(ir: &Ir, numbers: &[i64], values: impl IntoIterator<Item = Value>) -> Vec<Self> {
        let mut values = values.into_iter();
        let item = |&number: &i64| match (number == DYNAMIC).then(|| values.next()).flatten() {
            Some(value) => Self::of(ir, value),
            None => Self::Static(number),
        };
        numbers.iter().map(item).collect()
    }

    /// The reverse of [`Self::list`]. A number below `least` becomes a value too.
    pub fn split(rewriter: &mut Rewriter<'_>, items: &[Self], least: i64) -> (Vec<i64>, Vec<Value>) {
        let (mut numbers, mut values) = (Vec::new(), Vec::new());
        for &item in items {
            match item {
                Self::Static(number) if number >= least => numbers.push(number),
                _ => {
                    numbers.push(DYNAMIC);
                    values.push(item.value(rewriter));
                }
            }
        }
        (numbers, values)
    }

    /// The values of those `items` that `numbers` leaves open.
    pub fn open_values(rewriter: &mut Rewriter<'_>, numbers: &[i64], items: &[Self]) -> Vec<Value> {
        let open = numbers.iter().zip(items).filter(|(number, _)| **number == DYNAMIC);
        open.map(|(_, item)| item.value(rewriter)).collect()
    }

    /// It as a value, which for a number is a new constant.
    pub fn value(self, rewriter: &mut Rewriter<'_>) -> Value {
        match self {
            Self::Static(number) => {
                rewriter.create(ConstantOp::build(index_attribute(rewriter, number))).result(rewriter)
            }
            Self::Dynamic(value) => value,
        }
    }

    /// The sum.
    pub fn plus(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        match (self, other) {
            (Self::Static(0), kept) | (kept, Self::Static(0)) => kept,
            _ => self.combine(rewriter, other, i64::checked_add, AddIOp::build),
        }
    }

    /// The product.
    pub fn times(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        match (self, other) {
            (Self::Static(0), _) | (_, Self::Static(0)) => Self::Static(0),
            (Self::Static(1), kept) | (kept, Self::Static(1)) => kept,
            _ => self.combine(rewriter, other, i64::checked_mul, MulIOp::build),
        }
    }

    /// The product of any number of them.
    pub fn product(rewriter: &mut Rewriter<'_>, factors: &[Self]) -> Self {
        factors.iter().fold(Self::Static(1), |product, &factor| product.times(rewriter, factor))
    }

    /// Applies `compute` to two numbers. Where that gives none, creates the op that does the same.
    pub fn combine<B: Build>(
        self,
        rewriter: &mut Rewriter<'_>,
        other: Self,
        compute: fn(i64, i64) -> Option<i64>,
        build: fn(Value, Value) -> B,
    ) -> Self {
        if let (Self::Static(lhs), Self::Static(rhs)) = (self, other)
            && let Some(number) = compute(lhs, rhs).filter(|&number| number != DYNAMIC)
        {
            return Self::Static(number);
        }
        let (lhs, rhs) = (self.value(rewriter), other.value(rewriter));
        let op: Op = rewriter.create(build(lhs, rhs)).into();
        Self::Dynamic(op.result_at(rewriter, 0))
    }
}

/// Reads `[%a, 4]`: the values, and the numbers with [`DYNAMIC`] where a value stands.
pub fn parse_mixed(parser: &mut OpParser<'_, '_>) -> Result<(Vec<OperandName>, Vec<i64>)> {
    let mut names = Vec::new();
    let numbers = parser.list("[", "]", |parser| {
        if !parser.at("%") {
            return parser.integer();
        }
        names.push(parser.operand()?);
        Ok(DYNAMIC)
    })?;
    Ok((names, numbers))
}

/// Writes what [`parse_mixed`] reads.
pub fn print_mixed(printer: &mut OpPrinter<'_>, mut values: Values<'_>, numbers: Vec<i64>) {
    printer.list("[", "]", numbers, |printer, number| match (number == DYNAMIC).then(|| values.next()).flatten() {
        Some(value) => printer.value(value),
        None => printer.signed(number),
    });
}

/// How many are [`DYNAMIC`].
pub fn dynamic_count(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// A number as an `index`.
pub fn index_attribute(context: &Context, value: i64) -> IntegerAttr {
    IntegerAttr::from_i64(context, IndexType::new(context), value)
}

/// The number that an index is known to be.
pub fn constant_index(ir: &FoldContext<'_>, value: Value) -> Option<i64> {
    ir.int(value)?.to_i64()
}

/// Moves each constant among `values` that is at least `least` into its place in `numbers`. Returns the others.
pub fn absorb_constants(
    ir: &Ir,
    numbers: &mut [i64],
    values: impl IntoIterator<Item = Value>,
    least: i64,
) -> Vec<Value> {
    let mut rest = Vec::new();
    for (number, value) in numbers.iter_mut().filter(|number| **number == DYNAMIC).zip(values) {
        match constant_index(&FoldContext::new(ir), value).filter(|&constant| constant >= least) {
            Some(constant) => *number = constant,
            None => rest.push(value),
        }
    }
    rest
}
