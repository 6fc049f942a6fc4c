//! The header, and the tables that ops refer to. Types, attributes and properties are only located here.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::ReadOptions;
use super::cursor::{Cursor, Origin};
use super::resources::Resources;
use crate::builtin::{ExternalResource, Resource, StringAttr};
use crate::bytecode::format::{MAGIC, PRODUCER, section, since};
use crate::bytecode::{VERSION, is_bytecode};
use crate::text::FragmentParser;
use crate::{AttrHandle, Attribute, Context, DialectId, Ir, Location, OpKind, Result};

/// Strings may be copied up to this many times the file's size, plus [`FREE_COPYING`] bytes.
const COPYING_PER_BYTE: usize = 64;
const FREE_COPYING: usize = 64 << 20;

const SECTION_NAMES: [&str; 9] = [
    "strings",
    "dialects",
    "attributes and types",
    "sizes of attributes and types",
    "ops",
    "resources",
    "sizes of resources",
    "a dialect's version",
    "properties",
];

/// A file, ready for any thread to read ops from.
pub(super) struct File<'a> {
    bytes: Cow<'a, [u8]>,
    pub(super) origin: Origin,
    pub(super) version: u64,
    strings: Strings,
    pub(super) dialects: Vec<DialectEntry>,
    pub(super) op_names: Vec<OpName>,
    /// The attributes, and then the types.
    pub(super) elements: Vec<ElementEntry>,
    pub(super) attribute_count: usize,
    elements_start: usize,
    pub(super) properties: Vec<Range<usize>>,
    pub(super) ops: Range<usize>,
    pub(super) resources: Vec<Resource>,
    pub(super) fragments: Mutex<FragmentParser>,
    /// How many function bodies the `Ir` holds.
    pub(super) body_count: AtomicUsize,
}

struct Strings {
    /// Each with its attribute, once that is made.
    entries: Vec<(Range<usize>, AtomicU32)>,
    copying_left: AtomicUsize,
}

pub(super) struct DialectEntry {
    pub(super) name: String,
    name_index: u64,
    pub(super) id: Option<DialectId>,
    pub(super) is_builtin: bool,
    version: u64,
}

pub(super) struct OpName {
    pub(super) kind: OpKind,
    /// Whether its properties are stored by position, rather than as one attribute.
    pub(super) is_positional: bool,
}

pub(super) struct ElementEntry {
    end: usize,
    pub(super) dialect: u32,
    pub(super) is_text: bool,
    /// The type or attribute, once a thread has read it.
    pub(super) word: AtomicU32,
}

impl<'a> File<'a> {
    /// Also gives what the file has for other tools.
    pub(super) fn open(ir: &Ir, bytes: Cow<'a, [u8]>, options: &ReadOptions) -> Result<(Self, Vec<ExternalResource>)> {
        let location = Location::place(ir, StringAttr::new(ir, &options.file_name), 0, 0);
        let origin = Origin { context: Arc::clone(ir.context()), location };
        let mut cursor = Cursor::new(&origin, &bytes, 0..bytes.len());
        let (version, producer) = read_header(&mut cursor)?;
        let sections = read_sections(&mut cursor)?;
        let required = |id: u8| {
            let name = SECTION_NAMES[usize::from(id)];
            sections[usize::from(id)].ok_or_else(|| cursor.error(format_args!("the section of {name} is missing")))
        };
        let strings = Strings::read(required(section::STRINGS)?, bytes.len())?;
        let (mut names, text) =
            (required(section::DIALECTS)?, |at: &Cursor<'_>, index| strings.copy(&bytes, at, index));
        let dialects = read_dialects(ir, &mut names, version, producer, &text)?;
        let op_names = read_op_names(ir, &mut names, version, &dialects, &text)?;
        let data = required(section::ELEMENTS)?;
        let (elements, attribute_count) = read_element_sizes(required(section::ELEMENT_SIZES)?, data, dialects.len())?;
        let properties = sections[usize::from(section::PROPERTIES)].map_or(Ok(Vec::new()), read_property_sizes)?;
        let has = |id: u8| sections[usize::from(id)].is_some();
        let Resources { builtin: resources, external } = if has(section::RESOURCES) || has(section::RESOURCE_SIZES) {
            Resources::read(required(section::RESOURCE_SIZES)?, required(section::RESOURCES)?, &dialects, &text)?
        } else {
            Resources::default()
        };
        let (ops, elements_start) = (required(section::OPS)?.range(), data.at);
        let (fragments, body_count) = (Mutex::new(FragmentParser::new(&resources)), ir.unit_count().into());
        let file = Self {
            bytes,
            origin,
            version,
            strings,
            dialects,
            op_names,
            elements,
            attribute_count,
            elements_start,
            properties,
            ops,
            resources,
            fragments,
            body_count,
        };
        Ok((file, external))
    }

    #[inline]
    pub(super) fn context(&self) -> &Context {
        &self.origin.context
    }

    #[inline]
    pub(super) fn cursor(&self, part: Range<usize>) -> Cursor<'_> {
        Cursor::new(&self.origin, &self.bytes, part)
    }

    #[inline]
    pub(super) fn element_cursor(&self, index: usize) -> Cursor<'_> {
        let start = self.elements.get(index.wrapping_sub(1)).map_or(self.elements_start, |previous| previous.end);
        self.cursor(start..self.elements[index].end)
    }

    /// Reads the index of a string that is about to be copied.
    pub(super) fn string_to_copy(&self, cursor: &mut Cursor<'_>) -> Result<&[u8]> {
        let index = cursor.number()?;
        self.strings.copy(&self.bytes, cursor, index)
    }

    /// Reads the index of a string.
    pub(super) fn string(&self, cursor: &mut Cursor<'_>) -> Result<StringAttr> {
        let (range, word) = &self.strings.entries[cursor.index(self.strings.entries.len(), "string")?];
        let made = || {
            let string = StringAttr::new(self.context(), &self.bytes[range.clone()]);
            word.store(Attribute::word(Some(string.into())), Ordering::Release);
            string
        };
        Ok(Attribute::from_word(word.load(Ordering::Acquire)).map_or_else(made, StringAttr::from_unchecked))
    }

    /// The dialects that have changed since the file was written, each once and with its version then.
    pub(super) fn outdated_dialects(&self) -> Vec<(DialectId, u64)> {
        let mut seen = hashbrown::HashSet::new();
        let outdated = self.dialects.iter().filter(|dialect| dialect.is_outdated(self.context()));
        outdated.filter_map(|dialect| Some((dialect.id.filter(|&id| seen.insert(id))?, dialect.version))).collect()
    }
}

impl DialectEntry {
    fn is_outdated(&self, context: &Context) -> bool {
        self.id.is_some_and(|id| self.version < id.info(context).bytecode.version)
    }
}

impl Strings {
    /// The sizes come first, that of the last string foremost. Each counts a final NUL.
    fn read(mut cursor: Cursor<'_>, file_size: usize) -> Result<Self> {
        let sizes = (0..cursor.count()?).map(|_| cursor.number()).collect::<Result<Vec<_>>>()?;
        let entry = |&size: &u64| match cursor.part(size)?.range() {
            range if range.is_empty() => Err(cursor.error("this string has no end")),
            range => Ok((range.start..range.end - 1, AtomicU32::new(0))),
        };
        let entries = sizes.iter().rev().map(entry).collect::<Result<_>>()?;
        cursor.finish("the strings")?;
        Ok(Self {
            entries,
            copying_left: file_size.saturating_mul(COPYING_PER_BYTE).saturating_add(FREE_COPYING).into(),
        })
    }

    /// A short index can name a long string any number of times, so the copying is bounded.
    fn copy<'f>(&self, file: &'f [u8], at: &Cursor<'_>, index: u64) -> Result<&'f [u8]> {
        let string = &file[self.entries[at.checked_index(index, self.entries.len(), "string")?].0.clone()];
        let spend = |left: usize| left.checked_sub(string.len());
        self.copying_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).map(|_| string).map_err(|_| {
            at.error(format_args!("the copies of strings pass the limit of {COPYING_PER_BYTE} times the file's size"))
        })
    }
}

/// Gives the string of an index, for an error at the cursor.
pub(super) trait StringSource<'f>: Fn(&Cursor<'_>, u64) -> Result<&'f [u8]> {
    fn name(&self, at: &Cursor<'_>, index: u64) -> Result<&'f str> {
        let name = str::from_utf8(self(at, index)?).ok().filter(|name| !name.contains('\0'));
        name.ok_or_else(|| at.error("a name must be UTF-8, with no NUL"))
    }
}

impl<'f, F: Fn(&Cursor<'_>, u64) -> Result<&'f [u8]>> StringSource<'f> for F {}

/// The version, and the name of the program that wrote the file.
fn read_header<'f>(cursor: &mut Cursor<'f>) -> Result<(u64, &'f [u8])> {
    if !is_bytecode(cursor.rest()) {
        return Err(cursor.error("this is not MLIR bytecode: the magic number is missing"));
    }
    cursor.at = MAGIC.len();
    let version = cursor.number()?;
    if version > VERSION {
        let message = format_args!("this is bytecode of version {version}, but the newest that is known is {VERSION}");
        return Err(cursor.error_at(MAGIC.len(), message));
    }
    cursor.terminated().map(|producer| (version, producer))
}

fn read_sections<'f>(cursor: &mut Cursor<'f>) -> Result<[Option<Cursor<'f>>; SECTION_NAMES.len()]> {
    let mut sections = [None; SECTION_NAMES.len()];
    while !cursor.rest().is_empty() {
        let (start, (id, contents)) = (cursor.at, cursor.any_section()?);
        match sections.get_mut(usize::from(id)) {
            Some(section @ None) => *section = Some(contents),
            Some(_) => return Err(cursor.error_at(start, format_args!("section {id} is given twice"))),
            None => return Err(cursor.error_at(start, format_args!("there is no kind of section {id}"))),
        }
    }
    Ok(sections)
}

fn read_dialects<'f>(
    context: &Context,
    cursor: &mut Cursor<'_>,
    format_version: u64,
    producer: &[u8],
    strings: &impl StringSource<'f>,
) -> Result<Vec<DialectEntry>> {
    let count = cursor.count()?;
    let entry = |_| {
        let start = cursor.at;
        let (name_index, has_version) =
            if format_version >= since::DIALECT_VERSIONS { cursor.flagged()? } else { (cursor.number()?, false) };
        let name = strings.name(cursor, name_index)?;
        let id = context.dialect(name);
        let version = has_version.then(|| cursor.section(section::DIALECT_VERSION)).transpose()?;
        // In MLIR each dialect has its own way to spell a version.
        let version = version.filter(|_| id.is_some() || producer.starts_with(PRODUCER.as_bytes()));
        let version = version.map_or(Ok(0), |mut contents| contents.number())?;
        let problem = match id.map(|id| id.info(context).bytecode.version) {
            Some(known) if version > known => {
                format!("has the version {version}, but the newest that is known is {known}")
            }
            // Its ops would pass through, and be written back as if they were of the version 0.
            None if version > 0 => "has a version, and so must be registered".into(),
            _ => return Ok(DialectEntry { name: name.into(), name_index, id, is_builtin: name == "builtin", version }),
        };
        Err(cursor.error_at(start, format_args!("the dialect `{name}` {problem}")))
    };
    (0..count).map(entry).collect()
}

fn read_op_names<'f>(
    context: &Context,
    cursor: &mut Cursor<'_>,
    version: u64,
    dialects: &[DialectEntry],
    strings: &impl StringSource<'f>,
) -> Result<Vec<OpName>> {
    let mut names = Vec::with_capacity(if version >= since::OP_NAME_COUNT { cursor.count()? } else { 0 });
    while !cursor.rest().is_empty() {
        let dialect = &dialects[cursor.index(dialects.len(), "dialect")?];
        for _ in 0..cursor.count()? {
            let (start, prefix) = (cursor.at, strings.name(cursor, dialect.name_index)?);
            let (name, is_positional) =
                if version >= since::PROPERTIES { cursor.flagged()? } else { (cursor.number()?, false) };
            let kind = match strings.name(cursor, name)? {
                "" if prefix.is_empty() => return Err(cursor.error_at(start, "an op's name cannot be empty")),
                "" => OpKind::named(context, prefix),
                name => OpKind::named(context, &format!("{prefix}.{name}")),
            };
            // An op that its dialect has since dropped is left for the upgrade to replace.
            if !kind.is_registered(context) && !dialect.is_outdated(context) {
                kind.check_allowed(context).map_err(|problem| cursor.error_at(start, problem))?;
            }
            names.push(OpName { kind, is_positional });
        }
    }
    Ok(names)
}

/// Also gives how many of them are attributes.
fn read_element_sizes(
    mut sizes: Cursor<'_>,
    mut data: Cursor<'_>,
    dialect_count: usize,
) -> Result<(Vec<ElementEntry>, usize)> {
    let attribute_count = sizes.count()?;
    let count = attribute_count + sizes.count()?;
    let mut entries = Vec::with_capacity(count);
    while entries.len() < count {
        let dialect = sizes.index(dialect_count, "dialect")? as u32;
        for _ in 0..sizes.count()? {
            let (size, is_binary) = sizes.flagged()?;
            data.part(size)?;
            entries.push(ElementEntry { end: data.at, dialect, is_text: !is_binary, word: AtomicU32::new(0) });
        }
    }
    sizes.finish("the sizes of attributes and types").map(|()| (entries, attribute_count))
}

fn read_property_sizes(mut cursor: Cursor<'_>) -> Result<Vec<Range<usize>>> {
    let count = if cursor.rest().is_empty() { 0 } else { cursor.count()? };
    let entries = (0..count).map(|_| Ok(cursor.sized()?.range())).collect::<Result<_>>()?;
    cursor.finish("the properties").map(|()| entries)
}
