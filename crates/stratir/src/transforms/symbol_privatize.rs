//! `symbol-privatize`

use hashbrown::HashSet;

use crate::builtin::StringAttr;
use crate::pass::{Pass, PassContext, PassOptions, PipelineError};
use crate::traits::flag;
use crate::{Op, Result, Visibility};

/// `symbol-privatize`: makes the symbols directly inside the op private, but for those in the option `exclude`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SymbolPrivatize {
    excluded: HashSet<String>,
}

impl SymbolPrivatize {
    /// The pass, with no symbol excluded.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also leaves the symbol of this name as it is.
    pub fn exclude(mut self, name: impl Into<String>) -> Self {
        self.excluded.insert(name.into());
        self
    }
}

impl Pass for SymbolPrivatize {
    fn name(&self) -> &'static str {
        "symbol-privatize"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.excluded.extend(options.list::<String>("exclude")?.unwrap_or_default());
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let is_chosen = |op: &Op| {
            op.has(context, flag::SYMBOL)
                && op.symbol_name(context).is_some_and(|name| !self.excluded.contains(name.as_str(context)))
                && op.symbol_visibility(context) != Visibility::Private
        };
        let inside = context.op().regions(context).flat_map(|region| region.ops(context));
        let chosen: Vec<_> = inside.filter(is_chosen).collect();
        context.count("symbols-privatized", chosen.len());
        let private = StringAttr::new(context, Visibility::Private.keyword());
        for symbol in chosen {
            context.set_attribute(symbol, "sym_visibility", private);
        }
        Ok(())
    }
}
