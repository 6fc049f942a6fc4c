//! Dominance against its definition: `a` dominates `b` if removing `a` cuts every path to `b`.

use fastrand::Rng;
use stratir::OpKind;
use stratir::analysis::{Dominance, DominatorTree, PostDominance};
use stratir::prelude::*;

use crate::toy::*;

fn reached(edges: &[Vec<usize>], roots: &[usize], removed: Option<usize>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; edges.len()], roots.to_vec());
    while let Some(node) = pending.pop() {
        if Some(node) != removed && !std::mem::replace(&mut seen[node], true) {
            pending.extend(&edges[node]);
        }
    }
    seen
}

fn check_tree(tree: &DominatorTree, blocks: &[Block], edges: &[Vec<usize>], roots: &[usize]) {
    let (nodes, reachable) = (0..blocks.len(), reached(edges, roots, None));
    let without: Vec<_> = nodes.clone().map(|node| reached(edges, roots, Some(node))).collect();
    for b in nodes.clone() {
        assert_eq!(tree.is_reachable(blocks[b]), reachable[b]);
        for a in nodes.clone() {
            assert_eq!(tree.dominates(blocks[a], blocks[b]), !without[a][b], "{a} and {b} in {edges:?}");
        }
        let strict: Vec<_> = nodes.clone().filter(|&a| reachable[b] && a != b && !without[a][b]).collect();
        let nearest = strict.iter().find(|&&a| strict.iter().all(|&other| !without[other][a]));
        assert_eq!(tree.immediate_dominator(blocks[b]), nearest.map(|&a| blocks[a]));
    }
}

pub fn check_dominators(ir: &Ir, region: Region, edges: &[Vec<usize>]) {
    if !edges.is_empty() {
        check_tree(&DominatorTree::new(ir, region), &region.blocks(ir).collect::<Vec<_>>(), edges, &[0]);
    }
}

fn check_post_dominators(ir: &Ir, region: Region, edges: &[Vec<usize>]) {
    let (tree, blocks, nodes) =
        (DominatorTree::reversed(ir, region), region.blocks(ir).collect::<Vec<_>>(), 0..edges.len());
    let reversed: Vec<Vec<_>> =
        nodes.clone().map(|to| nodes.clone().filter(|&from| edges[from].contains(&to)).collect()).collect();
    let reach: Vec<_> = nodes.clone().map(|node| reached(edges, &[node], None)).collect();
    // Any one block may stand for a loop that leads nowhere else, so the tree is asked which it chose.
    let is_final = |a: usize| nodes.clone().all(|b| !reach[a][b] || reach[b][a]);
    let roots: Vec<_> =
        nodes.clone().filter(|&a| is_final(a) && tree.immediate_dominator(blocks[a]).is_none()).collect();
    assert!(roots.iter().all(|&a| roots.iter().all(|&b| a == b || !reach[a][b])), "{edges:?}");
    check_tree(&tree, &blocks, &reversed, &roots);
}

#[test]
fn random_graphs_as_their_edges_change() {
    for seed in 0..300 {
        let ((mut ir, module), mut random) = (parse("toy.func @f {}"), Rng::with_seed(seed));
        let (region, rewriter) = (first::<FuncOp>(&ir, module).body(&ir), &mut Rewriter::new(&mut ir));
        let blocks: Vec<_> = (0..2 + random.usize(..12)).map(|_| rewriter.create_block(region, [])).collect();
        let mut edges = Vec::new();
        for &block in &blocks {
            let count = random.choice([0, 1, 1, 2, 2, 2, 3]).unwrap();
            let targets: Vec<_> = (0..count).map(|_| random.usize(..blocks.len())).collect();
            let branch = OpState::new(rewriter, OpKind::named(rewriter, "any.br"));
            rewriter
                .set_insertion_point(InsertPoint::End(block))
                .create(branch.successors(targets.iter().map(|&to| blocks[to])));
            edges.push(targets);
        }
        for _ in 0..4 {
            check_dominators(rewriter, region, &edges);
            check_post_dominators(rewriter, region, &edges);
            let (from, to) = (random.usize(..blocks.len()), random.usize(..blocks.len()));
            if let Some(edge) = edges[from].first_mut() {
                *edge = to;
                rewriter.set_successor(blocks[from].last_op(rewriter).unwrap(), 0, blocks[to]);
            }
        }
    }
}

#[test]
fn across_nested_regions() {
    let (ir, module) = function("%a = toy.add %x, %y : i32\ntoy.scope {\n%b = toy.twice %a\n}\ntoy.return");
    let (add, twice, exit): (AddOp, TwiceOp, ReturnOp) = (first(&ir, module), first(&ir, module), first(&ir, module));
    let (before, after) = (Dominance::new(), PostDominance::new());
    assert!(before.value_dominates(&ir, add.sum(&ir), *twice) && before.value_dominates(&ir, add.lhs(&ir), *twice));
    assert!(!before.value_dominates(&ir, add.sum(&ir), *add) && !before.value_dominates(&ir, twice.result(&ir), *exit));
    assert!(after.op_post_dominates(&ir, *exit, *twice) && !after.op_post_dominates(&ir, *twice, *add));
}
