//! Affine maps and integer sets.

use hashbrown::HashMap;

use super::Parser;
use crate::affine::{AffineBinaryOp, AffineExpr, AffineMap, IntegerSet};
use crate::builtin::{AffineMapAttr, IntegerSetAttr};
use crate::{Attribute, Result};

/// The dimensions and symbols, by name.
type Inputs<'a> = HashMap<&'a str, AffineExpr>;

const PRODUCT_OPERATORS: [(&str, AffineBinaryOp); 4] = [
    ("*", AffineBinaryOp::Mul),
    ("floordiv", AffineBinaryOp::FloorDiv),
    ("ceildiv", AffineBinaryOp::CeilDiv),
    ("mod", AffineBinaryOp::Mod),
];

impl<'a> Parser<'a> {
    /// Reads what follows `affine_map` or `affine_set`.
    pub(super) fn affine_attribute(&mut self, is_set: bool) -> Result<Attribute> {
        self.expect("<")?;
        let attribute = if is_set {
            let (dims, symbols, inputs) = self.affine_header(":")?;
            let constraints = self.list("(", ")", |parser| parser.affine_constraint(&inputs))?;
            IntegerSetAttr::new(self.context, IntegerSet::new(dims, symbols, constraints)).into()
        } else {
            AffineMapAttr::new(self.context, self.affine_map()?).into()
        };
        self.expect(">").map(|()| attribute)
    }

    /// Reads a bare map, such as `(i, j)[n] -> (j, i + n)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let (dims, symbols, inputs) = self.affine_header("->")?;
        Ok(AffineMap::new(dims, symbols, self.list("(", ")", |parser| parser.affine_sum(&inputs))?))
    }

    /// Reads the dimensions and symbols, up to and with `end`. Gives how many there are of each, and their names.
    fn affine_header(&mut self, end: &str) -> Result<(u32, u32, Inputs<'a>)> {
        let mut inputs = Inputs::new();
        let dims = self.affine_inputs("(", ")", AffineExpr::dim, &mut inputs)?;
        let symbols = if self.at("[") { self.affine_inputs("[", "]", AffineExpr::symbol, &mut inputs)? } else { 0 };
        self.expect(end).map(|()| (dims, symbols, inputs))
    }

    /// Reads a list of new names, and gives their number.
    fn affine_inputs(
        &mut self,
        open: &str,
        close: &str,
        make: fn(u32) -> AffineExpr,
        inputs: &mut Inputs<'a>,
    ) -> Result<u32> {
        let mut count = 0;
        self.each(open, close, |parser| {
            let (start, name) = (parser.at, parser.eat_keyword().ok_or_else(|| parser.expected("a name"))?);
            if inputs.insert(name, make(count)).is_some() {
                return Err(parser.error_at(start, format_args!("`{name}` is declared twice")));
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    /// Reads a comparison, and gives the expression that it compares with 0 and whether it is an equality.
    fn affine_constraint(&mut self, inputs: &Inputs<'a>) -> Result<(AffineExpr, bool)> {
        let lhs = self.affine_sum(inputs)?;
        let Some(relation) = [">", "<", "="].into_iter().find(|first| self.eat(first)).filter(|_| self.eat("=")) else {
            return Err(self.expected("`>=`, `<=` or `==`"));
        };
        let rhs = self.affine_sum(inputs)?;
        Ok((if relation == "<" { rhs - lhs } else { lhs - rhs }, relation == "="))
    }

    fn affine_sum(&mut self, inputs: &Inputs<'a>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(inputs)?;
        loop {
            if self.eat("+") {
                sum = sum + self.affine_product(inputs)?;
            } else if self.eat("-") {
                sum = sum - self.affine_product(inputs)?;
            } else {
                return Ok(sum);
            }
        }
    }

    fn affine_product(&mut self, inputs: &Inputs<'a>) -> Result<AffineExpr> {
        let mut product = self.affine_operand(inputs)?;
        loop {
            let start = self.at;
            let Some((_, op)) = PRODUCT_OPERATORS.into_iter().find(|(text, _)| self.eat(text)) else {
                return Ok(product);
            };
            let rhs = self.affine_operand(inputs)?;
            if !rhs.is_symbolic_or_constant() {
                if op != AffineBinaryOp::Mul {
                    return Err(self.error_at(start, "this is not affine: the divisor depends on a dimension"));
                }
                if !product.is_symbolic_or_constant() {
                    return Err(self.error_at(start, "this is not affine: both factors depend on dimensions"));
                }
            }
            product = AffineExpr::binary(op, product, rhs);
        }
    }

    fn affine_operand(&mut self, inputs: &Inputs<'a>) -> Result<AffineExpr> {
        let start = self.at;
        if self.eat("(") {
            let inner = self.nested(|parser| parser.affine_sum(inputs))?;
            self.expect(")").map(|()| inner)
        } else if self.eat("-") {
            self.nested(|parser| parser.affine_operand(inputs)).map(|operand| -operand)
        } else if self.peek().is_ascii_digit() {
            self.integer().map(AffineExpr::constant)
        } else {
            let name = self.eat_keyword().ok_or_else(|| self.expected("an affine expression"))?;
            let undeclared = || self.error_at(start, format_args!("`{name}` is not a declared dimension or symbol"));
            inputs.get(name).cloned().ok_or_else(undeclared)
        }
    }
}
