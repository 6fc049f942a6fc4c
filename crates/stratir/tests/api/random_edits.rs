//! Seeded random edits, made both to the IR and to a plain model of it. The IR need not be valid.

use fastrand::Rng;
use stratir::builtin::{ModuleOp, StringAttr};
use stratir::prelude::*;
use stratir::{Mapping, OpKind};

use crate::model::{Contents, Model, OpModel};
use crate::toy::*;

struct Editor<'a> {
    rewriter: Rewriter<'a>,
    model: Model,
    random: Rng,
    functions: Vec<Op>,
    names: Vec<StringAttr>,
    ty: Type,
}

/// Makes an edit among these contents of one function, unless they offer no chance to.
type Edit<'a> = fn(&mut Editor<'a>, &Contents) -> Option<()>;

impl<'a> Editor<'a> {
    const EDITS: [Edit<'a>; 22] = [
        Self::create,
        Self::create,
        Self::create,
        Self::create,
        Self::erase,
        Self::replace,
        Self::move_op,
        Self::set_operand,
        Self::set_operands,
        Self::set_successor,
        Self::rename,
        Self::create_block,
        Self::move_block,
        Self::split_block,
        Self::merge_block,
        Self::erase_block,
        Self::change_arguments,
        Self::clone_op,
        Self::clone_blocks,
        Self::transfer,
        Self::swap_regions,
        Self::edit_functions,
    ];

    fn some<T: Copy>(&mut self, items: &[T], most: usize) -> Vec<T> {
        (0..self.random.usize(..most + 1)).filter_map(|_| self.random.choice(items).copied()).collect()
    }

    fn function(&mut self) -> Contents {
        let mut contents = self.model.contents(&[self.random.choice(&self.functions).copied().unwrap()], &[]);
        contents.ops.remove(0);
        contents
    }

    fn point(&mut self, all: &Contents) -> Option<InsertPoint> {
        Some(match self.random.usize(..4) {
            0 => InsertPoint::Before(self.random.choice(&all.ops).copied()?),
            1 => InsertPoint::After(self.random.choice(&all.ops).copied()?),
            2 => InsertPoint::Start(self.random.choice(&all.blocks).copied()?),
            _ => InsertPoint::End(self.random.choice(&all.blocks).copied()?),
        })
    }

    fn op_with_contents(&mut self, all: &Contents) -> Option<(Op, Contents)> {
        self.random.choice(&all.ops).copied().map(|op| (op, self.model.contents(&[op], &[])))
    }

    fn block_with_contents(&mut self, all: &Contents) -> Option<(Block, Contents)> {
        self.random.choice(&all.blocks).copied().map(|block| (block, self.model.contents(&[], &[block])))
    }

    fn add(&mut self, op: Op, operands: Vec<Value>, successors: Vec<Block>) {
        let (results, regions) = (op.results(&self.rewriter).to_vec(), op.regions(&self.rewriter).collect::<Vec<_>>());
        self.model.regions.extend(regions.iter().map(|&region| (region, Vec::new())));
        assert!(self.model.ops.insert(op, OpModel { operands, successors, results, regions, symbol: None }).is_none());
    }

    fn create(&mut self, all: &Contents) -> Option<()> {
        let point = self.point(all)?;
        let siblings = self.model.regions[&self.model.block_place(self.model.locate(point).0).0].clone();
        let (operands, successors) = (self.some(&all.values, 2), self.some(&siblings, 2));
        let (name, regions) =
            self.random.choice([(ModuleOp::NAME, 1), ("any.op", 2), ("any.op", 0), ("any.op", 0), ("any.op", 0)])?;
        let state = OpState::new(&self.rewriter, OpKind::named(&self.rewriter, name)).regions(regions);
        let state =
            state.operands(operands.clone()).successors(successors.clone()).result_types(self.some(&[self.ty], 2));
        let op = self.rewriter.set_insertion_point(point).create(state);
        self.add(op, operands, successors);
        self.model.link(&[op], point);
        Some(())
    }

    fn erase(&mut self, all: &Contents) -> Option<()> {
        let (op, inside) = self.op_with_contents(all).filter(|(_, inside)| !self.model.is_used_outside(inside))?;
        self.rewriter.erase(op);
        self.model.unlink(op);
        self.model.forget(&self.rewriter, &inside);
        Some(())
    }

    fn replace(&mut self, all: &Contents) -> Option<()> {
        let (op, inside) = self.op_with_contents(all).filter(|(_, inside)| inside.blocks.is_empty())?;
        let new = self.random.choice(&all.values).copied().filter(|value| !inside.values.contains(value))?;
        self.rewriter.replace(op, vec![new; inside.values.len()]);
        inside.values.iter().for_each(|&old| self.model.replace_uses(old, new));
        self.model.unlink(op);
        self.model.forget(&self.rewriter, &inside);
        Some(())
    }

    fn move_op(&mut self, all: &Contents) -> Option<()> {
        let ((op, inside), point) = (self.op_with_contents(all)?, self.point(all)?);
        (!inside.blocks.contains(&self.model.locate(point).0)).then(|| self.rewriter.move_op(op, point))?;
        if point != InsertPoint::Before(op) && point != InsertPoint::After(op) {
            self.model.unlink(op);
            self.model.link(&[op], point);
        }
        Some(())
    }

    fn set_operand(&mut self, all: &Contents) -> Option<()> {
        let (op, value, index) =
            (self.random.choice(&all.ops).copied()?, self.random.choice(&all.values).copied()?, self.random.usize(..2));
        *self.model.op(op).operands.get_mut(index)? = value;
        self.rewriter.set_operand(op, index, value);
        Some(())
    }

    fn set_operands(&mut self, all: &Contents) -> Option<()> {
        let most = self.random.choice([1, 2, 3, 3, 40])?;
        let (op, values) = (self.random.choice(&all.ops).copied()?, self.some(&all.values, most));
        self.rewriter.set_operands(op, values.clone());
        self.model.op(op).operands = values;
        Some(())
    }

    fn set_successor(&mut self, all: &Contents) -> Option<()> {
        let (op, block, index) =
            (self.random.choice(&all.ops).copied()?, self.random.choice(&all.blocks).copied()?, self.random.usize(..2));
        *self.model.op(op).successors.get_mut(index)? = block;
        self.rewriter.set_successor(op, index, block);
        Some(())
    }

    fn rename(&mut self, all: &Contents) -> Option<()> {
        let (op, name) = (
            self.random.choice(&all.ops).copied()?,
            self.random.choice(&self.names).copied().filter(|_| self.random.usize(..5) > 0),
        );
        match name {
            Some(name) => self.rewriter.set_attribute(op, "sym_name", name),
            None => _ = self.rewriter.remove_attribute(op, "sym_name"),
        }
        self.model.op(op).symbol = name;
        Some(())
    }

    fn create_block(&mut self, all: &Contents) -> Option<()> {
        let (region, types) = (self.random.choice(&all.regions).copied()?, self.some(&[self.ty], 2));
        let block = self.rewriter.create_block(region, types);
        self.model.block(block).arguments = block.arguments(&self.rewriter).to_vec();
        self.model.region(region).push(block);
        Some(())
    }

    fn move_block(&mut self, all: &Contents) -> Option<()> {
        let (block, inside) = self.block_with_contents(all)?;
        let region = self.random.choice(&all.regions).copied().filter(|region| !inside.regions.contains(region))?;
        let before = self.random.choice(self.model.region(region)).copied().filter(|&before| before != block);
        self.rewriter.move_block(block, region, before);
        self.model.unlink_block(block);
        let index = before.map_or(self.model.regions[&region].len(), |before| self.model.block_place(before).1);
        self.model.region(region).insert(index, block);
        Some(())
    }

    fn split_block(&mut self, all: &Contents) -> Option<()> {
        let point = self.point(all)?;
        let ((block, index), new) = (self.model.locate(point), self.rewriter.split_block(point));
        self.model.block(new).ops = self.model.block(block).ops.split_off(index);
        let (region, index) = self.model.block_place(block);
        self.model.region(region).insert(index + 1, new);
        Some(())
    }

    fn merge_block(&mut self, all: &Contents) -> Option<()> {
        let ((block, inside), point) = (self.block_with_contents(all)?, self.point(all)?);
        let old = self.model.block(block).clone();
        let new = self.random.choice(&all.values).copied().filter(|value| !old.arguments.contains(value))?;
        let is_target = self.model.ops.values().any(|op| op.successors.contains(&block));
        (!is_target && !inside.blocks.contains(&self.model.locate(point).0)).then_some(())?;
        self.rewriter.inline_block(block, point, &vec![new; old.arguments.len()]);
        old.arguments.iter().for_each(|&old| self.model.replace_uses(old, new));
        self.model.unlink_block(block);
        self.model
            .forget(&self.rewriter, &Contents { blocks: vec![block], values: old.arguments, ..Contents::default() });
        self.model.link(&old.ops, point);
        Some(())
    }

    fn erase_block(&mut self, all: &Contents) -> Option<()> {
        let (block, inside) =
            self.block_with_contents(all).filter(|(_, inside)| !self.model.is_used_outside(inside))?;
        self.rewriter.erase_blocks(&[block]);
        self.model.unlink_block(block);
        self.model.forget(&self.rewriter, &inside);
        Some(())
    }

    fn change_arguments(&mut self, all: &Contents) -> Option<()> {
        let block = self.random.choice(&all.blocks).copied()?;
        let is_unused = |value: &Value| !self.model.ops.values().any(|op| op.operands.contains(value));
        if let Some(unused) = self.model.blocks[&block].arguments.iter().position(is_unused) {
            self.rewriter.erase_arguments(block, |index| index == unused);
            assert!(!self.model.block(block).arguments.remove(unused).is_live(&self.rewriter));
        }
        let arguments = &mut self.model.block(block).arguments;
        let index = self.random.usize(..arguments.len() + 1);
        arguments.insert(index, self.rewriter.insert_argument(block, index, self.ty, Location::UNKNOWN));
        Some(())
    }

    fn clone_op(&mut self, all: &Contents) -> Option<()> {
        let (op, inside) = self.op_with_contents(all).filter(|(_, inside)| inside.ops.len() < 10)?;
        let (point, mut mapping) = (self.point(all)?, Mapping::new());
        let copy = self.rewriter.set_insertion_point(point).clone_op(op, &mut mapping);
        self.model.copy(&self.rewriter, &inside, &mapping);
        self.model.link(&[copy], point);
        Some(())
    }

    fn clone_blocks(&mut self, all: &Contents) -> Option<()> {
        let (from, to, mut mapping) =
            (self.random.choice(&all.regions).copied()?, self.random.choice(&all.regions).copied()?, Mapping::new());
        let inside = self.model.contents(&[], &self.model.regions[&from]);
        (inside.ops.len() + inside.blocks.len() < 10 && !inside.regions.contains(&to)).then_some(())?;
        let copies = self.rewriter.clone_blocks(from, to, None, &mut mapping);
        self.model.copy(&self.rewriter, &inside, &mapping);
        self.model.region(to).extend(copies);
        Some(())
    }

    fn transfer(&mut self, all: &Contents) -> Option<()> {
        let (op, inside) = self.op_with_contents(all).filter(|(_, inside)| !self.model.is_used_outside(inside))?;
        let (other, mut mapping) =
            (Some(self.function()).filter(|other| other.regions != all.regions)?, Mapping::new());
        let (point, value, block) = (
            self.point(&other)?,
            self.random.choice(&other.values).copied()?,
            self.random.choice(&other.blocks).copied()?,
        );
        all.values.iter().for_each(|&old| mapping.map_value(old, value));
        all.blocks.iter().for_each(|&old| mapping.map_block(old, block));
        let moved = self.rewriter.transfer(op, point, &mut mapping);
        self.model.copy(&self.rewriter, &inside, &mapping);
        self.model.unlink(op);
        self.model.forget(&self.rewriter, &inside);
        self.model.link(&[moved], point);
        Some(())
    }

    fn swap_regions(&mut self, all: &Contents) -> Option<()> {
        let owners: Vec<_> = all.ops.iter().copied().filter(|op| !self.model.ops[op].regions.is_empty()).collect();
        let (a, b) = (self.random.choice(&owners).copied()?, self.random.choice(&owners).copied()?);
        let holds = |a, b| self.model.contents(&[a], &[]).ops.contains(&b);
        let is_possible =
            !holds(a, b) && !holds(b, a) && self.model.ops[&a].regions.len() == self.model.ops[&b].regions.len();
        is_possible.then(|| self.swap(a, b))
    }

    fn swap(&mut self, a: Op, b: Op) {
        self.rewriter.swap_regions(a, b);
        let regions = self.model.op(a).regions.clone();
        self.model.op(a).regions = std::mem::replace(&mut self.model.op(b).regions, regions);
    }

    /// Replaces a function by its copy, and gives that the body of another.
    fn edit_functions(&mut self, _: &Contents) -> Option<()> {
        let (old, mut mapping) = (self.functions.remove(0), Mapping::new());
        let inside = self.model.contents(&[old], &[]);
        let new = self.rewriter.before(old).clone_op(old, &mut mapping);
        self.model.copy(&self.rewriter, &inside, &mapping);
        self.rewriter.erase(old);
        self.model.forget(&self.rewriter, &inside);
        self.swap(new, self.functions[0]);
        self.functions.push(new);
        Some(())
    }
}

#[test]
fn random_edits_agree_with_a_plain_model() {
    let mut made = Editor::EDITS.map(|_| 0);
    for seed in 0..16 {
        let (mut ir, module) = parse("");
        let (names, ty) = (["a", "b", "c"].map(|name| StringAttr::new(&ir, name)).to_vec(), i32_type(&ir));
        let (body, rewriter) = (module.body(&ir), Rewriter::new(&mut ir));
        let mut editor = Editor {
            rewriter,
            model: Model::default(),
            random: Rng::with_seed(seed),
            functions: Vec::new(),
            names,
            ty,
        };
        for name in [editor.names[0], editor.names[1]] {
            let function = *editor.rewriter.set_insertion_point(InsertPoint::End(body)).create(FuncOp::build(name));
            editor.add(function, Vec::new(), Vec::new());
            editor.functions.push(function);
        }
        for step in 0..500 {
            let (contents, edit) = (editor.function(), editor.random.usize(..made.len()));
            if Editor::EDITS[edit](&mut editor, &contents).is_some() {
                println!("seed {seed}, step {step}, edit {edit}");
                made[edit] += 1;
                editor.model.check(&editor.rewriter, &editor.names);
            }
        }
    }
    assert!(made.iter().all(|&count| count >= 10), "some edits were hardly tried: {made:?}");
}

#[test]
fn order_survives_many_insertions_at_one_place() {
    let (mut ir, module) = parse("%a = toy.const 1 : i32\n%b = toy.twice %a");
    let (body, one, anchor) = (module.body(&ir), int(&ir, 1), *first::<TwiceOp>(&ir, module));
    let (rewriter, points) = (
        &mut Rewriter::new(&mut ir),
        [InsertPoint::Start(body), InsertPoint::Before(anchor), InsertPoint::After(anchor)],
    );
    for &point in points.iter().cycle().take(6000) {
        rewriter.set_insertion_point(point).create(ConstOp::build(one));
    }
    assert!(body.ops(rewriter).is_sorted_by(|a, b| a.is_before_in_block(rewriter, *b)));
}
