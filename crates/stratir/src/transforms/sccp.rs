//! `sccp`

use hashbrown::HashMap;

use crate::analysis::Constants;
use crate::context::contains;
use crate::interfaces::AnyCall;
use crate::ir::unit::NONE;
use crate::pass::{Pass, PassContext};
use crate::rewrite::InsertPoint;
use crate::traits::flag;
use crate::{Attribute, Block, DialectId, Element, Ir, Location, Op, Result, Rewriter, Type, Value};

/// `sccp`: replaces each value that [`Constants`] finds by a constant op, and erases the ops without regions that this
/// leaves dead. On a module it works across functions. Decided branches and unreachable code are left for
/// `canonicalize`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sccp;

impl Sccp {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for Sccp {
    fn name(&self) -> &'static str {
        "sccp"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let constants = Constants::new(context, context.op());
        context.for_each_unit(&|context| {
            // New ops may take the indices of erased ones, so the analysis is read before the first edit.
            let replacements = find_replacements(context, context.op(), &constants);
            apply(context, &replacements);
            context.count("constants-found", replacements.len());
            Ok(())
        })
    }
}

struct Replacement {
    value: Value,
    constant: Attribute,
    /// The dialect of an op that made the constant.
    origin: DialectId,
    /// The block at whose start the constant op goes.
    home: Block,
}

fn find_replacements(ir: &Ir, root: Op, constants: &Constants) -> Vec<Replacement> {
    let (mut found, mut pending) = (Vec::new(), vec![(root, None)]);
    while let Some((owner, outer_home)) = pending.pop() {
        let outer_home = outer_home.filter(|_| !owner.has(ir, flag::ISOLATED | flag::UNREGISTERED));
        for region in owner.regions(ir) {
            let Some(home) = outer_home.or(region.entry(ir)) else { continue };
            // Such an op may have symbols of its own, which hide the one that a constant names.
            let hides_symbols = home.parent_op(ir).has(ir, flag::UNREGISTERED);
            let mut note = |value: Value| {
                if let Some((constant, origin)) = constants.with_dialect(value)
                    && !(hides_symbols && names_symbol(ir, constant))
                {
                    found.push(Replacement { value, constant, origin, home });
                }
            };
            for block in region.blocks(ir).filter(|&block| constants.reachability().is_reachable(block)) {
                block.arguments(ir).for_each(&mut note);
                for op in block.ops(ir) {
                    let record = ir.op_record(op).1;
                    if record.region_count > 0 && record.body == NONE {
                        pending.push((op, Some(home)));
                    }
                    if op.results(ir).any(|result| constants.get(result).is_some()) && !keeps_results(ir, op) {
                        op.results(ir).for_each(&mut note);
                    }
                }
            }
        }
    }
    found
}

fn names_symbol(ir: &Ir, constant: Attribute) -> bool {
    ir.interner.entry(Element::from(constant).id()).contains & contains::SYMBOL_REF != 0
}

fn keeps_results(ir: &Ir, op: Op) -> bool {
    op.has(ir, flag::CONSTANT) || op.interface::<AnyCall>(ir).is_some_and(|call| call.must_be_tail_call(ir))
}

fn apply(rewriter: &mut Rewriter<'_>, replacements: &[Replacement]) {
    // Users go first, so that a chain of folded ops needs a constant only for its end.
    let mut made: HashMap<(Block, Attribute, Type), Option<Value>> = HashMap::new();
    for replacement in replacements.iter().rev() {
        let Replacement { value, constant, home, .. } = *replacement;
        // It went with an earlier result of its op.
        if !value.is_live(rewriter) {
            continue;
        }
        if !value.is_unused(rewriter) {
            let key = (home, constant, value.ty(rewriter));
            if let Some(new) = *made.entry(key).or_insert_with(|| materialize(rewriter, replacement)) {
                rewriter.replace_all_uses(value, new);
            }
        }
        let is_dead = |op: &Op| op.region_count(rewriter) == 0 && op.is_trivially_dead(rewriter);
        if let Some(op) = value.defining_op(rewriter).filter(is_dead) {
            rewriter.erase(op);
        }
    }
}

/// Asks the dialect of the value's op, then the one that the constant came from, and then all.
fn materialize(rewriter: &mut Rewriter<'_>, replacement: &Replacement) -> Option<Value> {
    let Replacement { value, constant, origin, home } = *replacement;
    let owner = value.defining_op(rewriter).or_else(|| Some(value.argument_of(rewriter)?.parent_op(rewriter)))?;
    let (ty, own) = (value.ty(rewriter), owner.dialect(rewriter));
    let mut dialects = own.into_iter().chain([origin]).chain(rewriter.dialects());
    rewriter.set_insertion_point(InsertPoint::Start(home)).set_location(Location::UNKNOWN);
    dialects.find_map(|dialect| rewriter.materialize_constant(dialect, constant, ty))
}
