//! Turns the graph of debug information, which has cycles, into attributes, which cannot.
//!
//! A composite type or a function's definition refers to itself through a placeholder, which is valid only inside it.
//! An attribute with a loose placeholder is *open*, and can be reused only while what binds that is being converted.
//! Converting it afresh for each other use takes exponential time. So a composite type is written out only a few times
//! inside others, and after that stands as a forward declaration, which debuggers resolve by its name. Where code
//! refers to it directly it is always whole.

use hashbrown::HashMap;
use stratir::builtin::DistinctAttr;
use stratir::{Attribute, with_stack};

use super::{Node, Record};
use crate::import::reader::Reader;
use crate::import::scanner::Parsed;

/// How often a composite type is written out inside others. One with no name cannot be found from a declaration.
const MAX_NAMED_COPIES: u8 = 2;
const MAX_UNNAMED_COPIES: u8 = 8;

/// How many composite types may be written one inside another.
const MAX_FRAMES: usize = 500;

/// A composite type or a function's definition that is being converted.
struct Frame {
    id: DistinctAttr,
    is_referenced: bool,
}

/// The outermost frame whose placeholder an attribute holds, and a bound on the innermost.
#[derive(Clone, Copy)]
struct Needs {
    outermost: usize,
    innermost: usize,
}

struct Open {
    attribute: Option<Attribute>,
    needs: Needs,
    /// That of the innermost frame, which tells whether the frame is still the same.
    id: DistinctAttr,
}

pub(super) struct Graph<'r, 'a> {
    pub(super) reader: &'r mut Reader<'a>,
    closed: HashMap<Node, Option<Attribute>>,
    open: HashMap<Node, Open>,
    declarations: HashMap<Node, Option<Attribute>>,
    copies: HashMap<Node, u8>,
    frames: Vec<Frame>,
    frame_of: HashMap<Node, usize>,
    /// The frames before this one are out of reach. Each definition of a function is converted with no placeholders
    /// from outside it, so that it has only one form.
    first_visible: usize,
    /// The frame of the outermost composite type that is within reach, or would be.
    first_type: usize,
    /// What the node that is being converted has needed so far.
    needs: Option<Needs>,
}

impl Reader<'_> {
    /// Converts every entry that code can refer to, in the order of their numbers.
    pub(in crate::import) fn convert_debug_entries(&mut self) -> Parsed<()> {
        let outline = self.outline;
        let mut graph = Graph {
            reader: self,
            closed: HashMap::new(),
            open: HashMap::new(),
            declarations: HashMap::new(),
            copies: HashMap::new(),
            frames: Vec::new(),
            frame_of: HashMap::new(),
            first_visible: 0,
            first_type: 0,
            needs: None,
        };
        for &(_, node) in &outline.nodes {
            let is_entry = match graph.reader.kind(node) {
                b"DILexicalBlock" | b"DILexicalBlockFile" | b"DILocalVariable" | b"DILabel" => true,
                b"DIGlobalVariableExpression" => true,
                b"DISubprogram" => graph.reader.record(node)?.field("unit").is_some(),
                _ => false,
            };
            if is_entry {
                graph.entry(node)?;
            }
        }
        outline.debug_entries.get_or_init(|| graph.closed);
        Ok(())
    }
}

impl<'a> Graph<'_, 'a> {
    /// The attribute for a node, if the dialect has one.
    pub(super) fn entry(&mut self, node: Node) -> Parsed<Option<Attribute>> {
        if let Some(&closed) = self.closed.get(&node) {
            return Ok(closed);
        }
        if let Some(&Open { attribute, needs, id }) = self.open.get(&node)
            && needs.outermost >= self.first_visible
            && self.frames.get(needs.innermost).is_some_and(|frame| frame.id == id)
        {
            self.need(Some(needs));
            return Ok(attribute);
        }
        if let Some(&index) = self.frame_of.get(&node) {
            if index < self.first_visible {
                return self.declaration(node);
            }
            self.frames[index].is_referenced = true;
            self.need(Some(Needs { outermost: index, innermost: index }));
            return Ok(Some(self.placeholder(node, self.frames[index].id)));
        }
        let record = self.reader.record(node)?;
        if record.kind == b"DICompositeType" && !self.is_array(&record) && !self.may_write_out(&record) {
            return self.declaration(node);
        }
        self.reader.descend(node.0)?;
        let outer = self.needs.take();
        let attribute = with_stack(|| self.convert(&record))?;
        self.reader.ascend();
        match self.needs {
            Some(needs) => drop(self.open.insert(node, Open { attribute, needs, id: self.frames[needs.innermost].id })),
            None => drop(self.closed.insert(node, attribute)),
        }
        self.need(outer);
        Ok(attribute)
    }

    fn need(&mut self, more: Option<Needs>) {
        self.needs = match (self.needs, more) {
            (Some(old), Some(more)) => Some(Needs {
                outermost: old.outermost.min(more.outermost),
                innermost: old.innermost.max(more.innermost),
            }),
            (old, more) => old.or(more),
        };
    }

    fn may_write_out(&mut self, composite: &Record<'a>) -> bool {
        if self.frames.len() == self.first_type {
            return true;
        }
        let most = if composite.field("name").is_some() { MAX_NAMED_COPIES } else { MAX_UNNAMED_COPIES };
        let copies = self.copies.entry(composite.node).or_default();
        *copies = copies.saturating_add(1);
        *copies <= most && self.frames.len() < MAX_FRAMES
    }

    /// Runs `read`, during which `node` stands for a placeholder. Gives that one's identity too, if it was used.
    pub(super) fn binding<T>(
        &mut self,
        node: Node,
        is_function: bool,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(T, Option<DistinctAttr>)> {
        let (index, outer) = (self.frames.len(), (self.first_visible, self.first_type));
        if is_function {
            (self.first_visible, self.first_type) = (index, index + 1);
        }
        self.frames
            .push(Frame { id: DistinctAttr::create(self.reader.context, self.reader.unit()), is_referenced: false });
        self.frame_of.insert(node, index);
        let result = read(self)?;
        self.frame_of.remove(&node);
        (self.first_visible, self.first_type) = outer;
        let id = self.frames.pop().filter(|frame| frame.is_referenced).map(|frame| frame.id);
        let loose = self.needs.filter(|needs| needs.outermost < index);
        self.needs = loose.map(|needs| Needs { innermost: needs.innermost.min(index - 1), ..needs });
        Ok((result, id))
    }

    /// A closed stand-in for a scope. Only composite types and namespaces have one.
    pub(super) fn declaration(&mut self, node: Node) -> Parsed<Option<Attribute>> {
        if let Some(&known) = self.declarations.get(&node) {
            return Ok(known);
        }
        let record = self.reader.record(node)?;
        if !matches!(record.kind, b"DICompositeType" | b"DINamespace") {
            return Ok(None);
        }
        self.reader.descend(node.0)?;
        let scope = self.reader.field_node(&record, "scope")?;
        let scope = scope.map(|scope| with_stack(|| self.declaration(scope))).transpose()?.flatten();
        self.reader.ascend();
        let declaration = self.declared_in(&record, scope)?;
        self.declarations.insert(node, declaration);
        Ok(declaration)
    }
}
