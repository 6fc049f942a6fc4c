//! The types of memrefs, with what the generator knows beyond them.

use std::fmt::{self, Display};

use super::types::{Ty, list};

/// A number in a type, or its `?`.
pub(super) type Stated = Option<usize>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Buffer {
    pub(super) element: Ty,
    /// The generator always knows them.
    pub(super) sizes: Vec<usize>,
    /// For each size, whether the type has a `?` for it.
    pub(super) is_hidden: Vec<bool>,
    /// Without one, the elements are in order from the start.
    pub(super) layout: Option<Layout>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Layout {
    pub(super) offset: Stated,
    pub(super) strides: Vec<Stated>,
}

impl Layout {
    pub(super) fn unknown(rank: usize) -> Self {
        Self { offset: None, strides: vec![None; rank] }
    }
}

/// Zero times an unknown number is known.
pub(super) fn product(left: Stated, right: Stated) -> Stated {
    if left == Some(0) || right == Some(0) { Some(0) } else { Some(left? * right?) }
}

impl Buffer {
    pub(super) fn plain(sizes: Vec<usize>, element: Ty) -> Self {
        Self { element, is_hidden: vec![false; sizes.len()], sizes, layout: None }
    }

    pub(super) fn is_plain(&self) -> bool {
        self.layout.is_none() && !self.is_hidden.contains(&true)
    }

    pub(super) fn count(&self) -> usize {
        self.sizes.iter().product()
    }

    pub(super) fn stated_size(&self, dimension: usize) -> Stated {
        (!self.is_hidden[dimension]).then_some(self.sizes[dimension])
    }

    /// The layout that the type states or implies.
    pub(super) fn strided(&self) -> Layout {
        let rank = self.sizes.len();
        let stride = |dimension: usize| (dimension + 1..rank).map(|inner| self.stated_size(inner)).product();
        self.layout.clone().unwrap_or_else(|| Layout { offset: Some(0), strides: (0..rank).map(stride).collect() })
    }
}

impl From<Buffer> for Ty {
    fn from(buffer: Buffer) -> Self {
        Self::MemRef(buffer.into())
    }
}

impl Display for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |number: Stated| number.map_or("?".into(), |number| number.to_string());
        let shape: String = (0..self.sizes.len()).map(|dimension| spell(self.stated_size(dimension)) + "x").collect();
        write!(f, "memref<{shape}{}", self.element)?;
        if let Some(Layout { offset, strides }) = &self.layout {
            write!(f, ", strided<[{}], offset: {}>", list(strides.iter().copied().map(spell)), spell(*offset))?;
        }
        f.write_str(">")
    }
}
