//! One thread's view of the text: a scanner, what it has worked out so far, and what it had to drop.

use std::ops::{Deref, DerefMut, Range};

use hashbrown::{HashMap, HashSet};
use stratir::builtin::{DictionaryAttr, StringAttr, UnitAttr};
use stratir::limits::MAX_NESTING;
use stratir::{Attribute, Context, Location, Type, with_stack};

use super::metadata::{Node, Plain, Role};
use super::outline::{Outline, Symbol};
use super::scanner::{Lines, Parsed, Scanner, fault};
use super::types::CommonTypes;

/// A kind of thing that is safe to drop: a description, and a name that completes it or is empty.
pub(super) type Loss<'a> = (&'static str, &'a [u8]);

pub(super) struct Reader<'a> {
    scanner: Scanner<'a>,
    pub(super) context: &'a Context,
    pub(super) outline: &'a Outline<'a>,
    pub(super) file: StringAttr,
    /// Whether ops get the locations that debug information gives, rather than their places in this text.
    pub(super) uses_debug_locations: bool,
    pub(super) common: CommonTypes,
    depth: usize,
    /// Where each was first met.
    pub(super) losses: HashMap<Loss<'a>, usize>,
    /// The attributes of a parameter, by their spelling and its type.
    pub(super) parameter_attributes: HashMap<(&'a [u8], Type), Option<DictionaryAttr>>,
    pub(super) metadata: HashMap<(Node, Role), Option<Attribute>>,
    pub(super) plain_nodes: HashMap<Node, Plain>,
    pub(super) locations: HashMap<Node, Location>,
    /// The named types that are being read, by their offsets.
    pub(super) open_types: HashSet<usize>,
    /// The offsets of the types that are pointed to, in the definitions that have been started.
    pub(super) pointees: HashSet<usize>,
    /// Whether one of those is being read.
    pub(super) is_in_pointee: bool,
    pub(super) struct_names: HashSet<Vec<u8>>,
    /// Whether a trap names a function to call in its place.
    pub(super) has_trap_functions: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        context: &'a Context,
        outline: &'a Outline<'a>,
        file: StringAttr,
        uses_debug_locations: bool,
    ) -> Self {
        Self {
            scanner: Scanner::new(&[], 0),
            context,
            outline,
            file,
            uses_debug_locations,
            common: CommonTypes::new(context),
            depth: 0,
            losses: HashMap::new(),
            parameter_attributes: HashMap::new(),
            metadata: HashMap::new(),
            locations: HashMap::new(),
            open_types: HashSet::new(),
            plain_nodes: HashMap::new(),
            pointees: HashSet::new(),
            is_in_pointee: false,
            struct_names: HashSet::new(),
            has_trap_functions: false,
        }
    }

    /// Runs one level of a recursion.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.descend(self.offset())?;
        let result = with_stack(|| read(self));
        self.ascend();
        result
    }

    /// Counts a level of nesting, which starts at `offset`.
    pub(super) fn descend(&mut self, offset: usize) -> Parsed<()> {
        if self.depth >= MAX_NESTING {
            return Err(fault(
                offset,
                format_args!("this contains itself, or is nested deeper than the limit of {MAX_NESTING}"),
            ));
        }
        self.depth += 1;
        Ok(())
    }

    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Reads some other part of the text, and comes back.
    pub(super) fn within<T>(&mut self, extent: Range<usize>, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let inner = Scanner::new(&self.outline.text[..extent.end], extent.start);
        let outer = std::mem::replace(&mut self.scanner, inner);
        let result = self.nested(read);
        self.scanner = outer;
        result
    }

    /// As [`Self::within`], for what must fill the extent.
    pub(super) fn whole<T>(&mut self, extent: Range<usize>, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.within(extent, |reader| {
            let result = read(reader)?;
            if reader.at_end() { Ok(result) } else { Err(reader.expected("the end of the line")) }
        })
    }

    /// Notes that something at `offset` is left out, which does not change what the program does.
    pub(super) fn lose(&mut self, offset: usize, description: &'static str, name: &'a [u8]) {
        let first = self.losses.entry((description, name)).or_insert(offset);
        *first = offset.min(*first);
    }

    #[inline]
    pub(super) fn place(&self, lines: &mut Lines, offset: usize) -> Location {
        let (line, column) = lines.locate(self.outline.text, offset);
        Location::place(self.context, self.file, line, column)
    }

    pub(super) fn unit(&self) -> Attribute {
        UnitAttr::new(self.context).into()
    }

    pub(super) fn string_attribute(&mut self) -> Parsed<StringAttr> {
        Ok(StringAttr::new(self.context, self.string()?))
    }

    /// Reads `@name`.
    pub(super) fn symbol(&mut self) -> Parsed<&'a Symbol> {
        let (start, name) = (self.offset(), self.name(b'@')?);
        self.outline.symbols.get(&name).ok_or_else(|| fault(start, format_args!("@{name} is not defined")))
    }
}

impl<'a> Deref for Reader<'a> {
    type Target = Scanner<'a>;

    #[inline]
    fn deref(&self) -> &Scanner<'a> {
        &self.scanner
    }
}

impl DerefMut for Reader<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scanner
    }
}
