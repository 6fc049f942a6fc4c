//! Cutting the cycles of a function's graph, so that what is left shows one trip of each loop.
//!
//! A loop gets one node before its header, where the ways in meet, and one *latch*, where the ways back meet. The
//! latch then leads to wherever the loop can be left for, as a thread does that leaves on a later trip.
//!
//! A *tangle* is a largest set of nodes that all lead to each other, if a cycle in it has several entries. It becomes
//! one loop, with a new header that chooses where to go on.

use hashbrown::HashSet;

use super::flow::{Chooser, ENTRY, EXIT, Edge, FlowGraph};
use super::tree::{Lists, Sets, Tree};
use crate::ir::unit::NONE;

#[derive(Clone, Copy)]
pub(super) struct Loop {
    /// The only node outside that leads to the header.
    pub(super) entrance: u32,
    pub(super) header: u32,
    pub(super) latch: u32,
    pub(super) is_tangle: bool,
}

impl Loop {
    pub(super) fn contains(self, node: u32) -> bool {
        (self.header..=self.latch).contains(&node)
    }
}

/// Its nodes are numbered such that each edge leads to a later one, and those of each loop are adjacent.
pub(super) struct Acyclic {
    /// By node of the flow graph: its number here, if control can get there.
    pub(super) numbers: Vec<u32>,
    pub(super) choosers: Vec<Chooser>,
    pub(super) outgoing: Lists<Edge>,
    pub(super) incoming: Lists<Edge>,
    /// Each comes after the one around it. The first stands for the function.
    pub(super) loops: Vec<Loop>,
    pub(super) nest: Tree,
    innermost: Vec<u32>,
    pub(super) dominators: Tree,
}

impl Acyclic {
    pub(super) fn new(flow: &mut FlowGraph) -> Self {
        let unsorted = add_entrances_and_latches(flow);
        let (count, search) = (flow.choosers.len(), Search::new(flow));

        // The search enters a header before the rest of its loop, so the loop around each node is known by then.
        let whole_function = Loop { entrance: ENTRY, header: ENTRY, latch: EXIT, is_tangle: false };
        let (mut loops, mut nest) = (vec![whole_function], Tree::new(unsorted.len() + 1));
        let (headers, mut innermost) = (search.nesting().headers, vec![0; count]);
        let by_header = Lists::new(count, unsorted, |each| each.header);
        for &node in &search.order {
            let around = innermost.get(headers[node as usize] as usize).copied().unwrap_or(0);
            innermost[node as usize] = by_header.get(node).first().map_or(around, |&headed| {
                nest.attach(loops.len() as u32, around);
                loops.push(headed);
                loops.len() as u32 - 1
            });
        }

        // The only edges that lead back are now those from latches, so dropping them cuts every cycle.
        flow.edges.retain(|edge| search.is_reached(edge.from) && !search.is_ancestor(edge.to, edge.from));
        lead_latches_out(&mut flow.edges, &loops, &nest, &innermost);
        // Post-dominators need every path to end at the exit, even that of an endless loop.
        let mut is_dead_end = vec![true; count];
        flow.edges.iter().for_each(|edge| is_dead_end[edge.from as usize] = false);
        let dead_ends = search.order.iter().filter(|&&node| node != EXIT && is_dead_end[node as usize]);
        flow.edges.extend(dead_ends.map(|&node| idle_edge(node, EXIT)));

        let (order, mut numbers) = (sort(count, &flow.edges), vec![NONE; count]);
        order.iter().zip(0..).for_each(|(&node, number)| numbers[node as usize] = number);
        let number = |node: u32| numbers.get(node as usize).copied().unwrap_or(NONE);
        for edge in &mut flow.edges {
            (edge.from, edge.to, edge.source) = (number(edge.from), number(edge.to), number(edge.source));
        }
        for each in &mut loops {
            (each.entrance, each.header, each.latch) = (number(each.entrance), number(each.header), number(each.latch));
        }
        let incoming = Lists::new(order.len(), flow.edges.iter().copied(), |edge| edge.to);
        // With no cycles, the sources of a node have their dominators before it does.
        let mut dominators = Tree::new(order.len());
        for node in 1..order.len() as u32 {
            let sources = incoming.get(node).iter().map(|edge| edge.from);
            let dominator = sources.reduce(|first, second| dominators.common_ancestor(first, second));
            dominators.attach(node, dominator.unwrap_or(ENTRY));
        }
        Self {
            choosers: order.iter().map(|&node| flow.choosers[node as usize]).collect(),
            outgoing: Lists::new(order.len(), std::mem::take(&mut flow.edges), |edge| edge.from),
            innermost: order.iter().map(|&node| innermost[node as usize]).collect(),
            numbers,
            incoming,
            loops,
            nest,
            dominators,
        }
    }

    pub(super) fn node_count(&self) -> u32 {
        self.choosers.len() as u32
    }

    /// The number of the smallest loop around a node.
    pub(super) fn loop_number(&self, node: u32) -> u32 {
        self.innermost[node as usize]
    }

    pub(super) fn loop_around(&self, node: u32) -> Loop {
        self.loops[self.loop_number(node) as usize]
    }
}

/// An edge that no thread takes.
fn idle_edge(from: u32, to: u32) -> Edge {
    Edge { source: NONE, ..Edge::new(from, to) }
}

/// Adds the entrances, the latches, and the headers of tangles.
fn add_entrances_and_latches(flow: &mut FlowGraph) -> Vec<Loop> {
    let (count, search) = (flow.choosers.len(), Search::new(flow));
    flow.edges.retain(|edge| search.is_reached(edge.from));
    let (components, mut is_tangled) = (search.components(), vec![false; count]);
    search.nesting().tangled.into_iter().for_each(|header| is_tangled[components[header as usize] as usize] = true);
    let (mut loops, mut numbers, mut dispatched) = (Vec::<Loop>::new(), vec![NONE; count], HashSet::new());
    let mut is_header = vec![false; count];
    flow.edges.iter().for_each(|edge| is_header[edge.to as usize] |= search.is_ancestor(edge.to, edge.from));
    for index in 0..flow.edges.len() {
        let Edge { from, to, .. } = flow.edges[index];
        let (component, leads_back) = (components[to as usize], search.is_ancestor(to, from));
        let is_tangle = is_tangled[component as usize];
        // An edge is turned aside if it leads to a header, or into or back within a tangle. `key` stands for that loop.
        let key = match is_tangle {
            true if leads_back || components[from as usize] != component => component,
            false if is_header[to as usize] => to,
            _ => continue,
        };
        if numbers[key as usize] == NONE {
            let [entrance, latch] = [(); 2].map(|()| flow.add_node(Chooser::Nothing));
            let header = if is_tangle { flow.add_node(Chooser::Nothing) } else { to };
            flow.edges.extend([Edge::new(entrance, header), Edge::new(latch, header)]);
            numbers[key as usize] = loops.len() as u32;
            loops.push(Loop { entrance, header, latch, is_tangle });
        }
        let target = loops[numbers[key as usize] as usize];
        flow.edges[index].to = if leads_back { target.latch } else { target.entrance };
        if is_tangle && dispatched.insert(to) {
            flow.edges.push(Edge::new(target.header, to));
        }
    }
    loops
}

/// An edge that leaves several loops is repeated only at the outermost one's latch, to which the other latches lead.
fn lead_latches_out(edges: &mut Vec<Edge>, loops: &[Loop], nest: &Tree, innermost: &[u32]) {
    // By loop: the depth of the shallowest place that it is left for.
    let mut least_depths = vec![NONE; loops.len()];
    for index in 0..edges.len() {
        let (left, depth) = (innermost[edges[index].from as usize], nest.depth(innermost[edges[index].to as usize]));
        if depth < nest.depth(left) {
            least_depths[left as usize] = least_depths[left as usize].min(depth);
            edges.push(Edge { from: loops[nest.ancestor(left, depth + 1) as usize].latch, ..edges[index] });
        }
    }
    for inner in (1..loops.len()).rev() {
        let outer = nest.parent(inner as u32);
        if least_depths[inner] < nest.depth(outer) {
            least_depths[outer as usize] = least_depths[outer as usize].min(least_depths[inner]);
            edges.push(idle_edge(loops[inner].latch, loops[outer as usize].latch));
        }
    }
}

/// What follows a loop waits for its latch, so taking the newest node that is ready keeps each loop together.
fn sort(count: usize, edges: &[Edge]) -> Vec<u32> {
    let (outgoing, mut waiting) = (Lists::new(count, edges, |edge| edge.from), vec![0u32; count]);
    edges.iter().for_each(|edge| waiting[edge.to as usize] += 1);
    let (mut order, mut ready) = (Vec::new(), vec![ENTRY]);
    while let Some(node) = ready.pop() {
        order.push(node);
        for edge in outgoing.get(node).iter().rev() {
            waiting[edge.to as usize] -= 1;
            ready.extend((waiting[edge.to as usize] == 0).then_some(edge.to));
        }
    }
    order
}

struct Nesting {
    /// By node: the header of the smallest loop around it, other than its own.
    headers: Vec<u32>,
    /// Some header in each tangle.
    tangled: Vec<u32>,
}

/// A depth-first search from the entry.
struct Search {
    /// Each edge from a reached node, as (from, to), by its target.
    incoming: Lists<(u32, u32)>,
    /// The nodes in the order in which they were entered, and in which they were left.
    order: Vec<u32>,
    finished: Vec<u32>,
    /// By node: the places of it and its descendants in `order`.
    spans: Vec<(u32, u32)>,
}

impl Search {
    fn new(flow: &FlowGraph) -> Self {
        let count = flow.choosers.len();
        let outgoing = Lists::new(count, &flow.edges, |edge| edge.from);
        let (mut order, mut finished, mut spans) = (vec![ENTRY], Vec::new(), vec![(NONE, NONE); count]);
        let mut path = vec![(ENTRY, outgoing.get(ENTRY).iter())];
        spans[ENTRY as usize].0 = 0;
        while let Some((node, rest)) = path.last_mut() {
            if let Some(edge) = rest.find(|edge| spans[edge.to as usize].0 == NONE) {
                spans[edge.to as usize].0 = order.len() as u32;
                order.push(edge.to);
                path.push((edge.to, outgoing.get(edge.to).iter()));
            } else {
                spans[*node as usize].1 = order.len() as u32;
                finished.push(*node);
                path.pop();
            }
        }
        let edges = order.iter().flat_map(|&node| outgoing.get(node)).map(|edge| (edge.from, edge.to));
        Self { incoming: Lists::new(count, edges, |edge| edge.1), order, finished, spans }
    }

    fn is_reached(&self, node: u32) -> bool {
        self.spans[node as usize].0 != NONE
    }

    fn is_ancestor(&self, above: u32, node: u32) -> bool {
        let (start, end) = self.spans[above as usize];
        (start..end).contains(&self.spans[node as usize].0)
    }

    fn sources(&self, node: u32) -> impl Iterator<Item = u32> {
        self.incoming.get(node).iter().map(|edge| edge.0)
    }

    /// Goes backwards from the edges that lead back to each header, inner loops first. A loop that is found is merged
    /// into its header, so that the loops around it pass it in one step.
    fn nesting(&self) -> Nesting {
        let (mut headers, mut tangled) = (vec![NONE; self.spans.len()], Vec::new());
        let (mut found, mut pending) = (Sets::new(self.spans.len()), Vec::new());
        for &header in self.order.iter().rev() {
            pending.extend(self.sources(header).filter(|&source| self.is_ancestor(header, source)));
            while let Some(node) = pending.pop().map(|node| found.find(node)) {
                if !self.is_ancestor(header, node) {
                    // The cycle can be entered without passing its header.
                    tangled.push(header);
                } else if node != header {
                    found.merge(node, header);
                    headers[node as usize] = header;
                    pending.extend(self.sources(node));
                }
            }
        }
        Nesting { headers, tangled }
    }

    /// By node, one that stands for all those that it both leads to and is reached from (Kosaraju).
    fn components(&self) -> Vec<u32> {
        let (mut components, mut pending) = (vec![NONE; self.spans.len()], Vec::new());
        for &leader in self.finished.iter().rev() {
            pending.push(leader);
            while let Some(node) = pending.pop() {
                if components[node as usize] == NONE {
                    components[node as usize] = leader;
                    pending.extend(self.sources(node));
                }
            }
        }
        components
    }
}
