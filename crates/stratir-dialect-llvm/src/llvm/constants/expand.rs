//! The pass that rewrites our own constants into what MLIR can spell.

use hashbrown::HashMap;
use stratir::builtin::{DenseElementsAttr, IntegerAttr, IntegerType};
use stratir::pass::{Pass, PassContext};
use stratir::prelude::*;
use stratir::with_stack;

use super::check::is_extension;
use super::{AggregateAttr, ConstantOp, SplatAttr, SymbolAddrAttr, materialize};
use crate::llvm::{GlobalOp, InsertElementOp, InsertValueOp, PoisonAttr, ReturnOp, ShuffleVectorOp, ZeroAttr};

/// A splat of an address becomes a shuffle, whose mask has an entry for each element.
const MAX_SHUFFLE_LENGTH: i64 = 1 << 20;

/// `llvm-expand-constants`: rewrites each [`AggregateAttr`], [`SplatAttr`] and [`SymbolAddrAttr`] into ops that
/// `mlir-opt` reads. A global that has one as its value gets an initializer instead.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ExpandConstants;

impl ExpandConstants {
    /// The pass, which has no options.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for ExpandConstants {
    fn name(&self) -> &'static str {
        "llvm-expand-constants"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let ir: &Ir = context;
        let held = |op: Op| match op.cast::<ConstantOp>(ir) {
            Some(constant) => Some((op, constant.value(ir), constant.res(ir).ty(ir))),
            None => op.cast::<GlobalOp>(ir).and_then(|global| Some((op, global.value(ir)?, global.global_type(ir)))),
        };
        let holders: Vec<_> = context.op().walk(ir).filter_map(held).filter(|held| is_extension(held.1, ir)).collect();
        for (op, value, ty) in holders {
            let global = op.cast::<GlobalOp>(context);
            context.before(op);
            if let Some(global) = global {
                let initializer = global.initializer(context);
                let block = context.create_block(initializer, []);
                context.set_insertion_point(InsertPoint::End(block));
            }
            let expanded = Expander { rewriter: context, holder: op, made: HashMap::new() }.value(value, ty)?;
            match global {
                Some(global) => {
                    context.create(ReturnOp::build().arg(expanded));
                    global.set_value(context, None);
                }
                None => context.replace(op, [expanded]),
            }
        }
        Ok(())
    }
}

/// Builds one constant at the insertion point.
struct Expander<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    holder: Op,
    /// A part that occurs many times is built once.
    made: HashMap<(Attribute, Type), Value>,
}

impl Expander<'_, '_> {
    fn value(&mut self, value: impl Into<Attribute>, ty: Type) -> Result<Value> {
        let value = value.into();
        if let Some(&made) = self.made.get(&(value, ty)) {
            return Ok(made);
        }
        let made = if let Some(aggregate) = value.cast::<AggregateAttr>(self.rewriter) {
            with_stack(|| self.aggregate(aggregate, ty))?
        } else if let Some(splat) = value.cast::<SplatAttr>(self.rewriter) {
            self.splat(splat.element(self.rewriter), ty)?
        } else {
            let ir: &Ir = self.rewriter;
            let leaf = value.cast::<SymbolAddrAttr>(ir).map_or(value, |address| address.symbol(ir).into());
            let state = materialize(ir, leaf, ty)
                .ok_or_else(|| self.holder.error(ir, format_args!("holds a {}, which no op gives", ty.display(ir))))?;
            self.rewriter.create(state).result_at(self.rewriter, 0)
        };
        self.made.insert((value, ty), made);
        Ok(made)
    }

    fn aggregate(&mut self, aggregate: AggregateAttr, ty: Type) -> Result<Value> {
        let elements: Vec<_> = aggregate.elements(self.rewriter).collect();
        if elements.is_empty() {
            return self.value(ZeroAttr::new(self.rewriter), ty);
        }
        let mut whole = self.value(PoisonAttr::new(self.rewriter), ty)?;
        for (index, (element, element_type)) in (0..).zip(elements) {
            if !element.is::<PoisonAttr>(self.rewriter) {
                let element = self.value(element, element_type)?;
                whole = self.insert(whole, element, index)?;
            }
        }
        Ok(whole)
    }

    fn insert(&mut self, whole: Value, element: Value, index: i64) -> Result<Value> {
        if !whole.ty(self.rewriter).is_vector_or_tensor(self.rewriter) {
            return Ok(self.rewriter.create(InsertValueOp::build(whole, element, vec![index])).result(self.rewriter));
        }
        let index_type = IntegerType::signless(self.rewriter, 64);
        let index = self.value(IntegerAttr::from_i64(self.rewriter, index_type, index), index_type.into())?;
        Ok(self.rewriter.create(InsertElementOp::build(whole, element, index)).result(self.rewriter))
    }

    fn splat(&mut self, element: Attribute, ty: Type) -> Result<Value> {
        let ir: &Ir = self.rewriter;
        if element.ty(ir).is_none() {
            // Zero, undef and poison stand for a whole vector too.
            return self.value(element, ty);
        }
        if !element.is::<SymbolAddrAttr>(ir) {
            let dense = DenseElementsAttr::splat(ir, ty, element).map_err(|problem| self.holder.error(ir, problem))?;
            return self.value(dense, ty);
        }
        let (element_type, length) = (ty.element_or_self(ir), ty.ranked_shape(ir).map_or(0, |shape| shape[0]));
        if length > MAX_SHUFFLE_LENGTH {
            return Err(self
                .holder
                .error(ir, format_args!("splats an address over more than {MAX_SHUFFLE_LENGTH} elements")));
        }
        let (poison, element) = (self.value(PoisonAttr::new(ir), ty)?, self.value(element, element_type)?);
        let (first, mask) = (self.insert(poison, element, 0)?, vec![0; length as usize]);
        Ok(self.rewriter.create(ShuffleVectorOp::build(first, poison, mask, ty)).result(self.rewriter))
    }
}
