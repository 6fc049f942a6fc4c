//! The arrays that a function takes and gives.

use std::fmt;

use stratir::prelude::*;

use super::arrays::{Array, Element};

/// What the type of a parameter or a result says of the [`Array`] for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArrayType {
    element: Element,
    is_signless: bool,
    sizes: Vec<Option<usize>>,
    spelling: String,
}

impl ArrayType {
    /// Absent if no array holds its elements.
    pub(super) fn of(context: &Context, ty: Type) -> Option<Self> {
        let element = ty.element_or_self(context);
        let sizes = ty.ranked_shape(context).unwrap_or_default().iter().map(|&size| usize::try_from(size).ok());
        Some(Self {
            element: Element::of(context, element)?,
            is_signless: Either::<SignlessInteger, Index>::accepts(element, context),
            sizes: sizes.collect(),
            spelling: ty.display(context).to_string(),
        })
    }

    /// The type of its elements.
    pub fn element(&self) -> Element {
        self.element
    }

    /// The size of each dimension, unless it is open.
    pub fn sizes(&self) -> &[Option<usize>] {
        &self.sizes
    }

    /// Whether these can be its elements. A signless integer takes either sign.
    pub fn accepts_element(&self, element: Element) -> bool {
        match element {
            Element::Unsigned(width) if self.is_signless => self.element == Element::Signed(width),
            _ => self.element == element,
        }
    }

    /// Whether an array has its elements and its sizes.
    pub fn accepts(&self, array: &Array<'_>) -> bool {
        let mut sizes = self.sizes.iter().zip(array.sizes());
        self.accepts_element(array.element())
            && self.sizes.len() == array.sizes().len()
            && sizes.all(|(wanted, &size)| wanted.is_none_or(|wanted| wanted == size))
    }
}

/// As the IR writes it.
impl fmt::Display for ArrayType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}
