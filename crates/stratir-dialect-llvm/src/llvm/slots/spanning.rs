//! Loads and stores that reach several parts of an aggregate, as those with which C passes a struct in registers.

use std::collections::BTreeMap;

use stratir::analysis::DataLayout;
use stratir::builtin::IntegerType;
use stratir::prelude::*;

use super::bits::{concatenate, plain_width, slice};
use super::geometry::{Geometry, Part};
use crate::llvm::{ExtractValueOp, InsertValueOp, LoadOp, StoreOp, UndefOp};

/// Beyond these, one access to memory is cheaper than one to each part.
const MOST_MEMBERS: u64 = 8;
const WIDEST_JOINED: u32 = 64;

/// A member of the accessed aggregate, or else the whole value, and the parts of the slot that hold it.
struct Member {
    index: Option<i64>,
    ty: Type,
    /// Each with the type as which it is accessed.
    parts: Vec<(Part, Type)>,
}

pub(super) struct Spanning(Vec<Member>);

impl Spanning {
    /// How an access of the type `accessed` to the start of a slot splits, if each member starts where a part does.
    pub(super) fn of(ir: &Ir, layout: &DataLayout, slot: Slot, accessed: Type) -> Option<Self> {
        let geometry = Geometry::of(ir, layout, slot.ty())?;
        let member = |index, offset, ty| {
            let (size, first) =
                (layout.settled_size(ir, ty)?, geometry.part_at(offset).filter(|part| part.offset == offset)?);
            if size <= first.size {
                return Some(Member { index, ty, parts: vec![(first, ty)] });
            }
            plain_width(ir, layout, ty).filter(|&width| width <= WIDEST_JOINED && offset + size <= geometry.size)?;
            (layout.is_byte_order_settled() && !layout.is_big_endian()).then_some(())?;
            let covered = geometry.prefix(offset + size).filter(|part| part.offset >= offset).map(|part| {
                (part, IntegerType::signless(ir, 8 * part.size.min(offset + size - part.offset) as u32).into())
            });
            Some(Member { index, ty, parts: covered.collect() })
        };
        let Some(members) = Geometry::of(ir, layout, accessed) else {
            return Some(Self(vec![member(None, 0, accessed)?]));
        };
        (members.count <= MOST_MEMBERS).then_some(())?;
        let each = |index| members.part(index).and_then(|own| member(Some(index as i64), own.offset, own.ty));
        (0..members.count).map(each).collect::<Option<_>>().map(Self)
    }

    pub(super) fn indices(&self) -> Vec<u64> {
        self.0.iter().flat_map(|member| &member.parts).map(|(part, _)| part.index).collect()
    }

    pub(super) fn load(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, load: LoadOp, slots: &BTreeMap<u64, Slot>) {
        let mut whole = rewriter.create(UndefOp::build(load.result(rewriter).ty(rewriter))).result_at(rewriter, 0);
        for Member { index, ty, parts } in self.0 {
            let read = |&(part, ty): &(Part, Type)| {
                rewriter.create(LoadOp::build(slots[&part.index].pointer(), ty).alignment(1)).result(rewriter)
            };
            let value = match parts.iter().map(read).collect::<Vec<_>>()[..] {
                [only] => only,
                ref pieces => concatenate(rewriter, pieces, ty),
            };
            whole = index.map_or(value, |index| {
                rewriter.create(InsertValueOp::build(whole, value, vec![index])).result(rewriter)
            });
        }
        rewriter.replace(load, [whole]);
    }

    pub(super) fn store(
        self,
        rewriter: &mut Rewriter<'_>,
        layout: &DataLayout,
        store: StoreOp,
        slots: &BTreeMap<u64, Slot>,
    ) {
        let whole = store.value(rewriter);
        for Member { index, ty, parts } in self.0 {
            let value = index
                .map_or(whole, |index| rewriter.create(ExtractValueOp::build(whole, vec![index], ty)).result(rewriter));
            for &(part, piece_type) in &parts {
                let offset = part.offset - parts[0].0.offset;
                let piece = if parts.len() == 1 { value } else { slice(rewriter, layout, value, offset, piece_type) };
                rewriter.create(StoreOp::build(piece, slots[&part.index].pointer()).alignment(1));
            }
        }
        rewriter.erase(store);
    }
}
