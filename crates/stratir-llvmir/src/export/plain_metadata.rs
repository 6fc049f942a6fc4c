//! The metadata that is kept as it is. [`crate::kept`] says how it is spelled.

use stratir::builtin::{ArrayAttr, DictionaryAttr, DistinctAttr, FloatAttr, IntegerAttr, StringAttr};
use stratir::builtin::{SymbolRefAttr, TypeAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{ModuleFlagsOp, PointerType};

use super::writer::{Emit, Hole, Writer, when};
use crate::kept;

/// The name of a kind of metadata or of a list, with its `!`.
struct Kind(StringAttr);

impl Emit for Kind {
    fn emit(self, writer: &mut Writer<'_>) {
        let name = self.0.bytes(writer.ir);
        if name.is_empty() {
            writer.refuse("its metadata has an empty name");
        }
        emit!(writer, "!");
        for (index, &byte) in name.iter().enumerate() {
            // The name cannot be quoted, and must not look like the number of a node.
            if byte.is_ascii_alphabetic() || b"-$._".contains(&byte) || index > 0 && byte.is_ascii_digit() {
                writer.text.push(byte.into());
            } else {
                emit!(writer, format_args!("\\{byte:02X}"));
            }
        }
    }
}

fn is_node(attribute: Attribute, context: &Context) -> bool {
    let tuple = attribute.cast::<DistinctAttr>(context).map_or(attribute, |distinct| distinct.referenced(context));
    tuple.is::<ArrayAttr>(context)
}

impl<'a> Writer<'a> {
    /// The pairs that the attribute `name` of `op` lists, whose first halves must be of the kind `T`.
    pub(super) fn pairs<T: stratir::AttrHandle>(&mut self, op: Op, name: &str) -> Vec<(T, Attribute)> {
        let ir = self.ir;
        let Some(list) = op.discardable_attributes(ir).first().and_then(|_| op.attribute(ir, name)) else {
            return Vec::new();
        };
        let pair = |entry: &Attribute| match *entry.cast::<ArrayAttr>(ir)?.items(ir) {
            [key, value] => Some((key.cast(ir)?, value)),
            _ => None,
        };
        let pairs = list.cast::<ArrayAttr>(ir).and_then(|list| list.items(ir).iter().map(pair).collect());
        pairs.unwrap_or_else(|| {
            self.refuse(format_args!("its `{name}` must be an array of pairs, each of a key and metadata"));
            Vec::new()
        })
    }

    /// Writes the metadata of a symbol or an instruction, with `before` in front of each.
    pub(super) fn attachments(&mut self, op: impl Into<Op>, before: &str) {
        for (kind, node) in self.pairs(op.into(), kept::METADATA) {
            emit!(self, before, Kind(kind), " ");
            self.node(node);
        }
    }

    /// Writes the lines of named metadata. LLVM joins those that have the same name.
    pub(super) fn named_metadata(&mut self, holder: ModuleFlagsOp) {
        let (ir, Some(lists)) = (self.ir, holder.attribute(self.ir, kept::NAMED_METADATA)) else { return };
        let malformed = format!("its `{}` must be a dictionary of arrays", kept::NAMED_METADATA);
        let Some(lists) = lists.cast::<DictionaryAttr>(ir) else { return self.refuse(malformed) };
        for list in lists.entries(ir) {
            let Some(nodes) = list.value().cast::<ArrayAttr>(ir) else { return self.refuse(malformed) };
            emit!(self, "\n", Kind(list.name()), " = !{");
            self.list(nodes.items(ir), |this, &node| this.node(node));
            emit!(self, "}\n");
        }
    }

    fn node(&mut self, node: Attribute) {
        if is_node(node, self.ir) {
            emit!(self, Hole::Plain(node));
        } else {
            self.refuse(format_args!("{} is no tuple of metadata", node.display(self.ir)));
        }
    }

    /// Writes the line that defines the node of a [`Hole::Plain`].
    pub(super) fn define_node(&mut self, node: Attribute) {
        let ir = self.ir;
        let distinct = node.cast::<DistinctAttr>(ir);
        let tuple = distinct.map_or(node, |distinct| distinct.referenced(ir)).cast::<ArrayAttr>(ir);
        emit!(self, Hole::Plain(node), " = ", when(distinct.is_some(), "distinct "), "!{");
        self.list(tuple.map_or(&[][..], |tuple| tuple.items(ir)), |this, &operand| {
            let is_self = operand.cast::<DictionaryAttr>(ir).is_some_and(|it| it.get(ir, kept::SELF_KEY).is_some());
            this.metadata_operand(if is_self { node } else { operand });
        });
        emit!(self, "}\n");
    }

    /// Writes what may stand in a tuple, or after `metadata` in a call.
    pub(super) fn metadata_operand(&mut self, operand: Attribute) {
        let ir = self.ir;
        if is_node(operand, ir) {
            emit!(self, Hole::Plain(operand));
        } else if let Some(string) = operand.cast::<StringAttr>(ir) {
            emit!(self, "!", string);
        } else if operand.is::<stratir::builtin::UnitAttr>(ir) {
            emit!(self, "null");
        } else if let Some((value, ty)) = typed_constant(operand, ir) {
            let constant = self.constant_of(value, ty);
            emit!(self, ty, " ");
            self.constant(&constant);
        } else {
            self.refuse(format_args!("{} cannot be in metadata", operand.display(ir)));
        }
    }
}

fn typed_constant(operand: Attribute, context: &Context) -> Option<(Attribute, Type)> {
    if operand.is::<SymbolRefAttr>(context) {
        return Some((operand, PointerType::new(context, 0).into()));
    }
    if operand.is::<IntegerAttr>(context) || operand.is::<FloatAttr>(context) {
        return Some((operand, operand.ty(context)?));
    }
    let parts = operand.cast::<DictionaryAttr>(context)?;
    let ty = parts.get(context, kept::TYPE_KEY)?.cast::<TypeAttr>(context)?.value(context);
    Some((parts.get(context, kept::VALUE_KEY)?, ty))
}
