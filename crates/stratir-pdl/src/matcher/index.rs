//! The tree that picks, among all the patterns, those that may match an op.
//!
//! A *question* is about something that a fixed path leads to from the root, and a pattern needs certain *answers*. A node
//! asks each of its questions once, and finds by hashing the patterns that need that answer. So the time depends on how
//! many questions the patterns have, and not on how many patterns there are. Each pattern is in one place, so the tree
//! is no larger than they are.
//!
//! The tree only rules patterns out. Each that is left runs all its own steps, so a test may be left out of the tree.

use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;
use stratir::OpKind;
use stratir::builtin::StringAttr;
use stratir::prelude::*;

use super::access::{attribute, attribute_names};
use super::{Access, Fact, Matcher, Side, Step};
use crate::Entity;

/// The tests on longer paths are left out, since a path is followed by recursion, and again for each question.
const LONGEST_PATH: usize = 64;

/// With no more names than this to look for, it is faster to look each up than to list an op's attributes.
const FEW_NAMES: usize = 4;

/// The number of a path's last access, or nothing for the root itself.
type Path = Option<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Kind(Path),
    Count(Path, Side),
    Entity(Path),
    Same(Path, Path),
    /// This and the next have any number of answers.
    AttributeNames(Path),
    UserKinds(Path),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Answer {
    Fact(Fact),
    Yes,
    Name(StringAttr),
}

#[derive(Default)]
struct Node {
    /// Those that nothing more is asked for, in order.
    patterns: SmallVec<[usize; 1]>,
    switches: Vec<Switch>,
}

struct Switch {
    question: Question,
    nodes: HashMap<Answer, usize>,
}

pub(crate) struct Index {
    /// The last access of each path, and the path before it.
    paths: Vec<(Path, Access)>,
    /// The first is the top.
    nodes: Vec<Node>,
}

/// Gives each distinct thing a number, in the order in which they come.
struct Numbering<T> {
    numbers: HashMap<T, usize>,
    items: Vec<T>,
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Self { numbers: HashMap::new(), items: Vec::new() }
    }

    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

/// The answers that a pattern needs.
fn tests_of(matcher: &Matcher, paths: &mut Numbering<(Path, Access)>) -> Vec<(Question, Answer)> {
    // For each slot that a path leads to: that path, and its length.
    let mut routes: Vec<Option<(Path, usize)>> = vec![Some((None, 0))];
    let mut tests = Vec::new();
    for (at, step) in matcher.steps.iter().enumerate() {
        let (path_to, mut output) = (|slot: &usize| routes[*slot].map(|(path, _)| path), None);
        let test = match step {
            Step::Get(from, access) => {
                let route = routes[*from].filter(|&(_, length)| length < LONGEST_PATH);
                output = route.map(|(path, length)| (Some(paths.number((path, *access))), length + 1));
                match *access {
                    Access::Attribute(name) => {
                        path_to(from).map(|op| (Question::AttributeNames(op), Answer::Name(name)))
                    }
                    _ => None,
                }
            }
            Step::Expect(slot, fact) => path_to(slot).map(|path| {
                let question = match *fact {
                    Fact::Kind(_) => Question::Kind(path),
                    Fact::Count(side, _) => Question::Count(path, side),
                    Fact::Is(_) => Question::Entity(path),
                };
                (question, Answer::Fact(fact.clone()))
            }),
            Step::Same(a, b) => path_to(a).zip(path_to(b)).map(|(a, b)| (Question::Same(a, b), Answer::Yes)),
            Step::EachUser(of) => match matcher.steps.get(at + 1) {
                Some(Step::Expect(user, kind @ Fact::Kind(_))) if *user == routes.len() => {
                    path_to(of).map(|used| (Question::UserKinds(used), Answer::Fact(kind.clone())))
                }
                _ => None,
            },
            Step::Constant(_) | Step::Constraint(_) => None,
        };
        tests.extend(test);
        routes.extend(std::iter::repeat_n(output, step.output_count()));
    }
    tests
}

impl Index {
    /// A pattern is known by its position among `matchers`.
    pub(crate) fn new<'a>(matchers: impl Iterator<Item = &'a Matcher>) -> Self {
        let mut paths = Numbering::new();
        let mut tests: Vec<_> = matchers.map(|matcher| tests_of(matcher, &mut paths)).collect();
        // All patterns ask in one order, the commonest question first, so that they stay together for long.
        let mut ranks = HashMap::new();
        for (position, (question, _)) in tests.iter().flatten().enumerate() {
            let (Reverse(count), _) = ranks.entry(*question).or_insert((Reverse(0), position));
            *count += 1;
        }
        tests.iter_mut().for_each(|tests| tests.sort_by_cached_key(|(question, _)| ranks[question]));

        let mut nodes = vec![Node::default()];
        // A node that is yet to be filled, how many tests lead to it, and the patterns that have those.
        let mut pending = vec![(0, 0, (0..tests.len()).collect::<Vec<_>>())];
        while let Some((at, depth, patterns)) = pending.pop() {
            let (mut node, mut questions, first_child) = (Node::default(), Numbering::new(), pending.len());
            for &pattern in &patterns {
                // A pattern that is alone would only repeat its tests.
                let Some((question, answer)) = tests[pattern].get(depth).filter(|_| patterns.len() > 1) else {
                    node.patterns.push(pattern);
                    continue;
                };
                let switch = questions.number(*question);
                if switch == node.switches.len() {
                    node.switches.push(Switch { question: *question, nodes: HashMap::new() });
                }
                let child = *node.switches[switch].nodes.entry(answer.clone()).or_insert_with(|| {
                    pending.push((nodes.len(), depth + 1, Vec::new()));
                    nodes.push(Node::default());
                    nodes.len() - 1
                });
                // The children of this node are adjacent, both here and among the nodes.
                let offset = child - pending[first_child].0;
                pending[first_child + offset].2.push(pattern);
            }
            nodes[at] = node;
        }
        Self { paths: paths.items, nodes }
    }

    /// Those of the patterns in `wanted` that may match `root`, in order.
    pub(crate) fn candidates(&self, ir: &Ir, root: Op, wanted: Range<usize>) -> impl Iterator<Item = usize> + use<'_> {
        let (mut lists, mut pending) = (SmallVec::<[&[usize]; 4]>::new(), SmallVec::<[usize; 8]>::from_elem(0, 1));
        while let Some(at) = pending.pop() {
            let node = &self.nodes[at];
            let below = |end| node.patterns.partition_point(|&pattern| pattern < end);
            if let list @ [_, ..] = &node.patterns[below(wanted.start)..below(wanted.end)] {
                lists.push(list);
            }
            for switch in &node.switches {
                self.follow(ir, root, switch, &mut pending);
            }
        }
        // Mostly the first one applies, so the lists are merged only as far as they are read.
        std::iter::from_fn(move || {
            let best = lists.iter_mut().filter(|list| !list.is_empty()).min_by_key(|list| list[0])?;
            best.split_off_first().copied()
        })
    }

    fn at(&self, ir: &Ir, root: Op, path: Path) -> Option<Entity> {
        let Some(last) = path else { return Some(Entity::Op(root)) };
        let (before, access) = self.paths[last];
        access.apply(ir, &self.at(ir, root, before)?)
    }

    /// Adds to `reached` the node for each answer that `root` gives.
    #[inline]
    fn follow(&self, ir: &Ir, root: Op, switch: &Switch, reached: &mut SmallVec<[usize; 8]>) {
        let (at, node_for) = (|path| self.at(ir, root, path), |answer| switch.nodes.get(&answer).copied());
        let answer = match switch.question {
            Question::Kind(path) => at(path).map(|op| kind_answer(op.op().kind(ir))),
            Question::Count(path, side) => {
                at(path).map(|op| Answer::Fact(Fact::Count(side, side.values(ir, op.op()).len())))
            }
            Question::Entity(path) => at(path).map(|entity| Answer::Fact(Fact::Is(entity))),
            Question::Same(a, b) => (at(a) == at(b)).then_some(Answer::Yes),
            Question::AttributeNames(path) => {
                let Some(op) = at(path).map(|op| op.op()) else { return };
                if switch.nodes.len() > FEW_NAMES {
                    return add_each_once(reached, attribute_names(ir, op).map(Answer::Name).filter_map(node_for));
                }
                for (answer, &node) in &switch.nodes {
                    if matches!(answer, Answer::Name(name) if attribute(ir, op, name.as_str(ir)).is_some()) {
                        reached.push(node);
                    }
                }
                return;
            }
            Question::UserKinds(path) => {
                let users = at(path).and_then(|used| used.values().first().copied()).map(|used| used.users(ir));
                let kinds = users.into_iter().flatten().map(|user| kind_answer(user.kind(ir)));
                return add_each_once(reached, kinds.filter_map(node_for));
            }
        };
        reached.extend(answer.and_then(node_for));
    }
}

fn kind_answer(kind: OpKind) -> Answer {
    Answer::Fact(Fact::Kind(kind))
}

fn add_each_once(reached: &mut SmallVec<[usize; 8]>, nodes: impl Iterator<Item = usize>) {
    let mut nodes: SmallVec<[usize; 8]> = nodes.collect();
    nodes.sort_unstable();
    nodes.dedup();
    reached.extend(nodes);
}
