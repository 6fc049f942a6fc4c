//! Before the lowering, each tuple becomes its members, and each token a tensor of no booleans.

use stratir::builtin::{DenseElementsAttr, FunctionType, TupleType, TypeAttr};
use stratir::prelude::*;
use stratir_dialect_std::func::FuncOp;

use super::code::lowered_tensor;
use crate::types::{ArrayType, Element};
use crate::{AfterAllOp, ConstantOp, CreateTokenOp, GetTupleElementOp, TokenType, TupleOp};

/// The most tensors in one tuple. Through aliases, a short text could name any number.
const MOST_LEAVES: usize = 1 << 16;

fn is_special(ty: Type, context: &Context) -> bool {
    ty.is::<TupleType>(context) || ty.is::<TokenType>(context)
}

fn token_tensor(context: &Context) -> Type {
    lowered_tensor(&ArrayType::new(&[0], Element::Bool), context)
}

/// The types that stand for these. It is `None` if a tuple has too many.
fn leaves(types: &[Type], context: &Context) -> Option<Vec<Type>> {
    let (mut found, mut pending, mut members) = (Vec::new(), types.iter().rev().copied().collect::<Vec<_>>(), 0);
    while let Some(ty) = pending.pop() {
        match ty.cast::<TupleType>(context) {
            Some(_) if members > MOST_LEAVES * types.len() => return None,
            Some(tuple) => {
                members += tuple.types(context).len();
                pending.extend(tuple.types(context).iter().rev());
            }
            None => found.push(if ty.is::<TokenType>(context) { token_tensor(context) } else { ty }),
        }
    }
    Some(found)
}

/// What each tuple or token has become.
type Parts = hashbrown::HashMap<Value, Vec<Value>>;

pub(super) fn flatten(rewriter: &mut Rewriter<'_>, module: Op) -> Result<()> {
    let ir: &Ir = rewriter;
    let blocks = |op: Op, ir: &Ir| op.regions(ir).flat_map(|region| region.blocks(ir)).collect::<Vec<_>>();
    let mut concerned = Vec::new();
    for op in module.walk(ir) {
        let mut types: Vec<_> =
            op.operands(ir).types().chain(op.results(ir).types()).filter(|&ty| is_special(ty, ir)).collect();
        let arguments = blocks(op, ir).into_iter().flat_map(|block| block.arguments(ir).types());
        let returned = op.cast::<FuncOp>(ir).map_or(&[][..], |function| function.signature(ir).results(ir));
        let taken = op.cast::<FuncOp>(ir).map_or(&[][..], |function| function.signature(ir).inputs(ir));
        types.extend(arguments.chain(returned.iter().chain(taken).copied()).filter(|&ty| is_special(ty, ir)));
        if types.is_empty() {
            continue;
        }
        super::refusals::check_carrier(op, ir)?;
        if leaves(&types, ir).is_none() {
            return Err(op.error(ir, format_args!("cannot be lowered: it has a tuple of over {MOST_LEAVES} members")));
        }
        concerned.push(op);
    }
    if concerned.is_empty() {
        return Ok(());
    }
    Flattening { rewriter, parts: Parts::new() }.run(&concerned);
    module.ensure_valid(rewriter)
}

struct Flattening<'a, 'b> {
    rewriter: &'a mut Rewriter<'b>,
    parts: Parts,
}

impl Flattening<'_, '_> {
    /// The ops are in the order of the text, so each value gets its parts before it is used. The old values go last.
    fn run(mut self, ops: &[Op]) {
        let (mut replaced, mut blocks) = (Vec::new(), Vec::new());
        for &op in ops {
            let rewriter = &mut *self.rewriter;
            if let Some(function) = op.cast::<FuncOp>(rewriter) {
                flatten_signature(rewriter, function);
            }
            let own: Vec<_> = op.regions(rewriter).flat_map(|region| region.blocks(rewriter)).collect();
            own.iter().for_each(|&block| self.add_arguments(block));
            blocks.extend(own);
            if self.replace(op) {
                replaced.push(op);
            }
        }
        replaced.into_iter().rev().for_each(|op| self.rewriter.erase(op));
        for block in blocks {
            let ir: &Ir = self.rewriter;
            let is_old: Vec<_> = block.arguments(ir).types().map(|ty| is_special(ty, ir)).collect();
            self.rewriter.erase_arguments(block, |at| is_old[at]);
        }
    }

    fn leaves(&self, types: &[Type]) -> Vec<Type> {
        leaves(types, self.rewriter).expect("the tuples have been counted")
    }

    fn add_arguments(&mut self, block: Block) {
        for (at, old) in block.arguments(self.rewriter).to_vec().into_iter().enumerate().rev() {
            let (ty, location) = (old.ty(self.rewriter), old.location(self.rewriter));
            if is_special(ty, self.rewriter) {
                let types = self.leaves(&[ty]).into_iter().zip(at + 1..);
                let new = types.map(|(ty, at)| self.rewriter.insert_argument(block, at, ty, location)).collect();
                self.parts.insert(old, new);
            }
        }
    }

    /// Gives whether the op is left to be erased.
    fn replace(&mut self, op: Op) -> bool {
        let ir: &Ir = self.rewriter;
        let parts_of = |value: Value| self.parts.get(&value).cloned().unwrap_or(vec![value]);
        let (operands, old): (Vec<_>, _) = (op.operands(ir).flat_map(parts_of).collect(), op.results(ir).to_vec());
        let old_types: Vec<_> = op.results(ir).types().collect();
        let types = self.leaves(&old_types);
        let new = if op.is::<TupleOp>(ir) {
            operands
        } else if let Some(member) = op.cast::<GetTupleElementOp>(ir) {
            let members = member.input(ir).ty_as::<TupleType>(ir).types(ir);
            operands[self.leaves(&members[..member.index(ir) as usize]).len()..][..types.len()].to_vec()
        } else if op.is::<AfterAllOp>(ir) || op.is::<CreateTokenOp>(ir) {
            let nothing = DenseElementsAttr::from_bytes(ir, token_tensor(ir), Vec::new()).expect("it has no elements");
            let constant = OpState::new(ir, stratir::OpKind::of::<ConstantOp>()).attribute(ir, "value", nothing);
            self.rewriter.before(op).create(constant.result_types(types)).results(self.rewriter).to_vec()
        } else if old.is_empty() {
            self.rewriter.set_operands(op, operands);
            return false;
        } else {
            self.recreate(op, operands, types)
        };
        let mut new = new.into_iter();
        for (value, ty) in old.into_iter().zip(old_types) {
            let parts: Vec<_> = new.by_ref().take(self.leaves(&[ty]).len()).collect();
            if is_special(ty, self.rewriter) {
                self.parts.insert(value, parts);
            } else {
                self.rewriter.replace_all_uses(value, parts[0]);
            }
        }
        true
    }

    /// Gives the results of an op like this one, which takes its regions.
    fn recreate(&mut self, op: Op, operands: Vec<Value>, types: Vec<Type>) -> Vec<Value> {
        let ir: &Ir = self.rewriter;
        let mut state =
            OpState::new(ir, op.kind(ir)).operands(operands).result_types(types).regions(op.regions(ir).count());
        for entry in op.properties(ir).chain(op.discardable_attributes(ir).iter().copied()) {
            state = state.attribute(ir, entry.name().as_str(ir), entry.value());
        }
        let new = self.rewriter.before(op).create(state);
        self.rewriter.swap_regions(op, new);
        new.results(self.rewriter).to_vec()
    }
}

fn flatten_signature(rewriter: &mut Rewriter<'_>, function: FuncOp) {
    let ir: &Ir = rewriter;
    let old = function.signature(ir);
    let [inputs, results] = [old.inputs(ir), old.results(ir)].map(|types| leaves(types, ir).unwrap_or_default());
    let new = TypeAttr::new(ir, FunctionType::new(ir, inputs, results));
    rewriter.set_attribute(function, "function_type", new);
    // They would no longer match, and none says anything that the lowering needs.
    for name in ["arg_attrs", "res_attrs"] {
        rewriter.remove_attribute(function, name);
    }
}
