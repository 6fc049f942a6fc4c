//! Which values may be dimensions and symbols.

use hashbrown::HashMap;
use smallvec::SmallVec;
use stratir::builtin::{DYNAMIC, IndexType, MemRefType, ModuleOp};
use stratir::prelude::*;
use stratir_dialect_std::memref::{self, Mixed};

use super::{ApplyOp, DelinearizeIndexOp, ForOp, LinearizeIndexOp, MaxOp, MinOp, ParallelOp};

/// How many ops a pattern looks at. What it learns is stale after each edit, so longer searches would add up.
const GLANCE: usize = 24;
/// How many casts may stand between a buffer and the op that gives its sizes.
const MOST_CASTS: usize = 64;

/// What a value may be used as. A symbol is also a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Neither,
    Dim,
    Symbol,
}

/// Finds the roles of values, and looks at each op once.
pub(super) struct Roles {
    /// That of the index results of an op.
    known: HashMap<Op, Role>,
    /// How many more ops it may look at, unless there is no limit.
    budget: Option<usize>,
    /// The scope of the users, if that can see values from outside itself.
    open_scope: Option<Op>,
}

/// Whether `user` may take `value` as a dimension. It may take time in proportion to the size of the function.
pub fn is_valid_dim(ir: &Ir, value: Value, user: impl Into<Op>) -> bool {
    Roles::within(open_scope_of(ir, user.into())).of(ir, value) >= Role::Dim
}

/// Whether `user` may take `value` as a symbol. It may take time in proportion to the size of the function.
pub fn is_valid_symbol(ir: &Ir, value: Value, user: impl Into<Op>) -> bool {
    Roles::within(open_scope_of(ir, user.into())).of(ir, value) == Role::Symbol
}

fn is_scope(ir: &Ir, op: Op) -> bool {
    op.interface::<AnyFunction>(ir).is_some() || op.is::<ModuleOp>(ir) || op.has_trait::<AffineScope>(ir)
}

/// The scope of `user`, unless it is isolated from above.
pub(super) fn open_scope_of(ir: &Ir, user: Op) -> Option<Op> {
    let scope = std::iter::successors(user.parent_op(ir), |op| op.parent_op(ir)).find(|&op| is_scope(ir, op));
    scope.filter(|scope| !scope.has_trait::<IsolatedFromAbove>(ir))
}

fn is_top_level(ir: &Ir, value: Value) -> bool {
    value.region(ir).is_some_and(|region| is_scope(ir, region.parent_op(ir)))
}

/// What is known of the result of `memref.dim` or `tensor.dim`.
enum Size {
    Fixed,
    /// It equals this operand of the op that made the buffer.
    Given(Value),
}

fn size_of(ir: &Ir, op: Op) -> Option<Size> {
    // This crate does not depend on that of `tensor`.
    if !op.is::<memref::DimOp>(ir) && op.name(ir) != "tensor.dim" {
        return None;
    }
    let (source, dimension) = (op.operands(ir).get(0)?, op.operands(ir).get(1)?);
    if is_top_level(ir, source) {
        return Some(Size::Fixed);
    }
    let Mixed::Static(dimension) = Mixed::of(ir, dimension) else { return None };
    let uncast = |buffer: &Value| {
        let source = buffer.defined_by::<memref::CastOp>(ir)?.source(ir);
        source.ty(ir).is::<MemRefType>(ir).then_some(source)
    };
    let buffer = std::iter::successors(Some(source), uncast).take(MOST_CASTS).last()?;
    let sizes = (buffer.defined_by::<memref::AllocOp>(ir).map(|op| op.dynamic_sizes(ir)))
        .or_else(|| buffer.defined_by::<memref::ViewOp>(ir).map(|op| op.sizes(ir)))
        .or_else(|| buffer.defined_by::<memref::SubViewOp>(ir).map(|op| op.sizes(ir)))?;
    let (earlier, rest) = buffer.ty(ir).ranked_shape(ir)?.split_at_checked(dimension.try_into().ok()?)?;
    if *rest.first()? != DYNAMIC {
        return Some(Size::Fixed);
    }
    sizes.get(earlier.iter().filter(|&&size| size == DYNAMIC).count()).map(Size::Given)
}

impl Roles {
    /// Its answers are exact for users whose scope is `open_scope` or, with `None`, is isolated from above.
    pub(super) fn within(open_scope: Option<Op>) -> Self {
        Self { known: HashMap::new(), budget: None, open_scope }
    }

    /// It gives [`Role::Neither`] where the answer is not near.
    pub(super) fn at_a_glance() -> Self {
        Self { budget: Some(GLANCE), ..Self::within(None) }
    }

    pub(super) fn of(&mut self, ir: &Ir, value: Value) -> Role {
        loop {
            match self.look_up(ir, value) {
                Ok(role) => return role,
                Err(op) => self.search(ir, op),
            }
        }
    }

    /// The role, or else the op that must be looked at for it.
    fn look_up(&self, ir: &Ir, value: Value) -> Result<Role, Op> {
        if !value.ty(ir).is::<IndexType>(ir) {
            return Ok(Role::Neither);
        }
        let Some(owner) = value.region(ir).map(|region| region.parent_op(ir)) else { return Ok(Role::Neither) };
        if is_scope(ir, owner) || self.open_scope.is_some_and(|scope| !scope.contains(ir, owner)) {
            return Ok(Role::Symbol);
        }
        match value.defining_op(ir) {
            Some(op) if op.has_trait::<ConstantLike>(ir) => Ok(Role::Symbol),
            Some(op) => self.known.get(&op).copied().ok_or(op),
            None if owner.is::<ParallelOp>(ir) || owner.is::<ForOp>(ir) && value.index(ir) == 0 => Ok(Role::Dim),
            None => Ok(Role::Neither),
        }
    }

    /// Finds the role for `first`, after those of the ops that it depends on.
    fn search(&mut self, ir: &Ir, first: Op) {
        // Each op, and whether the ops that it depends on have been pushed.
        let mut pending = SmallVec::<[_; 8]>::from_slice(&[(first, false)]);
        while let Some((op, is_entered)) = pending.pop() {
            if is_entered {
                self.known.insert(op, self.decide(ir, op));
            } else if !self.known.contains_key(&op) {
                // That is what an op finds which, in unreachable code, depends on itself.
                self.known.insert(op, Role::Neither);
                if self.budget.is_some_and(|left| left == 0 || op.region_count(ir) > 0) {
                    continue;
                }
                self.budget = self.budget.map(|left| left - 1);
                pending.push((op, true));
                let given = if let Some(Size::Given(size)) = size_of(ir, op) { Some(size) } else { None };
                let unknown = op.operands(ir).chain(given).filter_map(|value| self.look_up(ir, value).err());
                pending.extend(unknown.map(|op| (op, false)));
            }
        }
    }

    fn decide(&self, ir: &Ir, op: Op) -> Role {
        let role = |value: Value| self.look_up(ir, value).unwrap_or(Role::Neither);
        let least = op.operands(ir).map(role).min().unwrap_or(Role::Symbol);
        if op.is::<ApplyOp>(ir) || op.is::<LinearizeIndexOp>(ir) || op.is::<DelinearizeIndexOp>(ir) {
            return least;
        }
        // MLIR calls these pure even if they divide by a symbol.
        let is_pure = || op.is::<MinOp>(ir) || op.is::<MaxOp>(ir) || op.is_effect_free(ir) && op.is_speculatable(ir);
        let is_symbol = match size_of(ir, op) {
            Some(Size::Fixed) => true,
            Some(Size::Given(size)) => role(size) == Role::Symbol,
            None => least == Role::Symbol && is_pure(),
        };
        if is_symbol { Role::Symbol } else { Role::Neither }
    }
}
