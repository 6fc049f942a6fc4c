//! What follows from the decisions of one function: which threads reach each node, which edge they take into it, and
//! whether they leave a loop together.

use std::ops::Range;

use super::acyclic::Acyclic;
use super::dependences::{Cell, Dependences, Kind};
use super::flow::{Chooser, ENTRY, Edge};
use super::report::Reason;
use super::tree::{Lists, Tree};
use crate::ir::unit::NONE;

/// Some edges into a node that are all the ways out of a subtree of the dominator tree.
struct Funnel {
    target: u32,
    /// Their places among the arrivals.
    edges: Range<usize>,
    /// What chooses among them.
    choice: Cell,
}

/// How threads leave the nodes that one node dominates.
#[derive(Clone, Copy)]
struct Subtree {
    /// Two of the nodes that they can go to, those highest in the tree.
    targets: [u32; 2],
    /// How many of the node's own edges and of its children lead out.
    ways: u32,
    /// What chooses the target in the last of those, and in all the children.
    last_choice: Cell,
    all_choices: Cell,
}

pub(super) struct Control {
    pub(super) graph: Acyclic,
    /// The cell of the first node's control. Those of the others follow.
    first_control: Cell,
    /// By node: what chooses among the edges that leave it.
    decisions: Vec<Cell>,
    /// By loop: whether threads leave it on the same trip, and whether they do so for all those around it too.
    exits: Vec<Cell>,
    all_exits: Vec<Cell>,
    /// The edges that threads take into each node, in the dominator tree's order.
    arrivals: Lists<Edge>,
    /// By node: what chooses among its arrivals, other than within a funnel.
    joins: Vec<Cell>,
    funnels: Lists<Funnel>,
}

impl Control {
    /// `entry` is the control under which the function is called, and `condition` gives what a chooser goes by.
    pub(super) fn new(
        graph: Acyclic,
        entry: Cell,
        returns_values: bool,
        cells: &mut Dependences,
        mut condition: impl FnMut(Chooser, &mut Dependences) -> Option<(Cell, crate::Op)>,
    ) -> Self {
        let (count, loop_count) = (graph.node_count() as usize, graph.loops.len());
        let (places, first_exit) = (places_in(&graph.dominators, count), cells.add_cells(loop_count));
        let mut arrivals: Vec<_> = (0..count as u32).flat_map(|node| graph.incoming.get(node)).copied().collect();
        arrivals.retain(|edge| edge.source != NONE);
        arrivals.sort_by_key(|edge| places[edge.from as usize].start);
        let mut control = Self {
            first_control: cells.add_cells(count),
            decisions: vec![NONE; count],
            exits: (first_exit..).take(loop_count).collect(),
            all_exits: vec![NONE; loop_count],
            arrivals: Lists::new(count, arrivals, |edge| edge.to),
            joins: vec![NONE; count],
            funnels: Lists::new(0, [], |_| 0),
            graph,
        };
        let post_dominators = post_dominators(&control.graph);
        for node in 0..count as u32 {
            let (around, meeting) = (control.graph.loop_around(node), post_dominators.parent(node));
            if control.graph.outgoing.get(node).len() > 1
                && let Some((condition, op)) = condition(control.graph.choosers[node as usize], cells)
            {
                let reason = if around.contains(meeting) { Reason::Branch(op) } else { Reason::LoopExit(op) };
                control.decisions[node as usize] = cells.add_cells(1);
                cells.add_with(condition, control.decisions[node as usize], Kind::Within, Some(reason));
            }
        }
        control.find_exits(&post_dominators, cells);
        control.find_controls(&post_dominators, entry, cells);
        control.find_joins(&places, returns_values, cells);
        control
    }

    /// Which threads reach a node together.
    pub(super) fn at(&self, node: u32) -> Cell {
        self.first_control + node
    }

    /// Whether the threads that are together at `user` last ran `maker` together.
    pub(super) fn between(&self, maker: u32, user: u32) -> Cell {
        let (graph, inner) = (&self.graph, self.graph.loop_number(maker));
        let holds_user = |number: u32| graph.loops[number as usize].contains(user);
        match holds_user(graph.nest.parent(inner)) {
            true if holds_user(inner) => NONE,
            true => self.exits[inner as usize],
            false => self.all_exits[inner as usize],
        }
    }

    /// If a node is in a tangle, whether threads go round that in step. If they do not, nothing is known in it.
    pub(super) fn tangle_at(&self, node: u32) -> Cell {
        let around = self.graph.loop_around(node);
        if around.is_tangle { self.decisions[around.header as usize] } else { NONE }
    }

    pub(super) fn arrivals(&self, node: u32) -> &[Edge] {
        self.arrivals.get(node)
    }

    /// What chooses among `values`, of which each arrival at `node` brings one. `None` differs from all.
    pub(super) fn choice_among(&self, node: u32, values: &[Option<Cell>], cells: &mut Dependences) -> Cell {
        // The places where an arrival brings something else than the one before it.
        let changes = values.windows(2).enumerate().filter(|(_, pair)| pair[0].is_none() || pair[0] != pair[1]);
        let changes: Vec<usize> = changes.map(|(index, _)| index + 1).collect();
        if changes.is_empty() {
            return NONE;
        }
        let differs = |funnel: &&Funnel| {
            let next = changes.get(changes.partition_point(|&change| change <= funnel.edges.start));
            next.is_some_and(|&change| change < funnel.edges.end)
        };
        let funnels = self.funnels.get(node).iter().filter(differs).map(|funnel| funnel.choice);
        cells.least(funnels.chain([self.joins[node as usize]]))
    }

    /// Threads leave a loop on different trips if they part in it, and need not meet before its latch.
    fn find_exits(&mut self, post_dominators: &Tree, cells: &mut Dependences) {
        let graph = &self.graph;
        for (number, each) in graph.loops.iter().enumerate().skip(1) {
            let outer = self.all_exits[graph.nest.parent(number as u32) as usize];
            self.all_exits[number] = cells.least([self.exits[number], outer]);
            self.decisions[each.latch as usize] = self.exits[number];
            if each.is_tangle {
                self.decisions[each.header as usize] = cells.add_cells(1);
                cells.add(self.decisions[each.header as usize], self.exits[number]);
            }
        }
        for node in 0..graph.node_count() {
            let inner = graph.loop_number(node);
            let number = if graph.loop_around(node).latch == node { graph.nest.parent(inner) } else { inner } as usize;
            if !graph.loops[number].contains(post_dominators.parent(node)) {
                cells.add(self.decisions[node as usize], self.exits[number]);
            }
        }
    }

    /// A decision controls the nodes from each of its targets up the post-dominator tree to its own parent. Each node
    /// has a cell for the path up to its jump, so that a long path costs few dependences.
    fn find_controls(&self, tree: &Tree, entry: Cell, cells: &mut Dependences) {
        let first_path = cells.add_cells(self.graph.node_count() as usize);
        for node in 0..self.graph.node_count() {
            let (path, parent) = (first_path + node, tree.parent(node));
            for source in [entry, path, self.all_exits[self.graph.loop_number(node) as usize]] {
                cells.add(source, self.at(node));
            }
            if tree.jump(node) != parent {
                cells.add(path, first_path + parent);
                cells.add(path, first_path + tree.jump(parent));
            }
            let edges = self.graph.outgoing.get(node);
            let taken =
                if edges.len() > 1 { cells.least([self.decisions[node as usize], self.at(node)]) } else { NONE };
            for mut at in edges.iter().map(|edge| edge.to) {
                while at != parent {
                    // A jump is taken unless it would pass the place where the paths meet.
                    let fits = tree.depth(tree.jump(at)) >= tree.depth(parent);
                    cells.add(taken, if fits { first_path + at } else { self.at(at) });
                    at = if fits { tree.jump(at) } else { tree.parent(at) };
                }
            }
        }
    }

    /// The edge into a node is chosen by its dominator, and by the ways out of those of its siblings in the dominator
    /// tree that lead to it.
    fn find_joins(&mut self, places: &[Range<u32>], returns_values: bool, cells: &mut Dependences) {
        let choices = self.find_choices(places, returns_values, cells);
        let (graph, tree) = (&self.graph, &self.graph.dominators);
        for node in (0..graph.node_count()).filter(|&node| graph.incoming.get(node).len() > 1) {
            let dominator = tree.parent(node);
            let sources = graph.incoming.get(node).iter().filter(|edge| edge.from != dominator);
            let siblings = sources.map(|edge| tree.ancestor(edge.from, tree.depth(node)) as usize);
            let earlier = siblings.flat_map(|sibling| [choices[sibling], self.joins[sibling]]);
            self.joins[node as usize] = cells.least(earlier.chain([self.decisions[dominator as usize]]));
        }
        for tangle in graph.loops.iter().filter(|each| each.is_tangle) {
            for node in [tangle.entrance, tangle.latch] {
                let choice = self.choice_among(node, &vec![None; self.arrivals(node).len()], cells);
                cells.add(choice, self.decisions[tangle.header as usize]);
            }
        }
    }

    /// By node: what chooses the target for which threads leave its subtree. Also finds the funnels.
    fn find_choices(&mut self, places: &[Range<u32>], returns_values: bool, cells: &mut Dependences) -> Vec<Cell> {
        let (graph, tree, count) = (&self.graph, &self.graph.dominators, self.graph.node_count() as usize);
        let mut subtrees = vec![Subtree { targets: [NONE; 2], ways: 0, last_choice: NONE, all_choices: NONE }; count];
        let (mut choices, mut funnels) = (vec![NONE; count], Vec::new());
        let depth = |node: u32| if node == NONE { NONE } else { tree.depth(node) };
        // An edge leaves the subtree of `node` just if its target is no deeper than that. Two targets are enough to tell
        // one from several, and the highest stay outside the longest as the subtrees grow.
        let add_way = |subtree: &mut Subtree, node: u32, targets: [u32; 2], choice: Cell| {
            if depth(targets[0]) <= depth(node) {
                subtree.ways += 1;
                subtree.last_choice = choice;
            }
            for target in targets.into_iter().filter(|&target| depth(target) <= depth(node)) {
                if depth(target) < depth(subtree.targets[1]) && target != subtree.targets[0] {
                    subtree.targets[1] = target;
                    subtree.targets.sort_by_key(|&target| depth(target));
                }
            }
        };
        // Children have higher numbers, so each subtree is whole before it is added to its parent's.
        for node in (ENTRY + 1..count as u32).rev() {
            let mut subtree = subtrees[node as usize];
            // Threads that return nothing have no effect on what the others compute.
            for edge in graph.outgoing.get(node).iter().filter(|edge| returns_values || edge.to as usize != count - 1) {
                add_way(&mut subtree, node, [edge.to, NONE], NONE);
            }
            let choice = match subtree.ways {
                0 | 1 => subtree.last_choice,
                _ => cells.least([self.decisions[node as usize], subtree.all_choices]),
            };
            match subtree.targets {
                // With one target, the choice is only among edges. It matters just to values that differ between them.
                [target, NONE] if choice != NONE => {
                    let place =
                        |bound| self.arrivals(target).partition_point(|edge| places[edge.from as usize].start < bound);
                    let edges = place(places[node as usize].start)..place(places[node as usize].end);
                    funnels.extend((edges.len() > 1).then_some(Funnel { target, edges, choice }));
                }
                _ => choices[node as usize] = choice,
            }
            let parent = &mut subtrees[tree.parent(node) as usize];
            parent.all_choices = cells.least([parent.all_choices, choices[node as usize]]);
            add_way(parent, tree.parent(node), subtree.targets, choices[node as usize]);
        }
        self.funnels = Lists::new(count, funnels, |funnel| funnel.target);
        choices
    }
}

fn post_dominators(graph: &Acyclic) -> Tree {
    let mut tree = Tree::new(graph.node_count() as usize);
    for node in (0..graph.node_count()).rev() {
        let targets = graph.outgoing.get(node).iter().map(|edge| edge.to);
        if let Some(parent) = targets.reduce(|first, second| tree.common_ancestor(first, second)) {
            tree.attach(node, parent);
        }
    }
    tree
}

/// By node: the places of it and its descendants in a pre-order of a tree whose parents have the lower numbers.
fn places_in(tree: &Tree, count: usize) -> Vec<Range<u32>> {
    let (mut places, mut next_free) = (vec![0..1; count], vec![1; count]);
    // At first each range holds only the size of the subtree.
    (1..count).rev().for_each(|node| places[tree.parent(node as u32) as usize].end += places[node].end);
    for node in 1..count {
        let (parent, size) = (tree.parent(node as u32) as usize, places[node].end);
        let start = next_free[parent];
        places[node] = start..start + size;
        next_free[parent] = start + size;
        next_free[node] = start + 1;
    }
    places
}
