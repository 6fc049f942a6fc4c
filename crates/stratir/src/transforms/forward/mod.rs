//! `forward-stores`

mod states;

use hashbrown::HashMap;

use self::states::{States, Step};
use crate::analysis::{AliasAnalysis, Dominance, Place};
use crate::pass::{Pass, PassContext};
use crate::{Result, Value};

/// `forward-stores`: replaces a plain load by the value that a dominating load or store of the same place and type
/// has, if nothing between them can have changed it.
#[doc(alias = "early-cse", alias = "load elimination")]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ForwardStores;

impl ForwardStores {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for ForwardStores {
    fn name(&self) -> &'static str {
        "forward-stores"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            let aliases = context.analysis::<AliasAnalysis>();
            erase_redundant(context, &aliases, Redundant::Loads);
            Ok(())
        })
    }
}

/// The accesses that tell, or change, nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Redundant {
    Loads,
    Stores,
}

/// What a place held in some state of memory.
#[derive(Clone, Copy)]
struct Content {
    value: Value,
    state: usize,
}

/// The values that make up an address dominate the earlier access, so none is defined anew on the way from its last run
/// to the later one. That is why places can be compared even where that way goes around loops.
pub(super) fn erase_redundant(context: &mut PassContext<'_>, aliases: &AliasAnalysis, kind: Redundant) {
    let dominance = context.analysis::<Dominance>();
    let (mut states, steps) = States::build(context, aliases, &dominance, context.op());
    let (mut numbers, mut contents) = (HashMap::<Place, usize>::new(), Vec::<Option<Content>>::new());
    let (mut shadowed, mut scopes) = (Vec::new(), Vec::new());
    for step in steps {
        let (op, before, after) = match step {
            Step::Access(op, before, after) => (op, before, after),
            Step::Enter => {
                scopes.push(shadowed.len());
                continue;
            }
            Step::Leave => {
                for (number, content) in shadowed.drain(scopes.pop().unwrap_or(0)..).rev() {
                    contents[number] = content;
                }
                continue;
            }
        };
        let Some(access) = op.as_access(context) else { continue };
        let (place, mut value) = (aliases.place_of(context, op, &access), access.value());
        let number = *numbers.entry(place.clone()).or_insert(contents.len());
        contents.resize(numbers.len(), None);
        let is_candidate = |known: &Content| match kind {
            Redundant::Loads => !access.is_store(),
            Redundant::Stores => access.is_store() && known.value == value,
        };
        let known = contents[number].filter(is_candidate);
        match known.filter(|known| states.is_unchanged(context, &place, known.state, before)) {
            Some(_) if access.is_store() => {
                states.forget_writer(after);
                context.erase(op);
                context.count("redundant-stores-erased", 1);
            }
            Some(known) => {
                value = known.value;
                context.replace(op, [value]);
                context.count("loads-replaced", 1);
            }
            None if access.is_store() => states.refresh(after),
            None => {}
        }
        shadowed.push((number, contents[number].replace(Content { value, state: after })));
    }
}
