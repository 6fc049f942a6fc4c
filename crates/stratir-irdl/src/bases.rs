//! The names by which `irdl.base` knows the kinds of types and attributes. They are MLIR's.

use stratir::num::FloatFormat;
use stratir::{Context, Element};

/// The built-in attributes that have another name here.
const RENAMED: [(&str, &str); 4] = [
    ("builtin.dense_elements", "builtin.dense_int_or_fp_elements"),
    ("builtin.dense_resource", "builtin.dense_resource_elements"),
    ("builtin.file_loc", "builtin.file_line_range"),
    ("builtin.strided", "builtin.strided_layout"),
];

/// One kind of type here, and one for each format in MLIR.
pub(crate) const FLOAT: &str = "builtin.float";

/// Kinds that MLIR has, and of which nothing here is.
const ABSENT: [&str; 2] = ["!builtin.graph", "#builtin.opaque_loc"];

/// A kind of type or attribute.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Base {
    pub(crate) is_type: bool,
    /// Its `kind_name`.
    pub(crate) name: String,
}

impl Base {
    pub(crate) fn holds(&self, context: &Context, element: Element) -> bool {
        match element {
            Element::Type(ty) if self.is_type => ty.kind_name(context) == self.name,
            // To IRDL, a type is the attribute that holds it.
            Element::Type(_) => self.name == "builtin.type",
            Element::Attribute(attribute) => !self.is_type && attribute.kind_name(context) == self.name,
        }
    }

    /// The name in an `irdl.base`.
    pub(crate) fn spelling(&self) -> String {
        let renamed = RENAMED.iter().find(|(own, _)| *own == self.name);
        format!("{}{}", if self.is_type { '!' } else { '#' }, renamed.map_or(self.name.as_str(), |(_, theirs)| theirs))
    }
}

/// What the name in an `irdl.base` stands for.
pub(crate) enum Named {
    Kind(Base),
    Float(FloatFormat),
}

/// Each name that `irdl.base` can have in this context.
pub(crate) fn all_names(context: &Context) -> impl Iterator<Item = (String, Named)> {
    let elements = context.dialects().flat_map(|dialect| dialect.elements(context));
    let kinds = elements.map(|element| Base { is_type: element.is_type(), name: element.name().into() });
    let absent = ABSENT.map(|name| Base { is_type: name.starts_with('!'), name: name[1..].into() });
    let kinds = kinds.filter(|kind| !(kind.is_type && kind.name == FLOAT)).chain(absent);
    let floats =
        FloatFormat::ALL.iter().map(|&format| (format!("!builtin.{}", format.keyword()), Named::Float(format)));
    kinds.map(|kind| (kind.spelling(), Named::Kind(kind))).chain(floats)
}
