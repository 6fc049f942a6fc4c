//! What is passed to a kernel, and whether it fits the kernel's parameter.

use std::ops::Range;

use stratir::builtin::DYNAMIC;

use super::Buffer;
use crate::kernels::overflow;
use crate::number::Kind;
use crate::translate::{Parameter, Word};

/// One argument of a launch.
///
/// A `&Buffer` by itself is a pointer, or a memref of the default layout whose type leaves at most one size open.
#[derive(Clone, Debug)]
pub struct Argument<'a>(pub(super) Passed<'a>);

#[derive(Clone, Debug)]
pub(super) enum Passed<'a> {
    Value(Vec<u8>, Option<Kind>),
    /// The memref's base is `start` bytes into the buffer. That may be negative, if its elements are not.
    Buffer {
        buffer: &'a Buffer,
        view: Option<View>,
        start: i64,
    },
}

/// Where the elements of a memref are.
#[derive(Clone, Debug, Default)]
pub(super) struct View {
    pub(super) offset: i64,
    pub(super) sizes: Vec<i64>,
    pub(super) strides: Vec<i64>,
}

impl View {
    fn dense(sizes: Vec<i64>) -> Self {
        let mut strides = vec![1_i64; sizes.len()];
        (1..sizes.len()).rev().for_each(|dim| strides[dim - 1] = strides[dim].saturating_mul(sizes[dim]));
        Self { offset: 0, sizes, strides }
    }

    /// The positions from the lowest element to the highest. Each must fit a signed word.
    pub(super) fn span(&self) -> Result<Range<i64>, String> {
        let fit = |what: &str, number: i64| match i32::try_from(number) {
            Ok(_) => Ok(number),
            Err(_) => Err(overflow(format_args!("its {what} {number}"))),
        };
        let (mut low, mut high) = (fit("offset", self.offset)?, self.offset);
        let is_empty = self.sizes.contains(&0);
        for (&size, &stride) in self.sizes.iter().zip(&self.strides) {
            if size < 0 {
                return Err(format!("its size {size} is negative"));
            }
            // A stride that leads to no element can be anything.
            if fit("size", size)? == 1 || is_empty {
                continue;
            }
            let reach = (size - 1) * fit("stride", stride)?;
            (low, high) = (fit("position", low + reach.min(0))?, fit("position", high + reach.max(0))?);
        }
        Ok(if is_empty { 0..0 } else { low..high + 1 })
    }
}

impl<'a> Argument<'a> {
    /// A memref with these sizes, whose elements are in row-major order.
    pub fn memref(buffer: &'a Buffer, sizes: &[i64]) -> Self {
        Self(Passed::Buffer { buffer, view: Some(View::dense(sizes.to_vec())), start: 0 })
    }

    /// A memref with any layout. The offset and the strides count elements.
    pub fn strided(buffer: &'a Buffer, offset: i64, sizes: &[i64], strides: &[i64]) -> Self {
        let view = View { offset, sizes: sizes.to_vec(), strides: strides.to_vec() };
        Self(Passed::Buffer { buffer, view: Some(view), start: 0 })
    }

    /// An `index`.
    pub fn index(value: i64) -> Self {
        Self(Passed::Value(value.to_le_bytes().into(), Some(Kind::Index)))
    }

    /// A value of any type, such as a vector or a struct, as it lies in a buffer.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self(Passed::Value(bytes.to_vec(), None))
    }

    /// Checks it against its parameter, and fills in a view that was left out.
    pub(super) fn fitted(&self, parameter: &Parameter) -> Result<Self, String> {
        match (&self.0, parameter) {
            (Passed::Value(bytes, kind), Parameter::Value { size, leaves }) => {
                if bytes.len() as u64 != *size || kind.is_some_and(|kind| leaves[..] != [(0, kind)]) {
                    return Err("it is not of the type that the kernel takes".into());
                }
                Ok(self.clone())
            }
            (
                &Passed::Buffer { buffer, ref view, start },
                Parameter::Buffer { element_size, offset, sizes, strides, .. },
            ) => {
                let view = view.clone().map_or_else(|| whole_view(buffer.size(), *element_size, sizes), Ok)?;
                let (span, dense) = (view.span()?, View::dense(view.sizes.clone()).strides);
                let agree = |known: i64, given: i64| known == DYNAMIC || known == given;
                let strides = strides.as_ref().unwrap_or(&dense);
                let fits = |dim: usize| {
                    // A stride that is never used can be anything.
                    let is_unused = view.sizes[dim] == 1 || span.is_empty();
                    agree(sizes[dim], view.sizes[dim]) && (is_unused || agree(strides[dim], view.strides[dim]))
                };
                let has_rank = view.sizes.len() == sizes.len() && view.strides.len() == sizes.len();
                if !(has_rank && agree(*offset, view.offset) && (0..sizes.len()).all(fits)) {
                    return Err("its shape or layout is not that of the kernel's type".into());
                }
                let [first, end] = [span.start, span.end].map(|position| start + position * *element_size as i64);
                if !span.is_empty() && (first < 0 || end as u64 > buffer.size()) {
                    return Err(format!("it takes bytes {first} to {end} of a buffer of {}", buffer.size()));
                }
                Ok(Self(Passed::Buffer { buffer, view: Some(view), start }))
            }
            (Passed::Value(..), _) => Err("the kernel takes a buffer there".into()),
            (Passed::Buffer { .. }, _) => Err("the kernel takes no buffer there".into()),
        }
    }

    /// Whether an argument that is [`fitted`](Self::fitted) holds an `index` or a stride that needs two words.
    pub(super) fn has_wide_index(&self, parameter: &Parameter) -> bool {
        if let Passed::Buffer { view: Some(view), .. } = &self.0 {
            return view.strides.iter().any(|&stride| i32::try_from(stride).is_err());
        }
        let (Passed::Value(bytes, _), Parameter::Value { leaves, .. }) = (&self.0, parameter) else { return false };
        let indices = leaves.iter().filter(|leaf| leaf.1 == Kind::Index);
        let numbers = indices.filter_map(|leaf| bytes[leaf.0 as usize..].first_chunk().copied());
        numbers.map(i64::from_le_bytes).any(|number| i32::try_from(number).is_err())
    }

    /// One word for the shader, of an argument that is [`fitted`](Self::fitted).
    pub(super) fn word(&self, parameter: &Parameter, word: Word) -> u32 {
        match (&self.0, parameter, word) {
            (Passed::Value(bytes, _), _, Word::Bytes { offset, count }) => {
                bytes[offset as usize..][..count as usize].iter().rfold(0, |high, &byte| (high << 8) | u32::from(byte))
            }
            (Passed::Buffer { start, .. }, Parameter::Buffer { unit, .. }, Word::Start) => {
                (start / *unit as i64) as u32
            }
            (Passed::Buffer { view: Some(view), .. }, _, Word::Offset) => view.offset as u32,
            (Passed::Buffer { view: Some(view), .. }, _, Word::Size(dim)) => view.sizes[dim] as u32,
            (Passed::Buffer { view: Some(view), .. }, _, Word::Stride(dim)) => view.strides[dim] as u32,
            (Passed::Buffer { view: Some(view), .. }, _, Word::StrideHigh(dim)) => (view.strides[dim] >> 32) as u32,
            _ => unreachable!("the argument fits its parameter"),
        }
    }
}

/// The view that fills a buffer.
fn whole_view(bytes: u64, element_size: u64, sizes: &[i64]) -> Result<View, String> {
    let known = sizes.iter().filter(|&&size| size != DYNAMIC);
    if sizes.len() > known.clone().count() + 1 {
        return Err("its type leaves several sizes open, so `Argument::memref` must give them".into());
    }
    let open = bytes.checked_div(known.fold(element_size, |product, &size| product.saturating_mul(size as u64)));
    Ok(View::dense(sizes.iter().map(|&size| if size == DYNAMIC { open.unwrap_or(0) as i64 } else { size }).collect()))
}

impl<'a> From<&'a Buffer> for Argument<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self(Passed::Buffer { buffer, view: None, start: 0 })
    }
}

impl From<bool> for Argument<'_> {
    fn from(value: bool) -> Self {
        Self(Passed::Value(vec![value.into()], Some(Kind::Int(1))))
    }
}

macro_rules! numbers {
    ($($($rust:ty),* => $kind:expr;)*) => {$($(
        impl From<$rust> for Argument<'_> {
            fn from(value: $rust) -> Self {
                Self(Passed::Value(value.to_le_bytes().into(), Some($kind)))
            }
        }
    )*)*};
}

numbers! {
    i8, u8 => Kind::Int(8);
    i16, u16 => Kind::Int(16);
    i32, u32 => Kind::Int(32);
    i64, u64 => Kind::Int(64);
    f32 => Kind::Float(naga::Scalar::F32);
    f64 => Kind::Float(naga::Scalar::F64);
}
