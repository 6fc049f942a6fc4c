//! The text of expressions, maps and sets.

use std::fmt::{self, Debug, Display, Formatter, Write};

use super::AffineBinaryOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineExprKind, AffineMap, IntegerSet, with_stack};
use crate::Values;
use crate::text::OpPrinter;

/// Writes the dimension or symbol at a position.
type WriteName<'a, W> = &'a dyn Fn(&mut W, u32) -> fmt::Result;

impl AffineExpr {
    /// The text with dimensions and symbols written by the caller, as in the subscript `%i + symbol(%n)`.
    pub fn display_with(
        &self,
        dim: impl Fn(&mut Formatter<'_>, u32) -> fmt::Result,
        symbol: impl Fn(&mut Formatter<'_>, u32) -> fmt::Result,
    ) -> impl Display {
        fmt::from_fn(move |f| Printer { f, dim: &dim, symbol: &symbol }.expr(self))
    }
}

impl OpPrinter<'_> {
    /// Writes an expression such as `%i + symbol(%n)`. `operands` are the `dim_count` dimensions, and then the symbols.
    #[doc(alias = "printAffineExprOfSSAIds")]
    pub fn affine_expr(&mut self, expr: &AffineExpr, dim_count: u32, operands: Values<'_>) {
        let name = |out: &mut ValueWriter<'_, '_>, index: usize| {
            out.0.value(operands.get(index).ok_or(fmt::Error)?);
            Ok(())
        };
        let symbol = |out: &mut ValueWriter<'_, '_>, position: u32| {
            out.write_str("symbol(")?;
            name(out, dim_count as usize + position as usize)?;
            out.write_str(")")
        };
        let dim = |out: &mut ValueWriter<'_, '_>, position: u32| name(out, position as usize);
        let written = Printer { f: &mut ValueWriter(self), dim: &dim, symbol: &symbol }.expr(expr);
        if written.is_err() {
            self.write("<<MISSING OPERAND>>");
        }
    }
}

struct ValueWriter<'p, 'a>(&'p mut OpPrinter<'a>);

impl Write for ValueWriter<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write(text);
        Ok(())
    }
}

struct Printer<'a, W> {
    f: &'a mut W,
    dim: WriteName<'a, W>,
    symbol: WriteName<'a, W>,
}

impl<W: Write> Printer<'_, W> {
    fn expr(&mut self, expr: &AffineExpr) -> fmt::Result {
        let (op, lhs, rhs) = match expr.kind() {
            AffineExprKind::Dim(position) => return (self.dim)(self.f, position),
            AffineExprKind::Symbol(position) => return (self.symbol)(self.f, position),
            AffineExprKind::Constant(value) => return write!(self.f, "{value}"),
            AffineExprKind::Binary(op, lhs, rhs) => (op, lhs, rhs),
        };
        with_stack(|| {
            let infix = match op {
                Add => return self.expr(lhs).and_then(|()| self.addend(rhs)),
                Mul if rhs.as_constant() == Some(-1) => return self.f.write_str("-").and_then(|()| self.factor(lhs)),
                Mul => " * ",
                FloorDiv => " floordiv ",
                CeilDiv => " ceildiv ",
                Mod => " mod ",
            };
            self.factor(lhs)?;
            self.f.write_str(infix)?;
            self.factor(rhs)
        })
    }

    /// Writes an operand of anything but a sum: in parentheses unless it is a leaf.
    fn factor(&mut self, expr: &AffineExpr) -> fmt::Result {
        if expr.depth() == 1 {
            return self.expr(expr);
        }
        self.f.write_str("(")?;
        self.expr(expr)?;
        self.f.write_str(")")
    }

    /// Writes the operator and right operand of a sum, as a subtraction if the coefficient is negative.
    fn addend(&mut self, expr: &AffineExpr) -> fmt::Result {
        if let Some(value @ ..0) = expr.as_constant() {
            return write!(self.f, " - {}", value.wrapping_neg());
        }
        let Some((term, coefficient @ ..0)) = expr.split_constant(Mul) else {
            self.f.write_str(" + ")?;
            return self.expr(expr);
        };
        self.f.write_str(" - ")?;
        match coefficient {
            -1 if term.operands_of(Add).is_none() => self.expr(term),
            -1 => self.factor(term),
            _ => self.factor(term).and_then(|()| write!(self.f, " * {}", coefficient.wrapping_neg())),
        }
    }
}

impl Display for AffineExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display_with(|f, position| write!(f, "d{position}"), |f, position| write!(f, "s{position}")).fmt(f)
    }
}

impl Debug for AffineExpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Display for AffineMap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.dim_count(), self.symbol_count())?;
        write_list(f, " -> (", self.results(), ")")
    }
}

impl Display for IntegerSet {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.dim_count(), self.symbol_count())?;
        let constraints = self.constraints().iter().map(|(expr, is_equality)| {
            fmt::from_fn(move |f| write!(f, "{expr} {} 0", if *is_equality { "==" } else { ">=" }))
        });
        write_list(f, " : (", constraints, ")")
    }
}

fn write_inputs(f: &mut Formatter<'_>, dims: u32, symbols: u32) -> fmt::Result {
    write_list(f, "(", (0..dims).map(AffineExpr::dim), ")")?;
    if symbols == 0 { Ok(()) } else { write_list(f, "[", (0..symbols).map(AffineExpr::symbol), "]") }
}

fn write_list(f: &mut Formatter<'_>, open: &str, items: impl IntoIterator<Item: Display>, close: &str) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}
