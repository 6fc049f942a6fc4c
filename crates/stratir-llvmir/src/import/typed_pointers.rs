//! Typed pointers such as `i32*`, which LLVM wrote before version 17. Each is read as `ptr`.

use hashbrown::HashSet;
use stratir::Type;
use stratir_dialect_llvm::llvm::PointerType;

use super::outline::Symbol;
use super::reader::Reader;
use super::scanner::{Parsed, Scanner, fault};

/// The offset of each type in a definition that ends in `*`.
///
/// A struct may point to itself, so what it points to must not be looked into. That has to be known before the `*` is
/// reached, and looking ahead from each type would take quadratic time.
pub(super) fn find_pointees(mut scanner: Scanner<'_>) -> Parsed<HashSet<usize>> {
    let mut pointees = HashSet::new();
    if memchr::memchr(b'*', scanner.rest()).is_none() {
        return Ok(pointees);
    }
    // Where the type that is being passed starts, and those around it.
    let (mut current, mut outer) = (scanner.offset(), Vec::new());
    while !scanner.at_end() {
        match scanner.peek() {
            b'*' => {
                pointees.insert(current);
                scanner.advance(1);
            }
            open @ (b'(' | b'{' | b'[' | b'<') => {
                if open == b'(' {
                    // It is now a function type, whatever its result was.
                    pointees.remove(&current);
                }
                scanner.advance(1);
                outer.push(std::mem::replace(&mut current, scanner.offset()));
            }
            b')' | b'}' | b']' | b'>' => {
                current = outer.pop().unwrap_or(current);
                scanner.advance(1);
            }
            b'%' => drop(scanner.name(b'%')?),
            _ if scanner.eat(b',') || scanner.eat_word("x") => current = scanner.offset(),
            _ => scanner.skip_piece()?,
        }
    }
    Ok(pointees)
}

impl<'a> Reader<'a> {
    /// Reads the `*` or `addrspace(N)*` after the type `pointee`, which starts at `start`.
    pub(super) fn typed_pointer(&mut self, start: usize, pointee: Type) -> Parsed<Type> {
        if pointee == self.common.void {
            return Err(fault(start, "nothing can point to `void`; write `ptr`"));
        }
        let space = self.address_space()?;
        self.expect(b'*')?;
        Ok(space.map_or(self.common.pointer, |space| PointerType::new(self.context, space).into()))
    }

    /// Reads `@name` of the type `ty`, or casts of it that give the same place. Gives the symbol's own type too.
    pub(super) fn cast_symbol(&mut self, ty: Type) -> Parsed<(&'a Symbol, Type)> {
        let is_cast = self.eat_word("bitcast") || self.eat_word("addrspacecast");
        // The cast from a pointer to an array was written as the address of its first element.
        if !is_cast && !self.eat_word("getelementptr") {
            return Ok((self.symbol()?, ty));
        }
        self.eat_word("inbounds");
        self.expect(b'(')?;
        if !is_cast {
            self.ty()?;
            self.expect(b',')?;
        }
        let inner = self.ty()?;
        let found = self.nested(|reader| reader.cast_symbol(inner))?;
        if is_cast {
            self.expect_word("to")?;
            self.ty()?;
        }
        while !is_cast && self.eat(b',') {
            self.ty()?;
            self.expect_word("0")?;
        }
        self.expect(b')').map(|()| found)
    }

    /// Reads a type, and then as [`Self::cast_symbol`] does.
    pub(super) fn typed_symbol(&mut self) -> Parsed<(&'a Symbol, Type)> {
        let ty = self.ty()?;
        self.cast_symbol(ty)
    }

    /// Reads a `bitcast` of a symbol whose type is `ty`, if one is next.
    pub(super) fn eat_bitcast_symbol(&mut self, ty: Type) -> Option<&'a Symbol> {
        let before = **self;
        let found = self.at_word("bitcast").then(|| self.cast_symbol(ty).ok()).flatten();
        let symbol = found.filter(|&(_, own)| own == ty).map(|(symbol, _)| symbol);
        if symbol.is_none() {
            **self = before;
        }
        symbol
    }
}
