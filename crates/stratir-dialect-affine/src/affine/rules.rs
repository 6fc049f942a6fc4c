//! Checking that operands are valid dimensions and symbols, and mending the ops whose operands no longer are.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};
use stratir::prelude::*;

use super::lower::lower_op;
use super::roles::{Role, Roles, open_scope_of};
use super::simplify::without_dims_as_symbols;
use super::{Affine, AnyUsesMaps, ApplyOp, DmaStartOp, DmaWaitOp, ForOp, IfOp, ParallelOp, PrefetchOp};

#[model(dialect = Affine, implements(OperandRules))]
pub(super) struct Rules(stratir::DialectId);

/// An operand that its op must not have.
struct Breach {
    value: Value,
    wanted: Role,
}

/// The operands of each map of `op`, and how many of them are dimensions.
fn map_operands(ir: &Ir, op: Op) -> SmallVec<[(Values<'_>, usize); 2]> {
    let operands = op.operands(ir);
    let of = |map: stratir::builtin::AffineMapAttr, start: usize| {
        let map = map.value(ir);
        (operands.slice(start..start + map.input_count()), map.dim_count() as usize)
    };
    let two = |first, second| {
        let first = of(first, 0);
        let second = of(second, first.0.len());
        smallvec![first, second]
    };
    if let Some(op) = op.cast::<ForOp>(ir) {
        two(op.lower_bound_map(ir), op.upper_bound_map(ir))
    } else if let Some(op) = op.cast::<ParallelOp>(ir) {
        two(op.lower_bounds_map(ir), op.upper_bounds_map(ir))
    } else if let Some(op) = op.cast::<IfOp>(ir) {
        smallvec![(operands, op.condition(ir).value(ir).dim_count() as usize)]
    } else if let Some(map) = op.properties(ir).find_map(|entry| entry.value().cast(ir)) {
        let (values, dim_count) = of(map, operands.len() - map.value(ir).input_count());
        // As in MLIR, a hint or a transfer takes any dimension as a symbol.
        smallvec![(values.clone(), if op.is::<PrefetchOp>(ir) { values.len() } else { dim_count })]
    } else {
        let places =
            op.cast::<DmaStartOp>(ir).map(|op| op.places(ir)).or_else(|| Some(op.cast::<DmaWaitOp>(ir)?.places(ir)));
        let places = places.into_iter().flat_map(|(places, _)| places);
        places.map(|place| (operands.slice(place.indices.clone()), place.indices.len())).collect()
    }
}

fn find_breach(ir: &Ir, op: Op, roles: &mut Roles) -> Option<Breach> {
    let is_apply = op.is::<ApplyOp>(ir);
    for (operands, dim_count) in map_operands(ir, op) {
        for (position, value) in operands.enumerate() {
            let wanted = if position < dim_count { Role::Dim } else { Role::Symbol };
            let is_allowed = match (is_apply, wanted) {
                (true, Role::Dim) => true,
                (true, _) => roles.of(ir, value) != Role::Dim,
                (false, _) => roles.of(ir, value) >= wanted,
            };
            if !is_allowed {
                return Some(Breach { value, wanted });
            }
        }
    }
    None
}

/// The roles of values, for users in any scope.
struct Judge {
    closed: Roles,
    open: HashMap<Op, Roles>,
}

impl Judge {
    fn new() -> Self {
        Self { closed: Roles::within(None), open: HashMap::new() }
    }

    fn find_breach(&mut self, ir: &Ir, op: Op) -> Option<(Breach, &mut Roles)> {
        // Searching for the scope of each op would take quadratic time in a deep nest, and it seldom matters.
        let breach = find_breach(ir, op, &mut self.closed)?;
        let Some(scope) = open_scope_of(ir, op) else { return Some((breach, &mut self.closed)) };
        let roles = self.open.entry(scope).or_insert_with(|| Roles::within(Some(scope)));
        Some((find_breach(ir, op, roles)?, roles))
    }
}

impl OperandRules for Rules {
    fn check_operands(self, ir: &Ir, ops: &[Op]) -> Result<()> {
        let mut judge = Judge::new();
        for &op in ops {
            let Some((Breach { value, wanted }, _)) = judge.find_breach(ir, op) else { continue };
            let index = op.operands(ir).position(|operand| operand == value).unwrap_or_default();
            let problem = match wanted {
                Role::Symbol => "a symbol, since it may change within its affine scope",
                _ => "a dimension, since it is no affine function of symbols and the counters of affine loops",
            };
            let error = op.error(ir, format_args!("cannot use operand #{index} as {problem}"));
            return Err(error.with_note(ir, value.location(ir), "the operand is defined here"));
        }
        Ok(())
    }

    fn mend_operands(self, rewriter: &mut Rewriter<'_>, ops: &[Op]) -> Result<()> {
        mend(rewriter, ops)
    }
}

/// Makes the `affine` ops inside `root` valid again, after their operands were replaced or moved. A symbol that has
/// become a mere dimension is used as one where the map stays affine. Any other op that breaks the rules is lowered.
///
/// The pass manager does this after each pass, so only edits outside of passes need it.
pub fn mend_operands(rewriter: &mut Rewriter<'_>, root: impl Into<Op>) -> Result<()> {
    let ir: &Ir = rewriter;
    let is_restricting = |op: &Op| op.has_trait::<RestrictsOperands>(ir) && op.interface::<AnyUsesMaps>(ir).is_some();
    let ops: Vec<_> = root.into().walk(ir).filter(is_restricting).collect();
    mend(rewriter, &ops)
}

fn mend(rewriter: &mut Rewriter<'_>, ops: &[Op]) -> Result<()> {
    // Lowering an op changes the roles of the values that follow from it. Their users come later in the same sweep,
    // unless they are in a block that is listed earlier.
    let mut may_be_broken = true;
    while std::mem::take(&mut may_be_broken) {
        let mut judge = Judge::new();
        for &op in ops {
            let Some((_, roles)) = op.is_live(rewriter).then(|| judge.find_breach(rewriter, op)).flatten() else {
                continue;
            };
            let user = op.interface::<AnyUsesMaps>(rewriter).expect("each restricting op has maps");
            let maps = user.bound_maps(rewriter);
            let demoted = maps.iter().map(|map| without_dims_as_symbols(rewriter, map, roles));
            if let Some(maps) = demoted.collect::<Option<Vec<_>>>() {
                user.set_bound_maps(rewriter, &maps);
            }
            if find_breach(rewriter, op, roles).is_some() {
                lower_op(rewriter, op)?;
                may_be_broken = true;
            }
        }
    }
    Ok(())
}
