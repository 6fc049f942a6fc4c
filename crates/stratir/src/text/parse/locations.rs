//! Locations.

use std::sync::atomic::Ordering;

use super::Parser;
use super::aliases::{Alias, location_number};
use crate::builtin::{CallSiteLoc, FileLineColLoc, FusedParts, NameLoc, StringAttr};
use crate::{Attribute, Location, Result};

impl Parser<'_> {
    /// Reads `loc(...)`.
    pub fn location(&mut self) -> Result<Location> {
        self.expect("loc")?;
        self.expect("(")?;
        let location = self.location_body()?;
        self.expect(")").map(|()| location)
    }

    /// Reads the location after an op or argument, if there is one. Its alias may be defined later in the file.
    #[inline]
    pub(crate) fn optional_location(&mut self) -> Result<Option<Location>> {
        let start = self.at;
        if !self.eat("loc") {
            return Ok(None);
        }
        self.expect("(")?;
        let name = (self.peek() == b'#').then(|| &self.source[self.at..self.suffix_end(self.at)]);
        let name = name.filter(|name| !name.bytes().any(|byte| byte == b'.'));
        let (name, location) = match name.map(|name| (name, self.aliases.get(name))) {
            Some((name, None)) => {
                // Threads that only read the flag keep their copies of it.
                if !self.file.has_pending_locations.load(Ordering::Relaxed) {
                    self.file.has_pending_locations.store(true, Ordering::Relaxed);
                }
                (name, Location::pending(self.at, location_number(name)))
            }
            Some((name, Some(Alias::Location(location)))) => (name, location),
            _ => {
                self.at = start;
                return self.location().map(Some);
            }
        };
        self.advance_to(self.at + name.len());
        self.expect(")").map(|()| Some(location))
    }

    /// The location whose alias is named at `offset`.
    pub(super) fn location_alias_at(&self, offset: usize) -> Result<Location> {
        match self.aliases.get(&self.source[offset..self.suffix_end(offset)]) {
            Some(Alias::Location(location)) => Ok(location),
            Some(Alias::Element(_)) => Err(self.error_at(offset, "this alias is not a location")),
            None => Err(self.undefined_alias(offset)),
        }
    }

    fn location_body(&mut self) -> Result<Location> {
        let (context, start) = (self.context, self.at);
        let location = match self.peek() {
            b'#' if self.byte_at(self.suffix_end(start)) != b'<' => match self.alias()? {
                Alias::Location(location) => return Ok(location),
                Alias::Element(_) => return Err(self.error_at(start, "this alias is not a location")),
            },
            b'"' => {
                let name = StringAttr::new(context, self.string()?);
                if self.eat(":") {
                    return self.file_range(name);
                }
                let child = if self.at("(") { self.parenthesised_location()? } else { Location::UNKNOWN };
                NameLoc::new(context, name, child).into()
            }
            _ if self.eat("unknown") => return Ok(Location::UNKNOWN),
            _ if self.eat("callsite") => {
                self.expect("(")?;
                let callee = self.nested(Self::location_body)?;
                self.expect("at")?;
                let caller = self.nested(Self::location_body)?;
                self.expect(")")?;
                CallSiteLoc::new(context, callee, caller).into()
            }
            _ if self.eat("fused") => {
                let metadata = self.fused_metadata()?;
                return self.fused_location(start, metadata);
            }
            _ => return Err(self.expected("a location")),
        };
        self.location_within_limit(start, location)
    }

    fn fused_metadata(&mut self) -> Result<Option<Attribute>> {
        if !self.eat("<") {
            return Ok(None);
        }
        let metadata = self.attribute()?;
        self.expect(">").map(|()| Some(metadata))
    }

    /// Reads `[...]`. Fusions in it with the same metadata add their parts directly, since making each of them only
    /// to flatten it would take quadratic time.
    fn fused_parts(&mut self, metadata: Option<Attribute>, parts: &mut FusedParts) -> Result<()> {
        let mut part = |parser: &mut Self| {
            let start = parser.at;
            if !parser.eat("fused") {
                return parser.location_body().map(|part| parts.push(part));
            }
            match parser.fused_metadata()? {
                inner if inner == metadata => parser.fused_parts(metadata, parts),
                inner => parser.fused_location(start, inner).map(|part| parts.push(part)),
            }
        };
        self.nested(|parser| parser.each("[", "]", &mut part))
    }

    fn fused_location(&mut self, start: usize, metadata: Option<Attribute>) -> Result<Location> {
        let mut parts = FusedParts::new();
        self.fused_parts(metadata, &mut parts)?;
        self.location_within_limit(start, Location::fused(self.context, parts, metadata))
    }

    fn location_within_limit(&self, start: usize, location: Location) -> Result<Location> {
        location.attribute().map(|attribute| self.within_limit(start, attribute.0)).transpose()?;
        Ok(location)
    }

    fn parenthesised_location(&mut self) -> Result<Location> {
        self.expect("(")?;
        let location = self.nested(Self::location_body)?;
        self.expect(")").map(|()| location)
    }

    /// Reads `line`, `line:column`, `line:column to :column` or `line:column to line:column`.
    fn file_range(&mut self, file: StringAttr) -> Result<Location> {
        let (context, line) = (self.context, self.integer()?);
        let has_column = self.eat(":");
        let column = if has_column { self.integer()? } else { 0 };
        if !has_column || !self.eat("to") {
            return Ok(Location::place(context, file, line, column));
        }
        let end_line = if self.at(":") { line } else { self.integer()? };
        self.expect(":")?;
        let range = FileLineColLoc::new(context, file, line, column, end_line, self.integer()?);
        Ok(Location::from_attribute(context, range.into()).unwrap_or_default())
    }
}
