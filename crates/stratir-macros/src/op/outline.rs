//! An op's fields, as the compiler of formats sees them.

use stratir_format::{SameTypes, Tie};
use syn::ext::IdentExt;

use super::Definition;
use super::fields::{Arity, Field, Fields, Sort};
use crate::options::head;

/// The kinds of property whose text may go on with `: type`.
const TYPED_KINDS: [&str; 3] = ["Attribute", "IntegerAttr", "FloatAttr"];

impl Definition {
    pub(super) fn outline(&self) -> stratir_format::Fields {
        let same_types = SameTypes {
            all: self.has_trait("SameOperandsAndResultType"),
            operands: self.has_trait("SameTypeOperands"),
            results: self.has_trait("SameResultsType"),
        };
        let all = self.fields.0.iter().map(|field| self.fields.outline(field)).collect();
        stratir_format::Fields { all, same_types, infers_results: self.infers_results() }
    }
}

impl Fields {
    pub(super) fn outline(&self, field: &Field) -> stratir_format::Field {
        let arity = match field.arity {
            Arity::One => stratir_format::Arity::One,
            Arity::Optional => stratir_format::Arity::Optional,
            Arity::Many => stratir_format::Arity::Many,
            Arity::Groups => {
                let sizes = field.sizes.as_ref().and_then(|sizes| self.find(sizes));
                stratir_format::Arity::Groups(sizes.expect("each list of lists is given a property").index)
            }
        };
        let tie = field.tie.as_ref().and_then(|(source, transform)| {
            let source = self.0.iter().position(|other| other.ident.unraw() == source.unraw())?;
            Some(Tie { source, is_plain: transform.is_none() })
        });
        stratir_format::Field {
            name: field.ident.unraw().to_string(),
            sort: field.sort,
            arity,
            index: field.index,
            has_default: field.default.is_some(),
            is_flag: field.is_flag(),
            takes_type: field.sort == Sort::Property && TYPED_KINDS.contains(&head(&field.argument).0.as_str()),
            ties: tie.into_iter().collect(),
        }
    }

    /// The field that has this outline.
    pub(super) fn outlined_as(&self, outline: &stratir_format::Field) -> &Field {
        self.of(outline.sort)[usize::from(outline.index)]
    }
}
