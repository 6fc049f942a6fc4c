//! Numbers, bytes and sections, each checked against what is left.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use crate::bytecode::format::{PADDING, section};
use crate::{Context, Diagnostic, Location, Result};

/// What an error needs to know about the file.
pub(super) struct Origin {
    pub(super) context: Arc<Context>,
    pub(super) location: Location,
}

/// A place in one part of the file.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    origin: &'a Origin,
    /// The file up to the end of the part, so that every position is an offset in the file.
    bytes: &'a [u8],
    pub(super) at: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub(super) fn new(origin: &'a Origin, file: &'a [u8], part: Range<usize>) -> Self {
        Self { origin, bytes: &file[..part.end], at: part.start }
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    #[inline]
    pub(super) fn range(&self) -> Range<usize> {
        self.at..self.bytes.len()
    }

    #[cold]
    pub(super) fn error_at(&self, offset: usize, message: impl Display) -> Diagnostic {
        Diagnostic::error(&self.origin.context, self.origin.location, format_args!("at byte {offset}: {message}"))
    }

    #[cold]
    pub(super) fn error(&self, message: impl Display) -> Diagnostic {
        self.error_at(self.at, message)
    }

    /// Refuses bytes that are left over after `what`.
    #[inline]
    pub(super) fn finish(&self, what: &str) -> Result<()> {
        if self.rest().is_empty() { Ok(()) } else { Err(self.error(format_args!("bytes are left over after {what}"))) }
    }

    #[inline]
    pub(super) fn byte(&mut self) -> Result<u8> {
        let byte = *self.bytes.get(self.at).ok_or_else(|| self.error("the data is cut short"))?;
        self.at += 1;
        Ok(byte)
    }

    /// Passes over `length` bytes, and gives a cursor for them.
    #[inline]
    pub(super) fn part(&mut self, length: u64) -> Result<Self> {
        let (start, left) = (self.at, self.rest().len());
        if length > left as u64 {
            return Err(self.error(format_args!("the data is cut short: its length is {length}, with {left} left")));
        }
        self.at += length as usize;
        Ok(Self::new(self.origin, self.bytes, start..self.at))
    }

    /// A length, and that many bytes.
    pub(super) fn sized(&mut self) -> Result<Self> {
        let length = self.number()?;
        self.part(length)
    }

    /// The trailing zeros of a number's first byte count the bytes that follow it.
    #[inline]
    pub(super) fn number(&mut self) -> Result<u64> {
        if let Some(&word) = self.rest().first_chunk().filter(|word| word[0] != 0) {
            let (word, length) = (u64::from_le_bytes(word), word[0].trailing_zeros() + 1);
            self.at += length as usize;
            return Ok(word << (64 - 8 * length) >> (64 - 7 * length));
        }
        let first = self.byte()?;
        if first & 1 == 1 { Ok(u64::from(first >> 1)) } else { self.rest_of_number(first) }
    }

    fn rest_of_number(&mut self, first: u8) -> Result<u64> {
        let more = first.trailing_zeros();
        let high = self.part(more.into())?.rest().iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub(super) fn signed(&mut self) -> Result<i64> {
        self.number().map(|zigzag| (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
    }

    #[inline]
    pub(super) fn small_number(&mut self) -> Result<u32> {
        let (start, number) = (self.at, self.number()?);
        number.try_into().map_err(|_| self.error_at(start, format_args!("{number} does not fit in 32 bits")))
    }

    /// A number, and the flag in its lowest bit.
    #[inline]
    pub(super) fn flagged(&mut self) -> Result<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    /// The length of a list whose items take a byte or more each.
    #[inline]
    pub(super) fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.checked_count(count)
    }

    #[inline]
    pub(super) fn checked_count(&self, count: u64) -> Result<usize> {
        match self.rest().len() {
            left if count <= left as u64 => Ok(count as usize),
            left => Err(self.error(format_args!("a list of {count} cannot fit in the {left} bytes that are left"))),
        }
    }

    /// Checks an index into a table of `length` entries, each of which is a `noun`.
    #[inline]
    pub(super) fn checked_index(&self, index: u64, length: usize, noun: &str) -> Result<usize> {
        if index < length as u64 { Ok(index as usize) } else { Err(self.no_such(index, length, noun)) }
    }

    #[cold]
    fn no_such(&self, index: u64, length: usize, noun: &str) -> Diagnostic {
        self.error(format_args!("there is no {noun} #{index}, since there are {length}"))
    }

    #[inline]
    pub(super) fn index(&mut self, length: usize, noun: &str) -> Result<usize> {
        let index = self.number()?;
        self.checked_index(index, length, noun)
    }

    /// The bytes up to a NUL, which is read too.
    pub(super) fn terminated(&mut self) -> Result<&'a [u8]> {
        let length = memchr::memchr(0, self.rest()).ok_or_else(|| self.error("this text has no end"))?;
        Ok(&self.part(length as u64 + 1)?.rest()[..length])
    }

    pub(super) fn alignment(&mut self) -> Result<u32> {
        let alignment = Some(self.small_number()?).filter(|alignment| alignment.is_power_of_two());
        alignment.ok_or_else(|| self.error("an alignment must be a power of two"))
    }

    pub(super) fn skip_padding(&mut self, alignment: u32) -> Result<()> {
        while !self.at.is_multiple_of(alignment as usize) {
            if self.byte()? != PADDING {
                return Err(self.error_at(self.at - 1, "expected padding"));
            }
        }
        Ok(())
    }

    /// The number and the contents of a section.
    pub(super) fn any_section(&mut self) -> Result<(u8, Self)> {
        let (id, length) = (self.byte()?, self.number()?);
        if id & section::ALIGNED != 0 {
            let alignment = self.alignment()?;
            self.skip_padding(alignment)?;
        }
        Ok((id & !section::ALIGNED, self.part(length)?))
    }

    pub(super) fn section(&mut self, wanted: u8) -> Result<Self> {
        match (self.at, self.any_section()?) {
            (_, (id, contents)) if id == wanted => Ok(contents),
            (start, (id, _)) => Err(self.error_at(start, format_args!("expected section {wanted}, found {id}"))),
        }
    }
}
