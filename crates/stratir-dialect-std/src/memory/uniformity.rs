//! Which threads share a variable.

use stratir::prelude::*;

use super::{AddressSpace, DeclareVariableOp};

#[model(op, implements(UniformOpInterface))]
pub(super) struct Variable(DeclareVariableOp);

impl UniformOpInterface for Variable {
    fn uniformity(self, ir: &Ir, _: Value) -> Uniformity {
        match self.0.address_space(ir) {
            AddressSpace::Local => Uniformity::None,
            AddressSpace::Shared => Uniformity::Workgroup,
            AddressSpace::Global(_) => Uniformity::Device,
        }
    }

    fn is_thread_private(self, ir: &Ir, _: Value) -> bool {
        self.0.address_space(ir) == AddressSpace::Local
    }
}
