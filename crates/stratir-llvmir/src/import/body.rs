//! A function's body or a global's initializer: its names, its blocks, and the phis that become their arguments.

use std::ops::{Deref, DerefMut, Range};

use hashbrown::{HashMap, HashSet};
use stratir::analysis::Dominance;
use stratir::interfaces::AnyBranch;
use stratir::rewrite::InsertPoint;
use stratir::traits::Terminator;
use stratir::{Block, Location, Op, Region, Rewriter, Type, Value};
use stratir_dialect_llvm::llvm::{BlockTagAttr, BlockTagOp, BrOp, DbgDeclareOp, InvokeOp, UndefOp, UnreachableOp};

use super::constants::Constant;
use super::functions::Definition;
use super::reader::Reader;
use super::scanner::{Name, Parsed, fault};

/// What a local name stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Nothing,
    Value(Value),
    /// A stand-in for a value that is used before its definition.
    Forward(Value),
    /// An index into [`Body::blocks`].
    Block(usize),
}

struct Local {
    meaning: Meaning,
    /// Where its name was first met.
    offset: usize,
}

struct BlockInfo {
    block: Block,
    is_defined: bool,
    tag: Option<u32>,
    /// Its successors, in [`Body::edges`].
    edges: Range<usize>,
    /// Where its terminator is.
    offset: usize,
}

/// What a phi takes on one edge. A local is looked up at the end, so it needs no stand-in.
#[derive(Clone, Copy)]
enum Source {
    Local(usize),
    Constant(Value),
}

struct Incoming {
    /// The indices of the predecessor, of the phi's block, and of the phi among that block's.
    key: (usize, usize, usize),
    source: Source,
    offset: usize,
}

pub(super) struct Body<'b, 'r, 'a> {
    reader: &'b mut Reader<'a>,
    pub(super) rewriter: &'b mut Rewriter<'r>,
    pub(super) region: Region,
    pub(super) constants: HashMap<(Type, Constant), Value>,
    pub(super) expressions: HashMap<(Type, &'a [u8]), Value>,
    pub(super) last_constant: Option<Op>,
    pub(super) constant_location: Location,
    pub(super) is_in_constant: bool,
    /// The debug ops whose operands may turn out not to dominate them, which LLVM allows.
    pub(super) debug_ops: Vec<Op>,
    /// The lifetime markers in the form of LLVM 21 and before.
    pub(super) old_lifetimes: Vec<Op>,
    locals: Vec<Local>,
    /// One more than the index in `locals`, for numbers below `dense_limit`.
    numbered: Vec<u32>,
    dense_limit: usize,
    named: HashMap<Name<'a>, u32>,
    next_number: u32,
    blocks: Vec<BlockInfo>,
    current: usize,
    edges: Vec<usize>,
    incoming: Vec<Incoming>,
}

impl<'b, 'r, 'a> Body<'b, 'r, 'a> {
    /// Constants get the rewriter's present location.
    pub(super) fn new(reader: &'b mut Reader<'a>, rewriter: &'b mut Rewriter<'r>, region: Region) -> Self {
        Self {
            dense_limit: reader.rest().len(),
            constant_location: rewriter.location(),
            reader,
            rewriter,
            region,
            constants: HashMap::new(),
            expressions: HashMap::new(),
            last_constant: None,
            is_in_constant: false,
            debug_ops: Vec::new(),
            old_lifetimes: Vec::new(),
            locals: Vec::new(),
            numbered: Vec::new(),
            named: HashMap::new(),
            next_number: 0,
            blocks: Vec::new(),
            current: 0,
            edges: Vec::new(),
            incoming: Vec::new(),
        }
    }

    /// Reads from the opening brace to the closing one.
    pub(super) fn function(&mut self, definition: &Definition<'a>) -> Parsed<()> {
        let mut lines = definition.lines;
        self.expect(b'{')?;
        self.rewriter.set_location(definition.location);
        let entry = self.rewriter.create_block(self.region, definition.parameters.iter().map(|parameter| parameter.ty));
        for (index, parameter) in definition.parameters.iter().enumerate() {
            self.define(parameter.name.clone(), parameter.offset, entry.argument(self.rewriter, index))?;
        }
        self.start_block(definition, Some(entry))?;
        loop {
            let start = self.offset();
            // Lines of this file would pass for lines of the source that the debug information is about.
            let location =
                if definition.has_debug_locations { Location::UNKNOWN } else { self.place(&mut lines, start) };
            self.rewriter.set_location(location);
            if !self.statement()?.is_some_and(|op| op.has_trait::<Terminator>(self.rewriter)) {
                continue;
            }
            let block = &mut self.blocks[self.current];
            (block.edges.end, block.offset) = (self.edges.len(), start);
            while self.at_word("uselistorder") {
                self.skip_line();
            }
            if self.eat(b'}') {
                return self.finish();
            }
            self.start_block(definition, None)?;
        }
    }

    /// Reads an instruction, a phi or a debug record, and returns the op of an instruction.
    fn statement(&mut self) -> Parsed<Option<Op>> {
        let start = self.offset();
        let name = match self.peek() {
            b'#' => return self.debug_record().map(|()| None),
            b'%' => Some(self.name(b'%').and_then(|name| self.expect(b'=').map(|()| name))?),
            _ => None,
        };
        if self.eat_word("phi") {
            let argument = self.phi()?;
            return self.define(name, start, argument).map(|()| None);
        }
        let op = self.instruction()?;
        let location = self.attachments(op)?;
        if let Some((op, location)) = op.zip(location) {
            self.rewriter.set_op_location(op, location);
        }
        match op.and_then(|op| op.results(self.rewriter).next()) {
            Some(result) => self.define(name, start, result)?,
            None if name.is_some() => return Err(fault(start, "this instruction has no result to name")),
            None => {}
        }
        Ok(op)
    }

    /// The index of a name's entry in `locals`.
    #[inline]
    fn local(&mut self, name: Name<'a>, offset: usize) -> usize {
        let entry = match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                if self.numbered.len() <= number as usize {
                    self.numbered.resize(number as usize + 64, 0);
                }
                &mut self.numbered[number as usize]
            }
            name => self.named.entry(name).or_insert(0),
        };
        if *entry == 0 {
            self.locals.push(Local { meaning: Meaning::Nothing, offset });
            *entry = self.locals.len() as u32;
        }
        *entry as usize - 1
    }

    /// The name of a new value or block, which is the next number if it has none.
    #[inline]
    fn new_name(&mut self, name: Option<Name<'a>>, offset: usize) -> Parsed<Name<'a>> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            if number < self.next_number {
                return Err(fault(offset, format_args!("this must be numbered %{} or higher", self.next_number)));
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(name)
    }

    #[inline]
    fn define(&mut self, name: Option<Name<'a>>, offset: usize, value: Value) -> Parsed<()> {
        let name = self.new_name(name, offset)?;
        let local = self.local(name, offset);
        match std::mem::replace(&mut self.locals[local].meaning, Meaning::Value(value)) {
            Meaning::Nothing => Ok(()),
            Meaning::Forward(stand_in) => {
                self.check_type(value, stand_in.ty(self.rewriter), self.locals[local].offset)?;
                self.rewriter.replace_all_uses(stand_in, value);
                stand_in.defining_op(self.rewriter).into_iter().for_each(|op| self.rewriter.erase(op));
                Ok(())
            }
            _ => Err(fault(offset, "this name is already a value's or a block's")),
        }
    }

    #[inline]
    fn check_type(&self, value: Value, wanted: Type, offset: usize) -> Parsed<Value> {
        let ty = value.ty(self.rewriter);
        if ty == wanted {
            return Ok(value);
        }
        let (ty, wanted) = (ty.display(self.context), wanted.display(self.context));
        Err(fault(offset, format_args!("this value has the type {ty}, but is used as {wanted}")))
    }

    /// Reads a local value or a constant.
    pub(super) fn value(&mut self, ty: Type) -> Parsed<Value> {
        if self.peek() != b'%' || self.is_in_constant {
            return self.constant_value(ty);
        }
        let (start, name) = (self.offset(), self.name(b'%')?);
        let local = self.local(name, start);
        match self.locals[local].meaning {
            Meaning::Value(value) | Meaning::Forward(value) => self.check_type(value, ty, start),
            Meaning::Block(_) => Err(fault(start, "this is a block, not a value")),
            Meaning::Nothing => {
                let stand_in = self.rewriter.create(UndefOp::build(ty)).res(self.rewriter);
                self.locals[local] = Local { meaning: Meaning::Forward(stand_in), offset: start };
                Ok(stand_in)
            }
        }
    }

    pub(super) fn typed_value(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.value_type()?;
        Ok((ty, self.value(ty)?))
    }

    pub(super) fn expect_type(&mut self, wanted: Type) -> Parsed<()> {
        let (start, ty) = (self.offset(), self.ty()?);
        if ty == wanted {
            return Ok(());
        }
        let (ty, wanted) = (ty.display(self.context), wanted.display(self.context));
        Err(fault(start, format_args!("expected the type {wanted}, but found {ty}")))
    }

    /// The index of the block of this name, which is `existing` or else is made at its first mention.
    fn block_named(&mut self, name: Name<'a>, offset: usize, existing: Option<Block>) -> Parsed<usize> {
        let local = self.local(name, offset);
        match self.locals[local].meaning {
            Meaning::Block(index) => Ok(index),
            Meaning::Nothing => {
                let block = existing.unwrap_or_else(|| {
                    let block = self.rewriter.create_block(self.region, []);
                    self.rewriter.set_insertion_point(InsertPoint::End(self.blocks[self.current].block));
                    block
                });
                self.locals[local] = Local { meaning: Meaning::Block(self.blocks.len()), offset };
                self.blocks.push(BlockInfo { block, is_defined: false, tag: None, edges: 0..0, offset });
                Ok(self.blocks.len() - 1)
            }
            _ => Err(fault(offset, "this is a value, not a block")),
        }
    }

    fn start_block(&mut self, definition: &Definition<'a>, entry: Option<Block>) -> Parsed<()> {
        let start = self.offset();
        let label = self.at_label().then(|| self.bare_name().inspect(|_| self.advance(1))).transpose()?;
        let name = self.new_name(label, start)?;
        let tags = &self.outline.block_tags;
        let tag = if tags.is_empty() { None } else { tags.get(&(definition.name.clone(), name.clone())).copied() };
        self.current = self.block_named(name, start, entry)?;
        let info = &mut self.blocks[self.current];
        if std::mem::replace(&mut info.is_defined, true) {
            return Err(fault(start, "this block is defined twice"));
        }
        (info.tag, info.edges.start) = (tag, self.edges.len());
        let block = info.block;
        self.rewriter.move_block(block, self.region, None);
        self.rewriter.set_insertion_point(InsertPoint::End(block));
        self.tag_block(tag);
        Ok(())
    }

    fn tag_block(&mut self, tag: Option<u32>) {
        if let Some(tag) = tag {
            self.rewriter.create(BlockTagOp::build(BlockTagAttr::new(self.reader.context, tag)));
        }
    }

    pub(super) fn current_block(&self) -> Block {
        self.blocks[self.current].block
    }

    /// Reads `label %name`. A terminator must read its successors in the order in which its op holds them.
    pub(super) fn successor(&mut self) -> Parsed<Block> {
        self.expect_word("label")?;
        let (start, name) = (self.offset(), self.name(b'%')?);
        let index = self.block_named(name, start, None)?;
        if index == 0 {
            return Err(fault(start, "nothing may branch to the entry block"));
        }
        self.edges.push(index);
        Ok(self.blocks[index].block)
    }

    fn phi(&mut self) -> Parsed<Value> {
        let (start, block) = (self.offset(), self.current_block());
        if self.current == 0 || block.last_op(self.rewriter).is_some_and(|op| !op.is::<BlockTagOp>(self.rewriter)) {
            return Err(fault(start, "a phi must be at the start of a block other than the entry"));
        }
        if !self.fast_math_flags().is_empty() {
            self.lose(start, "the fast-math flags of", b"phi");
        }
        let (ty, position) = (self.value_type()?, block.arguments(self.rewriter).len());
        let mut has_more = self.peek() == b'[';
        while has_more {
            self.expect(b'[')?;
            let offset = self.offset();
            let source = match self.peek() {
                b'%' => Source::Local(self.name(b'%').map(|name| self.local(name, offset))?),
                _ => Source::Constant(self.constant_value(ty)?),
            };
            self.expect(b',')?;
            let (label_offset, label) = (self.offset(), self.name(b'%')?);
            let key = (self.block_named(label, label_offset, None)?, self.current, position);
            self.incoming.push(Incoming { key, source, offset });
            self.expect(b']')?;
            has_more = self.eat_comma();
        }
        let location = self.attachments(None)?.unwrap_or(self.rewriter.location());
        Ok(self.rewriter.add_argument(block, ty, location))
    }

    fn finish(&mut self) -> Parsed<()> {
        let is_missing = |local: &&Local| match local.meaning {
            Meaning::Value(_) => false,
            Meaning::Block(index) => !self.blocks[index].is_defined,
            Meaning::Nothing | Meaning::Forward(_) => true,
        };
        if let Some(&Local { offset, .. }) = self.locals.iter().find(is_missing) {
            let name = self.scanner_at(offset).name(b'%')?;
            return Err(fault(offset, format_args!("%{name} is not defined")));
        }
        let is_reachable = self.find_reachable();
        self.pass_arguments(&is_reachable)?;
        self.upgrade_lifetimes();
        self.repair_debug_ops();
        if is_reachable.contains(&false) { self.erase_unreachable(&is_reachable) } else { Ok(()) }
    }

    fn find_reachable(&self) -> Vec<bool> {
        let (mut is_reachable, mut pending) = (vec![false; self.blocks.len()], vec![0]);
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_reachable[index], true) {
                pending.extend(&self.edges[self.blocks[index].edges.clone()]);
            }
        }
        is_reachable
    }

    /// Gives each terminator the values that the phis of its successors take from it.
    fn pass_arguments(&mut self, is_reachable: &[bool]) -> Parsed<()> {
        self.incoming.sort_by_key(|incoming| incoming.key);
        // An edge that occurs twice is listed twice in each phi.
        let mut passed = Vec::<((usize, usize, usize), Value)>::with_capacity(self.incoming.len());
        for incoming in &self.incoming {
            let value = match incoming.source {
                Source::Constant(value) => value,
                Source::Local(local) if let Meaning::Value(value) = self.locals[local].meaning => value,
                Source::Local(_) => return Err(fault(incoming.offset, "this is a block, not a value")),
            };
            let argument = self.blocks[incoming.key.1].block.argument(self.rewriter, incoming.key.2);
            self.check_type(value, argument.ty(self.rewriter), incoming.offset)?;
            // Equal constant expressions may have been built twice.
            let is_local = matches!(incoming.source, Source::Local(_));
            match passed.last() {
                Some(&(key, earlier)) if key == incoming.key && earlier != value && is_local => {
                    return Err(fault(incoming.offset, "this phi takes two different values from one block"));
                }
                Some(&(key, _)) if key == incoming.key => {}
                _ => passed.push((incoming.key, value)),
            }
        }
        for from in (0..self.blocks.len()).filter(|&from| is_reachable[from]) {
            let (info, ir) = (&self.blocks[from], &**self.rewriter);
            let successors = &self.edges[info.edges.clone()];
            if successors.iter().all(|&to| self.blocks[to].block.arguments(ir).is_empty()) {
                continue;
            }
            let values_for = |&to: &usize| {
                let first = passed.partition_point(|&(key, _)| key < (from, to, 0));
                let values = passed[first..].iter().take_while(|(key, _)| (key.0, key.1) == (from, to));
                let values: Vec<_> = values.map(|&(_, value)| value).collect();
                (values.len() == self.blocks[to].block.arguments(ir).len()).then_some(values)
            };
            let operands = successors.iter().map(values_for).collect::<Option<Vec<_>>>();
            let lacking = || fault(info.offset, "this goes to a block with a phi that has no value for it");
            self.set_successor_operands(info.block, operands.ok_or_else(lacking)?);
        }
        Ok(())
    }

    fn set_successor_operands(&mut self, block: Block, mut operands: Vec<Vec<Value>>) {
        let rewriter = &mut *self.rewriter;
        let Some(terminator) = block.last_op(rewriter) else { return };
        // An op cannot use its own result, so that goes through a block on the edge.
        if let Some(invoke) = terminator.cast::<InvokeOp>(rewriter)
            && invoke.result(rewriter).is_some_and(|result| operands[0].contains(&result))
        {
            let (target, location) = (invoke.normal_dest(rewriter), terminator.location(rewriter));
            let edge = rewriter.create_block(self.region, []);
            rewriter.move_block(edge, self.region, block.next(rewriter));
            rewriter.set_location(location).create(BrOp::build(target, std::mem::take(&mut operands[0])));
            rewriter.set_successor(terminator, 0, edge);
        }
        if let Some(branch) = terminator.interface::<AnyBranch>(rewriter) {
            branch.set_successor_operands(rewriter, operands);
        }
    }

    fn repair_debug_ops(&mut self) {
        let (dominance, ir) = (Dominance::new(), &**self.rewriter);
        let mut broken = std::mem::take(&mut self.debug_ops);
        broken.retain(|&op| !dominance.value_dominates(ir, op.operand(ir, 0), op));
        for op in broken {
            let (value, ir) = (op.operand(self.rewriter, 0), &**self.rewriter);
            match value.defining_op(ir).filter(|definer| !definer.has_trait::<Terminator>(ir)) {
                // A declaration holds wherever it stands.
                Some(definer) if op.is::<DbgDeclareOp>(ir) => self.rewriter.move_op(op, InsertPoint::After(definer)),
                _ => {
                    let poison = self.materialize(value.ty(ir), Constant::Poison);
                    self.rewriter.set_operand(op, 0, poison);
                }
            }
        }
    }

    /// Code that cannot be reached need not obey dominance, and may even use its own results.
    fn erase_unreachable(&mut self, is_reachable: &[bool]) -> Parsed<()> {
        let ir = &**self.rewriter;
        let dead = || self.blocks.iter().zip(is_reachable).filter(|(_, is_live)| !**is_live).map(|(info, _)| info);
        let blocks: Vec<Block> = dead().map(|info| info.block).collect();
        let is_dead: HashSet<Block> = blocks.iter().copied().collect();
        for info in dead() {
            let values = info.block.arguments(ir).chain(info.block.ops(ir).flat_map(|op| op.results(ir)));
            let mut users = values.flat_map(|value| value.users(ir));
            if users.any(|user| user.block(ir).is_some_and(|block| !is_dead.contains(&block))) {
                return Err(fault(info.offset, "this block cannot be reached, but code that can uses its values"));
            }
        }
        let tags: Vec<u32> = dead().filter_map(|info| info.tag).collect();
        self.rewriter.erase_blocks(&blocks);
        for tag in tags {
            self.rewriter.create_block(self.region, []);
            self.tag_block(Some(tag));
            self.rewriter.create(UnreachableOp::build());
        }
        Ok(())
    }
}

impl<'a> Deref for Body<'_, '_, 'a> {
    type Target = Reader<'a>;

    #[inline]
    fn deref(&self) -> &Reader<'a> {
        self.reader
    }
}

impl DerefMut for Body<'_, '_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.reader
    }
}
