//! Constant vectors and tensors of strings.

use crate::diagnostic::counted;
use crate::text::{BuiltinSyntax, Printer};
use crate::{Context, Type, attribute};

/// `dense<["a", "b"]> : tensor<2x!my.string>`. If all elements are equal it is a splat, and stores one.
#[attribute("builtin.dense_string_elements", format = builtin, private_constructor)]
pub struct DenseStringElementsAttr {
    /// A vector, tensor or memref of known shape, whose elements are not numbers.
    #[self_type]
    ty: Type,
    #[opaque]
    #[hidden]
    stored: Vec<Box<[u8]>>,
}

impl DenseStringElementsAttr {
    /// From all the elements in row-major order, or from the one element of a splat.
    #[track_caller]
    pub fn from_strings(
        context: &Context,
        ty: impl Into<Type>,
        strings: impl IntoIterator<Item = impl Into<Vec<u8>>>,
    ) -> Result<Self, String> {
        let ty = ty.into();
        let count = ty.element_count(context).ok_or("dense elements need a vector, tensor or memref of known shape")?;
        if super::dense_elements::element_size(ty.element_or_self(context), context).is_some() {
            return Err(format!("the elements of {} are numbers, not strings", ty.display(context)));
        }
        let mut stored: Vec<_> = strings.into_iter().map(|string| string.into().into_boxed_slice()).collect();
        if stored.len() != 1 && stored.len() as u64 != count {
            return Err(format!(
                "{} cannot fill {}, which takes {count}",
                counted(stored.len(), "element"),
                ty.display(context)
            ));
        }
        if stored.windows(2).all(|pair| pair[0] == pair[1]) {
            stored.truncate(1);
        }
        stored.shrink_to_fit();
        Ok(Self::from_parameters(context, ty, stored))
    }

    /// Whether one stored element stands for all.
    #[track_caller]
    pub fn is_splat(self, context: &Context) -> bool {
        self.stored(context).len() == 1
    }

    /// The stored elements in row-major order. A splat has one.
    #[track_caller]
    pub fn strings(self, context: &Context) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.stored(context).iter().map(|string| &**string)
    }
}

impl BuiltinSyntax for DenseStringElementsAttr {
    fn print(self, printer: &mut Printer<'_>) {
        if !self.is_splat(printer.context()) && printer.elide_elements(self.ty(printer.context())) {
            return;
        }
        printer.list("dense<", ">", [self], Printer::string_elements);
    }
}
