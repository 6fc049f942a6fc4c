//! Trees, lists and sets over numbers.

use crate::ir::unit::NONE;

/// A tree that grows by leaves. Each node also points to a farther ancestor, such that any ancestor is a logarithmic
/// number of steps away (Myers' skew-binary scheme).
pub(super) struct Tree(Vec<Node>);

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    jump: u32,
    depth: u32,
}

impl Tree {
    /// Each node is a root, and its own parent, until it is attached.
    pub(super) fn new(count: usize) -> Self {
        Self((0..count as u32).map(|node| Node { parent: node, jump: node, depth: 0 }).collect())
    }

    pub(super) fn attach(&mut self, leaf: u32, parent: u32) {
        let (near, far) = (self.jump(parent), self.jump(self.jump(parent)));
        let are_even = self.depth(parent) - self.depth(near) == self.depth(near) - self.depth(far);
        self.0[leaf as usize] =
            Node { parent, jump: if are_even { far } else { parent }, depth: self.depth(parent) + 1 };
    }

    pub(super) fn parent(&self, node: u32) -> u32 {
        self.0[node as usize].parent
    }

    /// The parent, or the jump of the parent's jump.
    pub(super) fn jump(&self, node: u32) -> u32 {
        self.0[node as usize].jump
    }

    pub(super) fn depth(&self, node: u32) -> u32 {
        self.0[node as usize].depth
    }

    /// Climbs as long as the next ancestor is accepted. Above one that is not, none may be.
    pub(super) fn climb(&self, mut node: u32, accepts: impl Fn(u32) -> bool) -> u32 {
        while self.depth(node) > 0 && accepts(self.parent(node)) {
            node = if accepts(self.jump(node)) { self.jump(node) } else { self.parent(node) };
        }
        node
    }

    pub(super) fn ancestor(&self, node: u32, depth: u32) -> u32 {
        self.climb(node, |above| self.depth(above) >= depth)
    }

    pub(super) fn common_ancestor(&self, first: u32, second: u32) -> u32 {
        let (mut first, mut second) =
            (self.ancestor(first, self.depth(second)), self.ancestor(second, self.depth(first)));
        while first != second {
            let step = if self.jump(first) == self.jump(second) { Self::parent } else { Self::jump };
            (first, second) = (step(self, first), step(self, second));
        }
        first
    }
}

/// A list for each number, in one table.
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Lists<T> {
    /// The items of one list keep their order.
    pub(super) fn new(count: usize, items: impl IntoIterator<Item = T>, list_of: impl Fn(&T) -> u32) -> Self {
        let (mut starts, mut items): (_, Vec<T>) = (vec![0; count + 1], items.into_iter().collect());
        items.sort_by_key(&list_of);
        items.iter().for_each(|item| starts[list_of(item) as usize + 1] += 1);
        (0..count).for_each(|list| starts[list + 1] += starts[list]);
        Self { starts, items }
    }

    pub(super) fn get(&self, list: u32) -> &[T] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}

/// Sets that can be merged.
pub(super) struct Sets(Vec<u32>);

impl Sets {
    pub(super) fn new(count: usize) -> Self {
        Self(vec![NONE; count])
    }

    /// The member that stands for the set.
    pub(super) fn find(&mut self, member: u32) -> u32 {
        let mut leader = member;
        while self.0[leader as usize] != NONE {
            leader = self.0[leader as usize];
        }
        let mut at = member;
        while at != leader {
            at = std::mem::replace(&mut self.0[at as usize], leader);
        }
        leader
    }

    /// The member that stood for the set of `into` stands for both.
    pub(super) fn merge(&mut self, member: u32, into: u32) {
        let (member, into) = (self.find(member), self.find(into));
        if member != into {
            self.0[member as usize] = into;
        }
    }
}
