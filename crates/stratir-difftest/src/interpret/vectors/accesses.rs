//! The ops that move vectors to and from memrefs of scalars.

use stratir::{Ir, Op};

use super::shapes::{dims, integers, number, points, shape};
use crate::interpret::Datum::{self, Aggregate, Int};
use crate::interpret::memory::Memory;
use crate::interpret::views::numbers;
use crate::interpret::{Run, Stop, unsupported};

/// Where a lane is, unless it is left out: the indices of an element, and how far after that it lies in the buffer.
type Place = Option<(Vec<i64>, usize)>;

fn is_set(mask: &[Datum], lane: usize) -> Run<bool> {
    if let Int(bit) = mask[lane] { Ok(bit == 1) } else { Err(Stop::Undefined("a lane of a mask is poison")) }
}

/// The places of a vector that runs along the last dimensions.
fn slice(start: &[i64], shape: &[i64], mask: Option<&[Datum]>) -> Run<Vec<Place>> {
    let place = |(lane, mut point): (usize, Vec<i64>)| {
        // A plain access may run on past the end of the last dimension.
        let skipped = point.last_mut().filter(|_| mask.is_none()).map_or(0, std::mem::take);
        let mut indices = start.to_vec();
        indices.iter_mut().rev().zip(point.iter().rev()).for_each(|(index, step)| *index += step);
        Ok(mask.map_or(Ok(true), |mask| is_set(mask, lane))?.then_some((indices, skipped as usize)))
    };
    points(shape).into_iter().enumerate().map(place).collect()
}

fn transferred(op: Op, ir: &Ir, [start, sizes, shape]: [&[i64]; 3], masks: &[&[Datum]]) -> Run<Vec<Place>> {
    let dims = dims(op.attribute(ir, "permutation_map").ok_or_else(|| unsupported(op, ir))?, ir);
    let promises = integers(op, ir, "in_bounds");
    let mut moving: Vec<_> = dims.iter().enumerate().filter_map(|(own, dim)| Some(((*dim)?, own))).collect();
    moving.sort_unstable();
    let mask_shape: Vec<_> = moving.iter().map(|&(_, own)| shape[own]).collect();
    let place = |point: Vec<i64>| {
        let (mut indices, mut takes_part) = (start.to_vec(), true);
        for &(dim, own) in &moving {
            indices[dim] += point[own];
            takes_part &= promises[own] != 0 || indices[dim] < sizes[dim];
        }
        for mask in masks {
            takes_part &= is_set(mask, number(&mask_shape, moving.iter().map(|&(_, own)| point[own])))?;
        }
        Ok(takes_part.then_some((indices, 0)))
    };
    points(shape).into_iter().map(place).collect()
}

impl Memory {
    fn lane(&mut self, memref: &Datum, (indices, skipped): (Vec<i64>, usize)) -> Run<&mut Datum> {
        let indices: Vec<_> = indices.into_iter().map(|index| Datum::int(index.into(), 64)).collect();
        self.element(memref, &indices, skipped)
    }

    /// `outer` is the mask of the `vector.mask` around the op.
    pub(super) fn access_vector(
        &mut self,
        op: Op,
        ir: &Ir,
        inputs: &[Datum],
        outer: Option<&[Datum]>,
    ) -> Run<Vec<Datum>> {
        let name = op.name(ir);
        let base = usize::from(["vector.store", "vector.transfer_write"].contains(&name));
        let memref @ Datum::View(view) = &inputs[base] else { return Err(Stop::Undefined("a memref is poison")) };
        let (indices, rest) = inputs[base + 1..].split_at(view.sizes.len());
        let stored = (base == 1).then_some(0).or((name == "vector.maskedstore").then_some(inputs.len() - 1));
        let vector = stored.map_or_else(|| op.result_at(ir, 0), |stored| op.operand(ir, stored));
        let (start, shape) = (numbers(indices)?, shape(vector, ir));
        let vectors =
            rest.iter().filter_map(|datum| if let Aggregate(lanes) = datum { Some(&lanes[..]) } else { None });
        let vectors: Vec<_> = vectors.chain(outer).collect();
        let places = if name.starts_with("vector.transfer") {
            transferred(op, ir, [&start, &view.sizes, shape], &vectors)?
        } else {
            slice(&start, shape, vectors.first().copied())?
        };
        if let Some(Aggregate(lanes)) = stored.map(|stored| &inputs[stored]) {
            for (place, value) in places.into_iter().zip(lanes).filter_map(|(place, value)| Some((place?, value))) {
                *self.lane(memref, place)? = value.clone();
            }
            return Ok(Vec::new());
        }
        let read = |(lane, place): (usize, Place)| match place {
            Some(place) => self.lane(memref, place).cloned(),
            None if name == "vector.maskedload" => Ok(vectors[1][lane].clone()),
            None => Ok(rest[0].clone()),
        };
        Ok(vec![Aggregate(places.into_iter().enumerate().map(read).collect::<Run<_>>()?)])
    }
}
