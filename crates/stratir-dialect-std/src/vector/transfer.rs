//! Moving a vector from or to a box within a memref or tensor.
//!
//! The permutation map has a result for each dimension of the vector: the dimension of the base along which it runs, or
//! in a read 0, to repeat. If the base holds vectors, their dimensions come last in the vector, and the map leaves them
//! out. A lane that lies past the end of the base is left out, unless `in_bounds` promises that none does. The mask has
//! the dimensions that the map names, in the order of the base.

use stratir::affine::AffineMap;
use stratir::builtin::{AffineMapAttr, ArrayAttr, IntegerAttr, RankedTensorType, VectorType};
use stratir::prelude::*;

use super::masked_access::accesses_base;
use super::masking::pin_if_masked;
use super::transfer_folds::{drop_full_mask, skip_memref_cast, skip_overwritten_tensor};
use super::{Indexable, Mask, Maskable, dimensions, mask_type, vector_type, verify_by_check};
use crate::memref::{Checked, check_count, check_type, require, shown};

/// Reads a vector.
#[op(
    "vector.transfer_read",
    traits(ContextFree),
    implements(Verify, Fold, Maskable, MemoryEffects, BorrowsPointers),
    patterns(drop_full_mask, skip_memref_cast),
    format = custom
)]
pub struct TransferReadOp {
    /// The memref or tensor.
    base: Operand<Indexable>,
    /// Where the box starts.
    indices: Vec<Operand<Index>>,
    /// How the vector lies in the base.
    permutation_map: Property<AffineMapAttr>,
    /// The value of each element that is left out.
    padding: Operand,
    /// The lanes that are read.
    mask: Option<Operand<Mask>>,
    /// For each result of the map, whether the box is promised to end within the base.
    in_bounds: Property<ArrayOf<bool>>,
    /// The vector.
    vector: OpResult<VectorType>,
}

/// Writes a vector.
#[op(
    "vector.transfer_write",
    traits(ContextFree),
    implements(Verify, Fold, Maskable, MemoryEffects, BorrowsPointers),
    patterns(drop_full_mask, skip_memref_cast, skip_overwritten_tensor),
    format = custom
)]
pub struct TransferWriteOp {
    /// The vector.
    vector: Operand<VectorType>,
    /// The memref or tensor.
    base: Operand<Indexable>,
    /// Where the box starts.
    indices: Vec<Operand<Index>>,
    /// How the vector lies in the base.
    permutation_map: Property<AffineMapAttr>,
    /// The lanes that are written.
    mask: Option<Operand<Mask>>,
    /// For each result of the map, whether the box is promised to end within the base.
    in_bounds: Property<ArrayOf<bool>>,
    /// For a tensor, a copy with the vector written.
    result: Option<OpResult<RankedTensorType>>,
}

/// What a read and a write have in common.
#[derive(Clone)]
pub(crate) struct Transfer {
    pub(crate) op: Op,
    pub(crate) base: Value,
    pub(crate) indices: Vec<Value>,
    pub(crate) map: AffineMapAttr,
    pub(crate) mask: Option<Value>,
    pub(crate) in_bounds: Vec<bool>,
    pub(crate) vector: Value,
}

macro_rules! transfer {
    ($op:ident, $effect:ident, $takes_passthru:literal) => {
        impl $op {
            pub(crate) fn parts(self, ir: &Ir) -> Transfer {
                let is_set =
                    |flag: &Attribute| flag.cast::<IntegerAttr>(ir).is_some_and(|flag| !flag.value(ir).is_zero());
                Transfer {
                    op: self.into(),
                    base: self.base(ir),
                    indices: self.indices(ir).to_vec(),
                    map: self.permutation_map(ir),
                    mask: self.mask(ir),
                    in_bounds: self.in_bounds(ir).items(ir).iter().map(is_set).collect(),
                    vector: self.vector(ir),
                }
            }
        }

        impl Maskable for $op {
            fn mask_type(self, ir: &Ir) -> Option<VectorType> {
                inferred_mask(ir, self.permutation_map(ir).value(ir), vector_type(self.vector(ir), ir))
            }

            fn takes_passthru(self, _: &Ir) -> bool {
                $takes_passthru
            }
        }

        accesses_base!($op, $effect);
    };
}

transfer!(TransferReadOp, Read, true);
transfer!(TransferWriteOp, Write, false);

pub(crate) fn flags_attribute(context: &Context, flags: impl IntoIterator<Item = bool>) -> ArrayAttr {
    ArrayAttr::new(context, flags.into_iter().map(|flag| IntegerAttr::from_bool(context, flag).into()))
}

/// Each dimension of the base that the map names, in order, with the dimension of the vector that runs along it.
pub(crate) fn moving_dimensions(map: &AffineMap) -> Vec<(usize, usize)> {
    let named = map.results().iter().enumerate().filter_map(|(own, result)| Some((result.as_dim()? as usize, own)));
    let mut pairs: Vec<_> = named.collect();
    pairs.sort_unstable();
    pairs
}

/// The type of a transfer's mask, if the map has a result for each dimension of the vector.
pub(super) fn inferred_mask(context: &Context, map: &AffineMap, vector: VectorType) -> Option<VectorType> {
    let own = dimensions(vector, context);
    (own.len() == map.results().len()).then_some(())?;
    let moving: Vec<_> = moving_dimensions(map).into_iter().map(|(_, dim)| own[dim]).collect();
    Some(mask_type(context, if moving.is_empty() { &[(1, false)] } else { &moving }))
}

/// How many dimensions the elements of a memref or tensor have.
pub(super) fn element_rank(context: &Context, base: Type) -> usize {
    base.element_or_self(context).cast::<VectorType>(context).map_or(0, |element| element.shape(context).len())
}

/// The bits in a scalar, or in the last dimension of a vector. What is no number is taken to be as wide as a pointer.
fn row_bits(context: &Context, ty: Type) -> u128 {
    let vector = ty.cast::<VectorType>(context);
    let length = vector.and_then(|vector| vector.shape(context).last().copied()).unwrap_or(1);
    let scalar = vector.map_or(ty, |vector| vector.element_type(context));
    u128::from(scalar.scalar_width(context).unwrap_or(u64::BITS)) * length as u128
}

impl Transfer {
    /// The parts of either op.
    pub(crate) fn of(ir: &Ir, op: Op) -> Option<Self> {
        let read = op.cast::<TransferReadOp>(ir).map(|read| read.parts(ir));
        read.or_else(|| op.cast::<TransferWriteOp>(ir).map(|write| write.parts(ir)))
    }

    pub(crate) fn base_shape<'a>(&self, ir: &'a Ir) -> &'a [i64] {
        self.base.ty(ir).ranked_shape(ir).unwrap_or_default()
    }

    fn check_elements(&self, ir: &Ir) -> Checked {
        let (element, vector) = (self.base.ty(ir).element_or_self(ir), vector_type(self.vector, ir));
        if element == vector.element_type(ir) {
            return Ok(());
        }
        let is_whole = row_bits(ir, vector.into()).is_multiple_of(row_bits(ir, element));
        let what = "a vector whose last dimension holds whole elements of its base";
        require!(is_whole, "needs {what}: {} does not hold {}", shown(ir, vector), shown(ir, element))?;
        let holds_vectors = element.is::<VectorType>(ir);
        require!(!holds_vectors || self.mask.is_none(), "cannot have a mask if its base holds vectors")
    }

    fn check(&self, ir: &Ir, may_repeat: bool) -> Checked {
        let (map, vector) = (self.map.value(ir), vector_type(self.vector, ir));
        let rank = self.base_shape(ir).len();
        check_count("one index for each dimension", rank, self.indices.len())?;
        require!(self.op.attribute(ir, "masked").is_none(), "has the attribute `masked`, which `in_bounds` replaces")?;
        self.check_elements(ir)?;
        let own_rank = vector.shape(ir).len().checked_sub(element_rank(ir, self.base.ty(ir)));
        let own_rank = own_rank.ok_or("needs a vector with at least the dimensions of its base's elements")?;
        check_count(
            "a permutation map with one result for each dimension that it moves",
            own_rank,
            map.results().len(),
        )?;
        require!(map.symbol_count() == 0, "needs a permutation map without symbols, not {map}")?;
        check_count("a permutation map with one input for each dimension of its base", rank, map.dim_count() as usize)?;
        check_count("one `in_bounds` flag for each result of its permutation map", own_rank, self.in_bounds.len())?;
        let (moving, zeros) =
            (moving_dimensions(map), map.results().iter().filter(|result| result.as_constant() == Some(0)));
        let (allowed, repeated) = if may_repeat { (" or 0", zeros.count()) } else { ("", 0) };
        let is_plain = moving.len() + repeated == own_rank && moving.windows(2).all(|pair| pair[0].0 != pair[1].0);
        require!(is_plain, "needs a permutation map whose results are different dimensions{allowed}, not {map}")?;
        match self.mask.and_then(|mask| Some((mask, inferred_mask(ir, map, vector)?))) {
            Some((mask, wanted)) => check_type(ir, "a mask that suits its permutation map", wanted, mask.ty(ir)),
            None => Ok(()),
        }
    }
}

impl TransferReadOp {
    fn check(self, ir: &Ir) -> Checked {
        self.parts(ir).check(ir, true)?;
        let (element, padding) = (self.base(ir).ty(ir).element_or_self(ir), self.padding(ir).ty(ir));
        check_type(ir, "a padding of its base's element type", element, padding)?;
        let is_lane = || VectorType::try_new(ir, [1], [false], padding).is_ok();
        let suits = padding.scalar_width(ir).is_some() || padding.is::<VectorType>(ir) || is_lane();
        require!(suits, "needs a padding that a vector can hold, not {}", shown(ir, padding))
    }
}

impl TransferWriteOp {
    fn check(self, ir: &Ir) -> Checked {
        self.parts(ir).check(ir, false)?;
        let base = self.base(ir).ty(ir);
        let count = usize::from(base.is::<RankedTensorType>(ir));
        check_count("one result for a tensor, and none for a memref", count, self.results(ir).len())?;
        self.result(ir).map_or(Ok(()), |result| check_type(ir, "a result of its base's type", base, result.ty(ir)))
    }
}
