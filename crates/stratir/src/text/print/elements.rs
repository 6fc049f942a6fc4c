//! Dense and sparse elements.

use super::Printer;
use crate::Type;
use crate::builtin::{ComplexType, DenseElementsAttr, DenseStringElementsAttr};
use crate::num::{Float, Int};

impl Printer<'_> {
    /// Writes a stand-in for elements of the type `ty`, if they are too many to show. Returns whether it did.
    pub(crate) fn elide_elements(&mut self, ty: Type) -> bool {
        let is_large = self.tables.style.most_elements.is_some_and(|most| ty.element_count(self.context) > Some(most));
        self.write(if is_large { "dense_resource<__elided__>" } else { "" });
        is_large
    }

    /// Writes what stands between `dense<` and `>`.
    pub(crate) fn dense_elements(&mut self, elements: DenseElementsAttr) {
        let is_short = self.tables.style.most_decimal_elements.is_none_or(|most| elements.count(self.context) <= most);
        if is_short || elements.is_splat(self.context) {
            return self.decimal_elements(elements);
        }
        self.write("\"0x");
        self.hex(&elements.raw(self.context));
        self.write("\"");
    }

    /// As [`Self::dense_elements`], but never in hexadecimal.
    pub(crate) fn decimal_elements(&mut self, elements: DenseElementsAttr) {
        let context = self.context;
        let element = elements.element_type(context);
        let part = element.cast::<ComplexType>(context).map(|complex| complex.element_type(context));
        let (mut numbers, scalar) = (elements.bits(context), part.unwrap_or(element));
        let mut next =
            |printer: &mut Self| numbers.next().into_iter().for_each(|bits| printer.packed_number(&bits, scalar));
        self.nested_lists(elements.ty(context), elements.is_splat(context), |printer| {
            if part.is_none() {
                return next(printer);
            }
            for before in ["(", ","] {
                printer.write(before);
                next(printer);
            }
            printer.write(")");
        });
    }

    /// Writes one number of dense elements or of a dense array.
    pub(crate) fn packed_number(&mut self, bits: &Int, ty: Type) {
        match ty.float_format(self.context) {
            Some(format) => self.display(Float::from_bits(format, bits.to_u128().unwrap_or_default())),
            None if bits.width() == 1 => self.write(if bits.is_zero() { "false" } else { "true" }),
            None => self.int(bits, ty),
        }
    }

    /// Writes what stands between `dense<` and `>`.
    pub(crate) fn string_elements(&mut self, elements: DenseStringElementsAttr) {
        let context = self.context;
        let mut strings = elements.strings(context);
        self.nested_lists(elements.ty(context), elements.is_splat(context), |printer| {
            printer.string(strings.next().unwrap_or_default());
        });
    }

    /// Calls `element` for each stored element, inside the brackets that the shape of `ty` calls for.
    fn nested_lists(&mut self, ty: Type, is_splat: bool, mut element: impl FnMut(&mut Self)) {
        if is_splat {
            return element(self);
        }
        let shape = ty.ranked_shape(self.context).unwrap_or_default();
        let (mut index, mut closed) = (vec![0; shape.len()], shape.len());
        for position in 0..ty.element_count(self.context).unwrap_or_default() {
            if position > 0 {
                self.write(", ");
            }
            self.text.extend(std::iter::repeat_n('[', closed));
            element(self);
            closed = 0;
            for (index, &size) in index.iter_mut().zip(shape).rev() {
                *index = (*index + 1) % size;
                if *index > 0 {
                    break;
                }
                closed += 1;
            }
            self.text.extend(std::iter::repeat_n(']', closed));
        }
    }

    /// Writes two hexadecimal digits for each byte.
    pub(super) fn hex(&mut self, bytes: &[u8]) {
        let digit = |value: u8| value + if value < 10 { b'0' } else { b'A' - 10 };
        let mut buffer = [0; 1024];
        self.text.reserve(2 * bytes.len() + 64);
        for bytes in bytes.chunks(buffer.len() / 2) {
            for (pair, &byte) in buffer.chunks_exact_mut(2).zip(bytes) {
                (pair[0], pair[1]) = (digit(byte >> 4), digit(byte & 15));
            }
            self.write(str::from_utf8(&buffer[..2 * bytes.len()]).expect("digits are ASCII"));
        }
    }
}
