//! The named ops whose loops are fixed. Each is one [`Row`] of the [`table`], and all the code is here.

mod define;
pub(super) mod table;

use smallvec::SmallVec;
use stratir::OpKind;
use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, DenseElementsAttr, IntegerType, RankedTensorType};
use stratir::define::PropertyKind;
use stratir::num::Int;
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, check_type, require};
use stratir_dialect_tensor::interfaces::Iteration;

use super::body::{Body, check_product_body};
use super::checks::check_arity;
use super::structured::{TensorOrMemRef, array_of, element_of, identity_map, map_of};
use super::structured::{parallel_over_destination, shape_of};
use super::syntax::parse_named;

/// The attribute in which MLIR keeps the maps of such an op. Its generic form shows them, so ours does too. Nothing here
/// uses them.
pub(super) const MEMOIZED_MAPS: &str = "linalg.memoized_indexing_maps";

/// A property with one number for each of the `N` dimensions of a window, as in `dense<2> : tensor<2xi64>`.
#[derive(Debug)]
pub struct Steps<const N: usize>(());

impl<const N: usize> PropertyKind for Steps<N> {
    type Value = [i64; N];

    fn describe() -> String {
        format!("dense elements of the shape [{N}] and the type i64")
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.cast::<DenseElementsAttr>(context).is_some_and(|steps| {
            steps.ty(context).ranked_shape(context) == Some(&[N as i64])
                && steps.element_type(context).is_signless(context, 64)
        })
    }

    fn decode(attribute: Attribute, context: &Context) -> [i64; N] {
        std::array::from_fn(|position| step_at(context, Some(attribute), position))
    }

    fn encode(steps: [i64; N], context: &Context) -> Attribute {
        let ty = RankedTensorType::new(context, vec![N as i64], IntegerType::signless(context, 64), None);
        let steps = DenseElementsAttr::from_ints(context, ty, steps.map(|step| Int::from_i64(64, step)));
        steps.expect("there is one step for each element").into()
    }
}

/// One of an op's strides or dilations. It is 1 where the attribute, which may not be verified yet, has none.
fn step_at(context: &Context, steps: Option<Attribute>, position: usize) -> i64 {
    let step = || {
        let steps = steps?.cast::<DenseElementsAttr>(context)?;
        let stored = if steps.is_splat(context) { 0 } else { position };
        steps.bits(context).nth(stored)?.to_i64()
    };
    step().unwrap_or(1)
}

/// All that sets one op apart from the others.
struct Row {
    /// A letter for each loop, outermost first, which is a capital for a reduction. It is empty for an op with a
    /// parallel loop for each dimension of its destination, whose other operands have that shape or are scalars.
    loops: &'static str,
    /// The indices of each operand, with commas between operands. `h+H` slides a window: `h` counts in strides, and `H`
    /// in dilations.
    indices: &'static str,
    /// Whether the op has the properties `strides` and `dilations`.
    has_steps: bool,
    body: Body,
}

impl Row {
    fn iterations(&self, op: Op, ir: &Ir) -> Vec<Iteration> {
        if self.loops.is_empty() {
            return parallel_over_destination(op, ir);
        }
        let kind = |letter: u8| if letter.is_ascii_uppercase() { Iteration::Reduction } else { Iteration::Parallel };
        self.loops.bytes().map(kind).collect()
    }

    fn operand_maps(&self, op: Op, ir: &Ir) -> Vec<AffineMapAttr> {
        if !self.loops.is_empty() {
            let steps = |name| if self.has_steps { op.attribute(ir, name) } else { None };
            return self.maps(ir, steps("strides"), steps("dilations"));
        }
        let rank = op.operands(ir).next_back().map_or(0, |last| shape_of(last, ir).len());
        let identity = identity_map(ir, rank);
        let map = |operand| if shape_of(operand, ir).is_empty() { map_of(ir, rank, []) } else { identity };
        op.operands(ir).map(map).collect()
    }

    fn maps(&self, context: &Context, strides: Option<Attribute>, dilations: Option<Attribute>) -> Vec<AffineMapAttr> {
        let counter = |letter: u8| {
            let position = self.loops.bytes().position(|own| own == letter);
            AffineExpr::dim(position.expect("each letter of a row is one of its loops") as u32)
        };
        let mut maps = Vec::with_capacity(self.body.input_count() + 1);
        let mut window = 0;
        for operand in self.indices.as_bytes().split(|&byte| byte == b',') {
            let mut results = SmallVec::<[AffineExpr; 6]>::new();
            for index in operand.split(|&byte| byte == b' ') {
                match *index {
                    [letter] => results.push(counter(letter)),
                    [place, _, offset] => {
                        let place = counter(place) * step_at(context, strides, window);
                        results.push(place + counter(offset) * step_at(context, dilations, window));
                        window += 1;
                    }
                    _ => {}
                }
            }
            maps.push(AffineMapAttr::new(context, AffineMap::new(self.loops.len() as u32, 0, results)));
        }
        maps
    }

    fn implied_body(&self, op: Op, ir: &Ir) -> Body {
        self.body_with_cast(ir, op.attribute(ir, "cast"))
    }

    /// Of these ops, only `linalg.copy` has the property `cast`. On another it is an attribute like any.
    fn body_with_cast(&self, context: &Context, cast: Option<Attribute>) -> Body {
        if matches!(self.body, Body::Convert(_)) { self.body.with_cast(context, cast) } else { self.body }
    }

    fn parse(&self, parser: &mut OpParser<'_, '_>, kind: OpKind) -> Result<()> {
        let context = parser.context();
        let state =
            parse_named(parser, kind, |parser, _| self.body_with_cast(context, parser.dictionary_entry("cast")))?;
        if !self.loops.is_empty() {
            let steps = |name| parser.dictionary_entry(name).filter(|_| self.has_steps);
            let maps = self.maps(context, steps("strides"), steps("dilations"));
            parser.set_dictionary_entry(MEMOIZED_MAPS, array_of(context, maps));
        }
        parser.build(state)
    }

    fn verify(&self, op: Op, ir: &Ir, properties: Checked) -> Result<()> {
        properties.and_then(|()| self.check(op, ir)).map_err(|problem| op.error(ir, problem))
    }

    fn check(&self, op: Op, ir: &Ir) -> Checked {
        check_arity(op, ir, self.body.input_count())?;
        match self.body {
            Body::Move => check_fill(op, ir),
            // MLIR asks nothing of a convolution's body.
            Body::Product(_) if !self.indices.contains('+') => check_product_body(op, ir),
            _ => Ok(()),
        }
    }
}

fn check_fill(op: Op, ir: &Ir) -> Checked {
    let (value, destination) = (op.operand(ir, 0).ty(ir), op.operand(ir, 1).ty(ir));
    require!(!TensorOrMemRef::accepts(value, ir), "needs a scalar to fill with")?;
    check_type(ir, "a value of its destination's element type", element_of(destination, ir), value)
}

fn check_steps(strides: &[i64], dilations: &[i64]) -> Checked {
    require!(!strides.contains(&0) && !dilations.contains(&0), "cannot have a stride or a dilation of 0")
}
