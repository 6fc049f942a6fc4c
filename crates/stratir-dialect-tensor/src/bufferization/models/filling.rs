//! The ops of `tensor` that fill a buffer, element by element or part by part.

use stratir::builtin::{DYNAMIC, IndexType};
use stratir::prelude::*;
use stratir_dialect_std::arith::{self, CmpIOp, CmpIPredicate};
use stratir_dialect_std::memref::{self, Mixed};
use stratir_dialect_std::scf::IfOp;
use stratir_dialect_std::support::Window;

use super::bufferizes;
use crate::bufferization::buffers::Truth;
use crate::bufferization::context::for_each_index;
use crate::bufferization::{Bufferize, Bufferizer, NewBuffer, Usage};
use crate::tensor::{self, shape_of, sizes};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Empty>().attach::<Splat>().attach::<FromElements>().attach::<Generate>().attach::<Pad>();
    context.attach::<Concat>().attach::<Bitcast>().attach::<Gather>().attach::<Scatter>();
}

/// Stores into each element of a buffer what `element` gives for its indices.
fn fill(rw: &mut Rewriter<'_>, buffer: Value, element: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> Value) {
    let sizes = sizes(rw, buffer);
    for_each_index(rw, &sizes, |rw, indices| {
        let element = element(rw, indices);
        rw.create(memref::StoreOp::build(element, buffer, indices.to_vec()));
    });
}

fn load(rw: &mut Rewriter<'_>, buffer: Value, indices: &[Value]) -> Value {
    rw.create(memref::LoadOp::build(buffer, indices.to_vec())).result(rw)
}

/// Moves the body of a generator or of a padding to the insertion point, and gives the element that it computes.
fn take_body(rw: &mut Rewriter<'_>, op: Op, indices: &[Value]) -> Value {
    let body = op.region_at(rw, 0).entry(rw).expect("it was verified");
    let (end, point) =
        (body.last_op(rw).expect("it was verified"), rw.insertion_point().expect("ops are being created"));
    rw.inline_block(body, point, indices);
    let element = end.operand(rw, 0);
    rw.erase(end);
    element
}

/// Copies a buffer into the part of another that starts at these offsets.
fn copy_to(rw: &mut Bufferizer<'_, '_>, part: Value, whole: Value, offsets: &[Mixed]) -> Result<()> {
    let (sizes, all): (_, Vec<_>) = (sizes(rw, part), (0..offsets.len()).collect());
    // An empty part may start at the very end, which a constant offset cannot say.
    if !sizes.contains(&Mixed::Static(0)) {
        let window = Window::from_lists(rw, [offsets, &sizes, &vec![Mixed::Static(1); all.len()]]);
        window.check_inside(shape_of(whole, rw)).map_err(|problem| rw.refusal(format_args!("it {problem}")))?;
        let view = window.view_of(rw, whole, &all).expect("a new buffer is strided");
        rw.copy(part, view);
    }
    Ok(())
}

/// Replaces an op by a new buffer, which `write` fills.
fn replace_by_new(
    rw: &mut Bufferizer<'_, '_>,
    op: impl Into<Op>,
    write: impl FnOnce(&mut Bufferizer<'_, '_>, Value) -> Result<()>,
) -> Result<()> {
    let op: Op = op.into();
    let buffer = rw.allocate_result(op.result_at(rw, 0))?;
    write(rw, buffer)?;
    rw.replace(op, [buffer]);
    Ok(())
}

bufferizes!(Empty(tensor::EmptyOp) {
    fn new_buffer(self, _: &Ir, _: usize) -> NewBuffer {
        NewBuffer::Undefined
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        replace_by_new(rw, self.0, |_, _| Ok(()))
    }
});

bufferizes!(Splat(tensor::SplatOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        replace_by_new(rw, self.0, |rw, buffer| {
            fill(rw, buffer, |rw, _| self.0.input(rw));
            Ok(())
        })
    }
});

bufferizes!(FromElements(tensor::FromElementsOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        replace_by_new(rw, self.0, |rw, buffer| {
            let (shape, elements) = (shape_of(buffer, rw).to_vec(), self.0.elements(rw).to_vec());
            let longest = shape.iter().copied().max().unwrap_or(0).min(elements.len() as i64);
            let numbers: Vec<_> = (0..longest).map(|number| Mixed::Static(number).value(rw)).collect();
            for (mut position, element) in elements.into_iter().enumerate() {
                let mut indices = vec![element; shape.len()];
                for (index, &size) in indices.iter_mut().zip(&shape).rev() {
                    (*index, position) = (numbers[position % size as usize], position / size as usize);
                }
                rw.create(memref::StoreOp::build(element, buffer, indices));
            }
            Ok(())
        })
    }
});

bufferizes!(Generate(tensor::GenerateOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        replace_by_new(rw, self.0, |rw, buffer| {
            fill(rw, buffer, |rw, indices| take_body(rw, self.0.into(), indices));
            Ok(())
        })
    }
});

/// Whether these indices name an element of a padding, and not of its source.
fn is_padding(rw: &mut Rewriter<'_>, indices: &[Value], low: &[Mixed], sizes: &[Mixed]) -> Value {
    let mut is_outside = Truth::Known(false);
    for ((&index, low), size) in indices.iter().zip(low).zip(sizes) {
        let (low, size) = (low.value(rw), size.value(rw));
        // As an unsigned number, an index before the start lies far beyond the end.
        let distance = rw.create(arith::SubIOp::build(index, low)).result(rw);
        let is_beyond = rw.create(CmpIOp::build(CmpIPredicate::Uge, distance, size)).result(rw);
        is_outside = is_outside.or(rw, Truth::Open(is_beyond));
    }
    is_outside.value(rw)
}

bufferizes!(Pad(tensor::PadOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (op, source, amounts) = (Op::from(self.0), self.0.source(rw), self.0.amounts(rw));
        if amounts.iter().flatten().any(|amount| matches!(amount, Mixed::Static(..0))) {
            return Err(rw.refusal("it pads by a negative amount"));
        }
        let is_harmless = self.0.body(rw).ops(rw).all(|inner| inner.is_effect_free(rw) && inner.is_speculatable(rw));
        replace_by_new(rw, op, |rw, buffer| {
            let (low, middle, whole) = (&amounts[0], sizes(rw, source), sizes(rw, buffer));
            for_each_index(rw, &whole, |rw, indices| {
                let store = |rw: &mut Rewriter<'_>| {
                    let element = take_body(rw, op, indices);
                    rw.create(memref::StoreOp::build(element, buffer, indices.to_vec()));
                };
                if is_harmless {
                    return store(rw);
                }
                let is_padding = is_padding(rw, indices, low, &middle);
                IfOp::create_then(rw, is_padding, store);
            });
            copy_to(rw, source, buffer, low)
        })
    }
});

bufferizes!(Concat(tensor::ConcatOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        replace_by_new(rw, self.0, |rw, buffer| {
            let (along, mut offsets) = (self.0.dim(rw) as usize, vec![Mixed::Static(0); shape_of(buffer, rw).len()]);
            for input in self.0.inputs(rw).to_vec() {
                copy_to(rw, input, buffer, &offsets)?;
                let length = tensor::size(rw, input, along);
                offsets[along] = offsets[along].plus(rw, length);
            }
            Ok(())
        })
    }
});

/// The bits of a scalar as another type.
fn same_bits(rw: &mut Rewriter<'_>, scalar: Value, ty: Type) -> Value {
    let has_sign = |ty: Type| AnyInteger::accepts(ty, rw) && !SignlessInteger::accepts(ty, rw);
    let width = ty.scalar_width(rw).unwrap_or_default();
    let signless: Type = stratir::builtin::IntegerType::signless(rw, width).into();
    // `arith` takes no signed or unsigned integers. The lowering erases the casts that drop and add the sign.
    let steps = [(signless, has_sign(scalar.ty(rw))), (ty, has_sign(ty))];
    steps.into_iter().fold(scalar, |value, (ty, only_renames)| match only_renames {
        _ if value.ty(rw) == ty => value,
        true => rw.create(stratir::builtin::UnrealizedConversionCastOp::build([value], [ty])).result_at(rw, 0),
        false => rw.create(arith::BitcastOp::build(value, ty)).result(rw),
    })
}

bufferizes!(Bitcast(tensor::BitcastOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (source, ty) = (self.0.source(rw), self.0.result(rw).ty(rw));
        if source.ty(rw).ranked_shape(rw).is_none() {
            return Err(rw.refusal("its rank is not known"));
        }
        let (shape, sizes) = (shape_of(self.0.result(rw), rw).to_vec(), sizes(rw, source));
        let open = Mixed::open_values(rw, &shape, &sizes);
        let buffer = rw.allocate(ty, &open)?;
        fill(rw, buffer, |rw, indices| {
            let element = load(rw, source, indices);
            same_bits(rw, element, ty.element_or_self(rw))
        });
        rw.replace(self.0, [buffer]);
        Ok(())
    }
});

/// How the slices of a gather or a scatter lie in its whole.
struct Spread {
    coordinates: Value,
    /// For each dimension of the whole, where a coordinate names it, or else which dimension of the slices it is.
    dimensions: Vec<Result<usize, usize>>,
}

impl Spread {
    fn new(ir: &Ir, whole: Value, slices: Value, coordinates: Value, named: &[i64]) -> Self {
        let (rank, batch) = (shape_of(whole, ir).len(), shape_of(coordinates, ir).len() - 1);
        let keeps_units = shape_of(slices, ir).len() == batch + rank;
        let place = |dim: usize| {
            named.binary_search(&(dim as i64)).map_err(|before| batch + dim - if keeps_units { 0 } else { before })
        };
        Self { coordinates, dimensions: (0..rank).map(place).collect() }
    }

    /// The indices in the whole of the element that has these in the slices.
    fn indices(&self, rw: &mut Rewriter<'_>, own: &[Value]) -> Vec<Value> {
        let (batch, index) = (&own[..shape_of(self.coordinates, rw).len() - 1], Type::from(IndexType::new(rw)));
        let each = |&place: &Result<usize, usize>| match place {
            Err(dimension) => own[dimension],
            Ok(position) => {
                let position = Mixed::Static(position as i64).value(rw);
                let listed = load(rw, self.coordinates, &[batch, &[position]].concat());
                if listed.ty(rw) == index {
                    listed
                } else {
                    rw.create(arith::IndexCastOp::build(listed, index)).result(rw)
                }
            }
        };
        self.dimensions.iter().map(each).collect()
    }
}

bufferizes!(Gather(tensor::GatherOp) {
    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (source, result, coordinates) = (self.0.source(rw), self.0.result(rw), self.0.indices(rw));
        let (spread, mut open) = (Spread::new(rw, source, result, coordinates, &self.0.gather_dims(rw)), Vec::new());
        for (dimension, _) in shape_of(result, rw).to_vec().into_iter().enumerate().filter(|&(_, size)| size == DYNAMIC) {
            let inner = spread.dimensions.iter().position(|&place| place == Err(dimension));
            let (model, dimension) = inner.map_or((coordinates, dimension), |inner| (source, inner));
            open.push(tensor::size(rw, model, dimension).value(rw));
        }
        let buffer = rw.allocate(result.ty(rw), &open)?;
        fill(rw, buffer, |rw, own| {
            let indices = spread.indices(rw, own);
            load(rw, source, &indices)
        });
        rw.replace(self.0, [buffer]);
        Ok(())
    }
});

bufferizes!(Scatter(tensor::ScatterOp) {
    fn usage(self, _: &Ir, operand: usize) -> Usage {
        if operand == 1 { Usage::Update } else { Usage::Read }
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (source, dest, result) = (self.0.source(rw), self.0.dest(rw), self.0.result(rw).ty(rw));
        if result.ranked_shape(rw) != Some(shape_of(dest, rw)) || result.element_or_self(rw) != dest.ty(rw).element_or_self(rw) {
            return Err(rw.refusal("its result does not have its destination's type"));
        }
        let (spread, sizes) = (Spread::new(rw, dest, source, self.0.indices(rw), &self.0.scatter_dims(rw)), sizes(rw, source));
        for_each_index(rw, &sizes, |rw, own| {
            let (element, indices) = (load(rw, source, own), spread.indices(rw, own));
            rw.create(memref::StoreOp::build(element, dest, indices));
        });
        rw.replace(self.0, [dest]);
        Ok(())
    }
});
