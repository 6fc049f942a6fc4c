//! Programs and patterns as plain data, made at random and written as text.

use std::fmt::Write;

use fastrand::Rng;

const KINDS: [&str; 3] = ["t.a", "t.b", "t.c"];
const TYPES: [&str; 2] = ["i8", "i16"];
const NAMES: [&str; 7] = ["p", "q", "r", "s", "t", "u", "v"];
/// Each with its type.
pub const CONSTANTS: [(&str, &str); 3] = [("0 : i8", "i8"), ("1 : i8", "i8"), ("1 : i16", "i16")];

pub const INNER_OPS: usize = 14;
const ROOTS: usize = 10;
const ROOT_KIND: &str = "t.root";
const MOST_PATTERN_OPS: usize = 4;

/// The index of an op, and of one of its results.
pub type Val = (usize, usize);

pub struct Node {
    pub kind: &'static str,
    pub operands: Vec<Val>,
    pub types: Vec<&'static str>,
    /// Each value is an index into [`CONSTANTS`].
    pub attributes: Vec<(&'static str, usize)>,
}

/// The roots come last, and have no results. No pattern looks for one anywhere else, so no rewrite affects another.
pub fn program(random: &mut Rng) -> Vec<Node> {
    let (mut nodes, mut values) = (Vec::new(), Vec::new());
    for index in 0..INNER_OPS + ROOTS {
        let is_root = index >= INNER_OPS;
        let operand_count = if values.is_empty() { 0 } else { random.usize(usize::from(is_root)..4) };
        let operands = (0..operand_count).map(|_| values[random.usize(..values.len())]).collect();
        let result_count = if is_root { 0 } else { random.usize(1..3) };
        let types = (0..result_count).map(|_| TYPES[random.usize(..TYPES.len())]).collect();
        let attribute = |name| (random.u8(..4) == 0).then(|| (name, random.usize(..CONSTANTS.len())));
        let attributes = NAMES.into_iter().filter_map(attribute).collect();
        let kind = if is_root { ROOT_KIND } else { KINDS[random.usize(..KINDS.len())] };
        values.extend((0..result_count).map(|result| (index, result)));
        nodes.push(Node { kind, operands, types, attributes });
    }
    nodes
}

pub fn program_text(nodes: &[Node]) -> String {
    let mut text = String::new();
    for (index, node) in nodes.iter().enumerate() {
        let results = if node.types.is_empty() { String::new() } else { format!("%v{index}:{} = ", node.types.len()) };
        let operands = join(&node.operands, |(op, result)| format!("%v{op}#{result}"));
        let inputs = join(&node.operands, |&(op, result)| nodes[op].types[result].into());
        let attributes: String =
            node.attributes.iter().map(|&(name, value)| format!(", {name} = {}", CONSTANTS[value].0)).collect();
        let (kind, outputs) = (node.kind, node.types.join(", "));
        writeln!(text, "{results}\"{kind}\"({operands}) {{id = {index}{attributes}}} : ({inputs}) -> ({outputs})")
            .unwrap();
    }
    text
}

fn join<T>(items: &[T], text: impl FnMut(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(", ")
}

/// A handle. The numbers in it are those of earlier handles.
pub enum Handle {
    Type(Option<&'static str>),
    Types,
    Attribute { constant: Option<usize>, ty: Option<usize> },
    Operand { ty: Option<usize> },
    Operands,
    Result { op: usize, index: usize },
    Op { kind: Option<&'static str>, operands: Vec<usize>, attributes: Vec<(&'static str, usize)>, types: Vec<usize> },
}

pub struct Pattern {
    pub handles: Vec<Handle>,
    pub root: usize,
    pub benefit: usize,
}

/// Describes some ops around a root of the program, with a few slips, so that matches and near misses are both common.
pub struct Describer<'a> {
    random: &'a mut Rng,
    nodes: &'a [Node],
    /// MLIR lets a range overlap the handles after it, and does not test the second use of a `pdl.result`.
    suits_mlir: bool,
    handles: Vec<Handle>,
    /// The handles of single values, each with what it was made for.
    values: Vec<(usize, Val)>,
    op_count: usize,
}

impl<'a> Describer<'a> {
    pub fn pattern(random: &'a mut Rng, nodes: &'a [Node], benefit: usize, suits_mlir: bool) -> Pattern {
        let root = random.usize(INNER_OPS..nodes.len());
        let mut this = Self { random, nodes, suits_mlir, handles: Vec::new(), values: Vec::new(), op_count: 0 };
        let root = this.op(root, None);
        if let Some(&(handle, value)) = this.random.choice(&this.values).filter(|_| this.random.u8(..3) == 0)
            && let Some(user) = nodes[..INNER_OPS].iter().position(|node| node.operands.contains(&value))
        {
            this.op(user, Some((handle, value)));
        }
        Pattern { handles: this.handles, root, benefit }
    }

    fn add(&mut self, handle: Handle) -> usize {
        self.handles.push(handle);
        self.handles.len() - 1
    }

    fn slip<T: Copy>(&mut self, right: T, all: &[T]) -> T {
        if self.random.u8(..8) == 0 { all[self.random.usize(..all.len())] } else { right }
    }

    fn ty(&mut self, ty: &'static str) -> usize {
        let earlier = self.handles.iter().position(|handle| matches!(handle, Handle::Type(None)));
        match self.random.u8(..6) {
            0 if let Some(earlier) = earlier => earlier,
            1 | 2 => {
                let ty = self.slip(ty, &TYPES);
                self.add(Handle::Type(Some(ty)))
            }
            _ => self.add(Handle::Type(None)),
        }
    }

    fn value(&mut self, value @ (op, index): Val) -> usize {
        let is_reused = |&&(_, other): &&(usize, Val)| other == value || self.random.u8(..20) == 0;
        if let Some(&(handle, _)) = self.values.iter().find(is_reused)
            && !(self.suits_mlir && matches!(self.handles[handle], Handle::Result { .. }))
        {
            return handle;
        }
        let handle = if self.op_count < MOST_PATTERN_OPS && self.random.bool() {
            Handle::Result { op: self.op(op, None), index: self.slip(index, &[0, 1]) }
        } else {
            Handle::Operand { ty: self.random.bool().then(|| self.ty(self.nodes[op].types[index])) }
        };
        self.values.push((self.handles.len(), value));
        self.add(handle)
    }

    /// Handles for some items, of which a range may stand for any run that does not hold the one at `kept`.
    fn list(
        &mut self,
        count: usize,
        kept: Option<usize>,
        range: Handle,
        mut single: impl FnMut(&mut Self, usize) -> usize,
    ) -> Vec<usize> {
        let start = self.random.usize(..=count);
        let end = if self.suits_mlir { count } else { self.random.usize(start..=count) };
        if self.random.u8(..3) > 0 || kept.is_some_and(|kept| (start..end).contains(&kept)) {
            return (0..count).map(|index| single(self, index)).collect();
        }
        let mut handles: Vec<_> = (0..start).chain(end..count).map(|index| single(self, index)).collect();
        handles.insert(start, self.add(range));
        handles
    }

    /// With `used`, the op is one more root, which that handle connects with the rest.
    fn op(&mut self, index: usize, used: Option<(usize, Val)>) -> usize {
        let node = &self.nodes[index];
        self.op_count += 1;
        let kept = used.and_then(|(_, value)| node.operands.iter().position(|&operand| operand == value));
        let operands = self.list(node.operands.len(), kept, Handle::Operands, |this, at| match used {
            Some((handle, _)) if kept == Some(at) => handle,
            _ => this.value(node.operands[at]),
        });
        let types = self.list(node.types.len(), None, Handle::Types, |this, at| this.ty(node.types[at]));
        let mut attributes = Vec::new();
        for &(name, value) in &node.attributes {
            let handle = match self.random.u8(..5) {
                0 => Handle::Attribute { constant: None, ty: Some(self.ty(CONSTANTS[value].1)) },
                1 | 2 => Handle::Attribute { constant: Some(self.slip(value, &[0, 1, 2])), ty: None },
                _ => continue,
            };
            attributes.push((name, self.add(handle)));
        }
        let kind = match node.kind {
            ROOT_KIND => Some(ROOT_KIND),
            _ if used.is_none() && self.random.u8(..5) == 0 => None,
            kind => Some(self.slip(kind, &KINDS)),
        };
        self.add(Handle::Op { kind, operands, attributes, types })
    }
}

impl Pattern {
    fn typed(&self, handles: &[usize]) -> String {
        let ty = |&handle: &usize| match self.handles[handle] {
            Handle::Type(_) => "!pdl.type",
            Handle::Types => "!pdl.range<type>",
            Handle::Operands => "!pdl.range<value>",
            _ => "!pdl.value",
        };
        format!("({} : {})", join(handles, |handle| format!("%h{handle}")), join(handles, |handle| ty(handle).into()))
    }

    fn lead(&self, text: &str, handles: &[usize]) -> String {
        if handles.is_empty() { String::new() } else { format!("{text}{}", self.typed(handles)) }
    }

    /// The handles of values, which the rewrite gives to its new op.
    pub fn captures(&self) -> Vec<usize> {
        let is_value =
            |handle: &Handle| matches!(handle, Handle::Operand { .. } | Handle::Operands | Handle::Result { .. });
        (0..self.handles.len()).filter(|&handle| is_value(&self.handles[handle])).collect()
    }

    /// It replaces its root by a `t.hit` that has the root's `id`, and `number` as `by`.
    pub fn text(&self, number: usize, captures: &[usize]) -> String {
        let mut text = format!("pdl.pattern : benefit({}) {{\n%id = attribute\n", self.benefit);
        let typed_by = |ty: &Option<usize>| ty.map(|ty| format!(" : %h{ty}")).unwrap_or_default();
        for (index, handle) in self.handles.iter().enumerate() {
            let op = match handle {
                Handle::Type(ty) => format!("type{}", ty.map(|ty| format!(" : {ty}")).unwrap_or_default()),
                Handle::Types => "types".into(),
                Handle::Attribute { constant: Some(value), .. } => format!("attribute = {}", CONSTANTS[*value].0),
                Handle::Attribute { ty, .. } => format!("attribute{}", typed_by(ty)),
                Handle::Operand { ty } => format!("operand{}", typed_by(ty)),
                Handle::Operands => "operands".into(),
                Handle::Result { op, index } => format!("result {index} of %h{op}"),
                Handle::Op { kind, operands, attributes, types } => {
                    let mut named: Vec<_> =
                        attributes.iter().map(|(name, value)| format!("{name:?} = %h{value}")).collect();
                    named.extend((index == self.root).then(|| r#""id" = %id"#.into()));
                    let named = if named.is_empty() { String::new() } else { format!(" {{{}}}", named.join(", ")) };
                    let kind = kind.map(|kind| format!("{kind:?}")).unwrap_or_default();
                    format!("operation {kind}{}{named}{}", self.lead("", operands), self.lead(" -> ", types))
                }
            };
            writeln!(text, "%h{index} = {op}").unwrap();
        }
        // The verifier wants the last op to be used, even if it is not the root.
        let (root, last, captures) = (self.root, self.handles.len() - 1, self.lead("", captures));
        writeln!(text, "rewrite %h{root} {{\n%by = attribute = {number}\n%unused = results of %h{last}").unwrap();
        writeln!(text, "%range = range %unused : !pdl.range<value>").unwrap();
        writeln!(text, "%hit = operation \"t.hit\"{captures} {{\"by\" = %by, \"id\" = %id}}\nerase %h{root}\n}}\n}}")
            .unwrap();
        text
    }
}
