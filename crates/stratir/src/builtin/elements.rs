//! What the four kinds of elements have in common.

use super::{DenseElementsAttr, DenseResourceElementsAttr, DenseStringElementsAttr, SparseElementsAttr};
use crate::define::PropertyKind;
use crate::{Attribute, Context, Type};

/// Dense, string, sparse or resource elements: the constant value of a vector, tensor or memref.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementsAttr {
    attribute: Attribute,
    ty: Type,
}

impl ElementsAttr {
    /// The attribute as elements, if it is one of the four kinds.
    #[track_caller]
    pub fn from_attribute(context: &Context, attribute: impl Into<Attribute>) -> Option<Self> {
        let attribute = attribute.into();
        let is_elements = attribute.is::<DenseElementsAttr>(context)
            || attribute.is::<DenseStringElementsAttr>(context)
            || attribute.is::<SparseElementsAttr>(context)
            || attribute.is::<DenseResourceElementsAttr>(context);
        attribute.ty(context).filter(|_| is_elements).map(|ty| Self { attribute, ty })
    }

    /// The vector, tensor or memref type.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The type of each element.
    #[track_caller]
    pub fn element_type(self, context: &Context) -> Type {
        self.ty.element_or_self(context)
    }

    /// The number of elements. Only a resource can have a shape that is not known.
    #[track_caller]
    pub fn count(self, context: &Context) -> Option<u64> {
        self.ty.element_count(context)
    }
}

impl From<ElementsAttr> for Attribute {
    fn from(elements: ElementsAttr) -> Self {
        elements.attribute
    }
}

impl PropertyKind for ElementsAttr {
    type Value = Self;

    fn describe() -> String {
        "dense, sparse or resource elements".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        Self::from_attribute(context, attribute).is_some()
    }

    fn decode(attribute: Attribute, context: &Context) -> Self {
        Self::from_attribute(context, attribute).expect("the property holds elements")
    }

    fn encode(value: Self, _: &Context) -> Attribute {
        value.attribute
    }
}
