//! The ops of `tensor`, by value: each makes a whole new tensor. Also `memref.get_global`, which bufferization makes.

use stratir::builtin::{DYNAMIC, RankedTensorType, UnitAttr};
use stratir::{Ir, Op, Value};

use super::arithmetic::{combine, constant};
use super::views::{View, filled, mixed, numbers};
use super::{Datum, Frame, Machine, Run, Stop, unsupported};

/// A tensor. As a [`Datum`] it is an aggregate of its sizes and its elements.
#[derive(Clone)]
pub(super) struct Tensor {
    pub(super) sizes: Vec<i64>,
    elements: Vec<Datum>,
}

pub(super) fn index(number: i64) -> Datum {
    Datum::int(number.into(), 64)
}

/// All the indices into an array of these sizes, in order.
pub(super) fn points(sizes: &[i64]) -> Vec<Vec<i64>> {
    sizes.iter().fold(vec![Vec::new()], |starts, &size| {
        starts.iter().flat_map(|start| (0..size).map(move |last| [&start[..], &[last]].concat())).collect()
    })
}

impl Tensor {
    pub(super) fn of(datum: &Datum) -> Run<Self> {
        if let Datum::Aggregate(parts) = datum
            && let [Datum::Aggregate(sizes), Datum::Aggregate(elements)] = &parts[..]
        {
            return Ok(Self { sizes: numbers(sizes)?, elements: elements.clone() });
        }
        Err(Stop::Undefined("a tensor is poison"))
    }

    pub(super) fn compute(sizes: Vec<i64>, element: impl FnMut(Vec<i64>) -> Run<Datum>) -> Run<Self> {
        Ok(Self { elements: points(&sizes).into_iter().map(element).collect::<Run<_>>()?, sizes })
    }

    pub(super) fn at(&mut self, indices: &[i64]) -> Run<&mut Datum> {
        let position = View::whole(0, self.sizes.clone()).position(indices)?;
        Ok(&mut self.elements[position as usize])
    }

    /// The tensor as the result `value`, whose type must not say something else.
    pub(super) fn into_result(self, value: Value, ir: &Ir) -> Run<Datum> {
        let stated = value.ty(ir).ranked_shape(ir).unwrap_or_default();
        let agrees = stated.iter().zip(&self.sizes).all(|(stated, size)| stated == size || *stated == DYNAMIC);
        if !agrees || self.sizes.iter().product::<i64>() != self.elements.len() as i64 {
            return Err(Stop::Undefined("a tensor contradicts its type"));
        }
        let sizes = self.sizes.into_iter().map(index).collect();
        Ok(Datum::Aggregate(vec![Datum::Aggregate(sizes), Datum::Aggregate(self.elements)]))
    }
}

fn is_tensor(value: Value, ir: &Ir) -> bool {
    value.ty(ir).is::<RankedTensorType>(ir)
}

/// Whether [`Machine::tensor_op`] runs the op.
pub(super) fn is_for_tensors(op: Op, ir: &Ir) -> bool {
    match op.name(ir).split_once('.') {
        Some(("tensor" | "linalg", _) | ("memref", "get_global")) => true,
        Some(("arith", _) | ("scf", "forall")) => op.results(ir).any(|result| is_tensor(result, ir)),
        _ => false,
    }
}

/// The sizes of a slice, and where each of its elements is in the whole.
fn slice(op: Op, ir: &Ir, operands: &[Datum]) -> Run<(Vec<i64>, Vec<Vec<i64>>)> {
    let operands = &mut numbers(operands)?.into_iter();
    let lists = ["static_offsets", "static_sizes", "static_strides"].map(|name| mixed(op, ir, name, operands));
    let [Some(offsets), Some(sizes), Some(strides)] = lists else { return Err(unsupported(op, ir)) };
    let place = |point: Vec<i64>| (0..sizes.len()).map(|at| offsets[at] + point[at] * strides[at]).collect();
    let places = points(&sizes).into_iter().map(place).collect();
    Ok((sizes, places))
}

fn insert_slice(op: Op, ir: &Ir, part: &Datum, whole: &mut Tensor, operands: &[Datum]) -> Run<()> {
    let (part, (_, places)) = (Tensor::of(part)?, slice(op, ir, operands)?);
    if places.len() != part.elements.len() {
        return Err(Stop::Undefined("a slice and its source differ in size"));
    }
    for (place, element) in places.iter().zip(part.elements) {
        *whole.at(place)? = element;
    }
    Ok(())
}

impl Machine<'_> {
    pub(super) fn tensor_op(&mut self, op: Op, inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        let ir = self.ir;
        let output = match (op.name(ir), inputs) {
            (name, _) if name.starts_with("linalg.") => return self.linalg_op(op, inputs, frame),
            ("scf.forall", _) => return self.shared_loop(op, inputs, frame),
            ("memref.get_global", []) => self.global_buffer(op)?,
            ("arith.select", [Datum::Int(condition), yes, no]) => if *condition == 1 { yes } else { no }.clone(),
            ("tensor.extract", [tensor, indices @ ..]) => Tensor::of(tensor)?.at(&numbers(indices)?)?.clone(),
            ("tensor.dim", [tensor, Datum::Int(dimension)]) => index(Tensor::of(tensor)?.sizes[*dimension as usize]),
            _ => self.new_tensor(op, inputs, frame)?.into_result(op.result_at(ir, 0), ir)?,
        };
        Ok(vec![output])
    }

    fn global_buffer(&mut self, op: Op) -> Run<Datum> {
        let (ir, global) = (self.ir, self.referenced(op, "name")?);
        let initial = global.attribute(ir, "initial_value").and_then(|value| constant(value, ir));
        let sizes = op.result_at(ir, 0).ty(ir).ranked_shape(ir).unwrap_or_default().to_vec();
        let is_uninitialized = global.attribute_as::<UnitAttr>(ir, "initial_value").is_some();
        let poison = || Datum::Aggregate(vec![Datum::Poison; sizes.iter().product::<i64>() as usize]);
        let initial = initial.or_else(|| is_uninitialized.then(poison)).ok_or_else(|| unsupported(global, ir))?;
        Ok(self.memory.global_view(global, initial, sizes))
    }

    fn new_tensor(&mut self, op: Op, inputs: &[Datum], frame: &mut Frame) -> Run<Tensor> {
        let ir = self.ir;
        let unknown = || unsupported(op, ir);
        let stated = op.result_at(ir, 0).ty(ir).ranked_shape(ir).ok_or_else(unknown)?;
        let sizes_from = |open| filled(stated.iter().copied(), &mut numbers(open)?.into_iter()).ok_or_else(unknown);
        let mut body = |point: Vec<i64>| {
            Ok(self.region(op.region_at(ir, 0), point.into_iter().map(index).collect(), frame)?.remove(0))
        };
        match (op.name(ir), inputs) {
            ("arith.constant", []) => match op.attribute(ir, "value").and_then(|value| constant(value, ir)) {
                Some(Datum::Aggregate(elements)) => Ok(Tensor { sizes: stated.to_vec(), elements }),
                _ => Err(unknown()),
            },
            ("arith.addi" | "arith.subi" | "arith.xori", [lhs, rhs]) => {
                let (mut lhs, mut rhs, name) = (Tensor::of(lhs)?, Tensor::of(rhs)?, &op.name(ir)["arith.".len()..]);
                Tensor::compute(lhs.sizes.clone(), |at| {
                    combine(op, ir, name, &[lhs.at(&at)?.clone(), rhs.at(&at)?.clone()])
                })
            }
            ("tensor.empty", open) => Tensor::compute(sizes_from(open)?, |_| Ok(Datum::Poison)),
            ("tensor.splat", [value, open @ ..]) => Tensor::compute(sizes_from(open)?, |_| Ok(value.clone())),
            ("tensor.generate", open) => Tensor::compute(sizes_from(open)?, body),
            ("tensor.from_elements", elements) => Ok(Tensor { sizes: stated.to_vec(), elements: elements.to_vec() }),
            ("tensor.cast", [source]) => Tensor::of(source),
            ("tensor.insert", [value, tensor, indices @ ..]) => {
                let mut tensor = Tensor::of(tensor)?;
                *tensor.at(&numbers(indices)?)? = value.clone();
                Ok(tensor)
            }
            ("tensor.extract_slice", [source, operands @ ..]) => {
                let (mut source, (sizes, places)) = (Tensor::of(source)?, slice(op, ir, operands)?);
                let elements = places.iter().map(|place| source.at(place).cloned()).collect::<Run<_>>()?;
                if sizes.len() == stated.len() { Ok(Tensor { sizes, elements }) } else { Err(unknown()) }
            }
            ("tensor.insert_slice", [part, whole, operands @ ..]) => {
                let mut whole = Tensor::of(whole)?;
                insert_slice(op, ir, part, &mut whole, operands).map(|()| whole)
            }
            ("tensor.collapse_shape", [source]) if stated.len() == 1 => {
                let elements = Tensor::of(source)?.elements;
                Ok(Tensor { sizes: vec![elements.len() as i64], elements })
            }
            ("tensor.expand_shape", [source, open @ ..]) => {
                let sizes =
                    mixed(op, ir, "static_output_shape", &mut numbers(open)?.into_iter()).ok_or_else(unknown)?;
                Ok(Tensor { sizes, elements: Tensor::of(source)?.elements })
            }
            ("tensor.pad", [source, open @ ..]) => {
                let (mut source, open) = (Tensor::of(source)?, &mut numbers(open)?.into_iter());
                let [Some(low), Some(high)] = ["static_low", "static_high"].map(|name| mixed(op, ir, name, open))
                else {
                    return Err(unknown());
                };
                Tensor::compute((0..low.len()).map(|at| low[at] + source.sizes[at] + high[at]).collect(), |point| {
                    let inner: Vec<_> = point.iter().zip(&low).map(|(index, low)| index - low).collect();
                    source.at(&inner).cloned().or_else(|_| body(point))
                })
            }
            ("tensor.concat", parts) => {
                let along = op.attribute(ir, "dim").and_then(|dim| constant(dim, ir)).ok_or_else(unknown)?;
                concatenate(parts, numbers(&[along])?[0] as usize)
            }
            _ => Err(unknown()),
        }
    }

    /// An `scf.forall` whose counters start from 0. Each trip sees the shared tensors as they were at first.
    fn shared_loop(&mut self, op: Op, inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        let (ir, region) = (self.ir, op.region_at(self.ir, 0));
        let unknown = || unsupported(op, ir);
        let (bounds, shared) = inputs.split_at(inputs.len() - op.results(ir).len());
        let bounds = &mut numbers(bounds)?.into_iter();
        let lists = ["staticLowerBound", "staticUpperBound", "staticStep"].map(|name| mixed(op, ir, name, bounds));
        let [Some(_), Some(ends), Some(steps)] = lists else { return Err(unknown()) };
        let trips: Vec<_> = ends.iter().zip(&steps).map(|(end, step)| (end + step - 1) / step).collect();
        let updates = region.entry(ir).and_then(|body| body.last_op(ir)).ok_or_else(unknown)?.region_at(ir, 0);
        let mut outputs: Vec<_> = shared.iter().map(Tensor::of).collect::<Run<_>>()?;
        for point in points(&trips) {
            let counters = point.iter().zip(&steps).map(|(trip, step)| index(trip * step));
            self.scope(region, counters.chain(shared.iter().cloned()).collect(), frame)?;
            for update in updates.ops(ir) {
                let operands: Vec<_> = update.operands(ir).map(|value| frame[&value].clone()).collect();
                let whole = &mut outputs[update.operand(ir, 1).index(ir) - trips.len()];
                insert_slice(update, ir, &operands[0], whole, &operands[2..])?;
            }
        }
        outputs.into_iter().zip(op.results(ir)).map(|(tensor, result)| tensor.into_result(result, ir)).collect()
    }
}

fn concatenate(parts: &[Datum], along: usize) -> Run<Tensor> {
    let mut parts: Vec<_> = parts.iter().map(Tensor::of).collect::<Run<_>>()?;
    let mut sizes = parts[0].sizes.clone();
    sizes[along] = parts.iter().map(|part| part.sizes[along]).sum();
    Tensor::compute(sizes, |mut point| {
        let mut part = 0;
        while point[along] >= parts[part].sizes[along] {
            point[along] -= parts[part].sizes[along];
            part += 1;
        }
        parts[part].at(&point).cloned()
    })
}
