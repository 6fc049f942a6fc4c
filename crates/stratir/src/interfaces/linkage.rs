//! What the world outside the IR can do with a symbol.

use crate::builtin::SymbolRefAttr;
use crate::{Ir, Op, Visibility, interface};

/// A symbol about which there is more to say than its `sym_visibility`. Ask through the methods of [`Op`], such as
/// [`Op::is_discardable`], which answer for any symbol.
#[interface(op)]
pub trait Linkable {
    /// Whether something outside its symbol table may use it.
    fn visible_outside(self, ir: &Ir) -> bool;

    /// Whether its definition, if it has one, is the one that the program will use. The linker or the loader
    /// may replace others, so nothing may be concluded from their bodies or values, nor may their signatures change.
    fn exact(self, ir: &Ir) -> bool;

    /// Whether any definition that may replace its own comes from the same source. Its body can then be inlined,
    /// although nothing may be concluded from it: the other may have been optimised differently.
    fn interchangeable(self, ir: &Ir) -> bool {
        self.exact(ir)
    }

    /// Whether it may be erased once nothing refers to it, or to another member of its group.
    fn discardable(self, ir: &Ir) -> bool;

    /// What names the group of symbols that must be kept or erased together, if it is in one.
    fn link_group(self, ir: &Ir) -> Option<SymbolRefAttr> {
        let _ = ir;
        None
    }
}

impl Op {
    /// Whether this symbol may have uses outside its symbol table. Without [`Linkable`]: unless it is private.
    #[track_caller]
    pub fn is_visible_outside(self, ir: &Ir) -> bool {
        match self.interface::<AnyLinkable>(ir) {
            Some(symbol) => symbol.visible_outside(ir),
            None => self.symbol_visibility(ir) != Visibility::Private,
        }
    }

    /// Whether linking cannot replace this symbol's definition, if it has one. Without [`Linkable`], it cannot.
    #[track_caller]
    pub fn has_exact_definition(self, ir: &Ir) -> bool {
        self.interface::<AnyLinkable>(ir).is_none_or(|symbol| symbol.exact(ir))
    }

    /// Whether this symbol may be erased by itself once nothing refers to it. Without [`Linkable`]: if it is private.
    #[doc(alias = "canDiscardOnUseEmpty")]
    #[track_caller]
    pub fn is_discardable(self, ir: &Ir) -> bool {
        match self.interface::<AnyLinkable>(ir) {
            Some(symbol) => symbol.discardable(ir) && symbol.link_group(ir).is_none(),
            None => self.symbol_visibility(ir) == Visibility::Private,
        }
    }
}
