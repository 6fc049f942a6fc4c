//! What a symbol's linkage allows.

use stratir::SymbolTable;
use stratir::builtin::{IntegerAttr, NamedAttribute, SymbolRefAttr};
use stratir::interfaces::Linkable;
use stratir::model;
use stratir::prelude::*;

use super::{AliasOp, FuncOp, GlobalOp, IFuncOp, ModuleFlagsOp};
use crate::llvm::passthrough::passes_through;
use crate::llvm::{CallingConvention, Linkage, ModuleFlagAttr, Visibility};

/// What may run in place of a symbol's definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replacement {
    /// Nothing.
    Never,
    /// One from the same source, which may have been optimised differently.
    ByEquivalent,
    /// Any other of the same name.
    ByAnything,
}

impl Replacement {
    /// That of the `llvm.func` which a function of another dialect becomes.
    pub fn once_lowered(ir: &Ir, function: Op) -> Self {
        use stratir::define::PropertyKind;
        let linkage = ["llvm.linkage", "linkage"].iter().find_map(|name| function.attribute(ir, name));
        let linkage = linkage.filter(|&linkage| Linkage::accepts(linkage, ir));
        let facts = Facts {
            linkage: linkage.map_or(Linkage::External, |linkage| Linkage::decode(linkage, ir)),
            dso_local: function.attribute(ir, "dso_local").is_some(),
            ..Facts::of_passthrough(ir, function)
        };
        facts.replacement(function, ir)
    }
}

#[derive(Default)]
struct Facts {
    linkage: Linkage,
    dso_local: bool,
    visibility: Visibility,
    comdat: Option<SymbolRefAttr>,
    is_declaration: bool,
    /// A program can reach it with no reference: through the bounds of its section, or by launching it as a kernel.
    is_reached_otherwise: bool,
    /// The loader may write it, choose it or patch it.
    set_at_load: bool,
    /// Callers do not go by its body. The assembly of a `naked` function reads the arguments and returns, neither of
    /// which the body shows, and a call of a `nobuiltin` one may be taken for the library's.
    is_opaque: bool,
}

impl Facts {
    fn of_passthrough(ir: &Ir, function: Op) -> Self {
        Self {
            set_at_load: passes_through(ir, function, &["loader-replaceable"]),
            is_opaque: passes_through(ir, function, &["naked", "nobuiltin"]),
            ..Self::default()
        }
    }

    fn is_local(&self, op: Op, ir: &Ir) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::Private)
            || self.linkage != Linkage::Appending && op.symbol_visibility(ir) == stratir::Visibility::Private
    }

    fn replacement(&self, op: Op, ir: &Ir) -> Replacement {
        let is_only_copy = matches!(self.linkage, Linkage::External | Linkage::Internal | Linkage::Private);
        if self.is_interposable(op, ir) {
            Replacement::ByAnything
        } else if is_only_copy && !self.is_opaque {
            Replacement::Never
        } else {
            Replacement::ByEquivalent
        }
    }

    fn is_interposable(&self, op: Op, ir: &Ir) -> bool {
        let binds_locally = self.dso_local || self.visibility != Visibility::Default;
        match self.linkage {
            _ if self.set_at_load => true,
            Linkage::Internal | Linkage::Private => false,
            Linkage::External | Linkage::LinkonceOdr | Linkage::WeakOdr | Linkage::AvailableExternally => {
                !binds_locally && has_semantic_interposition(op, ir)
            }
            Linkage::Linkonce | Linkage::Weak | Linkage::ExternWeak | Linkage::Common | Linkage::Appending => true,
        }
    }
}

/// Whether the module around `symbol` says that another shared object may replace what it exports.
fn has_semantic_interposition(symbol: Op, ir: &Ir) -> bool {
    let Some(table) = SymbolTable::around(ir, symbol) else { return false };
    let is_it = |flag: ModuleFlagAttr| {
        flag.key(ir).bytes(ir) == b"SemanticInterposition"
            && flag.value(ir).cast::<IntegerAttr>(ir).is_some_and(|number| !number.value(ir).is_zero())
    };
    let lists = table.unnamed_ops::<ModuleFlagsOp>(ir);
    lists.iter().flat_map(|list| list.flags(ir).items(ir)).filter_map(|flag| flag.cast(ir)).any(is_it)
}

fn is_kernel(function: FuncOp, ir: &Ir) -> bool {
    use CallingConvention::{AmdgpuKernel, PtxKernel, SpirKernel};
    let is_mark = |mark: &NamedAttribute| matches!(mark.name().bytes(ir), b"nvvm.kernel" | b"rocdl.kernel");
    matches!(function.calling_convention(ir), PtxKernel | SpirKernel | AmdgpuKernel)
        || function.discardable_attributes(ir).iter().any(is_mark)
}

macro_rules! linkable {
    ($model:ident, $kind:ty, $facts:expr) => {
        #[model(op, implements(Linkable))]
        struct $model($kind);

        impl $model {
            const FACTS: fn($kind, &Ir) -> Facts = $facts;
        }

        impl Linkable for $model {
            fn visible_outside(self, ir: &Ir) -> bool {
                let facts = Self::FACTS(self.0, ir);
                facts.is_reached_otherwise || !facts.is_local(self.0.into(), ir)
            }

            fn exact(self, ir: &Ir) -> bool {
                Self::FACTS(self.0, ir).replacement(self.0.into(), ir) == Replacement::Never
            }

            fn interchangeable(self, ir: &Ir) -> bool {
                !Self::FACTS(self.0, ir).is_interposable(self.0.into(), ir)
            }

            fn discardable(self, ir: &Ir) -> bool {
                let facts = Self::FACTS(self.0, ir);
                let has_other_copies =
                    matches!(facts.linkage, Linkage::Linkonce | Linkage::LinkonceOdr | Linkage::AvailableExternally);
                !facts.is_reached_otherwise
                    && (facts.is_declaration || has_other_copies || facts.is_local(self.0.into(), ir))
            }

            fn link_group(self, ir: &Ir) -> Option<SymbolRefAttr> {
                Self::FACTS(self.0, ir).comdat
            }
        }
    };
}

linkable!(LinkedFunction, FuncOp, |op, ir| Facts {
    linkage: op.linkage(ir),
    comdat: op.comdat(ir),
    is_declaration: op.is_known_declaration(ir),
    is_reached_otherwise: op.section(ir).is_some() || is_kernel(op, ir),
    dso_local: op.dso_local(ir),
    visibility: op.visibility(ir),
    ..Facts::of_passthrough(ir, op.into())
});
linkable!(LinkedGlobal, GlobalOp, |op, ir| Facts {
    linkage: op.linkage(ir),
    comdat: op.comdat(ir),
    is_declaration: matches!(op.linkage(ir), Linkage::External | Linkage::ExternWeak)
        && op.value(ir).is_none()
        && op.can_read_regions(ir)
        && op.initializer(ir).is_empty(ir),
    is_reached_otherwise: op.section(ir).is_some(),
    dso_local: op.dso_local(ir),
    visibility: op.visibility(ir),
    set_at_load: op.externally_initialized(ir),
    is_opaque: false,
});
linkable!(LinkedAlias, AliasOp, |op, ir| Facts {
    linkage: op.linkage(ir),
    dso_local: op.dso_local(ir),
    visibility: op.visibility(ir),
    ..Facts::default()
});
linkable!(LinkedIFunc, IFuncOp, |op, ir| Facts { linkage: op.linkage(ir), set_at_load: true, ..Facts::default() });

pub(super) fn attach(context: &mut Context) {
    context.attach::<LinkedFunction>().attach::<LinkedGlobal>().attach::<LinkedAlias>().attach::<LinkedIFunc>();
}
