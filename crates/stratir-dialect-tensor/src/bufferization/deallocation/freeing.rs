//! Freeing or handing on the owners of each block.

use hashbrown::HashMap;
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_std::{cf, scf};

use super::families::{Families, buffers};
use super::flags::{Flags, managed};
use super::threading::pass_more;
use crate::bufferization::buffers::{Truth, copy_as, free_if};
use crate::bufferization::flow::branch_edges;
use crate::bufferization::lifetime::viewed;

#[derive(Clone, Copy)]
struct Owner {
    buffer: Value,
    owns: Truth,
}

/// A memref that the block at hand defines.
#[derive(Clone, Copy)]
struct Local {
    /// How many blocks are around that block.
    depth: usize,
    /// The index of the op that defines it, plus one. For an argument it is 0.
    birth: usize,
    /// The index of the last op that needs it, plus one.
    end: usize,
    /// The value that it is a view of, through any number of views in its block.
    root: Value,
}

/// A block that is being walked.
#[derive(Default)]
struct Level {
    /// The index of the op at hand, plus one.
    position: usize,
    /// Each use by an op, or by one inside it, of a memref that the block defines.
    uses: Vec<(usize, Value)>,
}

struct Freeing<'x, 'a> {
    rewriter: &'x mut Rewriter<'a>,
    function: Op,
    families: &'x mut Families,
    flags: &'x Flags,
    /// For each result of the function, whether its caller owns it.
    returned: &'x [bool],
    locals: HashMap<Value, Local>,
    levels: Vec<Level>,
}

pub(super) fn free_buffers(
    rewriter: &mut Rewriter<'_>,
    function: AnyFunction,
    families: &mut Families,
    flags: &Flags,
    returned: &[bool],
) -> Result<()> {
    let function = function.into();
    Freeing { rewriter, function, families, flags, returned, locals: HashMap::new(), levels: Vec::new() }
        .visit_regions(function)
}

impl Freeing<'_, '_> {
    fn visit_regions(&mut self, op: Op) -> Result<()> {
        let blocks: Vec<_> = op.regions(self.rewriter).flat_map(|region| region.blocks(self.rewriter)).collect();
        blocks.into_iter().try_for_each(|block| with_stack(|| self.visit_block(block)))
    }

    fn define(&mut self, values: Vec<Value>, birth: usize, owners: &mut Vec<Owner>) {
        let depth = self.levels.len() - 1;
        for buffer in values {
            let source = viewed(buffer, self.rewriter)
                .and_then(|source| self.locals.get(&source))
                .filter(|source| source.depth == depth);
            self.locals
                .insert(buffer, Local { depth, birth, end: birth, root: source.map_or(buffer, |source| source.root) });
            let is_new = self.families.new_owners.contains(&buffer);
            let owns = if is_new {
                Some(Truth::Known(true))
            } else {
                self.flags.of.get(&buffer).map(|&flag| Truth::Open(flag))
            };
            owners.extend(owns.map(|owns| Owner { buffer, owns }));
        }
    }

    fn visit_block(&mut self, block: Block) -> Result<()> {
        let (ops, mut owners): (Vec<_>, _) = (block.ops(self.rewriter).collect(), Vec::new());
        let mut defined = vec![managed(self.rewriter, block.arguments(self.rewriter), self.families)];
        self.levels.push(Level::default());
        self.define(defined[0].clone(), 0, &mut owners);
        for (position, &op) in (1..).zip(&ops) {
            self.levels.last_mut().expect("it was just added").position = position;
            for buffer in buffers(self.rewriter, op.operands(self.rewriter)) {
                if let Some(level) = self.locals.get(&buffer).map(|local| &mut self.levels[local.depth]) {
                    level.uses.push((level.position, buffer));
                }
            }
            self.visit_regions(op)?;
            defined.push(managed(self.rewriter, op.results(self.rewriter), self.families));
            self.define(defined[position].clone(), position, &mut owners);
        }
        let uses = self.levels.pop().expect("it was added").uses;
        self.find_ends(&defined, uses);
        let Some(&end) = ops.last() else { return Ok(()) };
        let is_ended =
            end.has_trait::<Terminator>(self.rewriter) || !end.kind(self.rewriter).is_registered(self.rewriter);
        let (late, early): (Vec<_>, Vec<_>) =
            owners.into_iter().partition(|owner| is_ended && self.locals[&owner.buffer].end == ops.len());
        for owner in early {
            let next = ops
                .get(self.locals[&owner.buffer].end)
                .map_or(InsertPoint::End(block), |&next| InsertPoint::Before(next));
            let location = owner.buffer.location(self.rewriter);
            free_if(self.rewriter.set_insertion_point(next).set_location(location), owner.owns, owner.buffer);
        }
        if is_ended {
            self.leave(block, end, late)?;
        }
        defined.iter().flatten().for_each(|buffer| _ = self.locals.remove(buffer));
        Ok(())
    }

    /// A memref is needed as long as any that may have been derived from it. `defined` is by position.
    fn find_ends(&mut self, defined: &[Vec<Value>], mut uses: Vec<(usize, Value)>) {
        let last = defined.len() - 1;
        for (position, siblings) in defined.iter().enumerate().rev() {
            // Values that are defined together may borrow from one another.
            let mut ends: HashMap<usize, usize> = HashMap::new();
            for &buffer in siblings {
                let own = if self.families.of(buffer).is_held { last } else { self.locals[&buffer].end };
                let end = ends.entry(self.families.id(buffer)).or_default();
                *end = own.max(*end);
            }
            for buffer in siblings {
                self.locals.get_mut(buffer).expect("it was defined").end = ends[&self.families.id(*buffer)];
            }
            while let Some((_, used)) = uses.pop_if(|used| used.0 == position) {
                let needed = ends.get(&self.families.id(used)).copied().unwrap_or(position);
                let local = self.locals.get_mut(&used).expect("it was defined");
                local.end = local.end.max(needed);
            }
        }
    }

    fn leave(&mut self, block: Block, end: Op, owners: Vec<Owner>) -> Result<()> {
        let ir: &Ir = self.rewriter;
        if let Some(branch) = end.interface::<AnyBranch>(ir) {
            return self.branch(block, branch, &owners);
        }
        let passed = end.operands(ir).slice(end.exit_range(ir).unwrap_or(0..0));
        if end.parent_op(ir) == Some(self.function) {
            let passed = passed.to_vec();
            return self.give_back(end, &passed, owners);
        }
        let passed = managed(ir, passed, self.families);
        self.rewriter.before(end);
        let mut flags = self.hand_on(&passed, owners);
        flags.resize(self.flags.counts.get(&end).copied().unwrap_or(0), Truth::Known(false));
        let flags: Vec<_> = flags.into_iter().map(|flag| flag.value(self.rewriter)).collect();
        if !flags.is_empty() {
            self.rewriter.append_operands(end, flags);
        }
        Ok(())
    }

    fn branch(&mut self, block: Block, branch: AnyBranch, owners: &[Owner]) -> Result<()> {
        let (op, mut extra) = (Op::from(branch), Vec::new());
        let edges: Vec<_> = branch_edges(self.rewriter, branch).collect();
        let needs_own_blocks = edges.len() > 1 && !owners.is_empty();
        let mut all_passed = branch.successor_values(self.rewriter);
        for (index, (target, operands)) in edges.into_iter().enumerate() {
            let passed = managed(self.rewriter, op.operands(self.rewriter).slice(operands), self.families);
            self.rewriter.before(op);
            // What is freed depends on the edge.
            let own = needs_own_blocks.then(|| self.rewriter.create_block(block.region(self.rewriter), []));
            let flags: Vec<_> =
                self.hand_on(&passed, owners.to_vec()).into_iter().map(|flag| flag.value(self.rewriter)).collect();
            if let Some(own) = own {
                self.rewriter.create(cf::BranchOp::build(
                    target,
                    std::mem::take(&mut all_passed[index]).into_iter().chain(flags),
                ));
                self.rewriter.set_successor(op, index, own);
            } else {
                extra.push(flags);
            }
        }
        if needs_own_blocks {
            branch.set_successor_operands(self.rewriter, all_passed);
            return Ok(());
        }
        pass_more(self.rewriter, block, extra)
    }

    fn give_back(&mut self, end: Op, passed: &[Value], owners: Vec<Owner>) -> Result<()> {
        self.rewriter.before(end);
        let (flags, kept) = self.transfer(passed, owners);
        for (index, (&buffer, owns)) in passed.iter().zip(flags).enumerate().filter(|&(index, _)| self.returned[index])
        {
            let ty = buffer.ty(self.rewriter);
            let owned = match owns {
                Truth::Known(true) => continue,
                Truth::Known(false) => copy_as(self.rewriter, buffer, ty)?,
                Truth::Open(flag) => {
                    let mut outcome = Ok(());
                    let copy = |rewriter: &mut Rewriter<'_>| {
                        [copy_as(rewriter, buffer, ty).map_err(|error| outcome = Err(error)).unwrap_or(buffer)]
                    };
                    let choice = scf::IfOp::create(self.rewriter, flag, |_| [buffer], copy);
                    outcome.map(|()| choice.result_at(self.rewriter, 0))?
                }
            };
            self.rewriter.set_operand(end, index, owned);
        }
        kept.into_iter().for_each(|owner| free_if(self.rewriter, owner.owns, owner.buffer));
        Ok(())
    }

    /// Frees the owners whose buffers are not passed on. Gives whether each receiver then owns its buffer.
    fn hand_on(&mut self, passed: &[Value], owners: Vec<Owner>) -> Vec<Truth> {
        let (flags, kept) = self.transfer(passed, owners);
        kept.into_iter().for_each(|owner| free_if(self.rewriter, owner.owns, owner.buffer));
        flags
    }

    /// Moves the ownership of each buffer to the first value passed that lies in it. Gives their flags, and the owners
    /// that are left.
    fn transfer(&mut self, passed: &[Value], owners: Vec<Owner>) -> (Vec<Truth>, Vec<Owner>) {
        let mut flags = vec![Truth::Known(false); passed.len()];
        let (mut by_root, mut by_family) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        // A value from outside the block lies in none of its owners' buffers.
        let own = |value| self.locals.get(value).filter(|local| local.depth == self.levels.len());
        for (index, local) in passed.iter().enumerate().filter_map(|(index, value)| Some((index, *own(value)?))) {
            if by_root.try_insert(local.root, index).is_ok() && !self.families.new_owners.contains(&local.root) {
                by_family.entry(self.families.id(local.root)).or_default().push(index);
            }
        }
        let mut kept = Vec::new();
        for mut owner in owners {
            if let Some(&index) = by_root.get(&owner.buffer) {
                flags[index] = flags[index].or(self.rewriter, owner.owns);
                continue;
            }
            for &index in by_family.get(&self.families.id(owner.buffer)).into_iter().flatten() {
                // Nothing lies in a buffer that is younger than itself.
                if self.locals[&self.locals[&passed[index]].root].birth >= self.locals[&owner.buffer].birth {
                    let moves =
                        Truth::same_buffer(self.rewriter, owner.buffer, passed[index]).and(self.rewriter, owner.owns);
                    flags[index] = flags[index].or(self.rewriter, moves);
                    owner.owns = owner.owns.and_not(self.rewriter, moves);
                }
            }
            kept.push(owner);
        }
        (flags, kept)
    }
}
