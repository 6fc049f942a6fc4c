//! Memrefs, as windows on flat buffers, and the ops that make one from another.

use stratir::builtin::{ArrayAttr, DYNAMIC, DenseArrayAttr};
use stratir::{Ir, Op, Type};

use super::{Datum, Run, Stop};

/// A memref.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    pub(super) variable: usize,
    /// In a buffer of bytes, the first that it has and how many each element takes. An element is kept in its first byte.
    pub(super) start: i64,
    width: i64,
    offset: i64,
    pub(super) sizes: Vec<i64>,
    strides: Vec<i64>,
}

/// The strides of elements that lie in order, if the last is `innermost`.
fn row_major(sizes: &[i64], innermost: i64) -> Vec<i64> {
    (0..sizes.len()).map(|dimension| sizes[dimension + 1..].iter().product::<i64>() * innermost).collect()
}

/// The numbers of indices, unless one is poison.
pub(super) fn numbers(data: &[Datum]) -> Run<Vec<i64>> {
    let number = |datum: &Datum| if let Datum::Int(bits) = datum { Some(*bits as i64) } else { None };
    data.iter().map(number).collect::<Option<_>>().ok_or(Stop::Undefined("an index or a size is poison"))
}

/// The numbers of `stated`, with the next of `operands` for each that is dynamic.
pub(super) fn filled(stated: impl Iterator<Item = i64>, operands: &mut impl Iterator<Item = i64>) -> Option<Vec<i64>> {
    stated.map(|number| if number == DYNAMIC { operands.next() } else { Some(number) }).collect()
}

/// The numbers of an array property, as for [`filled`].
pub(super) fn mixed(op: Op, ir: &Ir, property: &str, operands: &mut impl Iterator<Item = i64>) -> Option<Vec<i64>> {
    filled(op.attribute_as::<DenseArrayAttr>(ir, property)?.integers(ir), operands)
}

/// The numbers in a piece of text, with `None` for each `?`.
fn numbers_in(text: &str) -> Vec<Option<i64>> {
    let words = text.split(|letter: char| !letter.is_ascii_digit() && !"?-".contains(letter));
    words.filter(|word| !["", "-"].contains(word)).map(|word| word.parse().ok()).collect()
}

impl View {
    /// All of a buffer.
    pub(super) fn whole(variable: usize, sizes: Vec<i64>) -> Self {
        Self { variable, start: 0, width: 1, offset: 0, strides: row_major(&sizes, 1), sizes }
    }

    /// Where an element is in the buffer.
    pub(super) fn position(&self, indices: &[i64]) -> Run<i64> {
        if indices.iter().zip(&self.sizes).any(|(index, size)| !(0..*size).contains(index)) {
            return Err(Stop::Undefined("an index is out of bounds"));
        }
        Ok(self.offset + indices.iter().zip(&self.strides).map(|(index, stride)| index * stride).sum::<i64>())
    }

    /// Where the buffer keeps the element at a position.
    pub(super) fn cell(&self, position: i64) -> i64 {
        self.start + position * self.width
    }

    /// The same buffer as one with other sizes.
    pub(super) fn reshaped(&self, sizes: Vec<i64>) -> Self {
        Self { start: self.start, width: self.width, ..Self::whole(self.variable, sizes) }
    }

    /// Where all the elements are, in order.
    pub(super) fn positions(&self) -> Vec<i64> {
        self.sizes.iter().zip(&self.strides).fold(vec![self.offset], |starts, (&size, &stride)| {
            starts.iter().flat_map(|start| (0..size).map(move |index| start + index * stride)).collect()
        })
    }

    /// The view as a value of `ty`. Code that is made for the type would go wrong if it said something else.
    pub(super) fn typed(self, ty: Type, ir: &Ir) -> Run<Datum> {
        let text = ty.display(ir).to_string();
        // The strides and then the offset, which a type leaves out if it is 0.
        let mut stated = match text.split_once("strided<") {
            Some((_, layout)) => numbers_in(layout),
            None => row_major(&self.sizes, 1).into_iter().map(Some).collect(),
        };
        stated.push(Some(0));
        let agrees = |stated: Option<i64>, actual: i64| stated.is_none_or(|stated| stated == actual);
        let shape = ty.ranked_shape(ir).unwrap_or(&self.sizes);
        let is_right = |dimension: usize| {
            let size = self.sizes[dimension];
            [DYNAMIC, size].contains(&shape[dimension])
                && (size <= 1 || agrees(stated[dimension], self.strides[dimension]))
        };
        let rank = self.sizes.len();
        if shape.len() == rank && (0..rank).all(is_right) && agrees(stated[rank], self.offset) {
            Ok(Datum::View(self))
        } else {
            Err(Stop::Undefined("a memref contradicts its type"))
        }
    }

    /// The results of `memref.extract_strided_metadata`.
    pub(super) fn metadata(&self) -> Vec<Datum> {
        let numbers = [self.offset].into_iter().chain(self.sizes.iter().chain(&self.strides).copied());
        let base = Datum::View(self.reshaped(Vec::new()));
        [base].into_iter().chain(numbers.map(|number| Datum::int(number.into(), 64))).collect()
    }

    /// What `op` makes of the view, given its other operands. There is nothing if the op makes no view.
    pub(super) fn derive(&self, op: Op, ir: &Ir, operands: Vec<i64>) -> Option<Self> {
        let operands = &mut operands.into_iter();
        let mut list = |property| mixed(op, ir, property, operands);
        let (mut view, mut sizes, mut strides) = (self.clone(), Vec::new(), Vec::new());
        match op.name(ir) {
            "memref.cast" | "memref.assume_alignment" => return Some(view),
            "memref.view" => {
                let (ty, start) = (op.result_at(ir, 0).ty(ir), operands.next()?);
                let element = ty.element_or_self(ir);
                let bits = element.int_width(ir).or_else(|| Some(element.float_format(ir)?.width())).unwrap_or(64);
                let whole = Self::whole(self.variable, filled(ty.ranked_shape(ir)?.iter().copied(), operands)?);
                return Some(Self { start: self.start + start, width: bits.div_ceil(8).into(), ..whole });
            }
            "memref.reinterpret_cast" => {
                view.offset = list("static_offsets")?[0];
                (sizes, strides) = (list("static_sizes")?, list("static_strides")?);
            }
            "memref.subview" => {
                let (offsets, lengths, steps) =
                    (list("static_offsets")?, list("static_sizes")?, list("static_strides")?);
                let shape = op.result_at(ir, 0).ty(ir).ranked_shape(ir)?;
                for (dimension, stated) in
                    op.attribute_as::<DenseArrayAttr>(ir, "static_sizes")?.integers(ir).enumerate()
                {
                    view.offset += offsets[dimension] * self.strides[dimension];
                    // The others have the size 1, and are dropped.
                    if shape.get(sizes.len()) == Some(&stated) {
                        sizes.push(lengths[dimension]);
                        strides.push(steps[dimension] * self.strides[dimension]);
                    }
                }
            }
            "memref.transpose" => {
                let map = op.attribute(ir, "permutation")?.display(ir).to_string();
                for dimension in numbers_in(map.split_once("->")?.1) {
                    sizes.push(self.sizes[dimension? as usize]);
                    strides.push(self.strides[dimension? as usize]);
                }
            }
            "memref.expand_shape" => {
                sizes = list("static_output_shape")?;
                strides = vec![1; sizes.len()];
                for (group, &stride) in groups(op, ir)?.into_iter().zip(&self.strides) {
                    strides[group.clone()].copy_from_slice(&row_major(&sizes[group], stride));
                }
            }
            "memref.collapse_shape" => {
                for group in groups(op, ir)? {
                    sizes.push(self.sizes[group.clone()].iter().product());
                    let innermost = group.clone().rfind(|&dimension| self.sizes[dimension] != 1);
                    strides.push(self.strides[innermost.unwrap_or(group.end - 1)]);
                }
            }
            _ => return None,
        }
        Some(Self { sizes, strides, ..view })
    }
}

/// The dimensions that a reshape takes together.
fn groups(op: Op, ir: &Ir) -> Option<Vec<std::ops::Range<usize>>> {
    let (mut groups, mut start) = (Vec::new(), 0);
    for group in op.attribute_as::<ArrayAttr>(ir, "reassociation")?.items(ir) {
        let end = start + group.cast::<ArrayAttr>(ir)?.items(ir).len();
        groups.push(start..end);
        start = end;
    }
    Some(groups)
}
