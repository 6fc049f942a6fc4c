//! Resources: blobs that are kept at the end of a file.

use super::Parser;
use crate::{Attribute, Result, Type};

impl Parser<'_> {
    /// Reads what follows `dense_resource`.
    pub(super) fn dense_resource(&mut self, _known_type: Option<Type>) -> Result<Attribute> {
        Err(self.error("resources cannot be read yet"))
    }

    /// Reads `{-# ... #-}`.
    pub(super) fn file_metadata(&mut self) -> Result<()> {
        Err(self.error("resources cannot be read yet"))
    }
}
