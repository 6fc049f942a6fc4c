//! Numbers and sections, as bytes.

/// The bytes that hold the length of a section which is written before its contents are known.
const OPEN_LENGTH: usize = 5;

#[derive(Default)]
pub(super) struct Buffer {
    pub(super) bytes: Vec<u8>,
}

impl Buffer {
    #[inline]
    pub(super) fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    /// The trailing zeros of a number's first byte count the bytes that follow it.
    #[inline]
    pub(super) fn number(&mut self, number: u64) {
        if number < 1 << 7 {
            return self.byte((number << 1 | 1) as u8);
        }
        let length = (number.ilog2() / 7 + 1) as usize;
        if length > 8 {
            self.byte(0);
            return self.bytes.extend_from_slice(&number.to_le_bytes());
        }
        let end = self.bytes.len() + length;
        self.bytes.extend_from_slice(&((number << 1 | 1) << (length - 1)).to_le_bytes());
        self.bytes.truncate(end);
    }

    pub(super) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub(super) fn signed(&mut self, number: i64) {
        self.number((number << 1 ^ number >> 63).cast_unsigned());
    }

    /// A number with a flag in its lowest bit.
    #[inline]
    pub(super) fn flagged(&mut self, number: u64, flag: bool) {
        self.number(number << 1 | u64::from(flag));
    }

    /// A length, and that many bytes.
    pub(super) fn sized(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    /// Starts a section, and gives the position for [`Self::close_section`].
    pub(super) fn open_section(&mut self, id: u8) -> usize {
        self.byte(id);
        self.bytes.extend_from_slice(&[0; OPEN_LENGTH]);
        self.bytes.len()
    }

    /// The length takes more bytes than it needs, so that nested sections are never moved.
    pub(super) fn close_section(&mut self, start: usize) {
        let length = ((self.bytes.len() - start) as u64) << OPEN_LENGTH | 1 << (OPEN_LENGTH - 1);
        self.bytes[start - OPEN_LENGTH..start].copy_from_slice(&length.to_le_bytes()[..OPEN_LENGTH]);
    }
}
