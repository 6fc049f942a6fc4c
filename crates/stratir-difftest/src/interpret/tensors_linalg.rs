//! The ops of `linalg`, on tensors by value and on memrefs in place.

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, ArrayAttr, IntegerAttr, RankedTensorType};
use stratir::{Ir, Op};

use super::tensors::{Tensor, index, points};
use super::views::mixed;
use super::{Datum, Frame, Machine, Run, Stop, unsupported};

fn list(op: Op, ir: &Ir, property: &str) -> Option<Vec<i64>> {
    mixed(op, ir, property, &mut std::iter::empty())
}

/// The map of each operand of a structured op, whose operands have these sizes.
fn maps_of(op: Op, ir: &Ir, sizes: &[Vec<i64>]) -> Option<Vec<AffineMap>> {
    if let Some(given) = op.attribute_as::<ArrayAttr>(ir, "indexing_maps") {
        return given.items(ir).iter().map(|map| Some(map.cast::<AffineMapAttr>(ir)?.value(ir).clone())).collect();
    }
    let loops = sizes.iter().map(Vec::len).max()? as i64;
    let all = || (0..loops).collect::<Vec<_>>();
    let without = |left_out: Vec<i64>| (0..loops).filter(|counter| !left_out.contains(counter)).collect();
    let counters = match op.name(ir) {
        "linalg.fill" => [Vec::new(), all()],
        "linalg.copy" => [all(), all()],
        "linalg.transpose" => [all(), list(op, ir, "permutation")?],
        "linalg.broadcast" => [without(list(op, ir, "dimensions")?), all()],
        "linalg.reduce" => [all(), without(list(op, ir, "dimensions")?)],
        _ => return None,
    };
    let map =
        |counters: Vec<i64>| AffineMap::new(loops as u32, 0, counters.into_iter().map(|at| AffineExpr::dim(at as u32)));
    Some(counters.map(map).to_vec())
}

fn loop_sizes(maps: &[AffineMap], sizes: &[Vec<i64>]) -> Run<Vec<i64>> {
    let mut loops = vec![None; maps[0].dim_count() as usize];
    for (index, &size) in maps.iter().zip(sizes).flat_map(|(map, sizes)| map.results().iter().zip(sizes)) {
        if index.as_dim().is_some_and(|counter| *loops[counter as usize].get_or_insert(size) != size) {
            return Err(Stop::Undefined("the operands of a structured op differ in size"));
        }
    }
    Ok(loops.into_iter().flatten().collect())
}

enum Operand {
    Scalar(Datum),
    Tensor(Tensor),
    Buffer(Datum),
}

impl Machine<'_> {
    pub(super) fn linalg_op(&mut self, op: Op, inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        match op.name(self.ir) {
            // The op around it has set it.
            "linalg.index" => Ok(vec![frame[&op.result_at(self.ir, 0)].clone()]),
            "linalg.pack" | "linalg.unpack" => {
                Ok(vec![relayout(op, self.ir, inputs)?.into_result(op.result_at(self.ir, 0), self.ir)?])
            }
            _ => self.loop_nest(op, inputs, frame),
        }
    }

    fn element_of<'a>(&'a mut self, operand: &'a mut Operand, map: &AffineMap, point: &[i64]) -> Run<&'a mut Datum> {
        let indices = map.evaluate(point, &[]).ok_or(Stop::Undefined("an index overflows"))?;
        match operand {
            Operand::Scalar(value) => Ok(value),
            Operand::Tensor(tensor) => tensor.at(&indices),
            Operand::Buffer(view) => self.memory.element(view, &indices.into_iter().map(index).collect::<Vec<_>>(), 0),
        }
    }

    fn loop_nest(&mut self, op: Op, inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        let ir = self.ir;
        let (mut operands, mut sizes) = (Vec::new(), Vec::new());
        for (input, ty) in inputs.iter().zip(op.operands(ir).types()) {
            let (shape, operand) = match input {
                Datum::View(view) => (view.sizes.clone(), Operand::Buffer(input.clone())),
                _ if ty.is::<RankedTensorType>(ir) => {
                    Tensor::of(input).map(|it| (it.sizes.clone(), Operand::Tensor(it)))?
                }
                _ => (Vec::new(), Operand::Scalar(input.clone())),
            };
            sizes.push(shape);
            operands.push(operand);
        }
        let (maps, body) = (maps_of(op, ir, &sizes).ok_or_else(|| unsupported(op, ir))?, op.region_at(ir, 0));
        for point in points(&loop_sizes(&maps, &sizes)?) {
            for counter in body.ops(ir).filter(|inner| inner.name(ir) == "linalg.index") {
                let which = counter.attribute_as::<IntegerAttr>(ir, "dim").and_then(|dim| dim.value(ir).to_u64());
                frame.insert(counter.result_at(ir, 0), index(point[which.unwrap_or_default() as usize]));
            }
            let elements =
                operands.iter_mut().zip(&maps).map(|(operand, map)| self.element_of(operand, map, &point).cloned());
            let elements = elements.collect::<Run<_>>()?;
            let updates = self.region(body, elements, frame)?;
            for (at, update) in (inputs.len() - updates.len()..).zip(updates) {
                *self.element_of(&mut operands[at], &maps[at], &point)? = update;
            }
        }
        let destinations = operands.split_off(inputs.len() - op.results(ir).len());
        let as_result = |(destination, result)| match destination {
            Operand::Tensor(tensor) => tensor.into_result(result, ir),
            _ => Err(unsupported(op, ir)),
        };
        destinations.into_iter().zip(op.results(ir)).map(as_result).collect()
    }
}

/// A `linalg.pack` or `linalg.unpack` that keeps the order of the outer dimensions.
fn relayout(op: Op, ir: &Ir, inputs: &[Datum]) -> Run<Tensor> {
    let (mut source, mut dest) = (Tensor::of(&inputs[0])?, Tensor::of(&inputs[1])?);
    let is_pack = op.name(ir) == "linalg.pack";
    let tiled = list(op, ir, "inner_dims_pos").ok_or_else(|| unsupported(op, ir))?;
    let packed_sizes = if is_pack { dest.sizes.clone() } else { source.sizes.clone() };
    let rank = packed_sizes.len() - tiled.len();
    for packed in points(&packed_sizes) {
        let mut plain = packed[..rank].to_vec();
        for (inner, &dimension) in (rank..).zip(&tiled) {
            plain[dimension as usize] = plain[dimension as usize] * packed_sizes[inner] + packed[inner];
        }
        if is_pack {
            let padding = || inputs.get(2).cloned().ok_or(Stop::Undefined("a tile needs padding"));
            *dest.at(&packed)? = source.at(&plain).cloned().or_else(|_| padding())?;
        } else if let Ok(element) = dest.at(&plain) {
            *element = source.at(&packed)?.clone();
        }
    }
    Ok(dest)
}
