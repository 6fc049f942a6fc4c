//! How a kernel tells its launch that the device could not give it the right results.

use naga::{AddressSpace, ArraySize, Expression, GlobalVariable, Handle, Scalar, StorageAccess, TypeInner};

use super::{Purpose, Translator};
use crate::code::{Code, Expr, Global};

/// Where in group 1 a launched shader finds the status: a word that stays 0, and then one for each [`Fault`].
pub(crate) const BINDING: u32 = 999;

#[derive(Clone, Copy)]
pub(crate) enum Fault {
    LoopsCutShort = 1,
    ClusterBeyondSubgroup,
    ShuffleBeyondSubgroup,
}

impl Fault {
    pub(crate) const ALL: [Self; 3] = [Self::LoopsCutShort, Self::ClusterBeyondSubgroup, Self::ShuffleBeyondSubgroup];

    /// What the adapter did.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::LoopsCutShort => "left a thread's loops early, since it allows only 65535 trips in all",
            Self::ClusterBeyondSubgroup => {
                "has subgroups with fewer lanes than a cluster of a `gpu.subgroup_reduce` needs"
            }
            Self::ShuffleBeyondSubgroup => {
                "has subgroups that are narrower than the width of a `gpu.shuffle`, whose `valid` the kernel ignores"
            }
        }
    }

    pub(crate) fn report_if(self, condition: Expr<'_>, status: Handle<GlobalVariable>) {
        let code = condition.code();
        let words = code.append(Expression::GlobalVariable(status));
        code.when(condition, || code.store(code.member(words, self as u32), code.word(1)));
    }
}

pub(crate) fn declare(code: &Code) -> Handle<GlobalVariable> {
    let ty = code.ty(TypeInner::Array { base: code.scalar_type(Scalar::U32), size: ArraySize::Dynamic, stride: 4 });
    let space = AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
    code.global(Global::new("status", space, ty).bound_at(1, BINDING))
}

impl<'t> Translator<'t> {
    /// Makes the launch fail if `condition` holds here. A shader for another host has nowhere to say so.
    pub(super) fn fail_if(&mut self, condition: Expr<'t>, fault: Fault) {
        if self.plan.is_some_and(|plan| plan.purpose != Purpose::Shader) {
            let code = self.code;
            fault.report_if(condition, *self.interface.status.get_or_insert_with(|| declare(code)));
        }
    }
}
