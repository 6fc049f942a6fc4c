//! The quick first pass, which finds where each top-level entity is, so that any can be read at any time.
//!
//! It only guesses where an entity ends. The real parse is confined to that extent, and must use all of it.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};

use hashbrown::{HashMap, HashSet};
use stratir::builtin::{DistinctAttr, StringAttr};
use stratir::{Attribute, Context, Type};
use stratir_dialect_llvm::llvm::FunctionType;

use super::attributes::FunctionAttributes;
use super::metadata::Node;
use super::scanner::{Name, Parsed, Scanner, fault};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntityKind {
    /// `target`, `source_filename` or `module asm`.
    Directive,
    Type,
    Comdat,
    /// A variable, an alias or an ifunc.
    Global,
    Function,
    Attributes,
    NamedMetadata,
}

pub(super) struct Entity {
    pub(super) kind: EntityKind,
    pub(super) extent: Range<usize>,
}

/// An entity that is read when it is first needed.
pub(super) struct Lazy<T> {
    /// What follows its `=`.
    pub(super) extent: Range<usize>,
    pub(super) value: OnceLock<T>,
}

pub(super) struct Symbol {
    pub(super) name: StringAttr,
    pub(super) has_body: bool,
    /// Set for what can be called by name, once its header is read.
    pub(super) signature: OnceLock<FunctionType>,
    /// Set for an intrinsic, and for a function that must be called in a special way, once its header is read.
    pub(super) attributes: OnceLock<FunctionAttributes>,
    /// Set when an op names it.
    pub(super) is_used: AtomicBool,
}

/// What all threads know of the module.
pub(super) struct Outline<'a> {
    pub(super) text: &'a [u8],
    /// All but the numbered metadata, in order.
    pub(super) entities: Vec<Entity>,
    pub(super) types: HashMap<Name<'a>, Lazy<Type>>,
    pub(super) symbols: HashMap<Name<'a>, Symbol>,
    pub(super) comdats: HashSet<Name<'a>>,
    pub(super) attribute_groups: HashMap<u32, Lazy<FunctionAttributes>>,
    /// The numbered metadata, sorted by number.
    pub(super) nodes: Vec<(u32, Node)>,
    /// The tag of each block whose address is taken, by its function and its label.
    pub(super) block_tags: HashMap<(Name<'a>, Name<'a>), u32>,
    /// The entries of debug information that code refers to.
    pub(super) debug_entries: OnceLock<HashMap<Node, Option<Attribute>>>,
    pub(super) identities: Mutex<HashMap<Node, DistinctAttr>>,
    pub(super) distinct_tuples: Mutex<HashMap<Node, DistinctAttr>>,
    pub(super) program_space: OnceLock<u32>,
}

impl<'a> Outline<'a> {
    pub(super) fn scan(context: &Context, text: &'a [u8]) -> Parsed<Self> {
        let mut outline = Self {
            text,
            entities: Vec::new(),
            types: HashMap::new(),
            symbols: HashMap::new(),
            comdats: HashSet::new(),
            attribute_groups: HashMap::new(),
            nodes: Vec::new(),
            block_tags: find_block_addresses(text),
            debug_entries: OnceLock::new(),
            identities: Mutex::default(),
            distinct_tuples: Mutex::default(),
            program_space: OnceLock::new(),
        };
        let mut scanner = Scanner::new(text, 0);
        while !scanner.at_end() {
            outline.scan_entity(context, &mut scanner)?;
        }
        outline.name_unnamed_symbols(context);
        outline.nodes.sort_by_key(|&(number, _)| number);
        match outline.nodes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(&[_, (number, node)]) => Err(fault(node.0, format_args!("!{number} is defined twice"))),
            _ => Ok(outline),
        }
    }

    fn scan_entity(&mut self, context: &Context, scanner: &mut Scanner<'a>) -> Parsed<()> {
        let (start, sigil) = (scanner.offset(), scanner.peek());
        let twice = |name: &Name<'_>| fault(start, format_args!("{}{name} is defined twice", char::from(sigil)));
        let kind = match (sigil, scanner.peek_word()) {
            (b'!', _) if scanner.rest().get(1).is_some_and(u8::is_ascii_digit) => return self.scan_node(scanner),
            (b'!', _) => skip_entity(scanner, EntityKind::NamedMetadata),
            (b'%', _) => {
                let name = scanner.name(sigil)?;
                if self.types.insert(name.clone(), lazy(scanner)?).is_some() {
                    return Err(twice(&name));
                }
                EntityKind::Type
            }
            (b'$', _) => {
                if let Some(name) = self.comdats.replace(scanner.name(sigil)?) {
                    return Err(twice(&name));
                }
                scanner.expect(b'=')?;
                skip_entity(scanner, EntityKind::Comdat)
            }
            (b'@', _) => {
                self.add_symbol(context, scanner, false)?;
                scanner.expect(b'=')?;
                skip_entity(scanner, EntityKind::Global)
            }
            (_, keyword @ (b"define" | b"declare")) => {
                self.scan_function(context, scanner, keyword == b"define")?;
                EntityKind::Function
            }
            (_, b"attributes") => {
                scanner.word();
                scanner.expect(b'#')?;
                let number = scanner.number()?;
                if self.attribute_groups.insert(number, lazy(scanner)?).is_some() {
                    return Err(fault(start, format_args!("#{number} is defined twice")));
                }
                EntityKind::Attributes
            }
            (_, b"target" | b"source_filename" | b"module") => skip_entity(scanner, EntityKind::Directive),
            // Neither summaries for ThinLTO nor the order of uses is part of a module's meaning.
            (b'^', _) | (_, b"uselistorder" | b"uselistorder_bb") => {
                scanner.skip_line();
                return Ok(());
            }
            _ => return Err(scanner.expected("a function, global, type or other top-level entity of LLVM IR")),
        };
        self.entities.push(Entity { kind, extent: start..scanner.offset() });
        Ok(())
    }

    fn scan_node(&mut self, scanner: &mut Scanner<'a>) -> Parsed<()> {
        scanner.advance(1);
        let number = scanner.number()?;
        scanner.expect(b'=')?;
        scanner.eat_word("distinct");
        let start = scanner.offset();
        if !matches!(scanner.rest(), [b'!', b'{' | b'A'..=b'Z', ..]) {
            return Err(scanner.expected("a node of metadata"));
        }
        self.nodes.push((number, Node(start)));
        skip_entity(scanner, ());
        // Nodes that nothing needs are not parsed, but one that is cut short should still be noticed.
        if scanner.at_end() || !matches!(scanner.since(start).trim_ascii_end(), [.., b')' | b'}']) {
            let mut node = Scanner::new(&self.text[..scanner.offset()], start);
            node.skip_node()?;
            if !node.at_end() {
                return Err(node.expected("the end of the line"));
            }
        }
        Ok(())
    }

    fn scan_function(&mut self, context: &Context, scanner: &mut Scanner<'a>, has_body: bool) -> Parsed<()> {
        let start = scanner.offset();
        scanner.word();
        while scanner.peek() != b'@' {
            if scanner.at_end() || scanner.at_word("define") || scanner.at_word("declare") {
                return Err(fault(start, "this function has no name"));
            }
            scanner.skip_piece()?;
        }
        self.add_symbol(context, scanner, has_body)?;
        if !has_body {
            skip_entity(scanner, ());
            return Ok(());
        }
        let end = find_body_end(self.text, scanner.offset());
        let end = end.ok_or_else(|| fault(start, "the body of this function has no end; is the file cut short?"))?;
        *scanner = Scanner::new(self.text, end);
        Ok(())
    }

    fn add_symbol(&mut self, context: &Context, scanner: &mut Scanner<'a>, has_body: bool) -> Parsed<()> {
        let (start, key) = (scanner.offset(), scanner.name(b'@')?);
        let name = StringAttr::new(context, if let Name::Text(text) = &key { &**text } else { b"" });
        let (signature, attributes) = (OnceLock::new(), OnceLock::new());
        let symbol = Symbol { name, has_body, signature, attributes, is_used: AtomicBool::new(false) };
        let added = self.symbols.try_insert(key, symbol).map(drop);
        added.map_err(|clash| fault(start, format_args!("@{} is defined twice", clash.entry.key())))
    }

    fn name_unnamed_symbols(&mut self, context: &Context) {
        let number_of = |key: &Name<'_>| if let Name::Number(number) = *key { Some(number) } else { None };
        for number in self.symbols.keys().filter_map(number_of).collect::<Vec<_>>() {
            let mut name = format!("mlir.llvm.nameless_global_{number}");
            while self.symbols.contains_key(&Name::Text(name.clone().into_bytes().into())) {
                name.push('_');
            }
            self.symbols.entry(Name::Number(number)).and_modify(|symbol| symbol.name = StringAttr::new(context, name));
        }
    }

    /// The address space of functions.
    pub(super) fn program_space(&self) -> u32 {
        self.program_space.get().copied().unwrap_or(0)
    }

    /// The node that is written `!number`.
    #[inline]
    pub(super) fn numbered_node(&self, number: u32) -> Option<Node> {
        match self.nodes.get(number as usize) {
            Some(&(found, node)) if found == number => Some(node),
            _ => Some(self.nodes[self.nodes.binary_search_by_key(&number, |&(number, _)| number).ok()?].1),
        }
    }
}

fn lazy<T>(scanner: &mut Scanner<'_>) -> Parsed<Lazy<T>> {
    scanner.expect(b'=')?;
    let start = scanner.offset();
    skip_entity(scanner, ());
    Ok(Lazy { extent: start..scanner.offset(), value: OnceLock::new() })
}

/// Moves to the next line that starts an entity, and passes `kind` on.
fn skip_entity<T>(scanner: &mut Scanner<'_>, kind: T) -> T {
    scanner.skip_line();
    while !starts_entity(*scanner) {
        scanner.skip_line();
    }
    kind
}

fn starts_entity(mut scanner: Scanner<'_>) -> bool {
    match scanner.peek() {
        _ if scanner.at_end() => true,
        b'!' => scanner.metadata_name().is_ok() && scanner.peek() == b'=',
        sigil @ (b'%' | b'@' | b'$' | b'^') => scanner.name(sigil).is_ok() && scanner.peek() == b'=',
        _ => match scanner.word() {
            b"define" | b"declare" | b"attributes" | b"source_filename" | b"module" => true,
            b"uselistorder" | b"uselistorder_bb" => true,
            b"target" => scanner.peek() != b'(',
            _ => false,
        },
    }
}

/// The offset after the brace that ends a function. Other braces belong to struct types and constants.
fn find_body_end(text: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0_usize;
    loop {
        let found = at + memchr::memchr3(b'{', b'}', b'"', &text[at..])?;
        let line_start = memchr::memrchr(b'\n', &text[at..found]).map_or(at, |newline| at + newline);
        at = found + 1;
        match text[found] {
            _ if memchr::memchr(b';', &text[line_start..found]).is_some() => at += memchr::memchr(b'\n', &text[at..])?,
            b'"' => at += memchr::memchr(b'"', &text[at..])? + 1,
            b'{' => depth += 1,
            _ => {
                depth = depth.saturating_sub(1);
                let after = Scanner::new(text, at);
                // In a header, a struct type is followed by more on its line.
                let ends_line = after.since(at).contains(&b'\n');
                if depth == 0
                    && (ends_line && !matches!(after.peek(), b'{' | b',' | b')' | b'%') || starts_entity(after))
                {
                    return Some(at);
                }
            }
        }
    }
}

/// Functions are read in parallel, so each must know beforehand which of its blocks others name. A false match in a
/// string or comment costs only a needless tag.
fn find_block_addresses(text: &[u8]) -> HashMap<(Name<'_>, Name<'_>), u32> {
    let (mut tags, keyword) = (HashMap::new(), b"blockaddress");
    let mut starts = memchr::memmem::find_iter(text, keyword).peekable();
    while let Some(start) = starts.next() {
        let end = starts.peek().map_or(text.len(), |&next| text.len().min(next + 4096));
        if let Ok(names) = Scanner::new(&text[..end], start + keyword.len()).block_address() {
            let next = tags.len() as u32;
            tags.entry(names).or_insert(next);
        }
    }
    tags
}

impl<'a> Scanner<'a> {
    /// Reads the function and the label after `blockaddress`.
    pub(super) fn block_address(&mut self) -> Parsed<(Name<'a>, Name<'a>)> {
        self.expect(b'(')?;
        let function = self.name(b'@')?;
        self.expect(b',')?;
        let label = self.name(b'%')?;
        self.expect(b')').map(|()| (function, label))
    }
}
