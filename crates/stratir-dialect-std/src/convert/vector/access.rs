//! Reading and writing memrefs, one row at a time.

use stratir::builtin::{MemRefType, VectorType};
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::{assemble, check_unmasked, constant_row, least_length, length, read_lane, repeat};
use crate::convert::emit::{Emit, Lowered, ints_like, kinds, rule, rule_for, width_of};
use crate::convert::memref::{Descriptor, StaticLayout};
use crate::convert::options::Settings;
use crate::convert::rows::{Rows, positions, row_at};
use crate::memref::Strides;
use crate::{llvm, vector};

/// No target aligns a scalar to more bytes than this in every buffer.
const MOST_ALIGNMENT: u32 = 8;

pub(super) fn add(conversion: &mut Conversion, settings: Settings) {
    rule(conversion, move |rw, op, operands, types| load(rw, op, operands, types[0], settings));
    rule(conversion, move |rw, op, operands, _| store(rw, op, operands, settings));
    let kinds = [
        (kinds![vector::MaskedLoadOp, vector::MaskedStoreOp], Spacing::InOrder),
        (kinds![vector::ExpandLoadOp, vector::CompressStoreOp], Spacing::Compressed),
        (kinds![vector::GatherOp, vector::ScatterOp], Spacing::Indexed),
    ];
    for ([load, store], spacing) in kinds {
        rule_for(conversion, load, move |rw, op, operands, _| {
            let access = MaskedAccess::new(rw, op, operands, spacing)?;
            Ok(vec![access.rows.build(rw, |rw, position| access.load(rw, position))])
        });
        rule_for(conversion, store, move |rw, op, operands, _| {
            NoMatch::unless(op.results(rw).is_empty(), "it writes to a tensor")?;
            let access = MaskedAccess::new(rw, op, operands, spacing)?;
            positions(&access.rows.leading).for_each(|position| access.store(rw, &position));
            Ok(Vec::new())
        });
    }
    rule(conversion, type_cast);
}

/// Whether a buffer has padding after each such element, which an LLVM vector lacks.
fn is_padded(context: &Context, element: Type) -> bool {
    element.scalar_width(context).is_some_and(|width| width < 8 || !width.is_power_of_two())
}

fn element_alignment(context: &Context, element: Type) -> u32 {
    let width = element.scalar_width(context).filter(|_| !is_padded(context, element));
    width.map_or(1, |width| (width / 8).min(MOST_ALIGNMENT))
}

/// How a row lies in a memref of scalars.
enum Storage {
    /// As it does in LLVM, with this alignment if that is not the row's own.
    Whole(Option<u64>),
    /// With padding after each of this many elements.
    Padded(i64),
}

fn storage(context: &Context, rows: &Rows, promised: Option<u64>, settings: Settings) -> Result<Storage, NoMatch> {
    let element = rows.row.element_or_self(context);
    if is_padded(context, element) {
        return length(context, rows.row).map(Storage::Padded);
    }
    // A promise is about the first row alone.
    let is_single = rows.leading.is_empty();
    let least = (!is_single || !settings.uses_vector_alignment).then(|| element_alignment(context, element).into());
    Ok(Storage::Whole(promised.filter(|_| is_single).or(least)))
}

fn load(rw: &mut Converter<'_>, op: vector::LoadOp, operands: &[Value], ty: Type, settings: Settings) -> Lowered {
    let (memref, rows) = (Descriptor::new(rw, op.base(rw), operands[0])?, Rows::of(rw, ty));
    if memref.element == ty {
        let address = memref.address(rw, &operands[1..]);
        return Ok(vec![rw.result(llvm::LoadOp::build(address, ty).alignment(op.alignment(rw)))]);
    }
    let storage = storage(rw, &rows, op.alignment(rw), settings)?;
    let first = memref.address(rw, &operands[1..]);
    Ok(vec![rows.build(rw, |rw, position| {
        let address = memref.row_address(rw, first, position);
        match storage {
            Storage::Whole(alignment) => rw.result(llvm::LoadOp::build(address, rows.row).alignment(alignment)),
            Storage::Padded(count) => {
                let read = |lane| {
                    let address = rw.advance(address, memref.element, lane as i32);
                    Some(rw.emit::<llvm::LoadOp>(&[address], memref.element))
                };
                let elements: Vec<_> = (0..count).map(read).collect();
                assemble(rw, rows.row, elements)
            }
        }
    })])
}

fn store(rw: &mut Converter<'_>, op: vector::StoreOp, operands: &[Value], settings: Settings) -> Lowered {
    let (vector, memref) = (operands[0], Descriptor::new(rw, op.base(rw), operands[1])?);
    if memref.element == vector.ty(rw) {
        let address = memref.address(rw, &operands[2..]);
        rw.create(llvm::StoreOp::build(vector, address).alignment(op.alignment(rw)));
        return Ok(Vec::new());
    }
    let rows = Rows::of(rw, vector.ty(rw));
    let storage = storage(rw, &rows, op.alignment(rw), settings)?;
    let first = memref.address(rw, &operands[2..]);
    for position in positions(&rows.leading) {
        let (row, address) = (rows.get(rw, vector, &position), memref.row_address(rw, first, &position));
        match storage {
            Storage::Whole(alignment) => _ = rw.create(llvm::StoreOp::build(row, address).alignment(alignment)),
            Storage::Padded(count) => (0..count).for_each(|lane| {
                let (element, address) = (read_lane(rw, row, lane), rw.advance(address, memref.element, lane as i32));
                rw.effect::<llvm::StoreOp>(&[element, address]);
            }),
        }
    }
    Ok(Vec::new())
}

/// Where the lanes of a row lie.
#[derive(Clone, Copy, PartialEq)]
enum Spacing {
    /// Each at its own number.
    InOrder,
    /// Those that the mask sets follow each other.
    Compressed,
    /// Each at the index that an operand gives.
    Indexed,
}

/// An op whose operands are a memref, its indices, perhaps those of the lanes, a mask and a vector.
struct MaskedAccess {
    memref: Descriptor,
    /// The address at the memref's indices.
    first: Value,
    /// The indices of the lanes, and whether they have a sign.
    lanes: Option<(Value, bool)>,
    mask: Value,
    /// What is stored, or the pass-through.
    vector: Value,
    rows: Rows,
    /// [`Spacing::Indexed`] also stands in for the others where the elements do not lie as those of a vector do.
    intrinsic: Spacing,
    spacing: Spacing,
}

impl MaskedAccess {
    fn new(rw: &mut Converter<'_>, op: Op, operands: &[Value], spacing: Spacing) -> Result<Self, NoMatch> {
        check_unmasked(rw, op)?;
        let memref = Descriptor::new(rw, op.operand(rw, 0), operands[0])?;
        let ty = op.operand(rw, 0).ty_as::<MemRefType>(rw);
        let (rank, mask, vector) = (ty.shape(rw).len(), operands[operands.len() - 2], operands[operands.len() - 1]);
        let rows = Rows::of(rw, vector.ty(rw));
        let suits = rows.as_vector(rw).map(|ty| ints_like(rw, ty, 1)) == Rows::of(rw, mask.ty(rw)).as_vector(rw);
        NoMatch::unless(suits, "its mask does not have the shape of its vector")?;
        let is_indexed = spacing == Spacing::Indexed;
        NoMatch::unless(
            is_indexed || rows.leading.len() < rank.max(1),
            "its vector has more dimensions than its memref",
        )?;
        let has_unit_stride =
            Strides::of(rw, ty).is_some_and(|layout| layout.strides().last().is_none_or(|&last| last == 1));
        let intrinsic = if has_unit_stride && !is_padded(rw, memref.element) { spacing } else { Spacing::Indexed };
        if intrinsic == spacing { least_length(rw, rows.row) } else { length(rw, rows.row) }?;
        let lanes = is_indexed.then(|| {
            (operands[rank + 1], !super::printing::is_unsigned(rw, op.operand(rw, rank + 1).ty(rw).element_or_self(rw)))
        });
        if let Some((lanes, _)) = lanes {
            let is_scalable = |row| super::is_scalable(rw, row);
            let agrees = is_scalable(Rows::of(rw, lanes.ty(rw)).row) == is_scalable(rows.row);
            NoMatch::unless(agrees, "only some of its vectors are scalable")?;
        }
        let first = memref.address(rw, &operands[1..=rank]);
        Ok(Self { memref, first, lanes, mask, vector, rows, intrinsic, spacing })
    }

    /// For each lane of a row, how many elements come before its own.
    fn lane_indices(&self, rw: &mut Converter<'_>, position: &[i64], mask: Value) -> Value {
        let index = rw.index_type();
        let ty = ints_like(rw, self.rows.row, width_of(rw, index));
        if let Some((lanes, is_signed)) = self.lanes {
            let lanes = row_at(rw, lanes, position);
            return rw.resize(lanes, ty, is_signed);
        }
        let lanes = 0..ty.expect_cast::<VectorType>(rw).shape(rw)[0];
        if self.spacing == Spacing::InOrder {
            return constant_row(rw, ty, lanes);
        }
        let (mut count, mut counts) = (rw.index(0), Vec::new());
        for lane in lanes {
            counts.push(Some(count));
            let is_set = read_lane(rw, mask, lane);
            let more = rw.resize(is_set, index, false);
            count = rw.binary::<llvm::AddOp>(count, more);
        }
        assemble(rw, ty, counts)
    }

    /// What the intrinsic takes for a row: one address or one for each lane, the mask and the vector.
    fn row_operands(&self, rw: &mut Converter<'_>, position: &[i64]) -> [Value; 3] {
        let (mask, vector) = (row_at(rw, self.mask, position), self.rows.get(rw, self.vector, position));
        let mut address = self.memref.row_address(rw, self.first, if self.lanes.is_some() { &[] } else { position });
        if self.intrinsic == Spacing::Indexed {
            let mut offsets = self.lane_indices(rw, position, mask);
            if let Some(stride) = self.memref.last_stride(rw) {
                let strides = repeat(rw, stride, offsets.ty(rw));
                offsets = rw.binary::<llvm::MulOp>(offsets, strides);
            }
            address = rw.advance(address, self.memref.element, offsets);
        }
        [address, mask, vector]
    }

    fn load(&self, rw: &mut Converter<'_>, position: &[i64]) -> Value {
        let [address, mask, others] = self.row_operands(rw, position);
        let (ty, alignment) = (self.rows.row, element_alignment(rw, self.memref.element));
        match self.intrinsic {
            Spacing::InOrder => rw.result(llvm::MaskedLoadOp::build(address, mask, alignment, ty).pass_thru(others)),
            Spacing::Compressed => rw.result(llvm::MaskedExpandLoadOp::build(address, mask, others, ty)),
            Spacing::Indexed => {
                rw.result(llvm::MaskedGatherOp::build(address, mask, alignment, ty).pass_thru([others]))
            }
        }
    }

    fn store(&self, rw: &mut Converter<'_>, position: &[i64]) {
        let [address, mask, row] = self.row_operands(rw, position);
        let alignment = element_alignment(rw, self.memref.element);
        match self.intrinsic {
            Spacing::InOrder => _ = rw.create(llvm::MaskedStoreOp::build(row, address, mask, alignment)),
            Spacing::Compressed => _ = rw.create(llvm::MaskedCompressStoreOp::build(row, address, mask)),
            Spacing::Indexed => _ = rw.create(llvm::MaskedScatterOp::build(row, address, mask, alignment)),
        }
    }
}

/// A cast that the expansion could not look through.
fn type_cast(rw: &mut Converter<'_>, op: vector::TypeCastOp, operands: &[Value], types: &[Type]) -> Lowered {
    let (source, result) = (Descriptor::new(rw, op.memref(rw), operands[0])?, op.result(rw).ty_as::<MemRefType>(rw));
    let [old, new] = [source.element, rw.convert_type(result.element_type(rw))?].map(|ty| Rows::of(rw, ty).row);
    // LLVM rounds the size of a row up to a power of two, and packs its narrow elements.
    let lies_as_scalars = |row: Type| match row.cast::<VectorType>(rw) {
        Some(row) => (row.shape(rw)[0] as u64).is_power_of_two() && !is_padded(rw, row.element_type(rw)),
        None => true,
    };
    let agrees = old == new || (lies_as_scalars(old) && lies_as_scalars(new));
    NoMatch::unless(agrees, "its vectors do not lie in memory as its scalars do")?;
    let layout = StaticLayout::of(rw, result).ok_or("its layout is not known")?;
    let first = source.address(rw, &[]);
    let (view, allocated) = (layout.describe(rw, types[0], first), rw.extract(operands[0], &[0], first.ty(rw)));
    Ok(vec![rw.insert(view, &[0], allocated)])
}
