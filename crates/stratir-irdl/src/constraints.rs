//! The constraints of one definition, and how an op or a list of parameters is checked against them.
//!
//! Each constraint is also a variable: the first type or attribute that it accepts is the only one that it accepts for
//! the rest of that check.

use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};
use stratir::builtin::TypeAttr;
use stratir::dynamic::{DynamicAttr, DynamicType};
use stratir::{Attribute, Context, Element, Type, with_stack};

use crate::bases::Base;

/// The place of a constraint. One refers only to earlier ones.
pub(crate) type Variable = usize;

pub(crate) enum Rule {
    Any,
    Is(Element),
    Base(Base),
    Parametric(Base, Vec<Variable>),
    AnyOf(Vec<Variable>),
    AllOf(Vec<Variable>),
}

#[derive(Default)]
pub(crate) struct Constraints(pub(crate) Vec<Rule>);

/// How deep and how wide a description goes. Constraints may share others, so a whole one could be huge.
const DESCRIBED_DEPTH: usize = 3;
const DESCRIBED_WIDTH: usize = 8;

/// A type, if the attribute only holds that.
pub(crate) fn unwrapped(context: &Context, attribute: Attribute) -> Element {
    attribute.cast::<TypeAttr>(context).map_or(attribute.into(), |holder| holder.value(context).into())
}

fn wrapped(context: &Context, element: Element) -> Attribute {
    match element {
        Element::Type(ty) => TypeAttr::new(context, ty).into(),
        Element::Attribute(attribute) => attribute,
    }
}

fn spelled(context: &Context, element: Element) -> String {
    match element {
        Element::Type(ty) => ty.display(context).to_string(),
        Element::Attribute(attribute) => attribute.display(context).to_string(),
    }
}

/// The parameters of `element`, if it is of the kind `base` and has `count` of them.
fn parameters<'a>(context: &'a Context, base: &Base, count: usize, element: Element) -> Option<&'a [Attribute]> {
    let parameters = match element {
        Element::Type(ty) => ty.cast::<DynamicType>(context)?.parameters(context),
        Element::Attribute(attribute) => attribute.cast::<DynamicAttr>(context)?.parameters(context),
    };
    (base.holds(context, element) && parameters.len() == count).then_some(parameters)
}

fn instance(context: &Context, base: &Base, parameters: Vec<Attribute>) -> Option<Element> {
    Some(if base.is_type {
        Type::from(DynamicType::try_new(context, &base.name, parameters).ok()?).into()
    } else {
        Attribute::from(DynamicAttr::try_new(context, &base.name, parameters).ok()?).into()
    })
}

/// One check, of one op or one list of parameters.
pub(crate) struct Check<'a> {
    context: &'a Context,
    constraints: &'a Constraints,
    bound: SmallVec<[Option<Element>; 16]>,
    /// Without these, alternatives that share constraints would take exponential time.
    failures: HashSet<(Variable, Element)>,
}

impl<'a> Check<'a> {
    pub(crate) fn new(context: &'a Context, constraints: &'a Constraints) -> Self {
        Self { context, constraints, bound: smallvec![None; constraints.0.len()], failures: HashSet::new() }
    }

    /// The error completes "needs the field …".
    pub(crate) fn require(&mut self, variable: Variable, element: Element) -> Result<(), String> {
        if self.accepts(variable, element) {
            return Ok(());
        }
        Err(format!("to be {}, but it is {}", self.describe(variable), spelled(self.context, element)))
    }

    fn accepts(&mut self, variable: Variable, element: Element) -> bool {
        if let Some(bound) = self.bound[variable] {
            return bound == element;
        }
        let is_accepted = match &self.constraints.0[variable] {
            Rule::Any => true,
            Rule::Is(expected) => *expected == element,
            Rule::Base(base) => base.holds(self.context, element),
            _ if self.failures.contains(&(variable, element)) => false,
            compound => {
                let is_accepted = with_stack(|| self.compound_accepts(compound, element));
                self.failures.extend((!is_accepted).then_some((variable, element)));
                is_accepted
            }
        };
        self.bound[variable] = is_accepted.then_some(element);
        is_accepted
    }

    fn compound_accepts(&mut self, rule: &Rule, element: Element) -> bool {
        let context = self.context;
        match rule {
            Rule::Parametric(base, arguments) => {
                parameters(context, base, arguments.len(), element).is_some_and(|given| {
                    arguments
                        .iter()
                        .zip(given)
                        .all(|(&argument, &given)| self.accepts(argument, unwrapped(context, given)))
                })
            }
            Rule::AnyOf(alternatives) => alternatives.iter().any(|&alternative| self.accepts(alternative, element)),
            Rule::AllOf(parts) => parts.iter().all(|&part| self.accepts(part, element)),
            Rule::Any | Rule::Is(_) | Rule::Base(_) => unreachable!("it refers to no other constraint"),
        }
    }

    /// What the variable accepts, from here on in this check.
    pub(crate) fn describe(&self, variable: Variable) -> String {
        self.describe_to_depth(variable, DESCRIBED_DEPTH)
    }

    fn describe_to_depth(&self, variable: Variable, depth: usize) -> String {
        let list = |variables: &[Variable], separator: &str| {
            let shown = variables.iter().take(if depth == 0 { 0 } else { DESCRIBED_WIDTH });
            let mut items: Vec<_> = shown.map(|&inner| self.describe_to_depth(inner, depth - 1)).collect();
            items.extend((items.len() < variables.len()).then(|| "…".into()));
            items.join(separator)
        };
        let grouped = |text| if depth == DESCRIBED_DEPTH { text } else { format!("({text})") };
        match (self.bound[variable], &self.constraints.0[variable]) {
            (Some(element), _) | (None, &Rule::Is(element)) => spelled(self.context, element),
            (None, Rule::Any) => "anything".into(),
            (None, Rule::Base(base)) => format!("a {}", base.spelling()),
            (None, Rule::Parametric(base, arguments)) if arguments.is_empty() => base.spelling(),
            (None, Rule::Parametric(base, arguments)) => format!("{}<{}>", base.spelling(), list(arguments, ", ")),
            (None, Rule::AnyOf(alternatives)) => grouped(list(alternatives, " or ")),
            (None, Rule::AllOf(parts)) => grouped(list(parts, " and ")),
        }
    }
}

impl Constraints {
    /// The constraints that accept the same as `rule` whenever that accepts something.
    fn equals(rule: &Rule) -> &[Variable] {
        match rule {
            Rule::AllOf(parts) => parts,
            Rule::AnyOf(alternatives) if alternatives.len() == 1 => alternatives,
            _ => &[],
        }
    }

    /// Works out each variable that follows from those which are `known`, in a valid op. Knowledge first flows down to
    /// the parts of what is known, and then up to what is made of known parts.
    fn spread<T: Copy>(
        &self,
        known: &mut [Option<T>],
        constant: impl Fn(Element) -> T,
        take_apart: impl Fn(&Base, usize, T) -> Option<Vec<T>>,
        put_together: impl Fn(&Base, Vec<T>) -> Option<T>,
    ) {
        for (variable, rule) in self.0.iter().enumerate().rev() {
            let Some(whole) = known[variable] else { continue };
            Self::equals(rule).iter().for_each(|&equal| known[equal] = Some(whole));
            if let Rule::Parametric(base, arguments) = rule {
                let parts = take_apart(base, arguments.len(), whole).into_iter().flatten();
                arguments.iter().zip(parts).for_each(|(&argument, part)| known[argument] = Some(part));
            }
        }
        for (variable, rule) in self.0.iter().enumerate() {
            known[variable] = known[variable].or_else(|| match rule {
                Rule::Is(element) => Some(constant(*element)),
                Rule::Parametric(base, arguments) => {
                    put_together(base, arguments.iter().map(|&argument| known[argument]).collect::<Option<_>>()?)
                }
                _ => Self::equals(rule).iter().find_map(|&equal| known[equal]),
            });
        }
    }

    /// For each variable, whether it follows from `source`, or with none from the constraints alone.
    pub(crate) fn following_from(&self, source: Option<Variable>) -> Vec<bool> {
        let mut known = vec![None; self.0.len()];
        source.into_iter().for_each(|source| known[source] = Some(()));
        self.spread(&mut known, drop, |_, count, ()| Some(vec![(); count]), |_, _| Some(()));
        known.iter().map(Option::is_some).collect()
    }

    /// The type that `target` must be, if it [follows](Self::following_from) from that of `source`.
    pub(crate) fn derive(&self, context: &Context, source: Option<(Variable, Type)>, target: Variable) -> Option<Type> {
        let mut known: SmallVec<[_; 16]> = smallvec![None; self.0.len()];
        source.into_iter().for_each(|(source, ty)| known[source] = Some(Element::Type(ty)));
        let take_apart = |base: &Base, count, whole| {
            Some(parameters(context, base, count, whole)?.iter().map(|&part| unwrapped(context, part)).collect())
        };
        let put_together = |base: &Base, parts: Vec<Element>| {
            instance(context, base, parts.into_iter().map(|part| wrapped(context, part)).collect())
        };
        self.spread(&mut known, |element| element, take_apart, put_together);
        match known[target]? {
            Element::Type(ty) => Some(ty),
            Element::Attribute(_) => None,
        }
    }
}
