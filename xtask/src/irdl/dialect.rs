//! A random dialect `d`, with types `t0`, `t1` and so on, attributes `a0`…, and ops `op0`….

use std::fmt::{self, Display};

use fastrand::Rng;

/// Built-in types and attributes, each with its name for `irdl.base`.
pub(super) const TYPES: &[(&str, &str)] = &[
    ("i32", "!builtin.integer"),
    ("i64", "!builtin.integer"),
    ("f32", "!builtin.f32"),
    ("f64", "!builtin.f64"),
    ("index", "!builtin.index"),
    ("vector<2xi32>", "!builtin.vector"),
    ("tensor<?xf32>", "!builtin.tensor"),
];
pub(super) const ATTRIBUTES: &[(&str, &str)] = &[
    ("1 : i32", "#builtin.integer"),
    ("true", "#builtin.integer"),
    ("2.5 : f32", "#builtin.float"),
    ("\"text\"", "#builtin.string"),
    ("@name", "#builtin.symbol_ref"),
    ("[1, i32]", "#builtin.array"),
    ("unit", "#builtin.unit"),
    ("dense<1> : tensor<2xi8>", "#builtin.dense_int_or_fp_elements"),
    ("affine_map<(d0) -> (d0)>", "#builtin.affine_map"),
    ("i32", "#builtin.type"),
];

pub(super) enum Constraint {
    Any,
    Is(&'static str),
    /// With something that it accepts.
    NamedBase(&'static str, &'static str),
    /// The numbers are places among the dialect's elements, and among the earlier constraints.
    Base(usize),
    Parametric(usize, Vec<usize>),
    AnyOf(Vec<usize>),
    AllOf(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variadicity {
    Single,
    Optional,
    Variadic,
}

pub(super) struct Element {
    pub(super) is_type: bool,
    pub(super) name: String,
    pub(super) constraints: Vec<Constraint>,
    pub(super) parameters: Vec<usize>,
}

pub(super) struct Region {
    pub(super) arguments: Option<Vec<usize>>,
    pub(super) size: Option<usize>,
}

pub(super) struct Op {
    pub(super) constraints: Vec<Constraint>,
    pub(super) operands: Vec<(usize, Variadicity)>,
    pub(super) results: Vec<(usize, Variadicity)>,
    pub(super) attributes: Vec<usize>,
    pub(super) regions: Vec<Region>,
}

pub(super) struct Dialect {
    pub(super) elements: Vec<Element>,
    pub(super) ops: Vec<Op>,
}

pub(super) fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

fn some<T>(random: &mut Rng, most: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..random.usize(..=most)).map(|_| make(random)).collect()
}

fn constraints(random: &mut Rng, elements: &[Element]) -> Vec<Constraint> {
    let constraint = |earlier: usize| {
        let element = (!elements.is_empty()).then(|| random.usize(..elements.len()));
        let builtins = if random.u8(..5) == 0 { ATTRIBUTES } else { TYPES };
        let (example, base) = pick(random, builtins);
        match (random.u8(..20), element, earlier > 0) {
            (0..2, ..) => Constraint::Any,
            (2..4, ..) => Constraint::NamedBase(base, example),
            (4..6, Some(element), _) => Constraint::Base(element),
            (6..11, Some(element), true) => Constraint::Parametric(
                element,
                elements[element].parameters.iter().map(|_| random.usize(..earlier)).collect(),
            ),
            (11..14, _, true) => Constraint::AnyOf((0..random.usize(1..4)).map(|_| random.usize(..earlier)).collect()),
            (14..16, _, true) => Constraint::AllOf((0..random.usize(1..3)).map(|_| random.usize(..earlier)).collect()),
            _ => Constraint::Is(example),
        }
    };
    (0..6).map(constraint).collect()
}

impl Dialect {
    pub(super) fn random(random: &mut Rng) -> Self {
        let mut elements = Vec::new();
        for index in 0..random.usize(..4) {
            let (is_type, constraints) = (random.u8(..4) > 0, constraints(random, &elements));
            let parameters = some(random, 2, |random| random.usize(..constraints.len()));
            elements.push(Element {
                is_type,
                name: format!("{}{index}", if is_type { 't' } else { 'a' }),
                constraints,
                parameters,
            });
        }
        let op = |_| {
            let constraints = constraints(random, &elements);
            let variable = |random: &mut Rng| random.usize(..constraints.len());
            let variadicities =
                [Variadicity::Single, Variadicity::Single, Variadicity::Optional, Variadicity::Variadic];
            let value = |random: &mut Rng| (variable(random), pick(random, &variadicities));
            let region = |random: &mut Rng| Region {
                arguments: random.bool().then(|| some(random, 2, variable)),
                size: random.bool().then(|| random.usize(1..3)),
            };
            let (operands, results) = (some(random, 3, value), some(random, 2, value));
            // MLIR checks several attributes in no fixed order, on which the verdict can depend.
            let attributes = some(random, 1, variable);
            let regions = if random.u8(..3) == 0 { some(random, 2, region) } else { Vec::new() };
            Op { constraints, operands, results, attributes, regions }
        };
        let ops = (0..2).map(op).collect();
        Self { elements, ops }
    }

    fn write_constraints(&self, f: &mut fmt::Formatter<'_>, constraints: &[Constraint]) -> fmt::Result {
        for (index, constraint) in constraints.iter().enumerate() {
            let text = match constraint {
                Constraint::Any => "any".into(),
                Constraint::Is(expected) => format!("is {expected}"),
                Constraint::NamedBase(name, _) => format!("base \"{name}\""),
                Constraint::Base(element) => format!("base @d::@{}", self.elements[*element].name),
                Constraint::Parametric(element, arguments) => {
                    format!("parametric @d::@{}<{}>", self.elements[*element].name, values(arguments))
                }
                Constraint::AnyOf(alternatives) => format!("any_of({})", values(alternatives)),
                Constraint::AllOf(parts) => format!("all_of({})", values(parts)),
            };
            writeln!(f, "    %{index} = irdl.{text}")?;
        }
        Ok(())
    }
}

/// Joins what `item` makes of each item and its place.
pub(super) fn listed<T>(items: &[T], item: impl Fn(usize, &T) -> String) -> String {
    items.iter().enumerate().map(|(index, each)| item(index, each)).collect::<Vec<_>>().join(", ")
}

fn values(variables: &[usize]) -> String {
    listed(variables, |_, variable| format!("%{variable}"))
}

impl Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "irdl.dialect @d {{")?;
        for Element { is_type, name, constraints, parameters } in &self.elements {
            writeln!(f, "  irdl.{} @{name} {{", if *is_type { "type" } else { "attribute" })?;
            self.write_constraints(f, constraints)?;
            writeln!(
                f,
                "    irdl.parameters({})\n  }}",
                listed(parameters, |at, variable| format!("p{at}: %{variable}"))
            )?;
        }
        for (index, op) in self.ops.iter().enumerate() {
            writeln!(f, "  irdl.operation @op{index} {{")?;
            self.write_constraints(f, &op.constraints)?;
            for (noun, fields) in [("operand", &op.operands), ("result", &op.results)] {
                let field = |at, &(variable, variadicity): &(usize, Variadicity)| {
                    format!("{noun}{at}: {} %{variable}", ["single", "optional", "variadic"][variadicity as usize])
                };
                writeln!(f, "    irdl.{noun}s({})", listed(fields, field))?;
            }
            if let [variable] = op.attributes[..] {
                writeln!(f, "    irdl.attributes {{\"p\" = %{variable}}}")?;
            }
            for (at, Region { arguments, size }) in op.regions.iter().enumerate() {
                let arguments =
                    arguments.as_ref().map_or(String::new(), |arguments| format!("({})", values(arguments)));
                let size = size.map_or(String::new(), |size| format!(" with size {size}"));
                writeln!(f, "    %r{at} = irdl.region{arguments}{size}")?;
            }
            writeln!(f, "    irdl.regions({})\n  }}", listed(&op.regions, |at, _| format!("r{at}: %r{at}")))?;
        }
        writeln!(f, "}}")
    }
}
