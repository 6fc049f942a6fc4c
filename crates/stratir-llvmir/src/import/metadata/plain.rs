//! Metadata that the dialect has no attribute for, kept as it is. [`crate::kept`] says how it is spelled.

use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use stratir::builtin::{ArrayAttr, DictionaryAttr, DistinctAttr, NamedAttribute, StringAttr, SymbolRefAttr, TypeAttr};
use stratir::{Attribute, Context, Op, Rewriter, Type};
use stratir_dialect_llvm::llvm::{PointerType, PoisonAttr, UndefAttr, ZeroAttr};

use super::{Item, Node};
use crate::import::constants::Constant;
use crate::import::reader::Reader;
use crate::import::scanner::{Parsed, fault, shown, unescape};
use crate::kept;

/// The most operands in a node, at all depths. Its text repeats each shared part, which can take exponential space.
const MOST_OPERANDS: usize = 1 << 20;

/// What became of some metadata.
#[derive(Clone, Copy)]
pub(in crate::import) enum Plain {
    Kept {
        attribute: Attribute,
        size: usize,
    },
    /// It holds debug information, which has attributes of its own.
    Debug,
    /// It has a cycle, a constant expression or a local value, or is too large.
    Unspellable,
}

impl Plain {
    fn leaf(attribute: impl Into<Attribute>) -> Self {
        Self::Kept { attribute: attribute.into(), size: 1 }
    }
}

pub(in crate::import) fn dictionary<'n>(
    context: &Context,
    entries: impl IntoIterator<Item = (&'n str, Attribute)>,
) -> DictionaryAttr {
    let named = |(name, value)| NamedAttribute::new(StringAttr::new(context, name), value);
    DictionaryAttr::new(context, entries.into_iter().map(named))
}

impl<'a> Reader<'a> {
    /// The attribute for metadata of the kind `kind`, which is named at `offset`. Only debug information is dropped.
    pub(in crate::import) fn keep(&mut self, offset: usize, kind: &'a [u8], item: Item) -> Parsed<Option<Attribute>> {
        // The relocations of BPF programs are computed from the debug type that this kind names.
        let is_needed = kind == b"llvm.preserve.access.index";
        match self.plain_item(item)? {
            Plain::Kept { attribute, .. } => Ok(Some(attribute)),
            Plain::Debug if !is_needed => {
                self.lose(offset, "the debug information in the metadata", kind);
                Ok(None)
            }
            Plain::Debug | Plain::Unspellable => Err(fault(
                offset,
                format_args!(
                    "the llvm dialect cannot hold this `!{}`, and the program may need it: it keeps only strings, \
                     plain constants, and tuples with no cycles and at most {MOST_OPERANDS} operands in all",
                    shown(kind)
                ),
            )),
        }
    }

    /// As [`Self::keep`], but gives an entry of [`kept::METADATA`].
    pub(in crate::import) fn keep_attachment(
        &mut self,
        offset: usize,
        kind: &'a [u8],
        node: Node,
    ) -> Parsed<Option<Attribute>> {
        let (context, kept) = (self.context, self.keep(offset, kind, Item(node.0))?);
        Ok(kept.map(|node| ArrayAttr::new(context, [StringAttr::new(context, unescape(kind)).into(), node]).into()))
    }

    pub(in crate::import) fn plain_item(&mut self, item: Item) -> Parsed<Plain> {
        if let Some(node) = self.item_node(item)? {
            return self.plain_node(node);
        }
        if let Some(string) = self.item_string(item) {
            return Ok(Plain::leaf(string));
        }
        self.within(item.0..self.outline.text.len(), |reader| {
            if reader.eat_word("null") {
                return Ok(Plain::leaf(reader.unit()));
            }
            let (context, ty) = (reader.context, reader.ty()?);
            let Some((value, ty)) = reader.plain_constant(ty)? else { return Ok(Plain::Unspellable) };
            if value.ty(context) == Some(ty) || value.is::<SymbolRefAttr>(context) && ty == reader.common.pointer {
                return Ok(Plain::leaf(value));
            }
            let ty = TypeAttr::new(context, ty).into();
            Ok(Plain::leaf(dictionary(context, [(kept::TYPE_KEY, ty), (kept::VALUE_KEY, value)])))
        })
    }

    fn plain_node(&mut self, node: Node) -> Parsed<Plain> {
        if !self.kind(node).is_empty() {
            return Ok(Plain::Debug);
        }
        if let Some(&known) = self.plain_nodes.get(&node) {
            return Ok(known);
        }
        // This is what a cycle finds when it comes back here.
        self.plain_nodes.insert(node, Plain::Unspellable);
        let plain = self.within(node.0..node.0, |reader| reader.plain_tuple(node))?;
        self.plain_nodes.insert(node, plain);
        Ok(plain)
    }

    fn plain_tuple(&mut self, node: Node) -> Parsed<Plain> {
        let (context, mut operands, mut size) = (self.context, Vec::new(), 1);
        let mut is_distinct = self.outline.text[..node.0].trim_ascii_end().ends_with(b"distinct");
        for item in self.tuple(node)? {
            let operand = if self.item_node(item)? == Some(node) {
                is_distinct = true;
                Plain::leaf(dictionary(context, [(kept::SELF_KEY, self.unit())]))
            } else {
                self.plain_item(item)?
            };
            let Plain::Kept { attribute, size: own } = operand else { return Ok(operand) };
            operands.push(attribute);
            size += own;
            if size > MOST_OPERANDS {
                return Ok(Plain::Unspellable);
            }
        }
        let tuple = ArrayAttr::new(context, operands);
        if !is_distinct {
            return Ok(Plain::Kept { attribute: tuple.into(), size });
        }
        let mut shared = self.outline.distinct_tuples.lock().unwrap_or_else(PoisonError::into_inner);
        let distinct = *shared.entry(node).or_insert_with(|| DistinctAttr::create(context, tuple));
        Ok(Plain::Kept { attribute: distinct.into(), size })
    }

    /// Reads a constant that needs no ops, and gives it with its type. That differs from `ty` for a cast of a symbol.
    fn plain_constant(&mut self, ty: Type) -> Parsed<Option<(Attribute, Type)>> {
        let context = self.context;
        let value = if self.eat_word("null") || self.eat_word("zeroinitializer") {
            Some(ZeroAttr::new(context).into())
        } else if self.eat_word("undef") {
            Some(UndefAttr::new(context).into())
        } else if self.eat_word("poison") {
            Some(PoisonAttr::new(context).into())
        } else if ty.is::<PointerType>(context) {
            let Ok((symbol, own)) = self.cast_symbol(ty) else { return Ok(None) };
            symbol.is_used.store(true, Ordering::Relaxed);
            return Ok(Some((SymbolRefAttr::new(context, symbol.name, []).into(), own)));
        } else if let Some(width) = ty.int_width(context) {
            self.integer(width).ok().and_then(|bits| Constant::Number(bits).to_attribute(context, ty))
        } else if let Some(format) = ty.float_format(context) {
            self.float(format).ok().and_then(|bits| Constant::Number(bits).to_attribute(context, ty))
        } else if self.eat_word("c") {
            Some(self.string_attribute()?.into())
        } else {
            self.nested(Self::plain_aggregate)?
        };
        Ok(value.map(|value| (value, ty)))
    }

    fn plain_aggregate(&mut self) -> Parsed<Option<Attribute>> {
        let packing = self.open_struct();
        let close = match packing {
            Some(_) => b'}',
            None if self.eat(b'[') => b']',
            None if self.eat(b'<') => b'>',
            None => return Ok(None),
        };
        let mut members = Vec::new();
        while self.next_item(members.is_empty(), close)? {
            let ty = self.ty()?;
            let Some((member, _)) = self.plain_constant(ty)?.filter(|&(_, own)| own == ty) else { return Ok(None) };
            members.push(member);
        }
        if packing == Some(true) {
            self.expect(b'>')?;
        }
        Ok(Some(ArrayAttr::new(self.context, members).into()))
    }
}

/// Gives `op` the list `entries` under `name`, unless it is empty.
pub(in crate::import) fn set_list(rewriter: &mut Rewriter<'_>, op: impl Into<Op>, name: &str, entries: Vec<Attribute>) {
    if !entries.is_empty() {
        let list = ArrayAttr::new(rewriter, entries);
        rewriter.set_attribute(op.into(), name, list);
    }
}
