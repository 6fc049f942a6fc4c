//! The metadata of instructions: what is known of their memory, and how often they branch each way.

use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::define::PropertyKind;
use stratir::{Attribute, Ir, Location, Op};
use stratir_dialect_llvm::llvm::*;

use super::{Item, Node, Role, set_list};
use crate::import::body::Body;
use crate::import::reader::Reader;
use crate::import::scanner::Parsed;
use crate::kept;

/// The kinds that change the code that is made for an instruction. LLVM lets any pass drop the others, and most are
/// promises that a pass could make false.
const KEPT_KINDS: [&[u8]; 8] = [
    b"alloc_token",
    b"callalign",
    b"callee_type",
    b"coro.outside.frame",
    b"llvm.preserve.access.index",
    b"nosanitize",
    b"pcsections",
    b"spirv.Decorations",
];

fn has_alias_properties(op: Op, ir: &Ir) -> bool {
    op.is::<LoadOp>(ir)
        || op.is::<StoreOp>(ir)
        || op.is::<CallOp>(ir)
        || op.is::<AtomicRmwOp>(ir)
        || op.is::<CmpXchgOp>(ir)
        || op.name(ir).starts_with("llvm.intr.mem")
}

impl<'a> Body<'_, '_, 'a> {
    /// Reads the metadata that ends an instruction, gives `op` what it can hold, and returns the debug location.
    #[inline]
    pub(in crate::import) fn attachments(&mut self, op: Option<Op>) -> Parsed<Option<Location>> {
        let (mut location, mut others) = (None, Vec::new());
        while self.eat(b',') {
            let (start, kind, node) = (self.offset(), self.metadata_name()?, self.node()?);
            if kind == b"dbg" {
                location = self.debug_location(node)?;
            } else if let Some(op) = op
                && let Some((name, value)) = self.hint(op, kind, node)?
            {
                self.rewriter.set_attribute(op, name, value);
            } else if op.is_some() && KEPT_KINDS.contains(&kind) {
                others.extend(self.keep_attachment(start, kind, node)?);
            } else {
                self.lose(start, "an instruction's metadata", kind);
            }
        }
        if let Some(op) = op {
            set_list(self.rewriter, op, kept::METADATA, others);
        }
        Ok(location)
    }

    /// The property of `op` that stands for some metadata.
    fn hint(&mut self, op: Op, kind: &[u8], node: Node) -> Parsed<Option<(&'static str, Attribute)>> {
        let (context, ir) = (self.context, &**self.rewriter);
        let (is_load, is_store) = (op.is::<LoadOp>(ir), op.is::<StoreOp>(ir));
        let (name, value) = match kind {
            b"tbaa" if has_alias_properties(op, ir) => ("tbaa", self.tbaa_tags(node)?),
            b"alias.scope" if has_alias_properties(op, ir) => ("alias_scopes", self.alias_scopes(node)?),
            b"noalias" if has_alias_properties(op, ir) => ("noalias_scopes", self.alias_scopes(node)?),
            b"llvm.access.group" if has_alias_properties(op, ir) => ("access_groups", self.access_groups(node)?),
            b"llvm.loop" if op.is::<BrOp>(ir) || op.is::<CondBrOp>(ir) => {
                ("loop_annotation", self.loop_annotation(node)?)
            }
            b"prof" if op.successors(ir).len() > 1 && !op.is::<IndirectBrOp>(ir) => {
                ("branch_weights", self.branch_weights(node, op.successors(ir).len())?)
            }
            b"nontemporal" if is_load || is_store || op.is::<MaskedLoadOp>(ir) => ("nontemporal", Some(self.unit())),
            b"invariant.load" if is_load => ("invariant", Some(self.unit())),
            b"invariant.group" if is_load || is_store => ("invariantGroup", Some(self.unit())),
            b"dereferenceable" | b"dereferenceable_or_null" if is_load || op.is::<IntToPtrOp>(ir) => {
                let bytes = self.tuple(node)?.first().and_then(|&bytes| self.item_number(bytes));
                let may_be_null = kind != b"dereferenceable";
                ("dereferenceable", bytes.map(|bytes| DereferenceableAttr::new(context, bytes, may_be_null).into()))
            }
            _ => return Ok(None),
        };
        Ok(value.map(|value| (name, value)))
    }
}

impl Reader<'_> {
    fn branch_weights(&self, node: Node, count: usize) -> Parsed<Option<Attribute>> {
        let items = self.tuple(node)?;
        let weights = match &items[..] {
            [label, ..] if !self.item_is(*label, "branch_weights") => return Ok(None),
            [_, origin, weights @ ..] if self.item_is(*origin, "expected") => weights,
            items => items.get(1..).unwrap_or_default(),
        };
        let weights: Option<Vec<i32>> = weights.iter().map(|&weight| Some(self.item_number(weight)? as i32)).collect();
        let weights = weights.filter(|weights| weights.len() == count && weights.iter().any(|&weight| weight != 0));
        Ok(weights.map(|weights| <Vec<i32>>::encode(weights, self.context)))
    }

    fn tbaa_tags(&mut self, node: Node) -> Parsed<Option<Attribute>> {
        self.convert(node, Role::TbaaTags, |reader, items| {
            let (context, &[base, access, offset, ref constant @ ..]) = (reader.context, items) else {
                return Ok(None);
            };
            let (base, access) = (reader.tbaa_type(base)?, reader.tbaa_type(access)?);
            let is_constant = constant.first().is_some_and(|&flag| reader.item_number(flag) == Some(1));
            let tag = || {
                let offset = reader.item_number(offset)?.cast_signed();
                Some(TbaaTagAttr::new(context, base?.cast(context)?, access?.cast(context)?, offset, is_constant))
            };
            Ok(tag().map(|tag| ArrayAttr::new(context, [tag.into()]).into()))
        })
    }

    /// Types in the newer format, which start with their parent rather than their name, give nothing.
    fn tbaa_type(&mut self, item: Item) -> Parsed<Option<Attribute>> {
        let Some(node) = self.item_node(item)? else { return Ok(None) };
        self.convert(node, Role::TbaaType, |reader, items| {
            let (context, name) = (reader.context, items.first().and_then(|&name| reader.item_string(name)));
            if items.len() <= 1 && name.is_some() != items.is_empty() {
                return Ok(Some(TbaaRootAttr::new(context, name).into()));
            }
            let (Some(name), mut members) = (name, Vec::new()) else { return Ok(None) };
            for member in items[1..].chunks(2) {
                let ty = reader.tbaa_type(member[0])?.and_then(|ty| TbaaNodeAttr::from_attribute(context, ty));
                let offset = member.get(1).map_or(Some(0), |&offset| reader.item_number(offset));
                let Some((ty, offset)) = ty.zip(offset) else { return Ok(None) };
                members.push(TbaaMemberAttr::new(context, ty, offset.cast_signed()));
            }
            Ok(Some(TbaaTypeDescriptorAttr::new(context, name, members).into()))
        })
    }

    pub(in crate::import) fn alias_scopes(&mut self, node: Node) -> Parsed<Option<Attribute>> {
        self.convert(node, Role::AliasScopes, |reader, items| {
            let scopes: Option<Vec<_>> = items.iter().map(|&item| reader.alias_scope(item)).collect::<Parsed<_>>()?;
            Ok(scopes.map(|scopes| ArrayAttr::new(reader.context, scopes).into()))
        })
    }

    fn alias_scope(&mut self, item: Item) -> Parsed<Option<Attribute>> {
        let Some(node) = self.item_node(item)? else { return Ok(None) };
        self.convert(node, Role::AliasScope, |reader, items| {
            let Some(domain) = items.get(1).map(|&domain| reader.item_node(domain)).transpose()?.flatten() else {
                return Ok(None);
            };
            let (id, description) = reader.scope_naming(domain, &reader.tuple(domain)?, 1);
            let domain = AliasScopeDomainAttr::new(reader.context, id, description);
            let (id, description) = reader.scope_naming(node, items, 2);
            Ok(Some(AliasScopeAttr::new(reader.context, id, domain, description).into()))
        })
    }

    /// What identifies a scope or a domain, and its description, which is its operand at `described`.
    fn scope_naming(&self, node: Node, items: &[Item], described: usize) -> (Attribute, Option<StringAttr>) {
        let string = |index: usize| self.item_string(*items.get(index)?);
        (string(0).map_or_else(|| self.identity(node).into(), Attribute::from), string(described))
    }

    /// The groups that a node lists. An empty node is itself a group.
    pub(super) fn access_groups(&mut self, node: Node) -> Parsed<Option<Attribute>> {
        self.convert(node, Role::AccessGroups, |reader, items| {
            let groups: Option<Vec<_>> = items.iter().map(|&item| reader.item_node(item)).collect::<Parsed<_>>()?;
            let group = |node| AccessGroupAttr::new(reader.context, reader.identity(node)).into();
            let groups = if items.is_empty() { Some(vec![node]) } else { groups };
            Ok(groups.map(|groups| ArrayAttr::new(reader.context, groups.into_iter().map(group)).into()))
        })
    }
}
