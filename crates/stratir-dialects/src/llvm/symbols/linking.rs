//! What a symbol's linkage allows.

use stratir::builtin::{StringAttr, SymbolRefAttr};
use stratir::interfaces::Linkable;
use stratir::model;
use stratir::prelude::*;

use super::{AliasOp, FuncOp, GlobalOp, IFuncOp};
use crate::llvm::Linkage;

#[derive(Default)]
struct Facts {
    linkage: Linkage,
    comdat: Option<SymbolRefAttr>,
    is_declaration: bool,
    /// A program can reach what is in a section through the section's bounds, with no name.
    in_section: bool,
    written_at_load: bool,
    /// Its assembly reads the arguments and returns, neither of which the body shows.
    is_naked: bool,
}

impl Facts {
    fn is_local(&self, op: Op, ir: &Ir) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::Private)
            || self.linkage != Linkage::Appending && op.symbol_visibility(ir) == stratir::Visibility::Private
    }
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
                facts.in_section || !facts.is_local(self.0.into(), ir)
            }

            fn exact(self, ir: &Ir) -> bool {
                let facts = Self::FACTS(self.0, ir);
                matches!(facts.linkage, Linkage::External | Linkage::Internal | Linkage::Private)
                    && !facts.written_at_load
                    && !facts.is_naked
            }

            fn interchangeable(self, ir: &Ir) -> bool {
                let linkage = Self::FACTS(self.0, ir).linkage;
                self.exact(ir)
                    || matches!(linkage, Linkage::LinkonceOdr | Linkage::WeakOdr | Linkage::AvailableExternally)
            }

            fn discardable(self, ir: &Ir) -> bool {
                let facts = Self::FACTS(self.0, ir);
                let has_other_copies =
                    matches!(facts.linkage, Linkage::Linkonce | Linkage::LinkonceOdr | Linkage::AvailableExternally);
                !facts.in_section && (facts.is_declaration || has_other_copies || facts.is_local(self.0.into(), ir))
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
    in_section: op.section(ir).is_some(),
    written_at_load: false,
    is_naked: op.passthrough(ir).is_some_and(|entries| {
        entries
            .items(ir)
            .iter()
            .any(|entry| entry.cast::<StringAttr>(ir).is_some_and(|name| name.as_str(ir) == "naked"))
    }),
});
linkable!(LinkedGlobal, GlobalOp, |op, ir| Facts {
    linkage: op.linkage(ir),
    comdat: op.comdat(ir),
    is_declaration: matches!(op.linkage(ir), Linkage::External | Linkage::ExternWeak)
        && op.value(ir).is_none()
        && op.can_read_regions(ir)
        && op.initializer(ir).is_empty(ir),
    in_section: op.section(ir).is_some(),
    written_at_load: op.externally_initialized(ir),
    is_naked: false,
});
linkable!(LinkedAlias, AliasOp, |op, ir| Facts { linkage: op.linkage(ir), ..Facts::default() });
linkable!(LinkedIFunc, IFuncOp, |op, ir| Facts { linkage: op.linkage(ir), ..Facts::default() });

pub(super) fn attach(context: &mut Context) {
    context.attach::<LinkedFunction>().attach::<LinkedGlobal>().attach::<LinkedAlias>().attach::<LinkedIFunc>();
}
