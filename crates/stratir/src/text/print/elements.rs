//! Dense and sparse elements, and resources.

use super::{OpPrinter, Printer};
use crate::builtin::DenseElementsAttr;

impl Printer<'_> {
    /// Writes what stands between `dense<` and `>`.
    pub(crate) fn dense_elements(&mut self, _elements: DenseElementsAttr) {}
}

impl OpPrinter<'_> {
    /// Writes the resources that the file used.
    pub(super) fn file_metadata(&mut self) {}
}
