//! Dense and sparse elements.

use super::Parser;
use crate::{Attribute, Result, Type};

impl Parser<'_> {
    /// Reads what follows `dense`.
    pub(super) fn dense_elements(&mut self, _known_type: Option<Type>) -> Result<Attribute> {
        Err(self.error("dense elements cannot be read yet"))
    }

    /// Reads what follows `sparse`.
    pub(super) fn sparse_elements(&mut self, _known_type: Option<Type>) -> Result<Attribute> {
        Err(self.error("sparse elements cannot be read yet"))
    }
}
