//! How alias analysis sees variables and the ops that use them.

use stratir::analysis::DataLayout;
use stratir::prelude::*;

use super::{AddressSpace, CopyOp, DeclareVariableOp, FieldOp, IndexOp, LoadOp, StoreOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Load>().attach::<Store>().attach::<Transfer>();
    context.attach::<Variable>().attach::<Field>().attach::<Element>();
}

#[model(op, implements(PlainAccess))]
struct Load(LoadOp);

impl PlainAccess for Load {
    fn plain_access(self, ir: &Ir) -> Option<Access> {
        Some(Access::load(self.0.pointer(ir), self.0.result(ir)))
    }
}

#[model(op, implements(PlainAccess))]
struct Store(StoreOp);

impl PlainAccess for Store {
    fn plain_access(self, ir: &Ir) -> Option<Access> {
        Some(Access::store(self.0.pointer(ir), self.0.value(ir)))
    }
}

#[model(op, implements(BorrowsPointers))]
struct Transfer(CopyOp);

impl BorrowsPointers for Transfer {
    fn pointer_role(self, _: &Ir) -> PointerRole {
        PointerRole::Accesses
    }
}

#[model(op, implements(PointerOrigin))]
struct Variable(DeclareVariableOp);

impl PointerOrigin for Variable {
    fn origin(self, ir: &Ir, _: &DataLayout) -> Option<Origin> {
        match self.0.address_space(ir) {
            AddressSpace::Local => Some(Origin::Local),
            AddressSpace::Shared => Some(Origin::Global(self.into())),
            // The host may bind one buffer several times.
            AddressSpace::Global(_) => None,
        }
    }
}

#[model(op, implements(PointerOrigin))]
struct Field(FieldOp);

impl PointerOrigin for Field {
    fn origin(self, ir: &Ir, _: &DataLayout) -> Option<Origin> {
        Some(Origin::Field(self.0.index(ir)))
    }
}

#[model(op, implements(PointerOrigin))]
struct Element(IndexOp);

impl PointerOrigin for Element {
    fn origin(self, _: &Ir, _: &DataLayout) -> Option<Origin> {
        Some(Origin::Element(1))
    }
}
