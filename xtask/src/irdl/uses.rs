//! An op of a random dialect, which mostly follows its definition.

use fastrand::Rng;

use super::dialect::{ATTRIBUTES, Constraint, Dialect, Region, TYPES, Variadicity, listed, pick};

/// One choice in this many ignores the definition.
const SLIP_ODDS: u8 = 25;

/// Chooses what each constraint of one definition stands for.
struct Sampler<'a> {
    dialect: &'a Dialect,
    constraints: &'a [Constraint],
    chosen: Vec<Option<String>>,
    random: &'a mut Rng,
}

impl<'a> Sampler<'a> {
    fn new(dialect: &'a Dialect, constraints: &'a [Constraint], random: &'a mut Rng) -> Self {
        Self { dialect, constraints, chosen: vec![None; constraints.len()], random }
    }

    fn slips(&mut self) -> bool {
        self.random.u8(..SLIP_ODDS) == 0
    }

    fn anything(&mut self) -> String {
        let builtins = if self.random.u8(..6) == 0 { ATTRIBUTES } else { TYPES };
        pick(self.random, builtins).0.into()
    }

    fn element(&mut self, element: usize, mut parameters: Vec<String>) -> String {
        if self.slips() {
            parameters.push(self.anything());
        }
        let element = &self.dialect.elements[element];
        let (sigil, name) = (if element.is_type { '!' } else { '#' }, &element.name);
        let parameters = if parameters.is_empty() && self.random.bool() {
            String::new()
        } else {
            format!("<{}>", parameters.join(", "))
        };
        if self.slips() { format!("{sigil}d<{name}{parameters}>") } else { format!("{sigil}d.{name}{parameters}") }
    }

    fn sample(&mut self, variable: usize) -> String {
        if self.slips() {
            return self.anything();
        } else if let Some(chosen) = &self.chosen[variable] {
            return chosen.clone();
        }
        let chosen = match &self.constraints[variable] {
            Constraint::Any => self.anything(),
            Constraint::Is(example) | Constraint::NamedBase(_, example) => (*example).into(),
            Constraint::Base(element) => {
                let definition = &self.dialect.elements[*element];
                let mut inner = Sampler::new(self.dialect, &definition.constraints, self.random);
                let parameters = definition.parameters.iter().map(|&parameter| inner.sample(parameter)).collect();
                self.element(*element, parameters)
            }
            Constraint::Parametric(element, arguments) => {
                let parameters = arguments.iter().map(|&argument| self.sample(argument)).collect();
                self.element(*element, parameters)
            }
            Constraint::AnyOf(others) | Constraint::AllOf(others) => {
                let other = pick(self.random, others);
                self.sample(other)
            }
        };
        self.chosen[variable].insert(chosen).clone()
    }

    /// The types of the operands or results. Their sizes join `attributes` if the op needs them.
    fn values(&mut self, fields: &[(usize, Variadicity)], noun: &str, attributes: &mut Vec<String>) -> Vec<String> {
        let (mut types, mut sizes) = (Vec::new(), Vec::new());
        for &(variable, variadicity) in fields {
            let size = match variadicity {
                Variadicity::Single if !self.slips() => 1,
                Variadicity::Optional if !self.slips() => self.random.i32(0..2),
                _ => self.random.i32(0..3),
            };
            types.extend((0..size).map(|_| self.sample(variable)));
            sizes.push(if self.slips() { size - 1 } else { size });
        }
        let needs_sizes = fields.iter().filter(|field| field.1 != Variadicity::Single).count() > 1;
        if needs_sizes != self.slips() && !sizes.is_empty() {
            let name = if self.slips() { "_segment_sizes" } else { "SegmentSizes" };
            attributes.push(format!("{noun}{name} = array<i32: {}>", listed(&sizes, |_, size| size.to_string())));
        }
        types
    }

    fn region(&mut self, region: &Region) -> String {
        let size = region.size.filter(|_| !self.slips()).unwrap_or_else(|| self.random.usize(..3));
        let variables = region.arguments.iter().flatten();
        let mut types: Vec<_> = variables.map(|&variable| self.sample(variable)).collect();
        if self.slips() {
            types.push(self.anything());
        }
        let end = if self.slips() { "" } else { "\"x.end\"() : () -> ()" };
        let arguments = listed(&types, |at, ty| format!("%b{at}: {ty}"));
        let blocks = (0..size).map(|at| format!("^bb{at}({}): {end}\n", if at == 0 { &arguments[..] } else { "" }));
        format!("{{{}}}", blocks.collect::<String>())
    }
}

pub(super) fn random(dialect: &Dialect, random: &mut Rng) -> String {
    let index = random.usize(..dialect.ops.len());
    let op = &dialect.ops[index];
    let (mut sampler, mut attributes) = (Sampler::new(dialect, &op.constraints, random), Vec::new());
    if let Some(&variable) = op.attributes.first().filter(|_| !sampler.slips()) {
        attributes.push(format!("p = {}", sampler.sample(variable)));
    }
    if sampler.random.u8(..4) == 0 {
        attributes.push(format!("{} = {}", pick(sampler.random, &["a", "q", "z"]), sampler.anything()));
    }
    let operands = sampler.values(&op.operands, "operand", &mut attributes);
    let results = sampler.values(&op.results, "result", &mut attributes).join(", ");
    let mut regions: Vec<_> = op.regions.iter().map(|region| sampler.region(region)).collect();
    regions.extend(sampler.slips().then(|| "{}".into()));
    let regions = if regions.is_empty() { String::new() } else { format!("({})", regions.join(", ")) };
    let attributes = if sampler.slips() {
        format!("<{{{}}}> {regions}", attributes.join(", "))
    } else {
        format!("{regions} {{{}}}", attributes.join(", "))
    };
    let sources: String =
        operands.iter().enumerate().map(|(at, ty)| format!("%v{at} = \"x.source\"() : () -> ({ty})\n")).collect();
    let names = listed(&operands, |at, _| format!("%v{at}"));
    format!("{sources}\"d.op{index}\"({names}) {attributes} : ({}) -> ({results})\n", operands.join(", "))
}
