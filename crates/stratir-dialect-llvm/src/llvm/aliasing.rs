//! How alias analysis sees the ops that make and use pointers.

use stratir::analysis::DataLayout;
use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::prelude::*;

use super::slots::constant_offset;
use super::{AddrSpaceCastOp, AddressOfOp, AllocaOp, BitcastOp, GepOp, GlobalOp, PtrMaskOp};
use super::{AssumeOp, DbgDeclareOp, DbgLabelOp, DbgValueOp, LifetimeEndOp, LifetimeStartOp, NoAliasScopeDeclOp};
use super::{AtomicOrdering, CallIntrinsicOp, CallOp, FuncOp, InvokeOp, LoadOp, PointerType, StoreOp};
use super::{MemcpyInlineOp, MemcpyOp, MemmoveOp, MemsetInlineOp, MemsetOp};

macro_rules! roles {
    ($($model:ident = $role:ident: $($op:ident),*;)*) => {
        $(
            #[model(op, implements(BorrowsPointers))]
            struct $model<T: OpHandle>(T);

            impl<T: OpHandle> BorrowsPointers for $model<T> {
                fn pointer_role(self, _: &Ir) -> PointerRole {
                    PointerRole::$role
                }
            }
        )*

        fn attach_roles(context: &mut Context) {
            $($(context.attach::<$model<$op>>();)*)*
        }
    };
}

roles! {
    Bytes = Accesses: MemcpyOp, MemcpyInlineOp, MemmoveOp, MemsetOp, MemsetInlineOp;
    Start = StartsLifetime: LifetimeStartOp;
    End = EndsLifetime: LifetimeEndOp;
    Hint = Hint: AssumeOp, DbgDeclareOp, DbgLabelOp, DbgValueOp, NoAliasScopeDeclOp;
}

pub(super) fn attach(context: &mut Context) {
    attach_roles(context);
    context.attach::<Load>().attach::<Store>().attach::<Alloca>().attach::<AddressOf>().attach::<Gep>();
    context.attach::<Derived<GepOp>>().attach::<Derived<PtrMaskOp>>();
    context.attach::<Derived<BitcastOp>>().attach::<Derived<AddrSpaceCastOp>>();
    context.attach::<Caller<CallOp>>().attach::<Caller<InvokeOp>>().attach::<Intrinsic>();
}

#[model(op, implements(PlainAccess))]
struct Load(LoadOp);

impl PlainAccess for Load {
    fn plain_access(self, ir: &Ir) -> Option<Access> {
        let is_plain = !self.0.is_volatile(ir) && self.0.ordering(ir) == AtomicOrdering::NotAtomic;
        is_plain.then(|| Access::load(self.0.address(ir), self.0.result(ir)))
    }
}

#[model(op, implements(PlainAccess))]
struct Store(StoreOp);

impl PlainAccess for Store {
    fn plain_access(self, ir: &Ir) -> Option<Access> {
        let is_plain = !self.0.is_volatile(ir) && self.0.ordering(ir) == AtomicOrdering::NotAtomic;
        is_plain.then(|| Access::store(self.0.address(ir), self.0.value(ir)))
    }
}

#[model(op, implements(PointerOrigin))]
struct Alloca(AllocaOp);

impl PointerOrigin for Alloca {
    fn origin(self, _: &Ir, _: &DataLayout) -> Option<Origin> {
        Some(Origin::Local)
    }
}

#[model(op, implements(PointerOrigin))]
struct AddressOf(AddressOfOp);

impl PointerOrigin for AddressOf {
    fn origin(self, ir: &Ir, _: &DataLayout) -> Option<Origin> {
        let symbol = self.0.lookup_symbol(ir, self.0.global_name(ir))?;
        // A coroutine may go on in another thread, where a thread-local global has another address.
        let global = symbol.cast::<GlobalOp>(ir).filter(|global| !global.thread_local(ir))?;
        Some(if global.constant(ir) { Origin::Constant(symbol) } else { Origin::Global(symbol) })
    }
}

#[model(op, implements(PointerOrigin))]
struct Gep(GepOp);

impl PointerOrigin for Gep {
    fn origin(self, ir: &Ir, layout: &DataLayout) -> Option<Origin> {
        constant_offset(ir, layout, self.0).map(Origin::Offset)
    }
}

#[model(op, implements(View))]
struct Derived<T: OpHandle>(T);

impl<T: OpHandle> View for Derived<T> {
    fn view_source(self, ir: &Ir, result: Value) -> Option<Value> {
        result.ty(ir).is::<PointerType>(ir).then(|| Op::from(self).operand(ir, 0))
    }
}

#[model(op, implements(Reentry))]
struct Caller<T: OpHandle>(T);

impl<T: OpHandle> Reentry for Caller<T> {
    fn returns_twice(self, ir: &Ir) -> bool {
        let callee = Op::from(self).interface::<AnyCall>(ir).and_then(|call| call.resolve(ir)?.cast::<FuncOp>(ir));
        let says_so = |item: &Attribute| item.cast::<StringAttr>(ir).is_some_and(|it| it.bytes(ir) == b"returns_twice");
        callee.and_then(|callee| callee.passthrough(ir)).is_some_and(|all: ArrayAttr| all.items(ir).iter().any(says_so))
    }
}

#[model(op, implements(Reentry))]
struct Intrinsic(CallIntrinsicOp);

impl Reentry for Intrinsic {
    fn returns_twice(self, ir: &Ir) -> bool {
        self.0.attribute_as::<StringAttr>(ir, "intrin").is_some_and(|name| name.bytes(ir).ends_with(b".setjmp"))
    }
}
