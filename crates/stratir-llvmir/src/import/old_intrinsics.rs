//! The intrinsics that older versions of LLVM named or called differently, brought to their present form.
//!
//! Only those with an op need this. LLVM itself upgrades the others, when it reads the export.

use stratir::builtin::{DictionaryAttr, NamedAttribute, StringAttr};
use stratir::define::PropertyKind;
use stratir::num::Int;
use stratir::{Ir, Op, Value};
use stratir_dialect_llvm::llvm::{AddrSpaceCastOp, AllocaOp, BitcastOp, GepIndex, GepOp};

use super::body::Body;
use super::calls::{Argument, Site};
use super::constants::Constant;

/// How old names start after `llvm.`, and what stands for that now. The first match counts.
const RENAMED: [(&str, &str); 8] = [
    ("experimental.vector.reduce.v2.", "vector.reduce."),
    ("experimental.vector.reduce.", "vector.reduce."),
    ("experimental.vector.insert.", "vector.insert."),
    ("experimental.vector.extract.", "vector.extract."),
    ("experimental.vector.interleave2.", "vector.interleave2."),
    ("experimental.vector.deinterleave2.", "vector.deinterleave2."),
    ("experimental.stepvector.", "stepvector."),
    ("invariant.group.barrier", "launder.invariant.group"),
];

/// How many casts may stand between a lifetime marker and its slot. In unreachable code they can form a cycle.
const MOST_CASTS: usize = 64;

/// The name that an intrinsic has now, if that is another. Neither has its `llvm.`.
pub(super) fn new_name(name: &[u8]) -> Option<Vec<u8>> {
    RENAMED.iter().find_map(|(old, new)| Some([new.as_bytes(), name.strip_prefix(old.as_bytes())?].concat()))
}

/// Whether this is a lifetime marker from before LLVM 22, which took a size and any pointer.
pub(super) fn is_old_lifetime(stem: &[u8], site: &Site<'_>) -> bool {
    matches!(stem, b"lifetime.start" | b"lifetime.end") && site.arguments.len() == 2
}

impl<'a> Body<'_, '_, 'a> {
    /// Adds and removes arguments, for the intrinsic that is named `stem` without its types.
    pub(super) fn upgrade_arguments(&mut self, stem: &[u8], site: &mut Site<'a>) {
        match (stem, site.arguments.len()) {
            _ if is_old_lifetime(stem, site) => drop(site.remove_argument(0)),
            (b"memcpy" | b"memmove", 5) => self.move_alignment(site, 3, &[0, 1]),
            (b"memset", 5) => self.move_alignment(site, 3, &[0]),
            (b"masked.load" | b"masked.gather", 4) => self.move_alignment(site, 1, &[0]),
            (b"masked.store" | b"masked.scatter", 4) => self.move_alignment(site, 2, &[1]),
            (b"ctlz" | b"cttz", 1) => {
                site.push_argument(Argument::Typed(self.common.i1, Constant::Number(Int::from_bool(false))));
            }
            (b"var.annotation" | b"ptr.annotation", 4) => {
                site.push_argument(Argument::Typed(self.common.pointer, Constant::Zero));
            }
            _ => {}
        }
    }

    /// Turns the argument at `position` into the `align` attribute of those at `pointers`.
    fn move_alignment(&mut self, site: &mut Site<'a>, position: usize, pointers: &[usize]) {
        let (context, Argument::Typed(_, Constant::Number(bytes))) = (self.context, &site.arguments[position]) else {
            return;
        };
        let bytes = bytes.to_u64().filter(|bytes| bytes.is_power_of_two());
        site.remove_argument(position);
        let Some(bytes) = bytes else { return };
        let name = StringAttr::new(context, "llvm.align");
        for &pointer in pointers {
            let old = site.argument_attributes[pointer].map_or(&[][..], |all| all.entries(context));
            let others = old.iter().copied().filter(|entry| entry.name() != name);
            let alignment = NamedAttribute::new(name, u64::encode(bytes, context));
            site.argument_attributes[pointer] = Some(DictionaryAttr::new(context, others.chain([alignment])));
        }
    }

    /// Makes each old lifetime marker name its `alloca` itself, as LLVM now requires.
    pub(super) fn upgrade_lifetimes(&mut self) {
        let markers = std::mem::take(&mut self.old_lifetimes);
        let ir = &**self.rewriter;
        let slots: Option<Vec<Value>> = markers.iter().map(|marker| slot_of(ir, marker.operand(ir, 0))).collect();
        match slots {
            Some(slots) => markers.into_iter().zip(slots).for_each(|(op, slot)| self.rewriter.set_operand(op, 0, slot)),
            // All go, since a slot that kept its end and lost its start would be dead on the next trip of a loop.
            None => markers.into_iter().for_each(|marker| self.rewriter.erase(marker)),
        }
    }
}

/// The `alloca` that `pointer` is a cast of.
fn slot_of(ir: &Ir, pointer: Value) -> Option<Value> {
    let is_cast = |op: Op| match op.cast::<GepOp>(ir) {
        Some(gep) => gep.indices(ir).all(|index| matches!(index, GepIndex::Constant(0))),
        None => op.is::<BitcastOp>(ir) || op.is::<AddrSpaceCastOp>(ir),
    };
    let source = |pointer: &Value| pointer.defining_op(ir).filter(|&op| is_cast(op)).map(|op| op.operand(ir, 0));
    let mut chain = std::iter::successors(Some(pointer), source).take(MOST_CASTS);
    chain.find(|pointer| pointer.defined_by::<AllocaOp>(ir).is_some())
}
