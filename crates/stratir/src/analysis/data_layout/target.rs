//! Finding what the modules around an op say about their target.

use std::cell::Cell;
use std::sync::Arc;

use super::{AnyLayoutSource, LayoutRules};
use crate::builtin::{DictionaryAttr, NamedAttribute};
use crate::traits::HoldsSymbols;
use crate::{DialectId, Ir, Op};

/// The targets that a module may be compiled for.
#[derive(Clone, Debug, Default)]
pub(super) struct Target {
    pub(super) rules: Arc<LayoutRules>,
    /// The other extreme, if the module leaves anything open.
    pub(super) tightest: Option<Arc<LayoutRules>>,
}

/// A context's serial, and the attributes of the modules around an op, innermost first.
type Source = (u32, Vec<DictionaryAttr>);

thread_local! {
    /// Each function of a module asks for the same rules.
    static LAST_READ: Cell<Option<(Source, Target)>> = const { Cell::new(None) };
}

impl Target {
    #[track_caller]
    pub(super) fn around(ir: &Ir, op: Op) -> Self {
        // No module lies between an op and its function, as a rule, so the climb can start there.
        let unit = ir.op_record(op).0;
        let start = unit.owner.filter(|_| !unit.has_symbol_tables).unwrap_or(op);
        let scopes = std::iter::once(start).chain(start.ancestors(ir)).filter(|op| op.has_trait::<HoldsSymbols>(ir));
        let source = (ir.serial, scopes.filter_map(|scope| ir.op_record(scope).1.attributes).collect::<Vec<_>>());
        let target = match LAST_READ.take() {
            Some((last, target)) if last == source => target,
            _ => Self::read(ir, &source.1),
        };
        LAST_READ.set(Some((source, target.clone())));
        target
    }

    fn read(ir: &Ir, scopes: &[DictionaryAttr]) -> Self {
        let rules = read_over(ir, scopes, LayoutRules::roomiest());
        let tightest = (!rules.is_complete).then(|| read_over(ir, scopes, LayoutRules::tightest()));
        Self { rules, tightest }
    }
}

/// What the scopes state, with `rules` for all else.
fn read_over(ir: &Ir, scopes: &[DictionaryAttr], mut rules: LayoutRules) -> Arc<LayoutRules> {
    let with_reader = |&attribute: &NamedAttribute| {
        let dialect = DialectId::of_name(ir, attribute.name().as_str(ir))?;
        Some((dialect.interface::<AnyLayoutSource>(ir)?, attribute))
    };
    for scope in scopes.iter().rev() {
        let attributes = scope.entries(ir).iter().filter_map(with_reader);
        for (reader, attribute) in attributes.clone() {
            reader.read_target(ir, attribute, &mut rules);
        }
        for (reader, attribute) in attributes {
            reader.read_layout(ir, attribute, &mut rules);
        }
    }
    Arc::new(rules)
}
