//! How a call is replaced by its callee's body. Whether it should be is decided elsewhere.

use crate::analysis::DataLayout;
use crate::builtin::CallSiteLoc;
use crate::interfaces::{AnyCall, AnyCarriesValues, AnyFunction, AnyInlinableCall, AnyInlinableFunction};
use crate::interfaces::{AnyInliningRules, AnyStackAllocation};
use crate::interfaces::{AnyPointerOrigin, Origin};
use crate::ir::Descendants;
use crate::rewrite::InsertPoint;
use crate::traits::flag;
use crate::{Block, Ir, Location, Mapping, Op, Region, Rewriter, Value};

/// How many regions deep a call can be, and how many call sites a location remembers. Without a bound, deep nests and
/// long chains would take quadratic time.
const MOST_LEVELS: usize = 64;

/// The body of a function that can be inlined. It is good until that function changes.
#[derive(Clone, Debug)]
#[doc(alias = "inlineCall")]
pub struct InlineBody {
    function: AnyFunction,
    size: usize,
    stack_size: u64,
    /// Whether it is one block, which returns.
    is_straight: bool,
    /// The allocations of known size that run once in each call.
    fixed: Vec<AnyStackAllocation>,
    /// One allocation of each kind, and whether any of that kind is not in `fixed`.
    kinds: Vec<(AnyStackAllocation, bool)>,
}

/// Where a call is.
struct Site {
    call: AnyInlinableCall,
    caller: AnyFunction,
    /// Whether no two runs of the call overlap in one run of the caller, so that all can share their memory.
    is_sequential: bool,
}

fn rules_for(ir: &Ir, op: Op) -> Option<AnyInliningRules> {
    op.dialect(ir)?.interface(ir)
}

/// Whether an op counts towards a function's size.
pub(super) fn has_cost(ir: &Ir, op: Op) -> bool {
    !op.has(ir, flag::CONSTANT) && !rules_for(ir, op).is_some_and(|rules| rules.is_free(ir, op))
}

fn can_copy(ir: &Ir, layout: &DataLayout, op: Op) -> bool {
    // All calls share such a variable, and a copy would be another.
    let is_variable = |origin: AnyPointerOrigin| origin.origin(ir, layout) == Some(Origin::Global(op));
    let forbidden = [flag::UNREGISTERED, flag::PINS_BLOCK, flag::SYMBOL, flag::SYMBOL_TABLE];
    !forbidden.into_iter().any(|flag| op.has(ir, flag))
        && op.interface(ir).filter(|_| op.operands(ir).is_empty()).is_none_or(|origin| !is_variable(origin))
        && rules_for(ir, op).is_none_or(|rules| rules.can_inline_op(ir, op))
}

fn return_of(ir: &Ir, block: Block) -> Option<Op> {
    block.last_op(ir).filter(|last| last.has(ir, flag::RETURN_LIKE))
}

impl InlineBody {
    /// The body of `function`, unless it has none, linking may replace it, or something ties it to its function.
    pub fn of(ir: &Ir, layout: &DataLayout, function: AnyFunction) -> Option<Self> {
        let op = Op::from(function);
        if !(op.interface::<AnyInlinableFunction>(ir)?.can_give_body(ir)
            && op.interface::<crate::interfaces::AnyLinkable>(ir).is_none_or(|symbol| symbol.interchangeable(ir)))
        {
            return None;
        }
        let (region, results) = (op.can_read_regions(ir).then(|| function.body(ir))?, function.result_types(ir));
        let entry = region.entry(ir)?;
        let mut returns = region.blocks(ir).filter_map(|block| return_of(ir, block));
        if !returns.all(|exit| exit.operands(ir).types().eq(results.iter().copied())) {
            return None;
        }
        let is_straight = entry.next(ir).is_none() && return_of(ir, entry).is_some();
        let mut body = Self { function, size: 0, stack_size: 0, is_straight, fixed: Vec::new(), kinds: Vec::new() };
        for op in Descendants::of_op(ir, op) {
            can_copy(ir, layout, op).then_some(())?;
            body.size += usize::from(has_cost(ir, op));
            if let Some(allocation) = op.interface(ir) {
                body.add_allocation(ir, layout, allocation, op.block(ir) == Some(entry));
            }
        }
        body.size = body.size.saturating_sub(1);
        Some(body)
    }

    fn add_allocation(&mut self, ir: &Ir, layout: &DataLayout, allocation: AnyStackAllocation, runs_once: bool) {
        let is_constant = |value: Value| value.defining_op(ir).is_some_and(|op| op.has(ir, flag::CONSTANT));
        let size = allocation.fixed_size(ir, layout).filter(|_| runs_once && allocation.operands(ir).all(is_constant));
        self.stack_size = self.stack_size.saturating_add(size.unwrap_or(0));
        self.fixed.extend(size.map(|_| allocation));
        match self.kinds.iter_mut().find(|(known, _)| known.kind(ir) == allocation.kind(ir)) {
            Some((_, is_dynamic)) => *is_dynamic |= size.is_none(),
            None => self.kinds.push((allocation, size.is_none())),
        }
    }

    /// The function.
    pub fn function(&self) -> AnyFunction {
        self.function
    }

    /// How many ops it has, apart from constants, ops that leave no code, and one return.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How many bytes it adds to a caller's frame.
    pub fn stack_size(&self) -> u64 {
        self.stack_size
    }

    /// Whether a call's result becomes one of its operands.
    pub(super) fn returns_argument(&self, ir: &Ir) -> bool {
        let exit = self.function.body(ir).entry(ir).and_then(|entry| return_of(ir, entry));
        exit.is_some_and(|exit| exit.operands(ir).any(|value| value.argument_of(ir).is_some()))
    }

    /// Whether [`Self::replace`] would succeed.
    pub fn can_replace(&self, ir: &Ir, call: impl Into<Op>) -> bool {
        self.site(ir, call.into()).is_some()
    }

    /// The kinds of allocation that must be freed where the call ends.
    fn unhoisted(&self, is_sequential: bool) -> impl Iterator<Item = AnyStackAllocation> {
        self.kinds.iter().filter(move |(_, is_dynamic)| *is_dynamic || !is_sequential).map(|&(kind, _)| kind)
    }

    fn arguments(&self, ir: &Ir, call: Op) -> Option<Vec<Value>> {
        let parameters = self.function.body(ir).entry(ir)?.arguments(ir);
        let passed = call.operands(ir).slice(call.interface::<AnyCall>(ir)?.argument_operands(ir));
        // What a variadic call passes beyond the parameters is never read, or the body could not be inlined.
        let matches = passed.types().take(parameters.len()).eq(parameters.types());
        matches.then(|| passed.take(parameters.len()).collect())
    }

    fn site(&self, ir: &Ir, call: Op) -> Option<Site> {
        let (inlinable, callee) = (call.interface::<AnyInlinableCall>(ir)?, Op::from(self.function));
        let mut is_sequential = true;
        let mut around = call.ancestors(ir).take(MOST_LEVELS);
        let caller = loop {
            let op = around.next()?;
            if let Some(caller) = op.interface::<AnyFunction>(ir) {
                break caller;
            }
            (!op.has(ir, flag::ISOLATED) && !op.has(ir, flag::UNREGISTERED)).then_some(())?;
            is_sequential &= op.interface::<AnyCarriesValues>(ir).is_some();
        };
        let (block, parent) = (call.block(ir)?, call.parent_op(ir)?);
        let can_branch = || {
            !parent.has(ir, flag::SINGLE_BLOCK)
                && (parent == caller.into() || parent.interface::<AnyCarriesValues>(ir).is_some())
                && !self.unhoisted(is_sequential).any(|kind| kind.frees_by_region())
                && call
                    .dialect(ir)
                    .and_then(|dialect| dialect.build_jump(ir, block, &call.results(ir).to_vec()))
                    .is_some()
        };
        let is_possible = call.interface::<AnyCall>(ir)?.resolve(ir) == Some(callee)
            && callee != caller.into()
            // In another table, the body's references would mean other symbols.
            && callee.parent_op(ir) == caller.parent_op(ir)
            && !call.has(ir, flag::TERMINATOR)
            && block.region(ir).has_ssa_dominance(ir)
            // An op in an unreachable block can use its own result.
            && self.arguments(ir, call)?.iter().all(|argument| argument.defining_op(ir) != Some(call))
            && call.results(ir).types().eq(self.function.result_types(ir))
            && (self.is_straight || can_branch())
            && inlinable.accepts_body(ir, caller, self.function);
        is_possible.then_some(Site { call: inlinable, caller, is_sequential })
    }

    /// Replaces a call to the function by a copy of the body, if that keeps its meaning, and says whether it did. What
    /// the two [prefer](crate::interfaces::InlinePreference) is not considered.
    ///
    /// It may split the call's block, so the calls in one block are fastest replaced from last to first.
    pub fn replace(&self, rewriter: &mut Rewriter<'_>, call: impl Into<Op>) -> bool {
        let call = call.into();
        let Some(site) = self.site(rewriter, call) else { return false };
        site.call.prepare_arguments(rewriter, site.caller, self.function);
        self.unhoisted(site.is_sequential).for_each(|kind| kind.free_after(rewriter, call));
        let arguments = self.arguments(rewriter, call).expect("preparing the arguments keeps their types");
        let region = call.parent_region(rewriter).expect("the call is in a function");
        let rest = (!self.is_straight).then(|| split_after(rewriter, call));
        let blocks = self.copy(rewriter, &site, region, rest);
        if let Some(rest) = rest {
            for &block in &blocks {
                jump_instead_of_returning(rewriter, block, rest, call);
            }
            rewriter.inline_block(blocks[0], InsertPoint::Before(call), &arguments);
            rewriter.erase(call);
        } else {
            let exit = return_of(rewriter, blocks[0]).expect("a straight body returns");
            rewriter.inline_block(blocks[0], InsertPoint::Before(call), &arguments);
            let results = exit.operands(rewriter).to_vec();
            rewriter.erase(exit);
            rewriter.replace(call, results);
        }
        true
    }

    /// Copies the blocks, and fits their ops to the caller.
    fn copy(&self, rewriter: &mut Rewriter<'_>, site: &Site, region: Region, before: Option<Block>) -> Vec<Block> {
        let (mut mapping, call) = (Mapping::new(), Op::from(site.call));
        let blocks = rewriter.clone_blocks(self.function.body(rewriter), region, before, &mut mapping);
        let ir: &Ir = rewriter;
        let copies: Vec<_> = blocks.iter().flat_map(|block| block.ops(ir)).flat_map(|op| op.walk(ir)).collect();
        let nested = copies.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
        for block in blocks.iter().copied().chain(nested).collect::<Vec<_>>() {
            for index in 0..block.arguments(rewriter).len() {
                let own = block.argument(rewriter, index).location(rewriter);
                rewriter.set_argument_location(block, index, called_from(rewriter, own, call.location(rewriter)));
            }
        }
        for op in copies {
            let location = called_from(rewriter, op.location(rewriter), call.location(rewriter));
            rewriter.set_op_location(op, location);
            if let Some(rules) = rules_for(rewriter, op) {
                rules.adapt_inlined(rewriter, op, call, site.caller);
            }
        }
        if site.is_sequential {
            let entry = site.caller.body(rewriter).entry(rewriter).expect("the caller has a body");
            for &allocation in self.fixed.iter().rev() {
                let allocation = mapping.op(allocation.into());
                let constants = allocation.operands(rewriter).filter_map(|value| value.defining_op(rewriter));
                for op in std::iter::once(allocation).chain(constants).collect::<Vec<_>>() {
                    rewriter.move_op(op, InsertPoint::Start(entry));
                }
            }
        }
        blocks
    }
}

/// Moves what follows `call` to a new block, whose arguments take over from the call's results.
fn split_after(rewriter: &mut Rewriter<'_>, call: Op) -> Block {
    let rest = rewriter.split_block(InsertPoint::After(call));
    for pin in rest.ops(rewriter).filter(|op| op.has(rewriter, flag::PINS_BLOCK)).collect::<Vec<_>>() {
        rewriter.move_op(pin, InsertPoint::Before(call));
    }
    for result in call.results(rewriter).to_vec() {
        let argument = rewriter.add_argument(rest, result.ty(rewriter), call.location(rewriter));
        rewriter.replace_all_uses(result, argument);
    }
    rest
}

fn jump_instead_of_returning(rewriter: &mut Rewriter<'_>, block: Block, target: Block, call: Op) {
    let Some(exit) = return_of(rewriter, block) else { return };
    let results = exit.operands(rewriter).to_vec();
    let jump = call.dialect(rewriter).and_then(|dialect| dialect.build_jump(rewriter, target, &results));
    rewriter.replace_with(exit, jump.expect("the call's dialect was seen to have a jump"));
}

/// The location of an inlined op. The calls in between are forgotten once there are too many.
fn called_from(ir: &Ir, location: Location, call: Location) -> Location {
    if call == Location::UNKNOWN {
        return location;
    }
    let inner = |location: &Location| location.cast::<CallSiteLoc>(ir).map(|site| site.callee(ir));
    let (depth, innermost) = std::iter::successors(Some(location), inner).enumerate().last().unwrap_or((0, location));
    match if depth < MOST_LEVELS { location } else { innermost } {
        Location::UNKNOWN => call,
        location => CallSiteLoc::new(ir, location, call).into(),
    }
}
