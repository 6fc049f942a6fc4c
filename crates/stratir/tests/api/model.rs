//! The IR as plain lists, which is slow and plainly right, and its comparison with the real one.

use std::collections::HashMap;

use stratir::builtin::StringAttr;
use stratir::prelude::*;
use stratir::{Mapping, SymbolTable};

#[derive(Clone, Default)]
pub struct OpModel {
    pub operands: Vec<Value>,
    pub successors: Vec<Block>,
    pub results: Vec<Value>,
    pub regions: Vec<Region>,
    pub symbol: Option<StringAttr>,
}

#[derive(Clone, Default)]
pub struct BlockModel {
    pub arguments: Vec<Value>,
    pub ops: Vec<Op>,
}

#[derive(Default)]
pub struct Model {
    pub ops: HashMap<Op, OpModel>,
    pub blocks: HashMap<Block, BlockModel>,
    pub regions: HashMap<Region, Vec<Block>>,
}

/// All that is in an op or block, itself included, in a fixed order.
#[derive(Default)]
pub struct Contents {
    pub ops: Vec<Op>,
    pub blocks: Vec<Block>,
    pub regions: Vec<Region>,
    pub values: Vec<Value>,
}

impl Model {
    pub fn op(&mut self, op: Op) -> &mut OpModel {
        self.ops.get_mut(&op).unwrap()
    }

    pub fn block(&mut self, block: Block) -> &mut BlockModel {
        self.blocks.entry(block).or_default()
    }

    pub fn region(&mut self, region: Region) -> &mut Vec<Block> {
        self.regions.entry(region).or_default()
    }

    /// Where an op is in its block.
    pub fn place(&self, op: Op) -> (Block, usize) {
        self.blocks
            .iter()
            .find_map(|(&block, model)| Some((block, model.ops.iter().position(|&other| other == op)?)))
            .unwrap()
    }

    /// Where a block is in its region.
    pub fn block_place(&self, block: Block) -> (Region, usize) {
        self.regions
            .iter()
            .find_map(|(&region, blocks)| Some((region, blocks.iter().position(|&other| other == block)?)))
            .unwrap()
    }

    pub fn unlink(&mut self, op: Op) {
        let (block, index) = self.place(op);
        self.block(block).ops.remove(index);
    }

    pub fn unlink_block(&mut self, block: Block) {
        let (region, index) = self.block_place(block);
        self.region(region).remove(index);
    }

    pub fn locate(&self, point: InsertPoint) -> (Block, usize) {
        match point {
            InsertPoint::Before(op) => self.place(op),
            InsertPoint::After(op) => (self.place(op).0, self.place(op).1 + 1),
            InsertPoint::Start(block) => (block, 0),
            InsertPoint::End(block) => (block, self.blocks[&block].ops.len()),
            _ => unreachable!("the edits use only these points"),
        }
    }

    pub fn link(&mut self, ops: &[Op], point: InsertPoint) {
        let (block, index) = self.locate(point);
        self.block(block).ops.splice(index..index, ops.iter().copied());
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.ops
            .values_mut()
            .flat_map(|op| &mut op.operands)
            .filter(|value| **value == old)
            .for_each(|value| *value = new);
    }

    pub fn contents(&self, ops: &[Op], blocks: &[Block]) -> Contents {
        let mut all = Contents { ops: ops.to_vec(), blocks: blocks.to_vec(), ..Contents::default() };
        let (mut ops_done, mut blocks_done) = (0, 0);
        while ops_done < all.ops.len() || blocks_done < all.blocks.len() {
            for op in all.ops[std::mem::replace(&mut ops_done, all.ops.len())..].iter().map(|op| &self.ops[op]) {
                all.values.extend(&op.results);
                all.regions.extend(&op.regions);
                all.blocks.extend(op.regions.iter().flat_map(|region| &self.regions[region]));
            }
            for block in &all.blocks[std::mem::replace(&mut blocks_done, all.blocks.len())..] {
                all.values.extend(&self.blocks[block].arguments);
                all.ops.extend(&self.blocks[block].ops);
            }
        }
        all
    }

    pub fn is_used_outside(&self, inside: &Contents) -> bool {
        self.ops.iter().filter(|(op, _)| !inside.ops.contains(op)).any(|(_, op)| {
            op.operands.iter().any(|value| inside.values.contains(value))
                || op.successors.iter().any(|block| inside.blocks.contains(block))
        })
    }

    /// Drops what was erased, and checks that its handles died.
    pub fn forget(&mut self, ir: &Ir, gone: &Contents) {
        assert!(gone.ops.iter().all(|op| self.ops.remove(op).is_some() && !op.is_live(ir)));
        assert!(gone.blocks.iter().all(|block| self.blocks.remove(block).is_some() && !block.is_live(ir)));
        assert!(gone.regions.iter().all(|region| self.regions.remove(region).is_some() && !region.is_live(ir)));
        assert!(gone.values.iter().all(|value| !value.is_live(ir)));
    }

    /// Adds the copies that `mapping` names. Only the handles of their regions are read from the IR.
    pub fn copy(&mut self, ir: &Ir, originals: &Contents, mapping: &Mapping) {
        let values = |values: &[Value]| values.iter().map(|&value| mapping.value(value)).collect();
        let blocks = |blocks: &[Block]| blocks.iter().map(|&block| mapping.block(block)).collect();
        for &op in &originals.ops {
            let (old, regions) = (self.ops[&op].clone(), mapping.op(op).regions(ir).collect::<Vec<_>>());
            assert_eq!(old.regions.len(), regions.len());
            for (old, &new) in old.regions.iter().zip(&regions) {
                assert!(self.regions.insert(new, blocks(&self.regions[old])).is_none());
            }
            let (operands, results, successors) =
                (values(&old.operands), values(&old.results), blocks(&old.successors));
            assert!(
                self.ops.insert(mapping.op(op), OpModel { operands, successors, results, regions, ..old }).is_none()
            );
        }
        for &block in &originals.blocks {
            let old = &self.blocks[&block];
            let new = BlockModel {
                arguments: values(&old.arguments),
                ops: old.ops.iter().map(|&op| mapping.op(op)).collect(),
            };
            assert!(self.blocks.insert(mapping.block(block), new).is_none());
        }
    }

    pub fn check(&self, ir: &Ir, names: &[StringAttr]) {
        let (mut value_uses, mut block_uses) = (HashMap::<Value, usize>::new(), HashMap::<Block, usize>::new());
        for (&op, model) in &self.ops {
            assert_eq!((&op.operands(ir).to_vec(), &op.results(ir).to_vec()), (&model.operands, &model.results));
            assert_eq!((&op.successors(ir).collect(), &op.regions(ir).collect()), (&model.successors, &model.regions));
            assert!(model.regions.iter().all(|region| region.parent_op(ir) == op));
            assert!(
                model
                    .results
                    .iter()
                    .zip(0..)
                    .all(|(value, at)| value.defining_op(ir) == Some(op) && value.index(ir) == at)
            );
            for (index, &value) in model.operands.iter().enumerate() {
                assert!(value.uses(ir).any(|used| (used.op(), used.index()) == (op, index)));
                *value_uses.entry(value).or_default() += 1;
            }
            for (index, &block) in model.successors.iter().enumerate() {
                assert!(block.uses(ir).any(|used| (used.op(), used.index()) == (op, index)));
                *block_uses.entry(block).or_default() += 1;
            }
            if let Some(table) = SymbolTable::of(ir, op) {
                let members = self.regions[&model.regions[0]].first().map_or(&[][..], |block| &self.blocks[block].ops);
                for &name in names {
                    assert_eq!(
                        table.lookup(ir, name),
                        members.iter().copied().find(|op| self.ops[op].symbol == Some(name))
                    );
                }
            }
        }
        for (&block, model) in &self.blocks {
            assert_eq!((&block.ops(ir).collect(), &block.arguments(ir).to_vec()), (&model.ops, &model.arguments));
            assert!(block.ops(ir).rev().eq(model.ops.iter().rev().copied()));
            assert!(model.ops.iter().all(|op| op.block(ir) == Some(block)));
            assert!(model.ops.is_sorted_by(|a, b| a.is_before_in_block(ir, *b) && !b.is_before_in_block(ir, *a)));
            assert!(
                model
                    .arguments
                    .iter()
                    .zip(0..)
                    .all(|(value, at)| value.argument_of(ir) == Some(block) && value.index(ir) == at)
            );
            assert_eq!(block.uses(ir).count(), block_uses.get(&block).copied().unwrap_or(0));
        }
        let results = self.ops.values().flat_map(|op| &op.results);
        for value in results.chain(self.blocks.values().flat_map(|block| &block.arguments)) {
            assert_eq!(value.uses(ir).count(), value_uses.get(value).copied().unwrap_or(0));
        }
        for (&region, blocks) in &self.regions {
            assert_eq!(&region.blocks(ir).collect::<Vec<_>>(), blocks);
            assert!(region.blocks(ir).rev().eq(blocks.iter().rev().copied()));
            assert!(blocks.iter().all(|block| block.region(ir) == region));
            let edges = |block| {
                let targets = self.blocks[block].ops.last().into_iter().flat_map(|last| &self.ops[last].successors);
                targets.filter_map(|target| blocks.iter().position(|block| block == target)).collect()
            };
            crate::dominance::check_dominators(ir, region, &blocks.iter().map(edges).collect::<Vec<_>>());
        }
    }
}
