//! A dialect of tensors that is bufferized, lowered and run through its interfaces alone.
#![cfg(all(feature = "dialects", feature = "jit"))]
#![allow(unsafe_code)]

use std::ops::Range;

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialects::bufferization::{Bufferize, Bufferizer, Usage};
use stratir_dialects::convert::{lower_to_llvm, lower_to_loops};
use stratir_dialects::interfaces::{DestinationStyle, Iteration, ResultShapes, Structured};
use stratir_dialects::memref::{self, Mixed};
use stratir_dialects::tensor;
use stratir_jit::{Jit, Tensor};

/// Combines each element of `input` into the one element of `total`.
#[op("own.fold", traits(SingleBlock), implements(DestinationStyle, Structured))]
struct FoldOp {
    input: Operand,
    total: Operand,
    result: Option<OpResult>,
    body: Region,
}

impl DestinationStyle for FoldOp {
    fn destinations(self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Structured for FoldOp {
    fn iterations(self, _: &Ir) -> Vec<Iteration> {
        vec![Iteration::Reduction]
    }

    fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
        [vec![AffineExpr::dim(0)], vec![]].map(|results| AffineMapAttr::new(ir, AffineMap::new(1, 0, results))).into()
    }
}

#[op("own.yield", traits(Pure, Terminator), format = "$value attr-dict `:` type($value)")]
struct YieldOp {
    value: Operand,
}

/// A new tensor with the elements of `input`.
#[op(
    "own.twin",
    traits(Pure, SameOperandsAndResultType),
    implements(Bufferize, ResultShapes),
    format = "$input attr-dict `:` type($input)"
)]
struct TwinOp {
    input: Operand,
    result: OpResult,
}

impl ResultShapes for TwinOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        Some(tensor::size(rewriter, self.input(rewriter), dimension))
    }
}

impl Bufferize for TwinOp {
    fn bufferize(self, bufferizer: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (input, buffer) = (self.input(bufferizer), bufferizer.allocate_result(self.result(bufferizer))?);
        bufferizer.copy(input, buffer);
        bufferizer.replace(self, [buffer]);
        Ok(())
    }
}

/// `input`, with the element at `from` also at `to`.
#[op("own.repeat", implements(Bufferize), format = "$input `,` $from `,` $to attr-dict `:` type($input)")]
struct RepeatOp {
    input: Operand,
    from: Operand<Index>,
    to: Operand<Index>,
    #[same_type(input)]
    result: OpResult,
}

impl Bufferize for RepeatOp {
    fn usage(self, _: &Ir, _: usize) -> Usage {
        Usage::Update
    }

    fn bufferize(self, rw: &mut Bufferizer<'_, '_>) -> Result<()> {
        let (buffer, from, to) = (self.input(rw), self.from(rw), self.to(rw));
        let element = rw.create(memref::LoadOp::build(buffer, [from])).result(rw);
        rw.create(memref::StoreOp::build(element, buffer, [to]));
        rw.replace(self, [buffer]);
        Ok(())
    }
}

struct Own;

impl Dialect for Own {
    const NAME: &str = "own";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [FoldOp, YieldOp, TwinOp, RepeatOp]);
    }
}

const PROGRAM: &str = r#"
    func.func @f(%t: tensor<?xi32>, %i: index, %j: index) -> (tensor<?xi32>, tensor<i32>) {
      %twin = own.twin %t : tensor<?xi32>
      %once = own.repeat %twin, %i, %j : tensor<?xi32>
      %c0 = arith.constant 0 : index
      %twice = own.repeat %once, %j, %c0 : tensor<?xi32>
      %zero = arith.constant dense<0> : tensor<i32>
      %sum = "own.fold"(%once, %zero) ({
      ^bb0(%x: i32, %old: i32):
        %new = arith.addi %x, %old : i32
        own.yield %new : i32
      }) : (tensor<?xi32>, tensor<i32>) -> tensor<i32>
      return %twice, %sum : tensor<?xi32>, tensor<i32>
    }"#;

#[test]
fn its_ops_are_written_in_place_only_where_that_is_safe() -> Result<()> {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context).register::<Own>();
    let ir = &mut Ir::new(context);
    let module = ir.parse(PROGRAM)?;
    lower_to_loops(ir, module)?;
    // They are for the twin, for the second repetition, and for the constant.
    assert_eq!(module.walk_of::<memref::CopyOp>(ir).count(), 3);
    assert_eq!(module.walk_of::<memref::DeallocOp>(ir).count(), 1);
    lower_to_llvm(ir, module)?;
    // SAFETY: both indices are in bounds.
    let (twice, sum): (Tensor<i32, 1>, Tensor<i32, 0>) =
        unsafe { Jit::new().load(ir, module)?.callable("f")?.call((&[1, 20, 300][..], 1usize, 2usize)) }?;
    assert_eq!((&twice[..], &sum[..]), (&[20, 20, 20][..], &[41][..]));
    Ok(())
}
