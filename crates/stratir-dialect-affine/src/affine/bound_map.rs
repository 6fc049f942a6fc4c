//! A map together with the values of its dimensions and symbols.

use hashbrown::HashMap;
use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_std::support::constant_index;

/// A map, and a value for each of its dimensions and then each of its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "AffineValueMap")]
pub struct BoundMap {
    map: AffineMap,
    operands: Vec<Value>,
}

/// An op whose indices or bounds are maps of its operands.
#[interface(op)]
#[doc(alias = "AffineMapAccessInterface")]
pub trait UsesMaps {
    /// Its maps, in the order of their operands.
    fn bound_maps(self, ir: &Ir) -> Vec<BoundMap>;

    /// Replaces them all, each by one with as many results.
    fn set_bound_maps(self, rewriter: &mut Rewriter<'_>, maps: &[BoundMap]);
}

impl BoundMap {
    /// Binds `map` to `operands`.
    ///
    /// # Panics
    /// Unless there is one operand for each dimension and symbol.
    #[track_caller]
    pub fn new(map: AffineMap, operands: impl IntoIterator<Item = Value>) -> Self {
        let operands: Vec<_> = operands.into_iter().collect();
        assert_eq!(operands.len(), map.input_count(), "a map needs one operand for each dimension and symbol");
        Self { map, operands }
    }

    /// It gives these values, each as a dimension.
    pub fn of_dims(values: impl IntoIterator<Item = Value>) -> Self {
        let operands: Vec<_> = values.into_iter().collect();
        Self { map: AffineMap::identity(operands.len() as u32), operands }
    }

    /// It gives this value, as a symbol.
    pub fn of_symbol(value: Value) -> Self {
        Self { map: AffineMap::new(0, 1, [AffineExpr::symbol(0)]), operands: vec![value] }
    }

    /// It gives the results of all of `maps` in turn. A value that is a dimension of several, or a symbol of several,
    /// is one operand.
    pub fn concat<'a>(maps: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut inputs, mut results) = (Inputs::default(), Vec::new());
        for each in maps {
            let dims: Vec<_> = each.dims().iter().map(|&value| inputs.dim(value)).collect();
            let symbols: Vec<_> = each.symbols().iter().map(|&value| inputs.symbol(value)).collect();
            results.extend(each.results().iter().map(|result| result.substitute(&dims, &symbols)));
        }
        inputs.bind(results)
    }

    pub(super) fn of_property(ir: &Ir, map: AffineMapAttr, operands: Values<'_>) -> Self {
        Self::new(map.value(ir).clone(), operands)
    }

    /// The map.
    pub fn map(&self) -> &AffineMap {
        &self.map
    }

    /// The map's results.
    pub fn results(&self) -> &[AffineExpr] {
        self.map.results()
    }

    /// The dimensions, and then the symbols.
    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    /// The value of each dimension.
    pub fn dims(&self) -> &[Value] {
        &self.operands[..self.map.dim_count() as usize]
    }

    /// The value of each symbol.
    pub fn symbols(&self) -> &[Value] {
        &self.operands[self.map.dim_count() as usize..]
    }

    /// The same operands with other results.
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        let map = AffineMap::new(self.map.dim_count(), self.map.symbol_count(), results);
        Self { map, operands: self.operands.clone() }
    }

    pub(super) fn attribute(&self, context: &Context) -> AffineMapAttr {
        AffineMapAttr::new(context, self.map.clone())
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().copied()
    }
}

/// A bound that is a number.
impl From<i64> for BoundMap {
    fn from(number: i64) -> Self {
        Self { map: AffineMap::constants([number]), operands: Vec::new() }
    }
}

/// The results of `map`, if all its operands are constant.
pub(super) fn evaluate(ir: &FoldContext<'_>, map: &AffineMap, operands: Values<'_>) -> Option<Vec<i64>> {
    let numbers = operands.map(|value| constant_index(ir, value)).collect::<Option<Vec<_>>>()?;
    let (dims, symbols) = numbers.split_at_checked(map.dim_count() as usize)?;
    map.evaluate(dims, symbols)
}

/// The operands of a map that is being made.
#[derive(Default)]
pub(super) struct Inputs {
    dims: Vec<Value>,
    symbols: Vec<Value>,
    /// The position of each value, and whether that is among the symbols.
    positions: HashMap<(Value, bool), u32>,
}

impl Inputs {
    pub(super) fn dim(&mut self, value: Value) -> AffineExpr {
        AffineExpr::dim(self.position(value, false))
    }

    pub(super) fn symbol(&mut self, value: Value) -> AffineExpr {
        AffineExpr::symbol(self.position(value, true))
    }

    fn position(&mut self, value: Value, is_symbol: bool) -> u32 {
        let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
        *self.positions.entry((value, is_symbol)).or_insert_with(|| {
            list.push(value);
            list.len() as u32 - 1
        })
    }

    pub(super) fn bind(mut self, results: impl IntoIterator<Item = AffineExpr>) -> BoundMap {
        let map = AffineMap::new(self.dims.len() as u32, self.symbols.len() as u32, results);
        self.dims.append(&mut self.symbols);
        BoundMap { map, operands: self.dims }
    }
}
