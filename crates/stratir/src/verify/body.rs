//! The walk over nested regions, and the rules about blocks, visibility and dominance.

use std::cell::OnceCell;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::cache::Cache;
use super::op::check_op;
use super::rules::check_after_regions;
use crate::analysis::{Dominance, DominatorTree};
use crate::interfaces::AnySymbolUser;
use crate::interfaces::operand_rules::check_operands;
use crate::ir::unit::{NONE, Unit};
use crate::traits::flag;
use crate::{Block, Diagnostic, Ir, Op, Region, Result, Value, parallel};

/// A region that the walk is inside.
struct Frame {
    owner: Op,
    /// Which of the owner's regions it is.
    index: usize,
    region: Region,
    block: Block,
    /// The op being checked, or whose regions are.
    current: Option<Op>,
    entry: Block,
    /// Not needed while each value is from its user's block or from the entry.
    tree: OnceCell<Rc<DominatorTree>>,
    /// Whether a definition must come before its uses in a block. In a graph region it need not.
    ordered: bool,
    /// The depth of the outermost frame whose values are visible here.
    horizon: usize,
}

/// Checks one unit at a time.
pub(super) struct Walker<'a> {
    ir: &'a Ir,
    /// The trees that passes have built, and will use.
    pub(super) dominance: Option<&'a Dominance>,
    /// Absent while the walker rests.
    cache: Option<Box<Cache>>,
    frames: Vec<Frame>,
    /// The index in `frames` of each region there.
    depths: HashMap<u32, usize>,
    /// The functions whose bodies are yet to be checked.
    bodies: Vec<Op>,
    /// The ops with regions, each after those inside it.
    pub(super) finished: Vec<Op>,
    pub(super) symbol_users: Vec<AnySymbolUser>,
    /// The ops that restrict their operands.
    pub(super) restricting: Vec<Op>,
    /// They are held back, since an error in an op or a block is more likely the cause.
    pub(super) dominance_errors: Vec<Diagnostic>,
    /// If present, an op that fails is listed here, and the walk goes on without entering it.
    pub(super) failures: Option<Vec<(Op, Diagnostic)>>,
    /// Whether the functions directly inside the root have passed their own checks.
    has_checked_headers: bool,
    /// The functions that have passed their own checks in an earlier walk.
    pub(super) known_headers: HashSet<Op>,
}

/// How many headers of functions one task checks.
const HEADERS_PER_TASK: usize = 128;

impl<'a> Walker<'a> {
    pub(super) fn new(ir: &'a Ir) -> Self {
        Self {
            ir,
            dominance: None,
            cache: Some(Cache::borrow(ir)),
            frames: Vec::new(),
            depths: HashMap::new(),
            bodies: Vec::new(),
            finished: Vec::new(),
            symbol_users: Vec::new(),
            restricting: Vec::new(),
            dominance_errors: Vec::new(),
            failures: None,
            has_checked_headers: false,
            known_headers: HashSet::new(),
        }
    }

    /// Checks `root`, and what is inside it in its own unit. Returns the ops whose bodies are yet to be checked,
    /// after which [`Self::finish`] must follow.
    pub(super) fn check_op(&mut self, root: Op) -> Result<Vec<Op>> {
        self.visit(root).or_else(|error| self.fail(root, error))?;
        self.has_checked_headers =
            self.bodies.is_empty() && self.known_headers.is_empty() && headers_pass(self.ir, root);
        self.run()?;
        self.has_checked_headers = false;
        Ok(std::mem::take(&mut self.bodies))
    }

    /// Checks the regions of `function`, at any depth. An error in a use of a symbol is returned as `Ok`.
    pub(super) fn check_body(&mut self, function: Op) -> Result<Option<Diagnostic>> {
        self.walk_body(function)?;
        self.finish_structure()?;
        Ok(self.check_symbol_uses().err())
    }

    /// Checks each op and block in the regions of `function`, at any depth.
    pub(super) fn walk_body(&mut self, function: Op) -> Result<()> {
        self.frames.clear();
        self.depths.clear();
        self.bodies.clear();
        self.finished.clear();
        self.symbol_users.clear();
        self.restricting.clear();
        self.dominance_errors.clear();
        self.bodies.push(function);
        self.symbol_users.reserve(32);
        while let Some(owner) = self.bodies.pop() {
            let earlier = self.finished.len();
            self.enter(owner, 0)?;
            self.run()?;
            // With the reversal below, this puts the later bodies, which are the inner ones, first.
            self.finished[earlier..].reverse();
        }
        self.finished.reverse();
        Ok(())
    }

    /// Checks the body of the op that was just checked, and finishes.
    pub(super) fn check_function(&mut self, function: Op) -> Result<()> {
        let own_uses = self.check_symbol_uses();
        let symbol_error = self.check_body(function)?;
        own_uses.and(symbol_error.map_or(Ok(()), Err))
    }

    /// Lets the other walkers on this thread use what it has learnt.
    pub(super) fn rest(&mut self) {
        self.cache.take().into_iter().for_each(Cache::give_back);
    }

    pub(super) fn finish(&mut self) -> Result<()> {
        self.finish_structure()?;
        self.check_symbol_uses()
    }

    fn finish_structure(&mut self) -> Result<()> {
        self.finished.iter().try_for_each(|&op| check_after_regions(op, self.ir))?;
        self.dominance_errors.drain(..).next().map_or(Ok(()), Err)?;
        check_operands(self.ir, std::mem::take(&mut self.restricting))
    }

    fn check_symbol_uses(&self) -> Result<()> {
        self.symbol_users.iter().try_for_each(|&user| check_symbol_user(self.ir, user))
    }

    #[cold]
    fn fail(&mut self, op: Op, error: Diagnostic) -> Result<()> {
        let Some(failures) = &mut self.failures else { return Err(error) };
        failures.push((op, error));
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let ir = self.ir;
        while let Some(frame) = self.frames.last_mut() {
            let next = match frame.current {
                Some(op) => op.next(ir),
                None => frame.block.first_op(ir),
            };
            if let Some(op) = next {
                frame.current = next;
                self.visit(op).or_else(|error| self.fail(op, error))?;
                continue;
            }
            let (owner, index, region, ended) = (frame.owner, frame.index, frame.region, frame.block);
            let next = ended.next(ir);
            if let Some(block) = next {
                (frame.block, frame.current) = (block, None);
            }
            check_block_end(ir, ended, owner).or_else(|error| self.fail(ended.last_op(ir).unwrap_or(owner), error))?;
            if next.is_none() {
                self.frames.pop();
                self.depths.remove(&region.0.index());
                self.enter(owner, index + 1)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn visit(&mut self, op: Op) -> Result<()> {
        let (unit, record) = self.ir.op_record(op);
        let info = record.kind.info(self.ir);
        let is_checked_header = record.body != NONE
            && (self.has_checked_headers && self.frames.len() == 1 || self.known_headers.contains(&op));
        if !is_checked_header {
            check_op(op, self.ir, info, self.cache.get_or_insert_default())?;
        }
        if !self.frames.is_empty() {
            for (index, at) in record.operand_uses().enumerate() {
                if let Err(problem) = self.check_use(unit, unit.uses[at].target) {
                    let (ir, value) = (self.ir, unit.value(unit.uses[at].target));
                    let error = op.error(ir, format_args!("cannot use operand #{index}: {problem}"));
                    self.dominance_errors.push(error.with_note(ir, value.location(ir), "the operand is defined here"));
                    break;
                }
            }
        }
        if let Some(user) = info.interfaces.get::<AnySymbolUser>(op) {
            self.symbol_users.push(user);
        }
        if info.has(flag::RESTRICTS_OPERANDS) {
            self.restricting.push(op);
        }
        if record.body != NONE {
            self.bodies.push(op);
        } else if record.region_count > 0 {
            self.enter(op, 0)?;
        }
        Ok(())
    }

    /// Opens the first of the owner's regions from `from` on that has blocks.
    fn enter(&mut self, owner: Op, from: usize) -> Result<()> {
        let ir = self.ir;
        let mut regions = (from..owner.region_count(ir)).map(|index| (index, owner.region_at(ir, index)));
        let Some((index, region, block)) = regions.find_map(|(index, region)| Some((index, region, region.entry(ir)?)))
        else {
            self.finished.push(owner);
            return Ok(());
        };
        if block.uses(ir).next().is_some() {
            return self.fail(owner, owner.error(ir, "has a branch to the entry block of a region"));
        }
        let inherited = self.frames.last().map_or(0, |frame| frame.horizon);
        let horizon = if owner.has(ir, flag::ISOLATED) { self.frames.len() } else { inherited };
        let ordered = region.has_ssa_dominance(ir);
        self.depths.insert(region.0.index(), self.frames.len());
        self.frames.push(Frame {
            owner,
            index,
            region,
            block,
            current: None,
            entry: block,
            tree: OnceCell::new(),
            ordered,
            horizon,
        });
        Ok(())
    }

    #[inline]
    fn check_use(&self, unit: &Unit, value: u32) -> Result<(), &'static str> {
        let record = &unit.values[value as usize];
        let definer = unit.ops.get(record.owner as usize).filter(|_| !record.is_argument);
        let block = definer.map_or(record.owner, |definer| definer.block);
        let region = unit.blocks.get(block as usize).ok_or("its definition is in no block")?.region;
        let innermost = self.frames.len() - 1;
        let depth =
            if self.frames[innermost].region.0.index() == region { Some(&innermost) } else { self.depths.get(&region) };
        let Some(&depth) = depth else { return self.check_use_from_outside(unit.value(value)) };
        if depth < self.frames[innermost].horizon {
            return Err(ISOLATED);
        }
        let frame = &self.frames[depth];
        let tree = || {
            frame.tree.get_or_init(|| match self.dominance {
                Some(dominance) => dominance.tree(self.ir, frame.region),
                None => Rc::new(DominatorTree::new(self.ir, frame.region)),
            })
        };
        let dominates = if block == frame.block.0.index() {
            let user = frame.current.map(|user| &unit.ops[user.0.index() as usize]);
            !frame.ordered
                || definer.zip(user).is_none_or(|(definer, user)| definer.order < user.order)
                || !tree().is_reachable(frame.block)
        } else {
            block == frame.entry.0.index() || tree().dominates(unit.block(block), frame.block)
        };
        if dominates { Ok(()) } else { Err("its definition does not dominate this use") }
    }

    /// The value is in no region that the walk is inside, so it is visible only if the walk started below it.
    #[cold]
    fn check_use_from_outside(&self, value: Value) -> Result<(), &'static str> {
        let (ir, root) = (self.ir, self.frames[0].owner);
        if !value.region(ir).zip(root.parent_region(ir)).is_some_and(|(outer, inner)| outer.contains(ir, inner)) {
            return Err("it is defined in a region that does not surround this use");
        }
        if self.frames.iter().any(|frame| frame.owner.has(ir, flag::ISOLATED)) { Err(ISOLATED) } else { Ok(()) }
    }
}

impl Drop for Walker<'_> {
    fn drop(&mut self) {
        self.rest();
    }
}

/// Checks the functions directly inside `root` in parallel, if they are many. Which error is first is left to the walk.
fn headers_pass(ir: &Ir, root: Op) -> bool {
    if !root.has(ir, flag::SYMBOL_TABLE) || !ir.is_threaded() {
        return false;
    }
    let inside = root.regions(ir).flat_map(|region| region.ops(ir));
    let functions: Vec<_> = inside.filter(|&op| ir.op_record(op).1.body != NONE).collect();
    let pass = |cache: &mut Cache, task: &[Op]| task.iter().all(|&op| check_op(op, ir, op.info(ir), cache).is_ok());
    functions.len() > HEADERS_PER_TASK
        && parallel::thread_count(ir) > 1
        && !parallel::map(ir, functions.chunks(HEADERS_PER_TASK).collect(), Cache::default, pass).contains(&false)
}

#[inline]
pub(super) fn check_symbol_user(ir: &Ir, user: AnySymbolUser) -> Result<()> {
    // Outside a symbol table there is nothing to look up.
    let is_in_table = || crate::SymbolTable::around(ir, user).is_some();
    user.verify_symbol_uses(ir).or_else(|error| if is_in_table() { Err(error) } else { Ok(()) })
}

const ISOLATED: &str = "it is defined outside a region that is isolated from above";

pub(super) fn check_block_end(ir: &Ir, block: Block, owner: Op) -> Result<()> {
    let alone = block.is_entry(ir) && block.next(ir).is_none();
    if block.terminator(ir).is_some() || alone && owner.has(ir, flag::NO_TERMINATOR | flag::UNREGISTERED) {
        return Ok(());
    }
    Err(match block.last_op(ir) {
        Some(last) => last.error(ir, "ends a block, but is not a terminator"),
        None => owner.error(ir, "has an empty block, where a terminator is needed"),
    })
}
