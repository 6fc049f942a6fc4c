//! Which accesses to memory may overlap.

mod escape;
mod place;

use std::cell::RefCell;

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use self::escape::Locals;
pub(crate) use self::escape::{Nesting, ordered_regions};
pub(crate) use self::place::Touch;
pub use self::place::{Alias, Place};
use self::place::{Base, Extent, Index, Root};
use super::DataLayout;
use crate::interfaces::{Access, AnyFunction, AnyPointerOrigin, AnyView, EffectKind, FoldContext, Origin, PointerRole};
use crate::ir::Descendants;
use crate::ir::unit::NONE;
use crate::pass::Analysis;
use crate::traits::flag;
use crate::{Ir, Op, Value};

/// How many ops are followed from a pointer toward its variable.
const LONGEST_PATH: usize = 16;

pub(crate) type Touches = SmallVec<[Touch; 1]>;

/// Describes the memory that the ops of one function reach, as [`Place`]s that can be compared.
///
/// It tells apart distinct variables, allocations whose address never escapes from all else, and disjoint constant
/// offsets or indices of one pointer. Types play no part. An address escapes when it is used by anything but a
/// [`View`](crate::interfaces::View), a [`PlainAccess`](crate::interfaces::PlainAccess) or an op that
/// [borrows](crate::interfaces::BorrowsPointers) it, or in a region that may run on another thread.
///
/// It stays right when ops are moved or erased, but not when an address gains uses.
#[derive(Debug)]
pub struct AliasAnalysis {
    unit: Op,
    layout: DataLayout,
    locals: Locals,
    origins: RefCell<HashMap<Op, Option<Origin>>>,
}

impl Analysis for AliasAnalysis {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}

impl AliasAnalysis {
    /// Analyzes what is inside `function`, but not the functions that are nested in it.
    pub fn new(ir: &Ir, function: impl Into<Op>) -> Self {
        let unit = function.into();
        let layout = DataLayout::of(ir, unit);
        Self { unit, locals: Locals::find(ir, &layout, unit), layout, origins: RefCell::default() }
    }

    /// The memory that `op` reads or writes, if it is a plain load or store.
    pub fn accessed_by(&self, ir: &Ir, op: impl Into<Op>) -> Option<Place> {
        let op = op.into();
        Some(self.place_of(ir, op, &op.as_access(ir)?))
    }

    /// Some part of the variable that `pointer` points into.
    pub fn variable_of(&self, ir: &Ir, pointer: Value) -> Place {
        Place { root: self.root_of(ir, pointer), extent: None }
    }

    /// Whether `op`, or an op inside it, may change or free `place`, on the terms of [`Place::alias`].
    #[doc(alias = "getModRef")]
    pub fn may_write(&self, ir: &Ir, op: impl Into<Op>, place: &Place) -> bool {
        self.all_touches(ir, op.into()).any(|touch| touch.may_change(place))
    }

    /// Whether `op`, or an op inside it, may depend on what `place` holds, on the terms of [`Place::alias`].
    pub fn may_read(&self, ir: &Ir, op: impl Into<Op>, place: &Place) -> bool {
        self.all_touches(ir, op.into()).any(|touch| touch.may_observe(place))
    }

    fn all_touches(&self, ir: &Ir, op: Op) -> impl Iterator<Item = Touch> {
        let inside = (ir.op_record(op).1.body == NONE).then(|| Descendants::in_unit(ir, op));
        std::iter::once(op).chain(inside.into_iter().flatten()).flat_map(move |op| self.touches(ir, op))
    }

    /// For each allocation that does not escape, its address and its views, each after its source.
    pub(crate) fn private_variables(&self) -> &[Vec<Value>] {
        &self.locals.private
    }

    /// What `op` reads and writes. That leaves out the ops inside it, unless it is [`Nesting::Opaque`].
    pub(crate) fn touches(&self, ir: &Ir, op: Op) -> Touches {
        if op.has(ir, flag::NO_EFFECTS) {
            return Touches::new();
        }
        if let Some(access) = op.as_access(ir) {
            return smallvec![Touch { writes: access.is_store(), place: Some(self.place_of(ir, op, &access)) }];
        }
        let touch = |writes, target: Option<Value>| Touch { writes, place: target.map(|at| self.variable_of(ir, at)) };
        let hides_effects = || op.has(ir, flag::RECURSIVE_EFFECTS) && Nesting::of(ir, op) == Nesting::Opaque;
        match (op.role_for_pointers(ir), op.own_effects(ir)) {
            (Some(PointerRole::Hint), _) => Touches::new(),
            (Some(PointerRole::StartsLifetime | PointerRole::EndsLifetime), _) => {
                smallvec![touch(true, op.operands(ir).get(0))]
            }
            (_, Some(effects)) if !hides_effects() => effects
                .iter()
                .filter(|effect| effect.kind() != EffectKind::Allocate)
                .map(|effect| touch(effect.kind() != EffectKind::Read, effect.target()))
                .collect(),
            _ => smallvec![touch(true, None)],
        }
    }

    fn origin_of(&self, ir: &Ir, pointer: Value) -> Option<(Op, Origin)> {
        let op = pointer.defining_op(ir)?;
        let source = op.interface::<AnyPointerOrigin>(ir)?;
        Some((op, (*self.origins.borrow_mut().entry(op).or_insert_with(|| source.origin(ir, &self.layout)))?))
    }

    fn root_of(&self, ir: &Ir, mut pointer: Value) -> Root {
        for _ in 0..LONGEST_PATH {
            if let Some(&root) = self.locals.roots.get(&pointer) {
                return root;
            }
            let view = pointer.defining_op(ir).and_then(|op| op.interface::<AnyView>(ir));
            match view.and_then(|view| view.view_source(ir, pointer)) {
                Some(source) => pointer = source,
                None => break,
            }
        }
        if pointer.argument_of(ir).is_some_and(|block| block.is_entry(ir) && block.parent_op(ir) == self.unit)
            && let Some(function) = self.unit.interface::<AnyFunction>(ir)
        {
            return if function.owns_argument(ir, pointer.index(ir)) { Root::Owned(pointer) } else { Root::Argument };
        }
        match self.origin_of(ir, pointer) {
            Some((_, Origin::Global(variable))) => Root::Global(variable),
            Some((_, Origin::Constant(variable))) => Root::Constant(variable),
            _ => self.locals.roots.get(&pointer).copied().unwrap_or(Root::Unknown),
        }
    }

    pub(crate) fn place_of(&self, ir: &Ir, op: Op, access: &Access) -> Place {
        let index = |value: Value| {
            let constant = FoldContext::new(ir).int(value).and_then(|constant| constant.to_i64());
            constant.and_then(|constant| constant.try_into().ok()).map_or(Index::Value(value), Index::Constant)
        };
        let (mut pointer, ty) = (access.pointer(), access.value().ty(ir));
        let mut indices: SmallVec<[Index; 2]> = op.operands(ir).slice(access.indices()).map(index).collect();
        // Ranges within this distance of one address cannot meet by wrapping around.
        let reach = 1u64 << (self.layout.index_width(ir, pointer.ty(ir)).unwrap_or(16).clamp(2, 48) - 2);
        let (mut offset, mut start) = (0i64, None);
        for _ in 0..LONGEST_PATH {
            match self.origin_of(ir, pointer) {
                Some((op, Origin::Offset(step)))
                    if indices.is_empty() && offset.saturating_add(step).unsigned_abs() < reach =>
                {
                    (offset, pointer) = (offset + step, op.operand(ir, 0));
                }
                Some((op, Origin::Element(position))) if offset == 0 => {
                    indices.insert(0, index(op.operand(ir, position)));
                    pointer = op.operand(ir, 0);
                }
                Some((op, Origin::Field(number))) if offset == 0 => {
                    indices.insert(0, Index::Constant(number));
                    pointer = op.operand(ir, 0);
                }
                Some((_, Origin::Global(variable) | Origin::Constant(variable))) => {
                    start = Some(Base::Start(variable));
                    break;
                }
                _ => break,
            }
        }
        let size = indices.is_empty().then(|| self.layout.settled_size(ir, ty)).flatten().filter(|&size| size < reach);
        let (base, size) = (start.unwrap_or(Base::Pointer(pointer)), size.map(|size| size as i64));
        let extent = Extent { base, offset, indices, elements_overlap: access.elements_overlap(), size, ty };
        Place { root: self.root_of(ir, pointer), extent: Some(extent) }
    }
}
