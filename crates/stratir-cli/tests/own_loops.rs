//! A structured op and a loop op of a user's own are tiled, fused and vectorised through their interfaces alone.
#![cfg(all(feature = "dialects", feature = "jit"))]
#![allow(unsafe_code)]

use std::ops::Range;

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::{AffineMapAttr, ModuleOp};
use stratir::pass::{PassManager, PassRegistry};
use stratir::prelude::*;
use stratir_dialects::convert::lower_to_llvm;
use stratir_dialects::interfaces::{DestinationStyle, Iteration, Structured};
use stratir_dialects::scf::{self, CountedLoop};
use stratir_dialects::{arith, linalg, vector};
use stratir_jit::{Jit, MemRef, Tensor};

/// Updates each element of `matrix` with that of `row` in its column.
#[op("own.by_row", traits(SingleBlock, RecursiveMemoryEffects), implements(DestinationStyle, Structured))]
struct ByRowOp {
    row: Operand,
    matrix: Operand,
    result: Option<OpResult>,
    body: Region,
}

impl DestinationStyle for ByRowOp {
    fn destinations(self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Structured for ByRowOp {
    fn iterations(self, _: &Ir) -> Vec<Iteration> {
        vec![Iteration::Parallel; 2]
    }

    fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
        let maps = [AffineMap::new(2, 0, [AffineExpr::dim(1)]), AffineMap::identity(2)];
        maps.map(|map| AffineMapAttr::new(ir, map)).into()
    }
}

/// Runs its body for each index from 0 up to `count`, and carries the `inits`.
#[op("own.times", traits(SingleBlock, RecursiveMemoryEffects), implements(Loop, CountedLoop))]
struct TimesOp {
    count: Operand<Index>,
    inits: Vec<Operand>,
    totals: Vec<OpResult>,
    body: Region,
}

impl Loop for TimesOp {
    fn runs_at_least_once(self, _: &FoldContext<'_>, _: usize) -> bool {
        false
    }

    fn counters(self, ir: &Ir) -> Vec<LoopCounter> {
        let counter = self.body(ir).entry(ir).unwrap().argument(ir, 0);
        vec![LoopCounter::new(counter, 0, self.count(ir), 1)]
    }
}

impl CountedLoop for TimesOp {}

/// Runs its body for each index from 0 up to and including `last`, in any order.
#[op("own.each_through", traits(SingleBlock, NoTerminator, RecursiveMemoryEffects), implements(CountedLoop))]
struct EachThroughOp {
    last: Operand<Index>,
    body: Region,
}

impl CountedLoop for EachThroughOp {
    fn make_counters(self, rewriter: &mut Rewriter<'_>) -> Vec<LoopCounter> {
        let (last, counter) = (self.last(rewriter), self.body(rewriter).entry(rewriter).unwrap().argument(rewriter, 0));
        let one = rewriter.create(arith::ConstantOp::int(rewriter, last.ty(rewriter), 1)).result(rewriter);
        let end = rewriter.create(arith::AddIOp::build(last, one)).result(rewriter);
        vec![LoopCounter::new(counter, 0, end, 1)]
    }

    fn has_independent_trips(self, _: &Ir) -> bool {
        true
    }
}

#[op("own.yield", traits(Pure, Terminator), format = "attr-dict ($values^ `:` type($values))?")]
struct YieldOp {
    values: Vec<Operand>,
}

struct Own;

impl Dialect for Own {
    const NAME: &str = "own";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [ByRowOp, TimesOp, EachThroughOp, YieldOp]);
    }
}

/// A program after some passes.
struct Compiled {
    ir: Ir,
    module: ModuleOp,
}

impl Compiled {
    fn new(program: &str, passes: &str) -> Result<Self> {
        let (mut context, mut registry) = (Context::new(), PassRegistry::new());
        stratir_dialects::register_all(&mut context).register::<Own>();
        stratir_dialects::register_passes(&mut registry);
        let mut ir = Ir::new(context);
        let module = ir.parse(program)?;
        PassManager::parse(&format!("builtin.module({passes})"), &registry).unwrap().run(&mut ir, module)?;
        Ok(Self { ir, module })
    }

    fn count<T: OpHandle>(&self) -> usize {
        self.module.walk_of::<T>(&self.ir).count()
    }

    fn load(mut self) -> Result<stratir_jit::Callable> {
        lower_to_llvm(&mut self.ir, self.module)?;
        // SAFETY: the programs stay within their arguments.
        unsafe { Jit::new().load(&self.ir, self.module) }?.callable("f")
    }
}

/// No tile and no vector divides these.
const ROWS: usize = 7;
const COLUMNS: usize = 37;

fn numbers(count: usize) -> Vec<i32> {
    (0..count as i32).map(|at| at * 7 % 23 - 9).collect()
}

const ON_TENSORS: &str = r#"
    func.func @f(%row: tensor<?xi32>, %matrix: tensor<?x?xi32>) -> tensor<?x?xi32> {
      %scaled = "own.by_row"(%row, %matrix) ({
      ^bb0(%x: i32, %old: i32):
        %new = arith.muli %old, %x : i32
        own.yield %new : i32
      }) : (tensor<?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %rows = tensor.dim %matrix, %c0 : tensor<?x?xi32>
      %columns = tensor.dim %matrix, %c1 : tensor<?x?xi32>
      %empty = tensor.empty(%rows, %columns) : tensor<?x?xi32>
      %sum = linalg.add ins(%scaled, %matrix : tensor<?x?xi32>, tensor<?x?xi32>) outs(%empty : tensor<?x?xi32>)
        -> tensor<?x?xi32>
      %shifted = "own.by_row"(%row, %sum) ({
      ^bb0(%x: i32, %old: i32):
        %new = arith.subi %old, %x : i32
        own.yield %new : i32
      }) : (tensor<?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
      return %shifted : tensor<?x?xi32>
    }"#;

fn check_on_tensors(compiled: Compiled) -> Result<()> {
    let (row, matrix) = (numbers(COLUMNS), numbers(ROWS * COLUMNS));
    let arguments = (&row[..], MemRef::new(&matrix, [ROWS, COLUMNS]).unwrap());
    // SAFETY: the row is as long as those of the matrix.
    let result: Tensor<i32, 2> = unsafe { compiled.load()?.call(arguments) }?;
    let expected: Vec<_> = matrix.iter().zip(row.iter().cycle()).map(|(old, x)| old * x + old - x).collect();
    assert_eq!(&result[..], expected);
    Ok(())
}

#[test]
fn a_structured_op_is_tiled_with_its_producers() -> Result<()> {
    for (options, loops) in [("", [6, 0]), ("fuse-producers", [2, 0]), ("fuse-producers forall", [0, 1])] {
        let compiled = Compiled::new(ON_TENSORS, &format!("linalg-tile{{tile-sizes=3,8 {options}}}"))?;
        assert_eq!([compiled.count::<scf::ForOp>(), compiled.count::<scf::ForallOp>()], loops);
        let ir = &compiled.ir;
        let is_in_loop = |op: ByRowOp| op.parent_op(ir).unwrap().interface::<AnyLoop>(ir).is_some();
        assert_eq!(compiled.module.walk_of::<ByRowOp>(ir).map(is_in_loop).collect::<Vec<_>>(), [true; 2]);
        check_on_tensors(compiled)?;
    }
    Ok(())
}

#[test]
fn a_structured_op_is_fused_and_vectorised() -> Result<()> {
    let fused = Compiled::new(ON_TENSORS, "linalg-fuse-elementwise-ops")?;
    assert!(fused.count::<ByRowOp>() < 2 && fused.count::<linalg::AddOp>() == 0);
    check_on_tensors(fused)?;
    for passes in ["optimize-for-cpu", "linalg-tile{tile-sizes=3,32 fuse-producers},optimize-for-cpu"] {
        let fast = Compiled::new(ON_TENSORS, passes)?;
        assert!(fast.count::<vector::StoreOp>() > 0, "{passes}");
        check_on_tensors(fast)?;
    }
    Ok(())
}

/// It goes down the columns of both matrices twice, and then adds up the second.
const ON_MEMREFS: &str = r#"
    func.func @f(%rows: index, %columns: index, %a: memref<?x?xi32>, %b: memref<?x?xi32>) -> i32 {
      "own.times"(%columns) ({
      ^bb0(%j: index):
        "own.times"(%rows) ({
        ^bb0(%i: index):
          %x = memref.load %a[%i, %j] : memref<?x?xi32>
          %square = arith.muli %x, %x : i32
          memref.store %square, %b[%i, %j] : memref<?x?xi32>
          own.yield
        }) : (index) -> ()
        own.yield
      }) : (index) -> ()
      "own.times"(%columns) ({
      ^bb0(%j: index):
        "own.times"(%rows) ({
        ^bb0(%i: index):
          %x = memref.load %a[%i, %j] : memref<?x?xi32>
          %y = memref.load %b[%i, %j] : memref<?x?xi32>
          %sum = arith.addi %x, %y : i32
          memref.store %sum, %b[%i, %j] : memref<?x?xi32>
          own.yield
        }) : (index) -> ()
        own.yield
      }) : (index) -> ()
      %zero = arith.constant 0 : i32
      %c0 = arith.constant 0 : index
      %total = "own.times"(%columns, %zero) ({
      ^bb0(%j: index, %old: i32):
        %y = memref.load %b[%c0, %j] : memref<?x?xi32>
        %new = arith.addi %old, %y : i32
        own.yield %new : i32
      }) : (index, i32) -> i32
      return %total : i32
    }"#;

fn check_on_memrefs(compiled: Compiled) -> Result<()> {
    let (a, mut b, sizes) = (numbers(ROWS * COLUMNS), vec![0; ROWS * COLUMNS], [ROWS, COLUMNS]);
    let arguments = (ROWS, COLUMNS, MemRef::new(&a, sizes).unwrap(), MemRef::new_mut(&mut b, sizes).unwrap());
    // SAFETY: both matrices have those sizes.
    let total: i32 = unsafe { compiled.load()?.call(arguments) }?;
    assert_eq!(b, a.iter().map(|x| x * x + x).collect::<Vec<_>>());
    assert_eq!(total, b[..COLUMNS].iter().sum::<i32>());
    Ok(())
}

#[test]
fn a_loop_op_is_transformed_by_each_pass() -> Result<()> {
    // The loops stay as they were for when the matrices overlap, and become `scf.for` where they do not.
    for (pass, loops) in [("canonicalize", 0), ("affine-loop-tile{tile-size=4}", 8), ("affine-loop-fusion", 2)] {
        let compiled = Compiled::new(ON_MEMREFS, pass)?;
        assert_eq!(compiled.count::<scf::ForOp>(), loops, "{pass}");
        check_on_memrefs(compiled)?;
    }
    for passes in ["loop-interchange,affine-super-vectorize", "optimize-for-cpu"] {
        let compiled = Compiled::new(ON_MEMREFS, passes)?;
        assert!(compiled.count::<vector::StoreOp>() > 0 && compiled.count::<vector::ReductionOp>() > 0, "{passes}");
        check_on_memrefs(compiled)?;
    }
    Ok(())
}

#[test]
fn a_loop_op_may_compute_its_bounds_and_be_parallel() -> Result<()> {
    let program = r#"
        func.func @f(%last: index, %a: memref<?xi32>) {
          "own.each_through"(%last) ({
          ^bb0(%i: index):
            %x = arith.index_cast %i : index to i32
            memref.store %x, %a[%i] : memref<?xi32>
          }) : (index) -> ()
          return
        }"#;
    let compiled = Compiled::new(program, "optimize-for-cpu")?;
    let (ir, module) = (&compiled.ir, compiled.module);
    assert!(
        compiled.count::<vector::StoreOp>() > 0 && module.walk_of::<scf::ForOp>(ir).any(|op| op.is_independent(ir))
    );
    let mut a = [-1; COLUMNS + 1];
    // SAFETY: the last index is in bounds.
    unsafe { compiled.load()?.call::<_, ()>((COLUMNS - 1, &mut a[..])) }?;
    assert!(a.into_iter().eq((0..COLUMNS as i32).chain([-1])));
    Ok(())
}
