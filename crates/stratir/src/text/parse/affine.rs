//! Affine maps and integer sets.

use super::Parser;
use crate::{Attribute, Result};

impl Parser<'_> {
    /// Reads what follows `affine_map` or `affine_set`.
    pub(super) fn affine_attribute(&mut self, _is_set: bool) -> Result<Attribute> {
        Err(self.error("affine maps and sets cannot be read yet"))
    }
}
