//! `linalg.pack` and `linalg.unpack`, which convert between a tensor and its tiles.

use std::ops::Range;

use stratir::builtin::{DYNAMIC, IntegerAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::{Checked, check_count, check_type, dynamic_count, require, result_names};
use stratir_dialect_std::support::{parse_mixed, print_mixed};
use stratir_dialect_tensor::interfaces::DestinationStyle;
use stratir_dialect_tensor::tensor::cast_to;

use super::checks::{check_compatible, check_positions, checked};
use super::simplify::uncast_tensor;
use super::structured::{has_static_shapes, shape_of};

/// Cuts some dimensions of a tensor into tiles. The result's dimensions count the tiles, and then the places in one.
#[op(
    "linalg.pack",
    traits(NoMemoryEffect),
    implements(DestinationStyle, Verify, Speculation, ValueNames),
    patterns(pack_what_was_unpacked, drop_padding, refine_pack),
    format = "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? \
              (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
              `inner_tiles` `=` custom<Mixed>($inner_tiles, $static_inner_tiles) \
              `into` $dest attr-dict `:` type($source) `->` type($dest)"
)]
pub struct PackOp {
    /// The plain tensor.
    source: Operand<RankedTensorType>,
    /// The destination, with just enough tiles.
    dest: Operand<RankedTensorType>,
    /// What fills the last tiles. Without it, it is undefined behaviour if a tile does not divide its dimension.
    padding_value: Option<Operand>,
    /// For each outer dimension of the destination, that of the source. If it is empty they are in order.
    #[default(Vec::new())]
    outer_dims_perm: Option<Property<Vec<i64>>>,
    /// The dimension of the source that each dimension of a tile comes from.
    inner_dims_pos: Property<Vec<i64>>,
    /// The sizes of a tile that are not static.
    inner_tiles: Vec<Operand<Index>>,
    /// The sizes of a tile.
    static_inner_tiles: Property<Vec<i64>>,
    /// The tiles.
    #[same_type(dest)]
    result: OpResult<RankedTensorType>,
}

/// The reverse of [`PackOp`]. It drops what the last tiles have beyond the destination.
#[op(
    "linalg.unpack",
    traits(NoMemoryEffect),
    implements(DestinationStyle, Verify, Speculation, ValueNames),
    patterns(unpack_what_was_packed, refine_unpack),
    format = "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
              `inner_tiles` `=` custom<Mixed>($inner_tiles, $static_inner_tiles) \
              `into` $dest attr-dict `:` type($source) `->` type($dest)"
)]
pub struct UnPackOp {
    /// The tiles.
    source: Operand<RankedTensorType>,
    /// The destination.
    dest: Operand<RankedTensorType>,
    /// For each outer dimension of the source, that of the destination. If it is empty they are in order.
    #[default(Vec::new())]
    outer_dims_perm: Option<Property<Vec<i64>>>,
    /// The dimension of the destination that each dimension of a tile goes to.
    inner_dims_pos: Property<Vec<i64>>,
    /// The sizes of a tile that are not static.
    inner_tiles: Vec<Operand<Index>>,
    /// The sizes of a tile.
    static_inner_tiles: Property<Vec<i64>>,
    /// The plain tensor.
    #[same_type(dest)]
    result: OpResult<RankedTensorType>,
}

checked!(PackOp, UnPackOp);
result_names!(PackOp: "pack", UnPackOp: "unpack");

macro_rules! relayouts {
    ($($op:ident: $plain:ident),*) => {$(
        impl $op {
            /// It is right only once the op's lists are checked.
            pub(super) fn tiling(self, ir: &Ir) -> Tiling {
                let mut order = self.outer_dims_perm(ir);
                if order.is_empty() {
                    order.extend(0..shape_of(self.$plain(ir), ir).len() as i64);
                }
                let (numbers, values) = (self.static_inner_tiles(ir), self.inner_tiles(ir).to_vec());
                Tiling { order, tiled: self.inner_dims_pos(ir), numbers, values }
            }
        }

        impl DestinationStyle for $op {
            fn destinations(self, _: &Ir) -> Range<usize> {
                1..2
            }
        }

        impl Speculation for $op {
            fn can_speculate(self, ir: &Ir) -> bool {
                has_static_shapes(*self, ir)
            }
        }
    )*};
}

relayouts!(PackOp: source, UnPackOp: dest);

/// How a plain tensor is cut into tiles.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Tiling {
    /// For each outer dimension of the packed tensor, that of the plain one.
    order: Vec<i64>,
    /// For each dimension of a tile, that of the plain tensor.
    tiled: Vec<i64>,
    /// The sizes of a tile, in which each [`DYNAMIC`] stands for the next of `values`.
    numbers: Vec<i64>,
    values: Vec<Value>,
}

impl Tiling {
    pub(super) fn outer_dimensions(&self) -> impl Iterator<Item = usize> {
        self.order.iter().map(|&dimension| dimension as usize)
    }

    /// For each dimension of a tile, that of the plain tensor and the tile's size.
    pub(super) fn tiles(&self, ir: &Ir) -> Vec<(usize, Mixed)> {
        let sizes = Mixed::list(ir, &self.numbers, self.values.iter().copied());
        self.tiled.iter().map(|&dimension| dimension as usize).zip(sizes).collect()
    }

    /// Whether each tile is known to divide its dimension of this shape.
    pub(super) fn divides(&self, ir: &Ir, plain: &[i64]) -> bool {
        self.tiles(ir).into_iter().all(|(dimension, tile)| match (plain[dimension], tile) {
            (_, Mixed::Static(1)) => true,
            (DYNAMIC, _) | (_, Mixed::Dynamic(_)) => false,
            (size, Mixed::Static(tile)) => size.checked_rem(tile) == Some(0),
        })
    }

    fn check(&self, ir: &Ir, plain: &[i64], packed: &[i64]) -> Checked {
        let rank = plain.len();
        check_count("one value for each `?` among its tile sizes", dynamic_count(&self.numbers), self.values.len())?;
        check_count("one tile size for each entry of `inner_dims_pos`", self.tiled.len(), self.numbers.len())?;
        check_positions("inner_dims_pos", &self.tiled, rank)?;
        check_count("one entry of `outer_dims_perm` for each dimension", rank, self.order.len())?;
        check_positions("outer_dims_perm", &self.order, rank)?;
        check_count("a packed tensor of its rank", rank + self.tiled.len(), packed.len())?;
        let is_empty = |tile: i64| tile != DYNAMIC && tile <= 0;
        require!(!self.known_sizes(ir).into_iter().any(is_empty), "needs tile sizes above 0")?;
        require!(self.numbers == packed[rank..], "needs a packed tensor whose last sizes are its tile sizes")?;

        let mut counts = plain.to_vec();
        for (&dimension, &tile) in self.tiled.iter().zip(&self.numbers) {
            let size = &mut counts[dimension as usize];
            let is_open = *size == DYNAMIC || tile == DYNAMIC;
            *size = if is_open { DYNAMIC } else { (*size as u64).div_ceil(tile as u64) as i64 };
        }
        let wanted: Vec<_> = self.outer_dimensions().map(|from| counts[from]).chain(self.numbers.clone()).collect();
        check_compatible("a packed tensor", &wanted, packed)
    }

    /// The sizes of a tile, with those that are constants. Such an op may not be verified, so it is not asked to fold.
    fn known_sizes(&self, ir: &Ir) -> Vec<i64> {
        let constant = |value: &Value| {
            let op = value.defining_op(ir).filter(|op| op.has_trait::<ConstantLike>(ir))?;
            op.attribute_as::<IntegerAttr>(ir, "value")?.value(ir).to_i64()
        };
        let mut values = self.values.iter();
        let known = |&number: &i64| if number == DYNAMIC { values.next().and_then(constant) } else { Some(number) };
        self.numbers.iter().map(known).map(|size| size.unwrap_or(DYNAMIC)).collect()
    }

    /// Checks that no tile is known to reach beyond the plain tensor.
    fn check_full(&self, ir: &Ir, plain: &[i64], packed: &[i64]) -> Checked {
        let mut counts = vec![DYNAMIC; plain.len()];
        for (from, &count) in self.outer_dimensions().zip(packed) {
            counts[from] = count;
        }
        for (&dimension, tile) in self.tiled.iter().zip(self.known_sizes(ir)) {
            // Whatever the tile's size is, full tiles make the dimension a multiple of their number.
            let (size, factor) =
                (plain[dimension as usize], if tile == DYNAMIC { counts[dimension as usize] } else { tile });
            let is_full = size == DYNAMIC || factor == DYNAMIC || size.checked_rem(factor).unwrap_or(size) == 0;
            require!(is_full, "needs a `padding_value`, since its tiles do not divide dimension {dimension}")?;
        }
        Ok(())
    }
}

impl PackOp {
    fn check(self, ir: &Ir) -> Checked {
        self.check_with(ir, &self.tiling(ir), [self.source(ir), self.dest(ir)].map(|operand| shape_of(operand, ir)))
    }

    fn check_with(self, ir: &Ir, tiling: &Tiling, [plain, packed]: [&[i64]; 2]) -> Checked {
        tiling.check(ir, plain, packed)?;
        let Some(padding) = self.padding_value(ir) else { return tiling.check_full(ir, plain, packed) };
        let element = self.source(ir).ty(ir).element_or_self(ir);
        check_type(ir, "a `padding_value` of its source's element type", element, padding.ty(ir))
    }
}

impl UnPackOp {
    fn check(self, ir: &Ir) -> Checked {
        self.tiling(ir).check(ir, shape_of(self.dest(ir), ir), shape_of(self.source(ir), ir))
    }
}

fn pack_what_was_unpacked(op: PackOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let unpack = op.source(ir).defined_by::<UnPackOp>(ir).ok_or("the source is no unpack")?;
    let tiles = unpack.source(ir);
    NoMatch::unless(op.padding_value(ir).is_none(), "the padding may differ")?;
    NoMatch::unless(op.tiling(ir) == unpack.tiling(ir), "the tiles differ")?;
    NoMatch::unless(tiles != op.result(ir) && tiles.ty(ir) == op.dest(ir).ty(ir), "the types differ")?;
    rewriter.replace(op, [tiles]);
    Ok(())
}

fn unpack_what_was_packed(op: UnPackOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let pack = op.source(ir).defined_by::<PackOp>(ir).ok_or("the source is no pack")?;
    let (plain, dest) = (pack.source(ir), op.dest(ir));
    NoMatch::unless(op.tiling(ir) == pack.tiling(ir), "the tiles differ")?;
    // The destination may end anywhere in the last tile, so equal types are not enough if they leave sizes open.
    let has_same_sizes = plain == dest || plain.ty(ir) == dest.ty(ir) && !shape_of(dest, ir).contains(&DYNAMIC);
    NoMatch::unless(has_same_sizes && plain != op.result(ir), "the sizes may differ")?;
    rewriter.replace(op, [plain]);
    Ok(())
}

fn drop_padding(op: PackOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    NoMatch::unless(op.padding_value(ir).is_some(), "there is no padding")?;
    NoMatch::unless(op.tiling(ir).divides(ir, shape_of(op.source(ir), ir)), "the padding may be needed")?;
    op.set_padding_value(rewriter, None);
    Ok(())
}

/// What is known of a pack or unpack beyond its operands' types, from casts and constants.
struct Refinement {
    tiling: Tiling,
    /// The plain tensor and the packed one, before their casts.
    tensors: [Value; 2],
    packed_shape: Vec<i64>,
}

impl Refinement {
    fn find(ir: &Ir, old: Tiling, old_tensors: [Value; 2]) -> Result<Self, NoMatch> {
        let tensors = old_tensors.map(|tensor| uncast_tensor(tensor, ir));
        let (mut tiling, mut packed_shape) =
            (Tiling { values: Vec::new(), ..old.clone() }, shape_of(tensors[1], ir).to_vec());
        let first_tile = packed_shape.len() - old.numbers.len();
        for (index, (_, tile)) in old.tiles(ir).into_iter().enumerate() {
            let size = &mut packed_shape[first_tile + index];
            match tile {
                Mixed::Static(tile) if *size == DYNAMIC || *size == tile => *size = tile,
                Mixed::Static(_) => return NoMatch::because("the sizes disagree"),
                Mixed::Dynamic(value) if *size == DYNAMIC => tiling.values.push(value),
                Mixed::Dynamic(_) => {}
            }
            tiling.numbers[index] = *size;
        }
        NoMatch::unless(tensors != old_tensors || tiling != old, "nothing more is known")?;
        Ok(Self { tiling, tensors, packed_shape })
    }

    /// The packed tensor, with the sizes of a tile in its type.
    fn packed(&self, rewriter: &mut Rewriter<'_>) -> Value {
        let old: RankedTensorType = self.tensors[1].ty_as(rewriter);
        let (element, encoding) = (old.element_type(rewriter), old.encoding(rewriter));
        let ty = RankedTensorType::new(rewriter, self.packed_shape.clone(), element, encoding);
        cast_to(rewriter, self.tensors[1], ty.into())
    }
}

fn refine_pack(op: PackOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let known = Refinement::find(ir, op.tiling(ir), [op.source(ir), op.dest(ir)])?;
    let checked = op.check_with(ir, &known.tiling, [shape_of(known.tensors[0], ir), &known.packed_shape]);
    NoMatch::unless(checked.is_ok(), "the sizes disagree")?;
    let packed = known.packed(rewriter);
    op.set_source(rewriter, known.tensors[0]);
    op.set_dest(rewriter, packed);
    op.set_inner_tiles(rewriter, known.tiling.values);
    op.set_static_inner_tiles(rewriter, known.tiling.numbers);
    super::simplify::follow_destinations(rewriter, *op);
    Ok(())
}

fn refine_unpack(op: UnPackOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let known = Refinement::find(ir, op.tiling(ir), [op.dest(ir), op.source(ir)])?;
    let checked = known.tiling.check(ir, shape_of(known.tensors[0], ir), &known.packed_shape);
    NoMatch::unless(checked.is_ok(), "the sizes disagree")?;
    let packed = known.packed(rewriter);
    op.set_source(rewriter, packed);
    op.set_dest(rewriter, known.tensors[0]);
    op.set_inner_tiles(rewriter, known.tiling.values);
    op.set_static_inner_tiles(rewriter, known.tiling.numbers);
    super::simplify::follow_destinations(rewriter, *op);
    Ok(())
}
