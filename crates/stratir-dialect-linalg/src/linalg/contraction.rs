//! The products whose maps can be given: the matrix products, and `linalg.contract`.

use stratir::OpKind;
use stratir::affine::AffineMap;
use stratir::builtin::{AffineMapAttr, ArrayAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, check_count, require};
use stratir_dialect_tensor::interfaces::{DestinationStyle, Iteration, Structured};

use super::TypeFn;
use super::body::{Body, Named, check_product_body};
use super::checks::{check_arity, checked};
use super::structured::{TensorOrMemRef, array_of, map_of, maps_in, structured_op};
use super::syntax::{INDEXING_MAPS, parse_maps, parse_named, print_maps, print_named, with_property};

/// The counters that index one operand.
type Indices = &'static [u32];

/// A matrix product's loops, and which maps it may have.
struct Product {
    iterations: &'static [Iteration],
    /// The indices of each operand, unless the op has maps of its own.
    usual: [Indices; 3],
    /// For each input, the shorter lists of indices that it may have, to be repeated along the other loops.
    repeated: [&'static [Indices]; 2],
}

const MATMUL: Product = Product {
    iterations: &[Iteration::Parallel, Iteration::Parallel, Iteration::Reduction],
    usual: [&[0, 2], &[2, 1], &[0, 1]],
    repeated: [&[&[2]], &[&[2]]],
};

const BATCH_MATMUL: Product = Product {
    iterations: &[Iteration::Parallel, Iteration::Parallel, Iteration::Parallel, Iteration::Reduction],
    usual: [&[0, 1, 3], &[0, 3, 2], &[0, 1, 2]],
    repeated: [&[&[3], &[0, 3], &[1, 3]], &[&[3], &[0, 3], &[3, 2]]],
};

const BATCH_REDUCE_MATMUL: Product = Product {
    iterations: &[Iteration::Reduction, Iteration::Parallel, Iteration::Parallel, Iteration::Reduction],
    usual: [&[0, 1, 3], &[0, 3, 2], &[1, 2]],
    ..BATCH_MATMUL
};

fn has_indices(map: &AffineMap, indices: &[u32]) -> bool {
    map.results().iter().map(|index| index.as_dim()).eq(indices.iter().copied().map(Some))
}

impl Product {
    fn usual_maps(&self, context: &Context) -> ArrayAttr {
        let map =
            |indices: Indices| map_of(context, self.iterations.len(), indices.iter().map(|&index| index as usize));
        array_of(context, self.usual.map(map))
    }

    fn check(&self, op: Op, ir: &Ir, maps: ArrayAttr) -> Checked {
        let maps = check_product(op, ir, maps)?;
        let has_batch = self.iterations.len() > MATMUL.iterations.len();
        for (input, name) in ["first", "second"].into_iter().enumerate() {
            // Only the last two indices of an input may change places.
            let mut transposed = self.usual[input].to_vec();
            transposed[usize::from(has_batch)..].reverse();
            let mut allowed = [self.usual[input], &transposed].into_iter().chain(self.repeated[input].iter().copied());
            let is_allowed = allowed.any(|indices| has_indices(maps[input], indices));
            require!(is_allowed, "can only transpose or repeat its {name} input, but has the map {}", maps[input])?;
        }
        let is_allowed = !has_batch || has_indices(maps[2], self.usual[2]);
        require!(is_allowed, "cannot change the map of its destination, but has {}", maps[2])
    }

    fn parse(&self, parser: &mut OpParser<'_, '_>, kind: OpKind) -> Result<()> {
        let maps = parse_maps(parser)?.unwrap_or_else(|| self.usual_maps(parser.context()));
        parse_product(parser, kind, maps)
    }

    fn print(&self, printer: &mut OpPrinter<'_>, op: Op, maps: ArrayAttr) {
        let ir = printer.ir();
        if !maps_in(ir, maps).iter().zip(self.usual).all(|(map, usual)| has_indices(map.value(ir), usual)) {
            print_maps(printer, maps);
        }
        print_named(printer, op, &[INDEXING_MAPS]);
    }
}

/// Checks what all these ops need, and gives the map of each operand.
fn check_product(op: Op, ir: &Ir, maps: ArrayAttr) -> Result<Vec<&AffineMap>, String> {
    check_arity(op, ir, 2)?;
    let maps: Vec<_> = maps_in(ir, maps).into_iter().map(|map| map.value(ir)).collect();
    check_count("one indexing map for each operand", 3, maps.len())?;
    for map in &maps {
        // The number of counters is compared first, since it may be too great to keep a table for.
        let is_plain = map.dim_count() as usize <= maps.iter().map(|map| map.results().len()).sum::<usize>().max(4)
            && map.is_projected_permutation();
        require!(is_plain, "needs maps whose results are distinct counters and use them all, not {map}")?;
    }
    check_product_body(op, ir)?;
    Ok(maps)
}

fn parse_product(parser: &mut OpParser<'_, '_>, kind: OpKind, maps: ArrayAttr) -> Result<()> {
    let state = parse_named(parser, kind, |parser, _| {
        Body::Product(TypeFn::CastSigned).with_cast(parser.context(), parser.dictionary_entry("cast"))
    })?;
    let state = with_property(parser, state, INDEXING_MAPS, maps)?;
    parser.build(state)
}

macro_rules! product_op {
    ($(#[$doc:meta])* $op:ident $name:tt, $($maps:tt)*) => {
        structured_op! {
            $(#[$doc])*
            $op $name, implements(Named), patterns(), options(), destinations = Self::outputs_range, {
                /// The two factors.
                inputs: Vec<Operand>,
                /// The one destination, to which the product is added.
                outputs: Vec<Operand<TensorOrMemRef>>,
                /// For each operand, the map from the loops' counters to its indices.
                $($maps)*,
                /// How the factors' elements are converted to the type of the destination's.
                #[name = "cast"]
                #[default(TypeFn::CastSigned)]
                conversion: Option<Property<TypeFn>>,
                /// The destination as updated, if it is a tensor.
                result_tensors: Vec<OpResult<RankedTensorType>>,
                /// One iteration, which multiplies and adds.
                body: Region,
            }
        }

        checked!($op);

        impl Named for $op {
            fn implied_body(self, ir: &Ir) -> Body {
                Body::Product(self.conversion(ir))
            }
        }
    };
}

macro_rules! matrix_products {
    ($($(#[$doc:meta])* $op:ident $name:tt $product:ident;)*) => {$(
        product_op! {
            $(#[$doc])*
            $op $name,
            #[default(Product::usual_maps(&$product, context))]
            indexing_maps: Option<Property<ArrayOf<AffineMapAttr>>>
        }

        impl $op {
            fn check(self, ir: &Ir) -> Checked {
                $product.check(*self, ir, self.indexing_maps(ir))
            }
        }

        impl Structured for $op {
            fn iterations(self, _: &Ir) -> Vec<Iteration> {
                $product.iterations.to_vec()
            }

            fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
                maps_in(ir, self.indexing_maps(ir))
            }
        }

        impl OpSyntax for $op {
            fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
                $product.parse(parser, OpKind::of::<Self>())
            }

            fn print(self, printer: &mut OpPrinter<'_>) {
                $product.print(printer, *self, self.indexing_maps(printer.ir()));
            }
        }
    )*};
}

matrix_products! {
    /// `C[m, n] += A[m, k] * B[k, n]`. Its maps may transpose or repeat an input.
    MatmulOp "linalg.matmul" MATMUL;
    /// `C[b, m, n] += A[b, m, k] * B[b, k, n]`. Its maps may transpose or repeat an input.
    BatchMatmulOp "linalg.batch_matmul" BATCH_MATMUL;
    /// `C[m, n] += A[b, m, k] * B[b, k, n]`. Its maps may transpose or repeat an input.
    BatchReduceMatmulOp "linalg.batch_reduce_matmul" BATCH_REDUCE_MATMUL;
}

product_op! {
    /// A sum of products over the loops that index both inputs and not the destination.
    ContractOp "linalg.contract",
    indexing_maps: Property<ArrayOf<AffineMapAttr>>
}

/// For each counter, whether it is one of the map's results.
fn used_counters(map: &AffineMap) -> Vec<bool> {
    let mut is_used = vec![false; map.dim_count() as usize];
    for counter in map.results().iter().filter_map(|index| index.as_dim()) {
        is_used[counter as usize] = true;
    }
    is_used
}

impl ContractOp {
    fn check(self, ir: &Ir) -> Checked {
        let maps = check_product(*self, ir, self.indexing_maps(ir))?;
        let loops = maps[0].dim_count();
        require!(maps.iter().all(|map| map.dim_count() == loops), "needs maps of one number of counters")?;
        let [lhs, rhs, destination] = [0, 1, 2].map(|operand| used_counters(maps[operand]));
        for counter in 0..loops as usize {
            let has_role = destination[counter] || lhs[counter] && rhs[counter];
            require!(has_role, "needs d{counter} to index the destination, or else both inputs")?;
        }
        require!(destination.contains(&false), "needs a loop to sum over, which does not index the destination")
    }
}

impl Structured for ContractOp {
    fn iterations(self, ir: &Ir) -> Vec<Iteration> {
        let is_kept = self.operand_maps(ir).last().map(|map| used_counters(map.value(ir))).unwrap_or_default();
        is_kept.into_iter().map(|is_kept| if is_kept { Iteration::Parallel } else { Iteration::Reduction }).collect()
    }

    fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
        maps_in(ir, self.indexing_maps(ir))
    }
}

impl OpSyntax for ContractOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let maps = parse_maps(parser)?.ok_or_else(|| parser.expected("`indexing_maps`"))?;
        parse_product(parser, OpKind::of::<Self>(), maps)
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        print_maps(printer, self.indexing_maps(printer.ir()));
        print_named(printer, *self, &[INDEXING_MAPS]);
    }
}
