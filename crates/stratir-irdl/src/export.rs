//! Writes a dialect as IRDL. Where IRDL cannot say a rule it says less, so it accepts all that the dialect does.

use std::fmt::Write;

use hashbrown::{HashMap, HashSet};
use stratir::define::{Bound, ElementOutline, FieldCount, FieldOutline, FieldSort};
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir::{DialectId, Element, OpKind};

use crate::bases::{self, Base};
use crate::dialect::check_name;
use crate::load::TRAITS;

/// The text of an `irdl.dialect` with as much of a dialect's definitions as IRDL can say. Comments name what is left out.
///
/// With it, `mlir-opt --irdl-file` checks IR that was written with
/// [`PrintOptions::for_irdl`](stratir::text::PrintOptions::for_irdl).
pub fn export(context: &Context, dialect: DialectId) -> String {
    let name = dialect.name(context);
    let mut text = format!("irdl.dialect @{name} {{\n");
    if dialect.is_dynamic() {
        text += "  // It was loaded, so its constraints are closures. They are left out.\n";
    }
    let elements = dialect.elements(context);
    let (elements, others): (Vec<_>, Vec<_>) =
        elements.into_iter().partition(|element| context.has_irdl_syntax(element.name(), element.is_type()));
    for element in others {
        _ = writeln!(text, "  // {} is left out: IRDL cannot have its name or its text.", base_of(&element).spelling());
    }
    let ops: Vec<_> = context.op_kinds().into_iter().filter(|kind| kind.dialect(context) == Some(dialect)).collect();
    let defined: HashSet<_> = elements.iter().map(base_of).collect();
    for element in &elements {
        let mut body = Body::new(context, name, &defined);
        let parameters = element.parameters().into_iter().enumerate();
        let parameters: Vec<_> =
            parameters.map(|(at, name)| format!("{}: {}", label(name, at), body.add("any"))).collect();
        body.list("parameters(", &parameters, ")");
        let (noun, symbol) = (if element.is_type() { "type" } else { "attribute" }, short(element.name()));
        _ = write!(text, "  irdl.{noun} @{symbol} {{\n{}  }}\n", body.text);
    }
    for kind in ops {
        if let Some(obstacle) = kind.irdl_obstacle(context) {
            _ = writeln!(text, "  // {} is left out: {obstacle}.", kind.name(context));
            continue;
        }
        let mut body = Body::new(context, name, &defined);
        body.op(kind);
        _ = write!(
            text,
            "  irdl.operation @{}{} {{\n{}  }}\n",
            short(kind.name(context)),
            traits(context, kind),
            body.text
        );
    }
    text + "}\n"
}

fn short(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, short)| short)
}

fn base_of(element: &ElementOutline<'_>) -> Base {
    Base { is_type: element.is_type(), name: element.name().into() }
}

/// A field's name means nothing to a verifier, so one that IRDL refuses is replaced.
fn label(name: &str, position: usize) -> String {
    let is_allowed = check_name(name.as_bytes()).is_ok() && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_allowed { name.into() } else { format!("unnamed_{position}") }
}

/// The traits by which Stratir can optimise the op, if it loads the result.
fn traits(context: &Context, kind: OpKind) -> String {
    let is_pure = kind.has_trait::<Pure>(context);
    let has_lists =
        kind.fields(context).iter().any(|field| field.sort() == FieldSort::Operand && field.count() != FieldCount::One);
    let traits = [
        (r#""Commutative""#, kind.has_trait::<Commutative>(context) && !has_lists),
        (r#""IsolatedFromAbove""#, kind.has_trait::<IsolatedFromAbove>(context)),
        (r#""NoMemoryEffect""#, kind.has_trait::<NoMemoryEffect>(context) && !is_pure),
        (r#""Pure""#, is_pure),
    ];
    // These forbid what the others allow.
    let is_restricted = kind.has_trait::<Convergent>(context) || kind.has_trait::<TiedToParent>(context);
    let names: Vec<_> = traits.into_iter().filter_map(|(name, has)| (has && !is_restricted).then_some(name)).collect();
    if names.is_empty() { String::new() } else { format!(" attributes {{{TRAITS} = [{}]}}", names.join(", ")) }
}

/// The body of one definition.
struct Body<'a> {
    context: &'a Context,
    dialect: &'a str,
    defined: &'a HashSet<Base>,
    text: String,
    value_count: usize,
    /// For each class of fields that have one type, the bound and the constraint of its first.
    classes: HashMap<usize, (Bound, String)>,
}

impl<'a> Body<'a> {
    fn new(context: &'a Context, dialect: &'a str, defined: &'a HashSet<Base>) -> Self {
        Self { context, dialect, defined, text: String::new(), value_count: 0, classes: HashMap::new() }
    }

    /// Writes a constraint, and gives its value.
    fn add(&mut self, constraint: &str) -> String {
        let value = format!("%{}", self.value_count);
        self.value_count += 1;
        _ = writeln!(self.text, "    {value} = irdl.{constraint}");
        value
    }

    fn list(&mut self, opening: &str, items: &[String], closing: &str) {
        if !items.is_empty() {
            _ = writeln!(self.text, "    irdl.{opening}{}{closing}", items.join(", "));
        }
    }

    /// A constraint for each member of the set, unless one is of a dialect that MLIR may not have at hand.
    fn alternatives(&self, bound: &Bound, is_type: bool) -> Option<Vec<String>> {
        let (context, (kinds, elements), mut alternatives) = (self.context, bound.members()?, Vec::new());
        for &name in kinds {
            let base = Base { is_type, name: name.into() };
            if is_type && name == bases::FLOAT {
                alternatives.extend(FloatFormat::ALL.iter().map(|format| format!("is {}", format.keyword())));
            } else if name.starts_with("builtin.") {
                alternatives.push(format!("base \"{}\"", base.spelling()));
            } else {
                alternatives.push(format!("base @{}::@{}", self.dialect, short(&self.defined.get(&base)?.name)));
            }
        }
        for &element in elements {
            let text = match element {
                Element::Type(ty) => ty.display(context).to_string(),
                Element::Attribute(attribute) => attribute.display(context).to_string(),
            };
            alternatives.push((!text.contains(['!', '#'])).then(|| format!("is {text}"))?);
        }
        Some(alternatives)
    }

    /// `None` where that would be `irdl.any`.
    fn bound(&mut self, field: &FieldOutline<'_>) -> Option<String> {
        let alternatives = self.alternatives(field.bound(), field.sort() != FieldSort::Property)?;
        let mut values: Vec<_> = alternatives.iter().map(|alternative| self.add(alternative)).collect();
        if values.len() > 1 { Some(self.add(&format!("any_of({})", values.join(", ")))) } else { values.pop() }
    }

    /// The constraint of an operand or result. Those of one class share the constraint of the first, which is right only
    /// if that field is always there.
    fn value(&mut self, field: &FieldOutline<'_>, class: usize) -> String {
        let Some((bound, first)) = self.classes.get(&class).cloned() else {
            let own = self.bound(field).unwrap_or_else(|| self.add("any"));
            if field.count() == FieldCount::One {
                self.classes.insert(class, (field.bound().clone(), own.clone()));
            }
            return own;
        };
        match (*field.bound() != bound).then(|| self.bound(field)).flatten() {
            Some(own) => self.add(&format!("all_of({own}, {first})")),
            None => first,
        }
    }

    fn op(&mut self, kind: OpKind) {
        let fields = kind.fields(self.context);
        let classes = type_classes(self.context, kind, &fields);
        // A single field goes first in its class, even if a list is declared before it.
        let singles = fields
            .iter()
            .zip(&classes)
            .enumerate()
            .filter(|(_, (field, _))| is_value(field) && field.count() == FieldCount::One);
        let mut values: HashMap<_, _> = singles.map(|(at, (field, &class))| (at, self.value(field, class))).collect();
        let [mut operands, mut results, mut attributes, mut regions] = Default::default();
        for (position, field) in fields.iter().enumerate() {
            let name = label(field.name(), position);
            let (list, item): (&mut Vec<_>, _) = match (field.sort(), field.count()) {
                (FieldSort::Region, _) => (&mut regions, format!("{name}: {}", self.add("region"))),
                (FieldSort::Property, FieldCount::One) => {
                    let key = Printer::render(self.context, |printer| printer.string(field.name().as_bytes()));
                    (&mut attributes, format!("{key} = {}", self.bound(field).unwrap_or_else(|| self.add("any"))))
                }
                (sort @ (FieldSort::Operand | FieldSort::Result), count) => {
                    let value = values.remove(&position).unwrap_or_else(|| self.value(field, classes[position]));
                    let variadicity = match count {
                        FieldCount::One => "",
                        FieldCount::Optional => "optional ",
                        FieldCount::List => "variadic ",
                    };
                    (
                        if sort == FieldSort::Operand { &mut operands } else { &mut results },
                        format!("{name}: {variadicity}{value}"),
                    )
                }
                _ => continue,
            };
            list.push(item);
        }
        self.list("operands(", &operands, ")");
        self.list("results(", &results, ")");
        self.list("attributes {", &attributes, "}");
        self.list("regions(", &regions, ")");
    }
}

fn is_value(field: &FieldOutline<'_>) -> bool {
    matches!(field.sort(), FieldSort::Operand | FieldSort::Result)
}

/// A number for each field, which is equal for those that must have one type.
fn type_classes(context: &Context, kind: OpKind, fields: &[FieldOutline<'_>]) -> Vec<usize> {
    let are_same = |field: &FieldOutline<'_>, other: &FieldOutline<'_>| {
        let both = |sort| field.sort() == sort && other.sort() == sort;
        field.same_type() == Some(other.name()) && other.count() == FieldCount::One
            || kind.has_trait::<SameOperandsAndResultType>(context)
            || kind.has_trait::<SameTypeOperands>(context) && both(FieldSort::Operand)
            || kind.has_trait::<SameResultsType>(context) && both(FieldSort::Result)
    };
    let mut classes: Vec<_> = (0..fields.len()).collect();
    for (at, field) in fields.iter().enumerate().filter(|(_, field)| is_value(field)) {
        for (other, _) in fields.iter().enumerate().filter(|(_, other)| is_value(other) && are_same(field, other)) {
            let (merged, kept) = (classes[at], classes[other]);
            classes.iter_mut().filter(|class| **class == merged).for_each(|class| *class = kept);
        }
    }
    classes
}
