//! Ops that only read a descriptor, or make one from another.

use stratir::builtin::{DYNAMIC, MemRefType};
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::descriptor::{Descriptor, Number, any_pointers, dense_strides, pack, pack_result};
use super::unranked::{Unranked, fixed_place};
use crate::convert::emit::{Emit, Lowered, pointer_type, rule};
use crate::convert::options::Settings;
use crate::llvm::{self, IntPredicate};
use crate::memref::{self, Strides};

pub(super) fn add(conversion: &mut Conversion, settings: Settings) {
    rule(conversion, |_, _: memref::AssumeAlignmentOp, operands, _| Ok(operands.to_vec()));
    rule(conversion, |_, _: memref::DistinctObjectsOp, operands, _| Ok(operands.to_vec()));
    rule(conversion, |rw, op: memref::RankOp, operands, types| match rank(rw, op.memref(rw)) {
        Some(rank) => Ok(vec![rw.index(rank as i64)]),
        None => Ok(vec![rw.extract(operands[0], &[0], types[0])]),
    });
    rule(conversion, move |rw, op: memref::ExtractAlignedPointerAsIndexOp, operands, types| {
        NoMatch::unless(settings.index_holds_addresses(), "`index` is too narrow for an address")?;
        let source = op.source(rw);
        let [_, aligned] = any_pointers(rw, source, operands[0])?;
        Ok(vec![rw.emit::<llvm::PtrToIntOp>(&[aligned], types[0])])
    });
    rule(conversion, |rw, op: memref::ExtractStridedMetadataOp, operands, types| {
        let source = Descriptor::new(rw, op.source(rw), operands[0])?;
        let (pointers, numbers) =
            (source.pointers(rw), [vec![source.offset(rw)], source.sizes(rw), source.strides(rw)]);
        let base = pack(rw, types[0], pointers, Number::Known(0), [&[], &[]]);
        Ok([base].into_iter().chain(numbers.into_iter().flatten().map(|number| number.value(rw))).collect())
    });
    rule(conversion, dim);
    rule(conversion, cast);
    rule(conversion, cast_space);
    rule(conversion, reinterpret);
    rule(conversion, subview);
    rule(conversion, view);
    rule(conversion, transpose);
    rule(conversion, expand);
    rule(conversion, collapse);
    rule(conversion, reshape);
}

fn rank(ir: &Ir, memref: Value) -> Option<usize> {
    memref.ty(ir).ranked_shape(ir).map(<[i64]>::len)
}

fn dim(rw: &mut Converter<'_>, op: memref::DimOp, operands: &[Value], _: &[Type]) -> Lowered {
    let Some(rank) = rank(rw, op.source(rw)) else {
        let source = Unranked::new(rw, op.source(rw).ty(rw), operands[0]).ok_or("its memory space is not a number")?;
        return Ok(vec![source.size(rw, operands[1])]);
    };
    let source = Descriptor::new(rw, op.source(rw), operands[0])?;
    let known = op.index(rw).defined_by::<crate::arith::ConstantOp>(rw).and_then(|constant| {
        constant
            .value(rw)
            .cast::<stratir::builtin::IntegerAttr>(rw)?
            .value(rw)
            .to_u64()
            .filter(|&dim| dim < rank as u64)
    });
    if let Some(dim) = known {
        return Ok(vec![source.size(rw, dim as usize).value(rw)]);
    }
    let mut size = rw.index(0);
    for dim in 0..rank {
        let (number, candidate) = (rw.index(dim as i64), source.size(rw, dim).value(rw));
        let is_wanted = rw.compare(IntPredicate::Eq, operands[1], number);
        size = rw.select(is_wanted, candidate, size);
    }
    Ok(vec![size])
}

fn cast(rw: &mut Converter<'_>, op: memref::CastOp, operands: &[Value], types: &[Type]) -> Lowered {
    Ok(vec![match (rank(rw, op.source(rw)), rank(rw, op.result(rw))) {
        (Some(rank), None) => {
            let descriptor_type = operands[0].ty(rw);
            let place = fixed_place(rw, op.into(), descriptor_type);
            rw.effect::<llvm::StoreOp>(&[operands[0], place]);
            let parts = [rw.index(rank as i64), place];
            rw.aggregate(types[0], &parts)
        }
        (None, Some(_)) => {
            let descriptor = rw.extract(operands[0], &[1], pointer_type(rw));
            rw.emit::<llvm::LoadOp>(&[descriptor], types[0])
        }
        _ => operands[0],
    }])
}

fn cast_space(rw: &mut Converter<'_>, op: memref::MemorySpaceCastOp, operands: &[Value], types: &[Type]) -> Lowered {
    let source = Descriptor::new(rw, op.source(rw), operands[0])?;
    if operands[0].ty(rw) == types[0] {
        return Ok(operands.to_vec());
    }
    let pointer = types[0].expect_cast::<llvm::StructType>(rw).fields(rw)[0];
    let pointers = source.pointers(rw).map(|old| rw.emit::<llvm::AddrSpaceCastOp>(&[old], pointer));
    let (offset, sizes, strides) = (source.offset(rw), source.sizes(rw), source.strides(rw));
    Ok(vec![pack(rw, types[0], pointers, offset, [&sizes, &strides])])
}

/// The offsets, sizes and strides of an op whose operands are its source and then those that are dynamic.
fn window(lists: &[Vec<i64>; 3], operands: &[Value]) -> [Vec<Number>; 3] {
    let mut values = operands[1..].iter().copied();
    lists.each_ref().map(|list| Number::mixed(list, &mut values))
}

fn reinterpret(rw: &mut Converter<'_>, op: memref::ReinterpretCastOp, operands: &[Value], types: &[Type]) -> Lowered {
    let [offsets, sizes, strides] =
        window(&[op.static_offsets(rw), op.static_sizes(rw), op.static_strides(rw)], operands);
    let source = op.source(rw);
    let pointers = any_pointers(rw, source, operands[0])?;
    Ok(vec![pack(rw, types[0], pointers, offsets[0], [&sizes, &strides])])
}

fn subview(rw: &mut Converter<'_>, op: memref::SubViewOp, operands: &[Value], types: &[Type]) -> Lowered {
    let lists = [op.static_offsets(rw), op.static_sizes(rw), op.static_strides(rw)];
    let ([offsets, sizes, steps], source) =
        (window(&lists, operands), Descriptor::new(rw, op.source(rw), operands[0])?);
    let result = op.result(rw).ty_as::<MemRefType>(rw);
    let layout = Strides::of(rw, result).ok_or("its result is not strided")?;
    let kept = op.kept_dimensions(rw).ok_or("its result is not that part of its source")?;
    let (pointers, old_strides) = (source.pointers(rw), source.strides(rw));
    let offset = source.offset(rw).moved(rw, offsets.into_iter(), &old_strides);
    let kept_sizes: Vec<_> = kept.iter().map(|&dim| sizes[dim]).collect();
    let stride = |(&dim, &known): (&usize, &i64)| match known {
        DYNAMIC => old_strides[dim].times(rw, steps[dim]),
        known => Number::Known(known),
    };
    let kept_strides: Vec<_> = kept.iter().zip(layout.strides()).map(stride).collect();
    Ok(vec![pack_result(rw, (op.into(), types[0]), pointers, offset, [&kept_sizes, &kept_strides])])
}

fn view(rw: &mut Converter<'_>, op: memref::ViewOp, operands: &[Value], types: &[Type]) -> Lowered {
    let source = Descriptor::new(rw, op.source(rw), operands[0])?;
    let shape = op.result(rw).ty_as::<MemRefType>(rw).shape(rw);
    let sizes = Number::mixed(shape, &mut operands[2..].iter().copied());
    let (pointers, strides) =
        ([source.pointer(rw, 0), source.address(rw, &operands[1..2])], dense_strides(rw, &sizes, Number::Known(1)).0);
    Ok(vec![pack_result(rw, (op.into(), types[0]), pointers, Number::Known(0), [&sizes, &strides])])
}

fn transpose(rw: &mut Converter<'_>, op: memref::TransposeOp, operands: &[Value], types: &[Type]) -> Lowered {
    let (source, order): (_, Vec<_>) = (Descriptor::new(rw, op.source(rw), operands[0])?, op.order(rw).collect());
    let (pointers, offset) = (source.pointers(rw), source.offset(rw));
    let [sizes, strides] =
        [source.sizes(rw), source.strides(rw)].map(|old| order.iter().map(|&dim| old[dim]).collect::<Vec<_>>());
    Ok(vec![pack(rw, types[0], pointers, offset, [&sizes, &strides])])
}

fn expand(rw: &mut Converter<'_>, op: memref::ExpandShapeOp, operands: &[Value], types: &[Type]) -> Lowered {
    let source = Descriptor::new(rw, op.source(rw), operands[0])?;
    let sizes = Number::mixed(&op.static_output_shape(rw), &mut operands[1..].iter().copied());
    let (pointers, offset, mut strides) = (source.pointers(rw), source.offset(rw), Vec::new());
    for (group, stride) in op.groups(rw).into_iter().zip(source.strides(rw)) {
        strides.extend(dense_strides(rw, &sizes[group], stride).0);
    }
    // A memref of rank 0 has no groups.
    strides.resize(sizes.len(), Number::Known(1));
    Ok(vec![pack_result(rw, (op.into(), types[0]), pointers, offset, [&sizes, &strides])])
}

fn collapse(rw: &mut Converter<'_>, op: memref::CollapseShapeOp, operands: &[Value], types: &[Type]) -> Lowered {
    let source = Descriptor::new(rw, op.source(rw), operands[0])?;
    let layout = Strides::of(rw, op.result(rw).ty_as::<MemRefType>(rw)).ok_or("its result is not strided")?;
    let (pointers, offset, old_sizes, old_strides) =
        (source.pointers(rw), source.offset(rw), source.sizes(rw), source.strides(rw));
    let (mut sizes, mut strides) = (Vec::new(), Vec::new());
    for (group, &known) in op.groups(rw).into_iter().zip(layout.strides()) {
        sizes.push(dense_strides(rw, &old_sizes[group.clone()], Number::Known(1)).1);
        // The stride of a dimension of size 1 means nothing, so that of the innermost other one is taken.
        let stride = group.clone().skip(1).filter(|_| known == DYNAMIC).fold(old_strides[group.start], |outer, dim| {
            match old_sizes[dim] {
                Number::Known(1) => outer,
                Number::Known(_) => old_strides[dim],
                Number::Value(size) => {
                    let (one, outer, own) = (rw.index(1), outer.value(rw), old_strides[dim].value(rw));
                    let is_unit = rw.compare(IntPredicate::Eq, size, one);
                    Number::Value(rw.select(is_unit, outer, own))
                }
            }
        });
        strides.push(if known == DYNAMIC { stride } else { Number::Known(known) });
    }
    Ok(vec![pack_result(rw, (op.into(), types[0]), pointers, offset, [&sizes, &strides])])
}

fn reshape(rw: &mut Converter<'_>, op: memref::ReshapeOp, operands: &[Value], types: &[Type]) -> Lowered {
    let shape = op.result(rw).ty(rw).ranked_shape(rw).ok_or("its result has no rank")?.to_vec();
    let (source, list) = (op.source(rw), Descriptor::new(rw, op.shape(rw), operands[1])?);
    let (pointers, mut sizes) = (any_pointers(rw, source, operands[0])?, Vec::new());
    for (dim, known) in (0..).zip(shape) {
        sizes.push(if known == DYNAMIC {
            let dim = rw.index(dim);
            let address = list.address(rw, &[dim]);
            let size = rw.emit::<llvm::LoadOp>(&[address], list.element);
            Number::Value(rw.resize(size, rw.index_type(), false))
        } else {
            Number::Known(known)
        });
    }
    let strides = dense_strides(rw, &sizes, Number::Known(1)).0;
    Ok(vec![pack(rw, types[0], pointers, Number::Known(0), [&sizes, &strides])])
}
