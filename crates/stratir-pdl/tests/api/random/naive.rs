//! A matcher that shares nothing with the real one: it tries every op of the program for each op of one pattern.

use super::model::{CONSTANTS, Handle, Node, Pattern, Val};

#[derive(Clone, PartialEq)]
enum Bound {
    Op(usize),
    Attribute(usize),
    Types(Vec<&'static str>),
    Values(Vec<Val>),
}

#[derive(Clone)]
struct Match<'a> {
    nodes: &'a [Node],
    pattern: &'a Pattern,
    bound: Vec<Option<Bound>>,
}

/// For each way in which the pattern matches at `root`, the values that it captures.
pub fn matches(nodes: &[Node], pattern: &Pattern, root: usize) -> Vec<Vec<Val>> {
    let mut start = Match { nodes, pattern, bound: vec![None; pattern.handles.len()] };
    let mut found: Vec<_> = start.bind(pattern.root, Bound::Op(root)).then_some(start).into_iter().collect();
    for handle in (0..pattern.handles.len()).rev().filter(|&at| matches!(pattern.handles[at], Handle::Op { .. })) {
        let extend = |partial: &Match<'_>, op| {
            let mut longer = Match { nodes, pattern, bound: partial.bound.clone() };
            longer.bind(handle, Bound::Op(op)).then_some(longer)
        };
        found = found.iter().flat_map(|partial| (0..nodes.len()).filter_map(|op| extend(partial, op))).collect();
    }
    let captured = |complete: &Match<'_>, handle: usize| match &complete.bound[handle] {
        Some(Bound::Values(values)) => values.clone(),
        _ => unreachable!("each value belongs to an op"),
    };
    found
        .iter()
        .map(|complete| pattern.captures().into_iter().flat_map(|at| captured(complete, at)).collect())
        .collect()
}

impl Match<'_> {
    fn bind(&mut self, handle: usize, to: Bound) -> bool {
        if let Some(earlier) = &self.bound[handle] {
            return *earlier == to;
        }
        self.bound[handle] = Some(to.clone());
        match (&self.pattern.handles[handle], to) {
            (Handle::Type(Some(ty)), Bound::Types(types)) => types == [*ty],
            (Handle::Attribute { constant, ty }, Bound::Attribute(value)) => {
                constant.is_none_or(|constant| constant == value)
                    && ty.is_none_or(|ty| self.bind(ty, Bound::Types(vec![CONSTANTS[value].1])))
            }
            (Handle::Operand { ty: Some(ty) }, Bound::Values(values)) => {
                self.bind(*ty, Bound::Types(vec![self.nodes[values[0].0].types[values[0].1]]))
            }
            (Handle::Result { op, index }, Bound::Values(values)) => {
                values[0].1 == *index && self.bind(*op, Bound::Op(values[0].0))
            }
            (Handle::Op { kind, operands, attributes, types }, Bound::Op(op)) => {
                let node = &self.nodes[op];
                let value_of =
                    |name| node.attributes.iter().find(|own| own.0 == name).map(|own| Bound::Attribute(own.1));
                kind.is_none_or(|kind| kind == node.kind)
                    && self.bind_list(operands, &node.operands, Bound::Values)
                    && self.bind_list(types, &node.types, Bound::Types)
                    && attributes.iter().all(|&(name, at)| value_of(name).is_some_and(|value| self.bind(at, value)))
            }
            _ => true,
        }
    }

    fn bind_list<T: Clone>(&mut self, handles: &[usize], mut items: &[T], bound: fn(Vec<T>) -> Bound) -> bool {
        for (position, &handle) in handles.iter().enumerate() {
            let is_range = matches!(self.pattern.handles[handle], Handle::Operands | Handle::Types);
            let length = if is_range { items.len().saturating_sub(handles.len() - position - 1) } else { 1 };
            if !items.split_off(..length).is_some_and(|taken| self.bind(handle, bound(taken.to_vec()))) {
                return false;
            }
        }
        items.is_empty()
    }
}
