//! References to types and attributes. An entry is read when it is first named, by whichever thread names it.

use std::fmt::Display;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use hashbrown::HashSet;

use super::cursor::Cursor;
use super::file::File;
use crate::builtin::{DistinctAttr, StringAttr};
use crate::bytecode::format::{DISTINCT_COMMENT, attribute_code};
use crate::context::ElementId;
use crate::limits::MAX_NESTING;
use crate::{AttrHandle, Attribute, Context, Diagnostic, Location, Result, Type, with_stack};

/// How deep entries nest before they are watched for a cycle. It also covers the levels, such as the names in a
/// dictionary, that do not count towards the limit on nesting.
const SHALLOW: usize = 8;

/// Reads the parts of one attribute, in [`Dialect::decode_attribute`](crate::Dialect::decode_attribute). Each method
/// reads what the [`Encoder`](crate::bytecode::Encoder)'s method of the same name wrote.
#[doc(alias = "DialectBytecodeReader")]
pub struct Decoder<'a> {
    pub(super) file: &'a File<'a>,
    pub(super) cursor: Cursor<'a>,
    depth: usize,
    /// The entries that are being read, apart from the shallow ones.
    open: HashSet<usize>,
    /// Where the outermost of them was named.
    outermost: usize,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(file: &'a File<'a>, cursor: Cursor<'a>) -> Self {
        Self { file, cursor, depth: 0, open: HashSet::new(), outermost: 0 }
    }

    /// The context in which the attribute is made.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.file.context()
    }

    /// An error at the byte that is next.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.cursor.error(message)
    }

    /// Reads a number.
    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        self.cursor.number()
    }

    /// Reads a truth value.
    pub fn boolean(&mut self) -> Result<bool> {
        self.cursor.byte().map(|byte| byte != 0)
    }

    /// Reads a string that is not an attribute in the file.
    pub fn string(&mut self) -> Result<StringAttr> {
        self.file.string(&mut self.cursor)
    }

    /// Reads a length, and that many items of a byte or more each.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.cursor.count()?).map(|_| item(self)).collect()
    }

    /// Reads a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let index = self.number()?;
        self.type_at(index)
    }

    /// Reads an attribute.
    #[inline]
    pub fn attribute(&mut self) -> Result<Attribute> {
        let index = self.number()?;
        self.attribute_at(index)
    }

    /// Reads an attribute that may be absent.
    pub fn optional_attribute(&mut self) -> Result<Option<Attribute>> {
        let (index, is_present) = self.cursor.flagged()?;
        is_present.then(|| self.attribute_at(index)).transpose()
    }

    /// The attribute for which [`Encoder::index_of`](crate::bytecode::Encoder::index_of) gave `index`.
    #[inline]
    pub fn attribute_at(&mut self, index: u64) -> Result<Attribute> {
        self.element(self.cursor.checked_index(index, self.file.attribute_count, "attribute")?).map(Attribute)
    }

    #[inline]
    pub(super) fn type_at(&mut self, index: u64) -> Result<Type> {
        let first = self.file.attribute_count;
        self.element(first + self.cursor.checked_index(index, self.file.elements.len() - first, "type")?).map(Type)
    }

    pub(super) fn attribute_as<T: AttrHandle>(&mut self) -> Result<T> {
        let attribute = self.attribute()?;
        self.cast(attribute)
    }

    #[inline]
    pub(super) fn cast<T: AttrHandle>(&self, attribute: Attribute) -> Result<T> {
        attribute.cast(self.context()).ok_or_else(|| {
            let (wanted, found) = (T::definition().name, attribute.kind_name(self.context()));
            self.error(format_args!("expected a `{wanted}`, found a `{found}`"))
        })
    }

    /// Reads a string attribute that has no type.
    #[inline]
    pub(super) fn name(&mut self) -> Result<StringAttr> {
        let name = Some(self.attribute_as::<StringAttr>()?).filter(|name| name.explicit_type(self.context()).is_none());
        name.ok_or_else(|| self.error("a name cannot have a type"))
    }

    /// Most ops have a `file:line:column` of their own, so that is never interned.
    #[inline]
    pub(super) fn location(&mut self) -> Result<Location> {
        let (file, index) = (self.file, self.cursor.index(self.file.attribute_count, "attribute")?);
        let (entry, mut contents) = (&file.elements[index], file.element_cursor(index));
        if !entry.is_text
            && file.dialects[entry.dialect as usize].is_builtin
            && contents.number()? == attribute_code::PLACE
        {
            return self.within(contents, "a location", Self::place);
        }
        let attribute = Attribute(self.element(index)?);
        Location::from_attribute(self.context(), attribute).ok_or_else(|| self.error("expected a location"))
    }

    #[inline]
    pub(super) fn place(&mut self) -> Result<Location> {
        Ok(Location::place(self.context(), self.name()?, self.cursor.small_number()?, self.cursor.small_number()?))
    }

    /// Lets `read` read all of another part of the file, which holds `what`.
    #[inline]
    pub(super) fn within<T>(
        &mut self,
        part: Cursor<'a>,
        what: &str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.cursor, part);
        let result = read(self).and_then(|value| self.cursor.finish(what).map(|()| value));
        self.cursor = outer;
        result
    }

    #[inline]
    fn element(&mut self, index: usize) -> Result<ElementId> {
        match ElementId::from_word(self.file.elements[index].word.load(Ordering::Acquire)) {
            Some(known) => Ok(known),
            None => self.first_use(index),
        }
    }

    /// Errors about depth point at the outermost reference, since the rest depends on what other threads have read.
    fn first_use(&mut self, index: usize) -> Result<ElementId> {
        if self.depth == 0 {
            self.outermost = self.cursor.at;
        }
        let is_watched = self.depth >= SHALLOW;
        if is_watched && !self.open.insert(index) {
            return Err(self.cursor.error_at(self.outermost, "this names a type or attribute that contains itself"));
        } else if self.depth > MAX_NESTING + SHALLOW {
            return Err(self.too_deep(self.outermost));
        }
        self.depth += 1;
        let contents = self.file.element_cursor(index);
        let read = with_stack(|| self.within(contents, "a type or attribute", |decoder| decoder.entry(index)));
        self.depth -= 1;
        if is_watched {
            self.open.remove(&index);
        }
        let id = read?;
        if usize::from(self.context().interner.entry(id).depth) > MAX_NESTING {
            return Err(self.too_deep(self.outermost));
        }
        // Two threads would make different distinct attributes, so the first one counts.
        let word = &self.file.elements[index].word;
        let earlier = word.compare_exchange(0, id.word(), Ordering::AcqRel, Ordering::Acquire).err();
        Ok(earlier.and_then(ElementId::from_word).unwrap_or(id))
    }

    #[cold]
    pub(super) fn too_deep(&self, offset: usize) -> Diagnostic {
        self.cursor.error_at(offset, format_args!("this is nested deeper than the limit of {MAX_NESTING}"))
    }

    fn entry(&mut self, index: usize) -> Result<ElementId> {
        let (entry, is_type) = (&self.file.elements[index], index >= self.file.attribute_count);
        let dialect = &self.file.dialects[entry.dialect as usize];
        match (dialect.id, is_type) {
            _ if entry.is_text => self.text(is_type),
            (_, true) if dialect.is_builtin => self.builtin_type().map(|ty| ty.0),
            (_, false) if dialect.is_builtin => self.builtin_attribute().map(|attribute| attribute.0),
            (Some(id), false) => (id.info(self.context()).bytecode.decode_attribute)(self).map(|attribute| attribute.0),
            _ => Err(self.error(format_args!("this is in an unknown encoding of the dialect `{}`", dialect.name))),
        }
    }

    fn text(&mut self, is_type: bool) -> Result<ElementId> {
        let start = self.cursor.at;
        let text = str::from_utf8(self.cursor.terminated()?);
        let text = text.map_err(|error| self.cursor.error_at(start + error.valid_up_to(), "the text is not UTF-8"))?;
        let uncommented =
            text.trim_end_matches(|c: char| c == ' ' || c.is_ascii_digit()).strip_suffix(DISTINCT_COMMENT);
        let listed = uncommented.map_or("", |before| &text[before.len() + DISTINCT_COMMENT.len()..]);
        let distinct = |index: &str| {
            let attribute = self.attribute_at(index.parse().unwrap_or(u64::MAX))?;
            self.cast::<DistinctAttr>(attribute)
        };
        let distinct = listed.split_ascii_whitespace().map(distinct).collect::<Result<Vec<_>>>()?;
        let mut parser = self.file.fragments.lock().unwrap_or_else(PoisonError::into_inner);
        parser.parse(self.context(), uncommented.unwrap_or(text), is_type, &distinct).map_err(|error| {
            let column = error.place().map_or(0, |(_, _, column)| column.saturating_sub(1));
            self.cursor.error_at(start + column as usize, error.message())
        })
    }
}

impl std::fmt::Debug for Decoder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Decoder").field("offset", &self.cursor.at).finish_non_exhaustive()
    }
}
