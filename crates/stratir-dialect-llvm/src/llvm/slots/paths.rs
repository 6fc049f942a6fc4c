//! Splitting an aggregate whose offsets the module does not settle. Its parts are then told apart by their indices
//! alone, so it splits only if each access is to a field, as that field's type.

use stratir::analysis::DataLayout;
use stratir::prelude::*;

use super::geometry::{Geometry, constant_index};
use crate::llvm::{GepOp, LoadOp, PointerType, StoreOp, StructType};

/// How many types deep the first field of an aggregate is looked for.
const DEEPEST_START: usize = 32;

pub(super) fn part_type(context: &Context, whole: Type, index: u64) -> Option<Type> {
    whole.interface::<AnyDestructurableType>(context)?.part_type(context, index)
}

/// Whether `whole` is a `ty`, or has one as its first part at some depth.
pub(super) fn starts_with(context: &Context, whole: Type, ty: Type) -> bool {
    let starts = std::iter::successors(Some(whole), |&outer| part_type(context, outer, 0));
    starts.take(DEEPEST_START).any(|start| start == ty)
}

/// The way that an `llvm.getelementptr` takes from an aggregate to one of its fields.
pub(super) struct FieldPath {
    pub(super) part: u64,
    /// The indices that lead on from the part.
    rest: Vec<i32>,
    field: Type,
    /// Whether one of those leads into a packed struct, where a field may lack its type's alignment.
    is_unaligned: bool,
}

impl FieldPath {
    /// The path of an op whose base points to a `whole`, if it names that type and its indices are in bounds.
    pub(super) fn of(ir: &Ir, gep: GepOp, whole: Type) -> Option<Self> {
        let is_scalar = gep.result(ir).ty(ir).is::<PointerType>(ir);
        let indices = gep.indices(ir).map(|index| i32::try_from(constant_index(ir, index)?).ok());
        let indices: Vec<_> = indices.collect::<Option<_>>().filter(|_| is_scalar && gep.element_type(ir) == whole)?;
        let [0, part, ref rest @ ..] = indices[..] else { return None };
        let part = part.try_into().ok()?;
        let (mut field, mut is_unaligned) = (part_type(ir, whole, part)?, false);
        for &index in rest {
            is_unaligned |= is_packed(ir, field);
            field = part_type(ir, field, index.try_into().ok()?)?;
        }
        Some(Self { part, rest: rest.to_vec(), field, is_unaligned })
    }

    /// As [`Self::of`], if `whole` has no geometry and all that comes of the op's result stays in that field.
    pub(super) fn into_part(ir: &Ir, layout: &DataLayout, gep: GepOp, whole: Type) -> Option<Self> {
        let path = Self::of(ir, gep, whole).filter(|_| Geometry::of(ir, layout, whole).is_none())?;
        // Each has a pointer, its field, and whether that is inside the part rather than the part itself.
        let mut pending = vec![(gep.result(ir), path.field, !path.rest.is_empty())];
        while let Some((pointer, field, is_inner)) = pending.pop() {
            for user in pointer.users(ir) {
                if let Some(next) = user.cast::<GepOp>(ir) {
                    let inner = Self::of(ir, next, field).filter(|inner| !inner.is_unaligned && !is_packed(ir, field));
                    pending.push((next.result(ir), inner?.field, true));
                    continue;
                }
                let (value, alignment) = match (user.cast::<LoadOp>(ir), user.cast::<StoreOp>(ir)) {
                    (Some(load), _) => (load.result(ir), load.alignment(ir)),
                    (_, Some(store)) => (store.value(ir), store.alignment(ir)),
                    _ => return None,
                };
                // The part starts an allocation that is as aligned as the whole was. A field inside it has only its
                // type's alignment for certain, and a stated one may have been more.
                let keeps_alignment = !is_inner || alignment.is_none_or(|bytes| bytes <= 1);
                if value == pointer || !keeps_alignment || !starts_with(ir, field, value.ty(ir)) {
                    return None;
                }
            }
        }
        (!path.is_unaligned).then_some(path)
    }

    /// The address of the field, once its part has a slot of its own.
    pub(super) fn follow_in(&self, rewriter: &mut Rewriter<'_>, part: Slot) -> Value {
        if self.rest.is_empty() {
            return part.pointer();
        }
        let indices = std::iter::once(0).chain(self.rest.iter().copied());
        rewriter.create(GepOp::with_indices(rewriter, part.pointer(), part.ty(), indices)).result(rewriter)
    }
}

fn is_packed(context: &Context, ty: Type) -> bool {
    ty.cast::<StructType>(context).is_some_and(|structure| structure.is_packed(context))
}
