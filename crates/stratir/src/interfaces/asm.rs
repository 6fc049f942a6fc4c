//! Names for values in the custom form.

use crate::{Ir, Value, interface};

/// Gives an op's results, and the arguments of its entry blocks, readable names.
#[interface(op)]
#[doc(alias = "OpAsmOpInterface", alias = "getAsmResultNames")]
pub trait ValueNames {
    /// Suggests names. The printer makes them distinct and legal.
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints);
}

/// Receives the suggestions of [`ValueNames`].
#[derive(Debug, Default)]
pub struct NameHints(pub(crate) Vec<(Value, String)>);

impl NameHints {
    /// Suggests `%name` for a value. The results that follow a named one, up to the next, form a group with it.
    pub fn name(&mut self, value: Value, name: impl Into<String>) {
        self.0.push((value, name.into()));
    }
}
