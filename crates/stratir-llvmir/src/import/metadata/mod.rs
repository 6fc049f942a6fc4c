//! Metadata. A node is its offset in the text, and is read only when something needs it.

mod debug_entries;
mod debug_graph;
mod debug_records;
mod hints;
mod loops;
mod nvvm;
mod plain;

use smallvec::SmallVec;
use stratir::builtin::{DistinctAttr, IntegerAttr, IntegerType, StringAttr};
use stratir::num::Int;
use stratir::{Attribute, Type};

pub(super) use self::nvvm::upgrade_annotation;
pub(super) use self::plain::{Plain, dictionary, set_list};
use super::reader::Reader;
use super::scanner::{Parsed, Scanner, decimal, fault};

/// The offset of the `!` that starts a node's contents.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node(pub(super) usize);

/// The offset of an operand of a tuple, or of the value of a field.
#[derive(Clone, Copy)]
pub(super) struct Item(pub(super) usize);

/// What a node is read as. LLVM shares equal nodes, whatever they are for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    TbaaTags,
    TbaaType,
    AliasScopes,
    AliasScope,
    AccessGroups,
    Loop,
}

/// A node such as `!DIFile(filename: "a.c")`.
struct Record<'a> {
    node: Node,
    kind: &'a [u8],
    fields: SmallVec<[(&'a [u8], Item); 12]>,
}

impl Record<'_> {
    fn field(&self, name: &str) -> Option<Item> {
        self.fields.iter().find(|field| field.0 == name.as_bytes()).map(|field| field.1)
    }
}

impl Scanner<'_> {
    /// Moves over a node that is written in place.
    pub(super) fn skip_node(&mut self) -> Parsed<()> {
        self.expect(b'!')?;
        self.word();
        if matches!(self.peek(), b'{' | b'(') { self.skip_piece() } else { Err(self.expected("a node of metadata")) }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn scanner_at(&self, offset: usize) -> Scanner<'a> {
        Scanner::new(self.outline.text, offset)
    }

    /// Reads `!number`, or a node that is written in place.
    pub(super) fn node(&mut self) -> Parsed<Node> {
        let node = self.node_at(**self)?;
        if node.0 == self.offset() {
            self.skip_node()?;
        } else {
            self.advance(1);
            self.word();
        }
        Ok(node)
    }

    pub(super) fn node_at(&self, mut scanner: Scanner<'a>) -> Parsed<Node> {
        let start = scanner.offset();
        match scanner.rest() {
            [b'!', b'0'..=b'9', ..] => {
                scanner.advance(1);
                let number = scanner.number()?;
                self.outline.numbered_node(number).ok_or_else(|| fault(start, format_args!("!{number} is not defined")))
            }
            [b'!', b'{' | b'A'..=b'Z', ..] => Ok(Node(start)),
            _ => Err(scanner.expected("a node of metadata")),
        }
    }

    /// The node that an item is, unless it is something else, such as `null`.
    fn item_node(&self, item: Item) -> Parsed<Option<Node>> {
        let scanner = self.scanner_at(item.0);
        matches!(scanner.rest(), [b'!', next, ..] if *next != b'"').then(|| self.node_at(scanner)).transpose()
    }

    /// The operands of `!{...}`. Another kind of node has none.
    pub(super) fn tuple(&self, node: Node) -> Parsed<SmallVec<[Item; 8]>> {
        let (mut scanner, mut items) = (self.scanner_at(node.0 + 1), SmallVec::new());
        if scanner.eat(b'{') {
            while scanner.next_item(items.is_empty(), b'}')? {
                items.push(Item(scanner.offset()));
                scanner.skip_item()?;
            }
        }
        Ok(items)
    }

    /// The name after the `!`, which is empty for a tuple.
    fn kind(&self, node: Node) -> &'a [u8] {
        self.scanner_at(node.0 + 1).peek_word()
    }

    fn record(&self, node: Node) -> Parsed<Record<'a>> {
        let mut scanner = self.scanner_at(node.0 + 1);
        let (kind, mut fields) = (scanner.word(), SmallVec::new());
        if !matches!(kind, b"" | b"DIExpression" | b"DIArgList") {
            scanner.expect(b'(')?;
            while scanner.next_item(fields.is_empty(), b')')? {
                let name = scanner.word();
                scanner.expect(b':')?;
                fields.push((name, Item(scanner.offset())));
                scanner.skip_item()?;
            }
        }
        Ok(Record { node, kind, fields })
    }

    /// The string of `!"text"` or `"text"`.
    pub(super) fn item_string(&self, item: Item) -> Option<StringAttr> {
        let mut scanner = self.scanner_at(item.0);
        scanner.eat(b'!');
        (scanner.peek() == b'"').then(|| Some(StringAttr::new(self.context, scanner.string().ok()?)))?
    }

    pub(super) fn item_is(&self, item: Item, text: &str) -> bool {
        self.item_string(item).is_some_and(|string| string.bytes(self.context) == text.as_bytes())
    }

    /// The integer of `i32 4`.
    pub(super) fn item_integer(&self, item: Item) -> Option<Int> {
        let mut scanner = self.scanner_at(item.0);
        let width = decimal(scanner.word().strip_prefix(b"i")?).filter(|width| (1..=128).contains(width))?;
        scanner.integer(width as u32).ok()
    }

    pub(super) fn item_number(&self, item: Item) -> Option<u64> {
        self.item_integer(item)?.to_u64()
    }

    pub(super) fn integer_type(&self, width: u32) -> Type {
        IntegerType::signless(self.context, width).into()
    }

    pub(super) fn i32_attribute(&self, bits: u32) -> IntegerAttr {
        IntegerAttr::new(self.context, self.common.i32, Int::from_u64(32, bits.into()))
    }

    /// What tells a distinct node from all others, the same on every thread.
    fn identity(&self, node: Node) -> DistinctAttr {
        let mut identities = self.outline.identities.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        *identities.entry(node).or_insert_with(|| DistinctAttr::create(self.context, self.unit()))
    }

    /// Converts a node, once for each role.
    fn convert(
        &mut self,
        node: Node,
        role: Role,
        convert: impl FnOnce(&mut Self, &[Item]) -> Parsed<Option<Attribute>>,
    ) -> Parsed<Option<Attribute>> {
        if let Some(&known) = self.metadata.get(&(node, role)) {
            return Ok(known);
        }
        let items = self.tuple(node)?;
        let converted = self.within(node.0..node.0, |reader| convert(reader, &items))?;
        self.metadata.insert((node, role), converted);
        Ok(converted)
    }
}
