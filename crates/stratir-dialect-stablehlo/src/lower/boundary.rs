//! Where the lowered ops meet those of other dialects, which stay and keep their tensors.

use stratir::Visibility;
use stratir::builtin::{ArrayAttr, DictionaryAttr, FunctionType, TypeAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::SOURCE_TYPE;
use stratir_dialect_std::func::FuncOp;

use super::code::lowered_tensor;
use super::{Lowering, is_ours};
use crate::sharding::MeshOp;
use crate::types::ArrayType;

/// The type with signless elements, if it is one that is lowered.
pub(super) fn signless(ty: Type, context: &Context) -> Type {
    ArrayType::of(ty, context).map_or(ty, |ty| lowered_tensor(&ty, context))
}

/// Makes the functions' tensors signless, and drops their shardings and the meshes that those name.
pub(super) fn convert_signatures(rewriter: &mut Rewriter<'_>, module: Op) {
    for mesh in module.walk_of::<MeshOp>(rewriter).collect::<Vec<_>>() {
        rewriter.erase(mesh);
    }
    for function in module.walk_of::<FuncOp>(rewriter).collect::<Vec<_>>() {
        let ir: &Ir = rewriter;
        let old = function.signature(ir);
        let [inputs, results] =
            [old.inputs(ir), old.results(ir)].map(|types| types.iter().map(|&ty| signless(ty, ir)).collect::<Vec<_>>());
        let new = FunctionType::new(ir, inputs, results);
        if new != old {
            rewriter.set_attribute(function, "function_type", TypeAttr::new(rewriter, new));
            if function.symbol_visibility(rewriter) == Visibility::Public {
                rewriter.set_attribute(function, SOURCE_TYPE, TypeAttr::new(rewriter, old));
            }
        }
        for name in ["arg_attrs", "res_attrs"] {
            if let Some(list) = function.attribute_as::<ArrayAttr>(rewriter, name) {
                rewriter.set_attribute(function, name, without_shardings(list, rewriter));
            }
        }
    }
}

fn without_shardings(list: ArrayAttr, context: &Context) -> ArrayAttr {
    let stripped =
        list.items(context).iter().filter_map(|item| item.cast::<DictionaryAttr>(context)).map(|dictionary| {
            let kept =
                dictionary.entries(context).iter().filter(|entry| !entry.name().as_str(context).starts_with("sdy."));
            Attribute::from(DictionaryAttr::new(context, kept.copied().collect::<Vec<_>>()))
        });
    ArrayAttr::new(context, stripped.collect::<Vec<_>>())
}

impl Lowering<'_> {
    /// Lowers what is in the regions of an op that stays.
    pub(super) fn lower_inside(&self, holder: Op) {
        let blocks: Vec<_> = self.code.edit(|ir| holder.regions(ir).flat_map(|region| region.blocks(ir)).collect());
        for block in blocks {
            let (ops, arguments): (Vec<_>, _) =
                self.code.edit(|ir| (block.ops(ir).collect(), block.arguments(ir).to_vec()));
            let before = |op: Option<&Op>| op.map_or(InsertPoint::End(block), |&op| InsertPoint::Before(op));
            self.code.go_to(before(ops.first()));
            self.adopt(&arguments);
            for (at, &op) in ops.iter().enumerate() {
                self.code.go_to(InsertPoint::Before(op));
                match self.nodes.get(&op) {
                    Some(node) => self.lower(node),
                    None => self.keep(op, before(ops.get(at + 1))),
                }
            }
            let lowered: Vec<_> = ops.into_iter().rev().filter(|op| self.nodes.contains_key(op)).collect();
            self.code.edit(|rewriter| rewriter.erase_all(&lowered));
        }
    }

    /// Moves an op of another dialect out of a region that is being lowered.
    pub(super) fn bring_here(&self, op: Op) {
        let point = self.code.place();
        self.code.edit(|rewriter| rewriter.move_op(op, point));
        self.code.go_to(InsertPoint::Before(op));
        self.keep(op, point);
    }

    /// Gives an op of another dialect the lowered operands, and goes on at `after`.
    fn keep(&self, op: Op, after: InsertPoint) {
        let (operands, results) = self.code.edit(|ir| (op.operands(ir).to_vec(), op.results(ir).to_vec()));
        for (at, value) in operands.into_iter().enumerate() {
            let owner =
                self.code.edit(|ir| value.defining_op(ir).or_else(|| Some(value.argument_of(ir)?.parent_op(ir))));
            if owner.is_some_and(|owner| self.nodes.contains_key(&owner)) {
                let tensor = self.term(value).tensor();
                self.code.edit(|rewriter| rewriter.set_operand(op, at, tensor));
            }
        }
        stratir::with_stack(|| self.lower_inside(op));
        self.code.go_to(after);
        self.adopt(&results);
    }

    /// Makes values of other dialects known to the ops that are lowered.
    fn adopt(&self, values: &[Value]) {
        for &value in values {
            let Ok(ty) = self.code.edit(|ir| ArrayType::of(value.ty(ir), ir)) else { continue };
            let is_read = self.code.edit(|rewriter| {
                rewriter.set_type(value, lowered_tensor(&ty, rewriter));
                value.users(rewriter).any(|user| is_ours(user, rewriter))
            });
            if is_read {
                self.terms.borrow_mut().insert(value, self.code.of_tensor(value, ty.element));
            }
        }
    }
}
