//! Replacing each block argument that gets only one value other than itself.
//!
//! An argument stays as long as two different values go to it. So only those two are watched, and each other value is
//! dropped for good once it is seen to repeat one.

use std::ops::Range;

use hashbrown::HashMap;

use super::branch_of;
use crate::analysis::DominatorTree;
use crate::interfaces::AnyBranch;
use crate::rewrite::dead_code::drop_successor_operands;
use crate::{Block, Ir, Rewriter, Value};

pub(super) fn replace_uniform_arguments(rewriter: &mut Rewriter<'_>, tree: &DominatorTree) {
    let mut graph = Graph::new(rewriter, tree);
    let replaced = graph.solve();
    let (mut marked, mut blocks) = (HashMap::<Block, Vec<bool>>::new(), Vec::new());
    // Uses move at the end, since in a nest of loops each would otherwise move once for each level.
    for node in replaced {
        let argument = graph.nodes[node].argument;
        let block = argument.argument_of(rewriter).expect("each node is an argument");
        let marks = marked.entry(block).or_insert_with(|| {
            blocks.push(block);
            vec![false; block.arguments(rewriter).len()]
        });
        marks[argument.index(rewriter)] = true;
        let replacement = match graph.last_replacement(Source::Node(node)) {
            Source::Node(other) => graph.nodes[other].argument,
            Source::Other(value) => value,
        };
        rewriter.replace_all_uses(argument, replacement);
    }
    drop_successor_operands(rewriter, &blocks, &marked);
    for block in blocks {
        rewriter.erase_arguments(block, |index| marked[&block][index]);
    }
}

/// A value that goes to an argument.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Node(usize),
    Other(Value),
}

/// An argument of a block whose edges are all known.
struct Node {
    argument: Value,
    /// Its part of [`Graph::incoming`].
    incoming: Range<usize>,
    replacement: Option<Source>,
    /// The last of its entries in [`Graph::watches`].
    last_watch: Option<usize>,
    is_pending: bool,
}

/// Says that `watcher` needs another look once a node is replaced.
struct Watch {
    watcher: usize,
    previous: Option<usize>,
}

struct Graph {
    /// In the order of the dominator tree.
    nodes: Vec<Node>,
    incoming: Vec<Source>,
    watches: Vec<Watch>,
}

impl Graph {
    fn new(ir: &Ir, tree: &DominatorTree) -> Self {
        let mut graph = Self { nodes: Vec::new(), incoming: Vec::new(), watches: Vec::new() };
        let mut first_nodes = vec![None; tree.blocks().len()];
        for (position, block) in tree.blocks().enumerate().skip(1) {
            if block.arguments(ir).is_empty()
                || block.uses(ir).any(|edge| edge.op().interface::<AnyBranch>(ir).is_none())
            {
                continue;
            }
            first_nodes[position] = Some(graph.nodes.len());
            let edge_count = block.uses(ir).count();
            for argument in block.arguments(ir) {
                let start = graph.incoming.len();
                graph.incoming.resize(start + edge_count, Source::Node(graph.nodes.len()));
                let incoming = start..start;
                graph.nodes.push(Node { argument, incoming, replacement: None, last_watch: None, is_pending: true });
            }
        }
        if graph.nodes.is_empty() {
            return graph;
        }
        let first_node = |block: Block| first_nodes[tree.position(block)?];
        let passes_values = |branch: &AnyBranch| branch.successors(ir).any(|next| first_node(next).is_some());
        for branch in tree.blocks().filter_map(|block| branch_of(ir, block)).filter(passes_values) {
            for (successor, operands) in branch.successors(ir).zip(branch.successor_operands(ir)) {
                let Some(first) = first_node(successor) else { continue };
                for (node, operand) in graph.nodes[first..].iter_mut().zip(branch.operands(ir).slice(operands)) {
                    graph.incoming[node.incoming.end] = match operand.argument_of(ir).and_then(first_node) {
                        Some(first) => Source::Node(first + operand.index(ir)),
                        None => Source::Other(operand),
                    };
                    node.incoming.end += 1;
                }
            }
        }
        graph
    }

    /// Returns the nodes that get a replacement.
    fn solve(&mut self) -> Vec<usize> {
        let (mut pending, mut replaced): (Vec<_>, _) = ((0..self.nodes.len()).rev().collect(), Vec::new());
        while let Some(node) = pending.pop() {
            self.nodes[node].is_pending = false;
            match self.different_sources(node) {
                [Some(only), None] => {
                    self.nodes[node].replacement = Some(only);
                    replaced.push(node);
                    let mut next = self.nodes[node].last_watch.take();
                    while let Some(&Watch { watcher, previous }) = next.map(|watch| &self.watches[watch]) {
                        let watching = &mut self.nodes[watcher];
                        if watching.replacement.is_none() && !std::mem::replace(&mut watching.is_pending, true) {
                            pending.push(watcher);
                        }
                        next = previous;
                    }
                }
                sources => {
                    for source in sources {
                        let Some(Source::Node(watched)) = source else { continue };
                        let previous = self.nodes[watched].last_watch.replace(self.watches.len());
                        self.watches.push(Watch { watcher: node, previous });
                    }
                }
            }
        }
        replaced
    }

    /// Up to two of the values that go to a node, other than itself.
    fn different_sources(&mut self, node: usize) -> [Option<Source>; 2] {
        let mut first = None;
        for index in self.nodes[node].incoming.clone() {
            let source = self.last_replacement(self.incoming[index]);
            match first {
                _ if source == Source::Node(node) => {}
                None => first = Some(source),
                Some(first) if first == source => {}
                Some(first) => {
                    self.incoming[index - 1] = first;
                    self.nodes[node].incoming.start = index - 1;
                    return [Some(first), Some(source)];
                }
            }
        }
        [first, None]
    }

    /// Follows a chain of replacements to its end, and halves it on the way.
    fn last_replacement(&mut self, mut source: Source) -> Source {
        while let Source::Node(node) = source
            && let Some(next) = self.nodes[node].replacement
        {
            source = match next {
                Source::Node(next_node) => self.nodes[next_node].replacement.unwrap_or(next),
                Source::Other(_) => next,
            };
            self.nodes[node].replacement = Some(source);
        }
        source
    }
}
