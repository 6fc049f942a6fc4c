//! The tables of strings, dialects, attributes and types. Each entry has the index of its first mention.

use std::hash::Hash;

use hashbrown::HashMap;

use super::buffer::Buffer;
use crate::builtin::StringAttr;
use crate::bytecode::format::DISTINCT_COMMENT;
use crate::text::FragmentPrinter;
use crate::{Attribute, Context, Element, Location, Type, with_stack};

/// Text has no aliases here, so a small attribute whose parts are shared can spell out to any size.
const MOST_PARTS_IN_TEXT: u64 = 1 << 24;

/// Things in the order of their first mention.
pub(super) struct Table<T> {
    pub(super) items: Vec<T>,
    indices: HashMap<T, u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Table<T> {
    #[inline]
    pub(super) fn index(&mut self, item: T) -> u32 {
        *self.indices.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u32 - 1
        })
    }

    /// Gives the item an entry that nothing else will share.
    #[inline]
    pub(super) fn append(&mut self, item: T) -> u32 {
        self.items.push(item);
        self.items.len() as u32 - 1
    }
}

/// The attributes, or the types, that are encoded so far.
#[derive(Default)]
pub(super) struct Entries {
    pub(super) data: Buffer,
    /// The runs of entries of one dialect: its index, their number, and their sizes.
    pub(super) runs: Vec<(u32, usize, Buffer)>,
    count: usize,
}

impl Entries {
    fn add(&mut self, dialect: u32, bytes: &[u8], is_binary: bool) {
        if self.runs.last().is_none_or(|run| run.0 != dialect) {
            self.runs.push((dialect, 0, Buffer::default()));
        }
        if let Some((_, count, sizes)) = self.runs.last_mut() {
            *count += 1;
            sizes.flagged(bytes.len() as u64, is_binary);
        }
        self.data.bytes.extend_from_slice(bytes);
        self.count += 1;
    }
}

/// Writes the parts of one attribute, in [`Dialect::encode_attribute`](crate::Dialect::encode_attribute).
#[doc(alias = "DialectBytecodeWriter")]
pub struct Encoder<'a> {
    context: &'a Context,
    /// The entry that is being written.
    pub(super) entry: Buffer,
    pub(super) strings: Table<&'a [u8]>,
    pub(super) dialects: Table<&'a str>,
    /// A [`Location`] can hold any attribute, and a `file:line:column` without interning it.
    pub(super) attributes: Table<Location>,
    pub(super) types: Table<Type>,
    pub(super) fragments: FragmentPrinter,
    part_counts: HashMap<Element, u64>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        let (entry, strings, dialects, attributes, types, fragments, part_counts) = Default::default();
        Self { context, entry, strings, dialects, attributes, types, fragments, part_counts }
    }

    /// The context of the attribute.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// Writes a number, in fewer bytes the smaller it is.
    #[inline]
    pub fn number(&mut self, number: u64) {
        self.entry.number(number);
    }

    /// Writes a truth value.
    pub fn boolean(&mut self, value: bool) {
        self.entry.byte(value.into());
    }

    /// Writes a string's bytes alone, so that it is not an attribute in the file.
    pub fn string(&mut self, string: StringAttr) {
        let index = self.strings.index(string.bytes(self.context));
        self.number(index.into());
    }

    /// Writes a length, and each item.
    pub fn list<T: Copy>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, T)) {
        self.entry.count(items.len());
        items.iter().for_each(|&next| item(self, next));
    }

    /// Writes a type.
    pub fn ty(&mut self, ty: Type) {
        let index = self.types.index(ty);
        self.number(index.into());
    }

    /// Writes an attribute.
    pub fn attribute(&mut self, attribute: impl Into<Attribute>) {
        let index = self.index_of(attribute.into());
        self.number(index.into());
    }

    /// Writes an attribute that may be absent.
    pub fn optional_attribute(&mut self, attribute: Option<Attribute>) {
        let index = attribute.map(|attribute| self.index_of(attribute));
        self.entry.flagged(index.unwrap_or(0).into(), index.is_some());
    }

    /// Puts an attribute into the file, and gives its index there. Nothing is written for it here.
    #[inline]
    pub fn index_of(&mut self, attribute: Attribute) -> u32 {
        self.attributes.index(Location::interned(attribute))
    }

    pub(super) fn location(&mut self, location: Location) {
        let index = self.attributes.index(location);
        self.number(index.into());
    }

    /// Encodes each attribute and type that was mentioned, and those that they mention in turn.
    pub(super) fn entries(&mut self) -> Result<[Entries; 2], String> {
        let (mut attributes, mut types) = (Entries::default(), Entries::default());
        let builtin = self.dialects.index("builtin");
        loop {
            self.entry.bytes.clear();
            if let Some(&key) = self.attributes.items.get(attributes.count) {
                match key.attribute() {
                    Some(attribute) => self.element(attribute.into(), &mut attributes)?,
                    None => {
                        self.packed_location(key);
                        attributes.add(builtin, &self.entry.bytes, true);
                    }
                }
            } else if let Some(&ty) = self.types.items.get(types.count) {
                self.element(ty.into(), &mut types)?;
            } else {
                return Ok([attributes, types]);
            }
        }
    }

    fn element(&mut self, element: Element, entries: &mut Entries) -> Result<(), String> {
        let context = self.context;
        let entry = context.interner.entry(element.id());
        let (definition, name) = (entry.definition, entry.kind_name(context));
        let dialect = name.split_once('.').map_or(name, |(dialect, _)| dialect);
        let is_binary = match element {
            Element::Type(ty) => self.builtin_type(ty),
            Element::Attribute(attribute) if definition.is_builtin() => self.builtin_attribute(attribute),
            Element::Attribute(attribute) => {
                context.dialect(dialect).is_some_and(|id| (id.info(context).bytecode.encode_attribute)(self, attribute))
            }
        };
        if !is_binary {
            self.text(element).map_err(|problem| format!("a `{name}` is stored as text, and {problem}"))?;
        }
        entries.add(self.dialects.index(dialect), &self.entry.bytes, is_binary);
        Ok(())
    }

    fn text(&mut self, element: Element) -> Result<(), String> {
        if self.part_count(element) > MOST_PARTS_IN_TEXT {
            return Err(format!("this one spells out to more than the limit of {MOST_PARTS_IN_TEXT} parts"));
        }
        let (mut text, distinct) = self.fragments.print(self.context, element);
        if text.contains('\0') {
            return Err("the text of this one has a NUL".into());
        } else if !distinct.is_empty() {
            text += DISTINCT_COMMENT;
            text.extend(distinct.into_iter().map(|distinct| format!(" {}", self.index_of(distinct.into()))));
        }
        text.push('\0');
        self.entry.bytes = text.into_bytes();
        Ok(())
    }

    /// How many types and attributes the text of `element` has.
    fn part_count(&mut self, element: Element) -> u64 {
        if let Some(&count) = self.part_counts.get(&element) {
            return count;
        }
        let children = element.children(self.context).into_iter();
        let count = with_stack(|| children.fold(1u64, |count, child| count.saturating_add(self.part_count(child))));
        self.part_counts.insert(element, count);
        count
    }
}

impl std::fmt::Debug for Encoder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Encoder").finish_non_exhaustive()
    }
}
