//! Affine maps and integer sets.

use hashbrown::HashMap;

use super::{OpParser, OperandName, Parser};
use crate::affine::{AffineBinaryOp, AffineExpr, AffineMap, IntegerSet};
use crate::builtin::{AffineMapAttr, IntegerSetAttr};
use crate::limits::MAX_NESTING;
use crate::{Attribute, Result};

/// The dimensions and symbols, by name.
type Inputs<'a> = HashMap<&'a str, AffineExpr>;

/// Reads a dimension or a symbol.
type Leaf<'l, 'a> = &'l mut dyn FnMut(&mut Parser<'a>) -> Result<AffineExpr>;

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
        Ok(AffineMap::new(dims, symbols, self.list("(", ")", |parser| parser.affine_sum_of_names(&inputs))?))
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
        let lhs = self.affine_sum_of_names(inputs)?;
        let Some(relation) = [">", "<", "="].into_iter().find(|first| self.eat(first)).filter(|_| self.eat("=")) else {
            return Err(self.expected("`>=`, `<=` or `==`"));
        };
        let rhs = self.affine_sum_of_names(inputs)?;
        Ok((if relation == "<" { rhs - lhs } else { lhs - rhs }, relation == "="))
    }

    fn affine_sum(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(leaf)?;
        loop {
            self.check_chain(&sum)?;
            if self.eat("+") {
                sum = sum + self.affine_product(leaf)?;
            } else if self.eat("-") {
                sum = sum - self.affine_product(leaf)?;
            } else {
                return Ok(sum);
            }
        }
    }

    fn affine_product(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        let mut product = self.affine_operand(leaf)?;
        loop {
            self.check_chain(&product)?;
            let start = self.at;
            let Some((_, op)) = PRODUCT_OPERATORS.into_iter().find(|(text, _)| self.eat(text)) else {
                return Ok(product);
            };
            let rhs = self.affine_operand(leaf)?;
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

    /// A chain of operators is a deep tree, though its text is flat. That matters only where the stack cannot grow.
    fn check_chain(&self, chain: &AffineExpr) -> Result<()> {
        let is_too_deep = cfg!(target_family = "wasm") && chain.depth() as usize > MAX_NESTING;
        if is_too_deep { Err(self.too_deep(self.at)) } else { Ok(()) }
    }

    fn affine_operand(&mut self, leaf: Leaf<'_, 'a>) -> Result<AffineExpr> {
        if self.eat("(") {
            let inner = self.nested(|parser| parser.affine_sum(leaf))?;
            self.expect(")").map(|()| inner)
        } else if self.eat("-") {
            self.nested(|parser| parser.affine_operand(leaf)).map(|operand| -operand)
        } else if self.peek().is_ascii_digit() {
            self.integer().map(AffineExpr::constant)
        } else {
            leaf(self)
        }
    }

    fn affine_sum_of_names(&mut self, inputs: &Inputs<'a>) -> Result<AffineExpr> {
        self.affine_sum(&mut |parser| {
            let start = parser.at;
            let name = parser.eat_keyword().ok_or_else(|| parser.expected("an affine expression"))?;
            let undeclared = || parser.error_at(start, format_args!("`{name}` is not a declared dimension or symbol"));
            inputs.get(name).cloned().ok_or_else(undeclared)
        })
    }
}

/// The values that some expressions such as `%i + symbol(%n)` name. The first use of a name decides whether it is a
/// dimension or a symbol.
#[derive(Debug, Default)]
pub struct AffineOperands<'a> {
    dims: Vec<OperandName>,
    symbols: Vec<OperandName>,
    known: HashMap<(&'a str, u32), AffineExpr>,
}

impl AffineOperands<'_> {
    /// The names of the dimensions, by position.
    pub fn dims(&self) -> &[OperandName] {
        &self.dims
    }

    /// The names of the symbols, by position.
    pub fn symbols(&self) -> &[OperandName] {
        &self.symbols
    }
}

impl<'a> OpParser<'_, 'a> {
    /// Reads an expression such as `%i + symbol(%n)`, and adds the names that are new to `operands`.
    #[doc(alias = "parseAffineExprOfSSAIds")]
    pub fn affine_expr(&mut self, operands: &mut AffineOperands<'a>) -> Result<AffineExpr> {
        self.affine_sum(&mut |parser| {
            let is_symbol = parser.eat("symbol");
            if is_symbol {
                parser.expect("(")?;
            }
            let name = parser.operand_name(true)?;
            if is_symbol {
                parser.expect(")")?;
            }
            let text = &parser.source[name.start..name.start + name.length as usize];
            let expr = operands.known.entry((text, name.number)).or_insert_with(|| {
                let names = if is_symbol { &mut operands.symbols } else { &mut operands.dims };
                let position = names.len() as u32;
                names.push(name);
                if is_symbol { AffineExpr::symbol(position) } else { AffineExpr::dim(position) }
            });
            Ok(expr.clone())
        })
    }
}
