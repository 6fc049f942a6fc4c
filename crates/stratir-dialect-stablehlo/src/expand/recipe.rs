//! A list of basic ops, as plain data.

use std::fmt::Display;

use crate::types::{ArrayType, Element, other_dimensions, pick};

/// An operand of the op that is expanded, or a result of a step.
#[derive(Clone, Copy)]
pub(super) struct Part(pub(super) usize);

pub(super) enum Setting {
    Text(String),
    /// The property of the same name that the expanded op has, if it does.
    Own,
    /// The expanded op's `value`, in each element.
    OwnSplat,
}

/// What the region of a step does.
#[derive(Clone, Copy)]
pub(super) enum Body {
    Adds,
    /// It calls the first of the expanded op's `called_computations`.
    Calls,
}

pub(super) struct Step {
    pub(super) name: String,
    pub(super) operands: Vec<Part>,
    pub(super) settings: Vec<(&'static str, Setting)>,
    pub(super) results: Vec<ArrayType>,
    pub(super) body: Option<Body>,
}

pub(super) struct Recipe {
    types: Vec<ArrayType>,
    pub(super) steps: Vec<Step>,
}

pub(super) fn listed<T: Display>(numbers: impl IntoIterator<Item = T>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(", ")
}

pub(super) fn array<T: Display>(numbers: impl IntoIterator<Item = T>) -> Setting {
    let list = listed(numbers);
    Setting::Text(if list.is_empty() { "array<i64>".into() } else { format!("array<i64: {list}>") })
}

pub(super) fn text(value: impl Display) -> Setting {
    Setting::Text(value.to_string())
}

impl Recipe {
    pub(super) fn new(operands: &[ArrayType]) -> Self {
        Self { types: operands.to_vec(), steps: Vec::new() }
    }

    pub(super) fn ty(&self, part: Part) -> ArrayType {
        self.types[part.0].clone()
    }

    pub(super) fn shape(&self, part: Part) -> Vec<i64> {
        self.ty(part).shape
    }

    fn shaped(&self, part: Part, shape: &[i64]) -> ArrayType {
        ArrayType::new(shape, self.ty(part).element)
    }

    pub(super) fn push(&mut self, step: Step) -> Vec<Part> {
        let first = self.types.len();
        self.types.extend(step.results.iter().cloned());
        self.steps.push(step);
        (first..self.types.len()).map(Part).collect()
    }

    /// An op with one result. A name with no dialect is of `stablehlo`.
    pub(super) fn op<const N: usize>(
        &mut self,
        name: &str,
        operands: &[Part],
        settings: [(&'static str, Setting); N],
        ty: ArrayType,
    ) -> Part {
        self.push(Step {
            name: name.into(),
            operands: operands.into(),
            settings: settings.into(),
            results: vec![ty],
            body: None,
        })[0]
    }

    /// An op whose result has the type of its first operand.
    pub(super) fn apply(&mut self, name: &str, operands: &[Part]) -> Part {
        self.op(name, operands, [], self.ty(operands[0]))
    }

    /// A number that is written for the type `wide`, in each element.
    fn constant(&mut self, number: impl Display, wide: Element, ty: ArrayType) -> Part {
        let wide = ArrayType::new(&[], wide);
        let scalar = self.op("constant", &[], [("value", text(format_args!("dense<{number}> : {wide}")))], wide);
        let scalar = self.convert(scalar, ty.element);
        self.broadcast(scalar, &[], &ty.shape)
    }

    pub(super) fn integer(&mut self, number: i64, ty: ArrayType) -> Part {
        self.constant(number, Element::Signed(64), ty)
    }

    pub(super) fn float(&mut self, number: f64, ty: ArrayType) -> Part {
        self.constant(format_args!("{:#018x}", number.to_bits()), Element::F64, ty)
    }

    pub(super) fn convert(&mut self, part: Part, element: Element) -> Part {
        self.op("convert", &[part], [], ArrayType::new(&self.shape(part), element))
    }

    pub(super) fn broadcast(&mut self, part: Part, dimensions: &[usize], shape: &[i64]) -> Part {
        self.op("broadcast_in_dim", &[part], [("broadcast_dimensions", array(dimensions))], self.shaped(part, shape))
    }

    pub(super) fn reshape(&mut self, part: Part, shape: &[i64]) -> Part {
        self.op("reshape", &[part], [], self.shaped(part, shape))
    }

    pub(super) fn transpose(&mut self, part: Part, order: &[usize]) -> Part {
        self.op(
            "transpose",
            &[part],
            [("permutation", array(order))],
            self.shaped(part, &pick(&self.shape(part), order)),
        )
    }

    /// The elements from `starts` that make this shape.
    pub(super) fn slice(&mut self, part: Part, starts: &[i64], strides: &[i64], shape: &[i64]) -> Part {
        let limits = starts.iter().zip(extents(shape, strides)).map(|(start, extent)| start.saturating_add(extent));
        let settings =
            [("start_indices", array(starts)), ("limit_indices", array(limits)), ("strides", array(strides))];
        self.op("slice", &[part], settings, self.shaped(part, shape))
    }

    pub(super) fn iota(&mut self, dimension: usize, ty: ArrayType) -> Part {
        self.op("iota", &[], [("iota_dimension", text(dimension))], ty)
    }

    pub(super) fn compare(&mut self, direction: &str, operands: [Part; 2]) -> Part {
        let direction = text(format_args!("#stablehlo<comparison_direction {direction}>"));
        self.op(
            "compare",
            &operands,
            [("comparison_direction", direction)],
            ArrayType::new(&self.shape(operands[0]), Element::Bool),
        )
    }

    pub(super) fn sum(&mut self, part: Part, dimensions: &[usize]) -> Part {
        let shape = self.shape(part);
        let zero = self.integer(0, self.shaped(part, &[]));
        let results = vec![self.shaped(part, &pick(&shape, &other_dimensions(shape.len(), &[dimensions])))];
        let settings = vec![("dimensions", array(dimensions))];
        self.push(Step { name: "reduce".into(), operands: vec![part, zero], settings, results, body: Some(Body::Adds) })
            [0]
    }

    /// A `dot_general`. Each list has the dimensions of the first factor, and those of the second. They must exist.
    pub(super) fn product(
        &mut self,
        factors: [Part; 2],
        batch: [&[usize]; 2],
        contracted: [&[usize]; 2],
        element: Element,
    ) -> Part {
        let mut shape = pick(&self.shape(factors[0]), batch[0]);
        for (at, &factor) in factors.iter().enumerate() {
            let own = self.shape(factor);
            shape.extend(pick(&own, &other_dimensions(own.len(), &[batch[at], contracted[at]])));
        }
        let [a, b, c, d] = [batch[0], batch[1], contracted[0], contracted[1]].map(listed);
        let numbers = text(format_args!(
            "#stablehlo.dot<lhs_batching_dimensions = [{a}], rhs_batching_dimensions = [{b}], \
             lhs_contracting_dimensions = [{c}], rhs_contracting_dimensions = [{d}]>"
        ));
        self.op("dot_general", &factors, [("dot_dimension_numbers", numbers)], ArrayType::new(&shape, element))
    }
}

/// From the first to the last element of a slice with these sizes and strides.
pub(super) fn extents(shape: &[i64], strides: &[i64]) -> Vec<i64> {
    let extent = |(&size, &stride): (&i64, &i64)| {
        if size == 0 { 0 } else { (size - 1).saturating_mul(stride).saturating_add(1) }
    };
    shape.iter().zip(strides).map(extent).collect()
}
