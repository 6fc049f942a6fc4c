//! What starts with `!` or `#`: aliases, and the types and attributes of dialects.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Parser;
use super::aliases::Alias;
use crate::builtin::{NoneType, OpaqueAttr, OpaqueType, StringAttr};
use crate::context::ElementId;
use crate::define::ElementDefinition;
use crate::limits::MAX_NESTING;
use crate::{Attribute, Diagnostic, Element, Result, Type, TypeHandle, did_you_mean};

/// How far a spelling is searched for the end of its key.
const LONGEST_KEY: usize = 256;
const SPELLINGS_PER_KEY: usize = 8;
/// Input in which nothing repeats would otherwise fill memory with spellings.
const MOST_KEYS: usize = 1 << 15;

/// The types and dictionaries that were read, by their text up to the first closing bracket. One that is spelled
/// again costs a comparison of bytes, however large it is.
#[derive(Default)]
pub(super) struct Memo<'a>(HashMap<&'a [u8], Spellings<'a>>);

type Spellings<'a> = SmallVec<[(&'a [u8], ElementId); 1]>;

impl<'a> Parser<'a> {
    /// Calls `parse`, which reads something that is a name or ends in `close`, unless that text was read before.
    #[inline]
    pub(super) fn memoized(
        &mut self,
        close: u8,
        parse: impl FnOnce(&mut Self) -> Result<ElementId>,
    ) -> Result<ElementId> {
        let (start, rest) = (self.at, self.rest());
        let name_end = if rest.first() == Some(&b'!') { self.suffix_end(start) } else { start };
        let is_bare_name = name_end > start && self.byte_at(name_end) != b'<';
        let window = &rest[..rest.len().min(LONGEST_KEY)];
        let key = if is_bare_name {
            &rest[..name_end - start]
        } else {
            memchr::memchr(close, window).map_or(window, |at| &window[..=at])
        };
        // Inside a recursive type, the same text may mean something else.
        let is_usable = self.open.is_empty() && self.context.is_caching();
        if is_usable
            && let Some(&(spelling, id)) =
                self.memo.0.get(key).and_then(|known| known.iter().find(|known| rest.starts_with(known.0)))
        {
            self.advance_to(start + spelling.len());
            return Ok(id);
        }
        let id = self.nested(parse)?;
        let spelling = self.source.as_bytes()[start..self.at].trim_ascii_end();
        let is_whole =
            if is_bare_name { spelling == key } else { spelling.starts_with(key) && spelling.last() == Some(&close) };
        // A comment that follows was read too, and elsewhere its line may go on.
        if is_usable && is_whole && !(spelling.len() < self.at - start && ends_in_comment(spelling)) {
            if self.memo.0.len() >= MOST_KEYS {
                self.memo.0.clear();
            }
            let known = self.memo.0.entry(key).or_default();
            known.truncate(SPELLINGS_PER_KEY - 1);
            known.insert(0, (spelling, id));
        }
        self.within_limit(start, id)
    }

    /// Refuses something that is too deep, which aliases can make from shallow text.
    #[inline]
    pub(super) fn within_limit(&self, start: usize, id: ElementId) -> Result<ElementId> {
        if usize::from(self.context.interner.entry(id).depth) > MAX_NESTING {
            Err(self.too_deep(start))
        } else {
            Ok(id)
        }
    }

    /// Reads `!alias`, `!dialect.name<body>` or `!dialect<body>`, or the same with `#`.
    pub(super) fn dialect_symbol(&mut self, is_type: bool, known_type: Option<Type>) -> Result<ElementId> {
        let (context, start, name_end) = (self.context, self.at, self.suffix_end(self.at));
        let (name, has_body) = (&self.source[start + 1..name_end], self.byte_at(name_end) == b'<');
        if !has_body && !name.bytes().any(|byte| byte == b'.') {
            return match self.alias()? {
                Alias::Element(element) => Ok(element.id()),
                Alias::Location(location) => Ok(location.to_attribute(context).0),
            };
        }
        let (namespace, is_pretty) = name.split_once('.').map_or((name, false), |(namespace, _)| (namespace, true));
        let names = context.element_names(is_type);
        if is_pretty
            && let Some(&definition) = names.get(name).filter(|definition| has_body && definition.self_type.is_none())
        {
            self.at = name_end;
            return (definition.parse)(self);
        }
        let dialect = context.dialect(namespace);
        if dialect.is_some_and(crate::DialectId::is_dynamic) {
            return self.dynamic_symbol(name, is_type, known_type);
        }
        let end = if has_body { self.balanced_end(name_end)? } else { name_end };
        let body = if is_pretty { start + namespace.len() + 2..end } else { name_end + 1..end - 1 };
        let definition = match dialect {
            Some(dialect) => self.definition_in(dialect, body.start, is_pretty.then_some(name), is_type, start)?,
            None if !crate::text::is_keyword(namespace.as_bytes()) => {
                return Err(self.error(format_args!("`{namespace}` cannot be a dialect's name")));
            }
            None if context.allows_unregistered_dialects() => None,
            None => {
                let hint = did_you_mean(namespace, context.dialects().map(|dialect| dialect.name(context)));
                let advice = "which --allow-unregistered-dialect permits";
                return Err(self.error(format_args!("the dialect `{namespace}` is not registered, {advice}{hint}")));
            }
        };
        let inside = self.at;
        self.advance_to(end);
        let takes_type = !is_type && definition.is_none_or(|definition| definition.self_type.is_some());
        let ty = if takes_type { self.trailing_type(None)?.or(known_type) } else { None };
        let Some(definition) = definition else {
            let (namespace, body) = (StringAttr::new(context, namespace), &self.source[body]);
            let ty = ty.unwrap_or_else(|| NoneType::new(context).into());
            return Ok(if is_type {
                Type::from(OpaqueType::new(context, namespace, body)).0
            } else {
                Attribute::from(OpaqueAttr::new(context, namespace, body, ty)).0
            });
        };
        // The definition sees its own text alone.
        let (whole, after, outer_type) = (self.source, self.at, std::mem::replace(&mut self.self_type, ty));
        self.location_at(start);
        self.source = &whole[..body.end];
        self.advance_to(inside.min(body.end));
        let parsed = (definition.parse)(self)
            .and_then(|id| if self.at_end() { Ok(id) } else { Err(self.expected("the end of the body")) });
        (self.source, self.at, self.self_type) = (whole, after, outer_type);
        parsed
    }

    /// Finds a dialect's definition by the name that its text starts with, and moves past that name. There is none for
    /// what a partial dialect keeps as unregistered.
    fn definition_in(
        &mut self,
        dialect: crate::DialectId,
        body: usize,
        pretty_name: Option<&str>,
        is_type: bool,
        start: usize,
    ) -> Result<Option<&'static ElementDefinition>> {
        let (namespace, is_partial) = (dialect.name(self.context), dialect.info(self.context).is_partial);
        self.advance_to(body);
        let name = match pretty_name {
            Some(name) => {
                self.at = start + 1 + name.len();
                name.to_owned()
            }
            None => format!("{namespace}.{}", self.eat_keyword().unwrap_or_default()),
        };
        let names = self.context.element_names(is_type);
        let definition = names.get(name.as_str()).copied();
        if definition.is_some() || is_partial && self.context.allows_unregistered_dialects() {
            return Ok(definition);
        }
        let (noun, hint) = (if is_type { "type" } else { "attribute" }, did_you_mean(&name, names.keys().copied()));
        let advice = "--allow-unregistered-dialect keeps it as unregistered";
        Err(match is_partial {
            true => self.error_at(start, format_args!("the {noun} `{name}` is not supported: {advice}{hint}")),
            false => self.error_at(start, format_args!("unknown {noun} `{name}`{hint}")),
        })
    }

    /// Reads the alias of an attribute other than a location, if one is next. Debug information is mostly these.
    #[inline]
    pub(super) fn attribute_alias(&mut self) -> Option<Attribute> {
        let end = self.suffix_end(self.at);
        let name = Some(&self.source[self.at..end]).filter(|_| self.byte_at(end) != b'<')?;
        let Alias::Element(Element::Attribute(attribute)) = self.aliases.get(name)? else { return None };
        self.advance_to(end);
        Some(attribute)
    }

    /// Reads the name of an alias that is already defined.
    #[inline]
    pub(super) fn alias(&mut self) -> Result<Alias> {
        let (start, name) = (self.at, self.take_to(self.suffix_end(self.at)));
        self.aliases.get(name).ok_or_else(|| self.undefined_alias(start))
    }

    #[cold]
    pub(super) fn undefined_alias(&self, start: usize) -> crate::Diagnostic {
        let name = &self.source[start..self.suffix_end(start)];
        self.error_at(
            start,
            format_args!("the alias `{name}` is not defined{}", did_you_mean(name, self.aliases.unnumbered_names())),
        )
    }

    /// The offset after the bracket that matches the one at `open`. Here `//` starts no comment.
    fn balanced_end(&mut self, open: usize) -> Result<usize> {
        let (resume, mut at, mut closers) = (self.at, open, SmallVec::<[u8; 32]>::new());
        loop {
            let byte =
                *self.source.as_bytes().get(at).ok_or_else(|| self.error_at(open, "this `<` is never closed"))?;
            at += 1;
            match byte {
                b'(' => closers.push(b')'),
                b'<' => closers.push(b'>'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'-' if self.byte_at(at) == b'>' => at += 1,
                b')' | b'>' | b']' | b'}' if closers.pop() != Some(byte) => {
                    return Err(self.error_at(at - 1, format_args!("this `{}` closes nothing", char::from(byte))));
                }
                b'"' => {
                    self.at = at - 1;
                    self.string()?;
                    while self.byte_at(at) != b'"' {
                        at += if self.byte_at(at) == b'\\' { 2 } else { 1 };
                    }
                    at += 1;
                    self.at = resume;
                }
                _ => {}
            }
            if closers.is_empty() {
                return Ok(at);
            }
        }
    }

    /// Reads a type that must be a `T`. A dialect's type may leave out its `!dialect.name`.
    pub fn type_as<T: TypeHandle>(&mut self) -> Result<T> {
        self.element_of_kind(T::definition()).map(|id| T::from_unchecked(Type(id)))
    }

    /// Runs `parse` on the body of a recursive type or attribute, during which [`Self::is_inside`] holds for it.
    pub fn inside<T>(&mut self, element: impl Into<Element>, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let element = element.into();
        let is_outermost = self.open.insert(element);
        let parsed = self.nested(parse);
        if is_outermost {
            self.open.remove(&element);
        }
        parsed
    }

    /// Whether the body of this recursive type or attribute is being read.
    pub fn is_inside(&self, element: impl Into<Element>) -> bool {
        self.open.contains(&element.into())
    }

    pub(crate) fn self_type(&self) -> Type {
        self.self_type.unwrap_or_else(|| NoneType::new(self.context).into())
    }

    #[doc(hidden)]
    pub fn at_element_of_kind(&self, definition: &ElementDefinition) -> bool {
        match definition.name {
            "builtin.string" => self.at("\"") || self.at("#"),
            "builtin.symbol_ref" => self.at("@") || self.at("#"),
            "builtin.array" => self.at("[") || self.at("#"),
            _ if definition.is_builtin() => self.at_attribute(),
            _ => self.at("<") || self.at("#"),
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn element_of_kind(&mut self, definition: &'static ElementDefinition) -> Result<ElementId> {
        if self.peek() == if definition.is_type { b'!' } else { b'#' } || definition.is_builtin() {
            return self.builtin_element(definition);
        }
        let (start, outer_type) = (self.at, self.self_type.take());
        let parsed = self.nested(definition.parse);
        self.self_type = outer_type;
        let parsed =
            parsed.map_err(|error| if self.at == start { self.not_of_kind(definition, &error) } else { error });
        self.within_limit(start, parsed?)
    }

    /// "Expected `<`" alone would not tell one who wrote `i32` that only one kind of type fits here.
    #[cold]
    fn not_of_kind(&self, definition: &ElementDefinition, cause: &Diagnostic) -> Diagnostic {
        let (sign, name, cause) = (if definition.is_type { '!' } else { '#' }, definition.name, cause.message());
        self.error_at(self.at, format_args!("{cause}, since a `{sign}{name}` belongs here"))
    }

    /// Reads the full form of a type or attribute, which must be of this kind.
    #[doc(hidden)]
    pub fn builtin_element(&mut self, definition: &'static ElementDefinition) -> Result<ElementId> {
        let start = self.at;
        let id = match definition.name {
            // A colon after a bare string belongs to what comes next.
            "builtin.string" if self.at("\"") => Attribute::from(StringAttr::new(self.context, self.string()?)).0,
            _ if definition.is_type => self.ty()?.0,
            _ => self.attribute()?.0,
        };
        let found = self.context.interner.entry(id);
        if std::ptr::eq(found.definition, definition) {
            return Ok(id);
        }
        let found = found.kind_name(self.context);
        Err(self.error_at(start, format_args!("expected a `{}`, found a `{found}`", definition.name)))
    }
}

/// Whether the last line of some text has `//` in it.
fn ends_in_comment(text: &[u8]) -> bool {
    let line = &text[memchr::memrchr2(b'\n', b'\r', text).map_or(0, |newline| newline + 1)..];
    memchr::memmem::find(line, b"//").is_some()
}
