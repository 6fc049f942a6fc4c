//! The numbered nodes of metadata, and those of alias analysis among them.

use std::fmt::Write;

use hashbrown::HashMap;
use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::{
    AliasScopeAttr, AliasScopeDomainAttr, LoopAnnotationAttr, MmraTagAttr, TbaaRootAttr, TbaaTagAttr,
    TbaaTypeDescriptorAttr,
};

use super::debug_info::DebugInfo;
use super::locations::Locations;
use super::writer::{push_number, push_quoted};

/// Numbers nodes in the order in which they are asked for.
pub(super) struct Metadata<'a> {
    pub(super) ir: &'a Ir,
    /// The definitions that are still to be written out.
    pub(super) text: String,
    count: u32,
    by_text: HashMap<String, u32>,
    pub(super) by_attribute: HashMap<Attribute, u32>,
    /// A loop with source places belongs to one function, whose subprogram is in the key.
    pub(super) loops: HashMap<(LoopAnnotationAttr, Option<u32>), u32>,
    pub(super) debug: DebugInfo,
    pub(super) locations: Locations,
}

/// A string, as an operand of a tuple.
pub(super) fn string(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::from("!");
    push_quoted(&mut text, bytes.as_ref());
    text
}

pub(super) fn tuple(operands: impl IntoIterator<Item = String>) -> String {
    format!("!{{{}}}", operands.into_iter().collect::<Vec<_>>().join(", "))
}

impl<'a> Metadata<'a> {
    pub(super) fn new(ir: &'a Ir) -> Self {
        Self {
            ir,
            text: String::new(),
            count: 0,
            by_text: HashMap::new(),
            by_attribute: HashMap::new(),
            loops: HashMap::new(),
            debug: DebugInfo::default(),
            locations: Locations::default(),
        }
    }

    /// A number for a node that is defined later.
    pub(super) fn reserve(&mut self) -> u32 {
        self.count += 1;
        self.count - 1
    }

    /// Starts the line that defines a node.
    pub(super) fn begin(&mut self, number: u32) -> &mut String {
        self.text.push('!');
        push_number(&mut self.text, number);
        self.text.push_str(" = ");
        &mut self.text
    }

    pub(super) fn define(&mut self, number: u32, is_distinct: bool, node: &str) -> u32 {
        _ = writeln!(self.begin(number), "{}{node}", if is_distinct { "distinct " } else { "" });
        number
    }

    /// A new node that equals no other.
    pub(super) fn distinct(&mut self, node: &str) -> u32 {
        let number = self.reserve();
        self.define(number, true, node)
    }

    /// The one node with this text.
    pub(super) fn intern(&mut self, is_distinct: bool, node: String) -> u32 {
        if let Some(&number) = self.by_text.get(&node) {
            return number;
        }
        let number = self.reserve();
        self.define(number, is_distinct, &node);
        self.by_text.insert(node, number);
        number
    }

    /// A tuple, as an operand of another.
    pub(super) fn reference(&mut self, operands: impl IntoIterator<Item = String>) -> String {
        format!("!{}", self.intern(false, tuple(operands)))
    }

    /// A node that is told from others by holding itself, before `operands`.
    pub(super) fn self_referring(&mut self, operands: impl IntoIterator<Item = String>) -> u32 {
        let number = self.reserve();
        self.define(number, true, &tuple([format!("!{number}")].into_iter().chain(operands)))
    }

    /// The node for a TBAA attribute, an alias scope, an access group, an MMRA tag, or an array of them.
    pub(super) fn node(&mut self, attribute: Attribute) -> u32 {
        if let Some(&number) = self.by_attribute.get(&attribute) {
            return number;
        }
        let number = with_stack(|| self.new_node(attribute));
        self.by_attribute.insert(attribute, number);
        number
    }

    pub(super) fn operand(&mut self, attribute: impl Into<Attribute>) -> String {
        format!("!{}", self.node(attribute.into()))
    }

    fn new_node(&mut self, attribute: Attribute) -> u32 {
        let ir = self.ir;
        let text = |text: StringAttr| string(text.bytes(ir));
        let (mut operands, mut identity) = (Vec::new(), None);
        if let Some(tag) = attribute.cast::<TbaaTagAttr>(ir) {
            operands.extend([self.operand(tag.base_type(ir)), self.operand(tag.access_type(ir))]);
            operands.push(format!("i64 {}", tag.offset(ir)));
            operands.extend(tag.constant(ir).then(|| "i64 1".into()));
        } else if let Some(descriptor) = attribute.cast::<TbaaTypeDescriptorAttr>(ir) {
            operands.push(text(descriptor.id(ir)));
            for member in descriptor.members(ir) {
                operands.extend([self.operand(member.type_desc(ir)), format!("i64 {}", member.offset(ir))]);
            }
        } else if let Some(root) = attribute.cast::<TbaaRootAttr>(ir) {
            identity = Some(root.id(ir));
        } else if let Some(scope) = attribute.cast::<AliasScopeAttr>(ir) {
            identity = Some(scope.id(ir).cast(ir));
            operands.push(self.operand(scope.domain(ir)));
            operands.extend(scope.description(ir).map(text));
        } else if let Some(domain) = attribute.cast::<AliasScopeDomainAttr>(ir) {
            identity = Some(domain.id(ir).cast(ir));
            operands.extend(domain.description(ir).map(text));
        } else if let Some(tag) = attribute.cast::<MmraTagAttr>(ir) {
            operands.extend([tag.prefix(ir), tag.suffix(ir)].map(text));
        } else if let Some(list) = attribute.cast::<ArrayAttr>(ir) {
            operands.extend(list.items(ir).iter().map(|&item| self.operand(item)));
        } else {
            // An access group has nothing but its identity.
            return self.distinct("!{}");
        }
        match identity {
            Some(None) => self.self_referring(operands),
            _ => self.intern(false, tuple(identity.flatten().map(text).into_iter().chain(operands))),
        }
    }
}
