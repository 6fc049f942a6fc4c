//! Saying in words why a step failed.

use stratir::prelude::*;

use super::{Access, Fact, Matcher, Part, ROOT, Slot, Step};
use crate::Entity;

/// How many steps of the way from the root a description follows.
const SHOWN_STEPS: usize = 6;

/// `file:line:column`, if the location holds that.
pub(crate) fn place(context: &Context, location: Location) -> Option<String> {
    location.find_place(context).map(|(file, line, column)| format!("{}:{line}:{column}", file.as_str(context)))
}

impl Matcher {
    #[cold]
    pub(super) fn explain(&self, ir: &Ir, at: usize, slots: &[Entity], no_match: NoMatch) -> String {
        let subject = |slot: &Slot| self.describe(ir, *slot, SHOWN_STEPS);
        let reason = match &self.steps[at] {
            Step::Get(from, Access::DefiningOp) => format!("no op defines {}", subject(from)),
            Step::Get(from, Access::Type) => format!("{} has no type", subject(from)),
            Step::Get(from, Access::Attribute(name)) => {
                format!("{} has no attribute `{}`", subject(from), name.as_str(ir))
            }
            Step::Get(from, Access::Values(side, Part::At(index))) => {
                format!("{} has no {} #{index}", subject(from), side.noun())
            }
            Step::Get(from, Access::Values(side, _)) => {
                format!("the {}s of {} do not fall into the pattern's groups", side.noun(), subject(from))
            }
            Step::EachUser(of) => format!("nothing uses {}", subject(of)),
            Step::Expect(slot, Fact::Kind(kind)) => {
                format!("{} is '{}', not '{}'", subject(slot), slots[*slot].op().name(ir), kind.name(ir))
            }
            Step::Expect(slot, Fact::Count(side, wanted)) => {
                let count = side.values(ir, slots[*slot].op()).len();
                let plural = if count == 1 { "" } else { "s" };
                format!("{} has {count} {}{plural}, not {wanted}", subject(slot), side.noun())
            }
            Step::Expect(slot, Fact::Is(wanted)) => {
                let [found, wanted] = [&slots[*slot], wanted].map(|entity| entity.brief(ir).unwrap_or_default());
                format!("{} is {found}, not {wanted}", subject(slot))
            }
            Step::Same(a, b) => format!("{} is not {}", subject(b), subject(a)),
            Step::Constraint(constraint) if constraint.is_negated => format!("`{}` holds", constraint.function.name),
            Step::Constraint(constraint) => {
                format!("`{}` does not hold: {}", constraint.function.name, no_match.reason())
            }
            Step::Constant(_) => unreachable!("a constant cannot fail"),
        };
        match place(ir, self.locations[at]) {
            Some(place) => format!("{reason} ({place})"),
            None => reason,
        }
    }

    /// What is in a slot, by the way that leads there.
    fn describe(&self, ir: &Ir, slot: Slot, steps_left: usize) -> String {
        let mut origins = self.steps.iter().flat_map(|step| std::iter::repeat_n(step, step.output_count()));
        let Some(origin) = slot.checked_sub(1).and_then(|earlier| origins.nth(earlier)) else { return "the op".into() };
        let Some(steps_left) = steps_left.checked_sub(1) else { return "...".into() };
        let source = |from: &Slot| self.describe(ir, *from, steps_left);
        let owner = |from: &Slot| if *from == ROOT { String::new() } else { format!(" of {}", source(from)) };
        match origin {
            Step::Get(from, Access::DefiningOp) => format!("the op that defines {}", source(from)),
            Step::Get(from, Access::Type) => format!("the type of {}", source(from)),
            Step::Get(from, Access::Attribute(name)) => format!("the attribute `{}`{}", name.as_str(ir), owner(from)),
            Step::Get(from, Access::Values(side, part)) => match part {
                Part::All => format!("the list of {}s{}", side.noun(), owner(from)),
                Part::At(index) => format!("{} #{index}{}", side.noun(), owner(from)),
                Part::Group { index, .. } => format!("{} group #{index}{}", side.noun(), owner(from)),
            },
            Step::EachUser(of) => format!("a user of {}", source(of)),
            Step::Constraint(constraint) => format!("what `{}` gave", constraint.function.name),
            Step::Constant(_) | Step::Expect(..) | Step::Same(..) => "a constant".into(),
        }
    }
}
