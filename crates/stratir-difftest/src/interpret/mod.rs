//! An interpreter that tracks poison and undefined behaviour. This file has calls and control flow.

mod affine;
mod arithmetic;
mod buffers;
mod datum;
mod math;
mod memory;
mod parallel;
mod races;
mod tensors;
mod tensors_linalg;
mod vectors;
mod views;

use std::collections::HashMap;

use stratir::builtin::{DenseArrayAttr, DenseElementsAttr, ModuleOp, SymbolRefAttr};
use stratir::{Block, Ir, Op, Region, Value, with_stack};

use self::arithmetic::{signed, width};
pub use self::datum::{Datum, Outcome, Pointer, Stop};
use self::memory::Memory;
pub use self::views::View;

const MAX_DEPTH: usize = 1000;

/// The terminators that leave their region.
const EXITS: [&str; 11] = [
    "linalg.yield",
    "tensor.yield",
    "affine.yield",
    "func.return",
    "scf.yield",
    "scf.condition",
    "scf.reduce",
    "scf.reduce.return",
    "scf.forall.in_parallel",
    "memref.alloca_scope.return",
    "memref.atomic_yield",
];

type Run<T> = Result<T, Stop>;
type Frame = HashMap<Value, Datum>;

/// Calls a function of a verified module, and lets it run at most `fuel` ops.
///
/// It knows most ops of `arith`, `func`, `cf`, `scf`, `affine`, `memref`, `vector` and `memory`, and the exact ones of `math`, on
/// `f32`, `f64` and integers of up to 128 bits. `index` has 64. It knows `llvm` globals that hold one scalar too.
/// A function without a body or results only records its arguments. One with a result is the C library's.
pub fn interpret(ir: &Ir, module: ModuleOp, function: &str, arguments: &[Datum], fuel: u64) -> Result<Outcome, Stop> {
    let symbols = module.body(ir).ops(ir).filter_map(|op| Some((op.symbol_name(ir)?.as_str(ir), op))).collect();
    let mut machine = Machine { ir, symbols, memory: Memory::default(), observed: Vec::new(), fuel, depth: 0 };
    let results = machine.call(machine.symbol(function)?, arguments.to_vec())?;
    Ok(Outcome { results, observed: machine.observed, leaks: machine.memory.heap_count() })
}

struct Machine<'a> {
    ir: &'a Ir,
    symbols: HashMap<&'a str, Op>,
    memory: Memory,
    observed: Vec<Datum>,
    fuel: u64,
    depth: usize,
}

fn unsupported(op: Op, ir: &Ir) -> Stop {
    Stop::Unsupported(format!("`{}`", op.display(ir)))
}

/// A value that control flow depends on.
fn decider(datum: &Datum) -> Run<u128> {
    if let Datum::Int(bits) = datum { Ok(*bits) } else { Err(Stop::Undefined("control flow depends on poison")) }
}

impl Machine<'_> {
    fn symbol(&self, name: &str) -> Run<Op> {
        self.symbols.get(name).copied().ok_or_else(|| Stop::Unsupported(format!("the symbol @{name}")))
    }

    fn referenced(&self, op: Op, property: &str) -> Run<Op> {
        let reference = op.attribute_as::<SymbolRefAttr>(self.ir, property).ok_or_else(|| unsupported(op, self.ir))?;
        self.symbol(reference.root(self.ir).as_str(self.ir))
    }

    fn call(&mut self, function: Op, arguments: Vec<Datum>) -> Run<Vec<Datum>> {
        let body = function.region_at(self.ir, 0);
        if body.is_empty(self.ir) {
            let name = function.symbol_name(self.ir).map_or("", |name| name.as_str(self.ir));
            if let Some(result) = math::of_library(name, &arguments) {
                return Ok(vec![result]);
            }
            self.observed.extend(arguments);
            return Ok(Vec::new());
        }
        self.scope(body, arguments, &mut Frame::new())
    }

    /// Runs a region whose variables end with it.
    fn scope(&mut self, region: Region, arguments: Vec<Datum>, frame: &mut Frame) -> Run<Vec<Datum>> {
        let mark = self.memory.mark();
        let results = self.region(region, arguments, frame)?;
        self.memory.release(mark);
        Ok(results)
    }

    /// Returns the operands of the terminator that leaves the region.
    fn region(&mut self, region: Region, mut passed: Vec<Datum>, frame: &mut Frame) -> Run<Vec<Datum>> {
        self.depth += 1;
        let mut next = region.entry(self.ir);
        while let Some(block) = next {
            frame.extend(block.arguments(self.ir).zip(passed));
            (next, passed) = with_stack(|| self.block(block, frame))?;
        }
        self.depth -= 1;
        Ok(passed)
    }

    /// Returns the block to run next, if it is in the same region, and what is passed on.
    fn block(&mut self, block: Block, frame: &mut Frame) -> Run<(Option<Block>, Vec<Datum>)> {
        let ir = self.ir;
        for op in block.ops(ir) {
            self.fuel = self.fuel.checked_sub(1).filter(|_| self.depth < MAX_DEPTH).ok_or(Stop::OutOfFuel)?;
            let inputs: Vec<_> = op.operands(ir).map(|value| frame[&value].clone()).collect();
            let successor = match op.name(ir) {
                name if EXITS.contains(&name) => return Ok((None, inputs)),
                "cf.br" => return Ok((Some(op.successor(ir, 0)), inputs)),
                "cf.cond_br" => usize::from(decider(&inputs[0])? == 0),
                "cf.switch" => {
                    let flag = Some(decider(&inputs[0])?);
                    let cases = op.attribute_as::<DenseElementsAttr>(ir, "case_values");
                    cases
                        .and_then(|cases| cases.bits(ir).position(|case| case.to_u128() == flag))
                        .map_or(0, |at| at + 1)
                }
                _ => {
                    let outputs = self.op(op, inputs, frame)?;
                    if outputs.len() != op.results(ir).len() {
                        return Err(unsupported(op, ir));
                    }
                    frame.extend(op.results(ir).zip(outputs));
                    continue;
                }
            };
            let skipped: usize = op.successors(ir).take(successor).map(|block| block.arguments(ir).len()).sum();
            let target = op.successor(ir, successor);
            return Ok((Some(target), inputs[1 + skipped..][..target.arguments(ir).len()].to_vec()));
        }
        Err(Stop::Unsupported("a block's terminator".into()))
    }

    fn op(&mut self, op: Op, mut inputs: Vec<Datum>, frame: &mut Frame) -> Run<Vec<Datum>> {
        let ir = self.ir;
        self.memory.races.start_op(op.name(ir));
        match op.name(ir) {
            _ if tensors::is_for_tensors(op, ir) => self.tensor_op(op, &inputs, frame),
            "func.call" => self.call(self.referenced(op, "callee")?, inputs),
            "ub.poison" => Ok(vec![memory::poison(op.result_at(ir, 0).ty(ir), ir)]),
            "ub.unreachable" => Err(Stop::Undefined("`ub.unreachable` is reached")),
            "scf.execute_region" => self.region(op.region_at(ir, 0), Vec::new(), frame),
            "memref.alloca_scope" => self.scope(op.region_at(ir, 0), Vec::new(), frame),
            "scf.if" => self.region(op.region_at(ir, usize::from(decider(&inputs[0])? == 0)), Vec::new(), frame),
            "scf.index_switch" => {
                let flag = decider(&inputs[0])? as i64;
                let cases = op.attribute_as::<DenseArrayAttr>(ir, "cases").ok_or_else(|| unsupported(op, ir))?;
                let taken = cases.integers(ir).position(|case| case == flag).map_or(0, |at| at + 1);
                self.region(op.region_at(ir, taken), Vec::new(), frame)
            }
            "scf.for" => self.counted_loop(op, &inputs, frame),
            "scf.while" => loop {
                let mut passed = self.region(op.region_at(ir, 0), inputs, frame)?;
                if decider(&passed.remove(0))? == 0 {
                    return Ok(passed);
                }
                inputs = self.region(op.region_at(ir, 1), passed, frame)?;
            },
            "llvm.mlir.addressof" => Ok(vec![self.memory.global(self.referenced(op, "global_name")?, ir)?]),
            "llvm.intr.stacksave" => Ok(vec![Datum::Int(self.memory.mark() as u128)]),
            "llvm.intr.stackrestore" => {
                self.memory.release(decider(&inputs[0])? as usize);
                Ok(Vec::new())
            }
            "scf.parallel" | "scf.forall" => self.parallel_loop(op, &inputs, frame),
            "memref.generic_atomic_rmw" => {
                let old = self.memory.element(&inputs[0], &inputs[1..], 0)?.clone();
                let new = self.region(op.region_at(ir, 0), vec![old.clone()], frame)?.remove(0);
                *self.memory.element(&inputs[0], &inputs[1..], 0)? = new;
                Ok(vec![old])
            }
            name if name.starts_with("affine.") => self.affine_op(op, &inputs, frame),
            name if name.starts_with("memref.") => self.memory.evaluate_on_buffers(op, ir, &inputs),
            name if name.starts_with("vector.") => self.vector_op(op, &inputs, frame),
            name if name.starts_with("arith.") || name.starts_with("math.") => arithmetic::evaluate(op, ir, &inputs),
            _ => self.memory.evaluate(op, ir, &inputs),
        }
    }

    fn counted_loop(&mut self, op: Op, inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        let ir = self.ir;
        let width =
            width(op.operand(ir, 0).ty(ir), ir).filter(|&width| width < 128).ok_or_else(|| unsupported(op, ir))?;
        let is_unsigned = op.attribute(ir, "unsignedCmp").is_some();
        let number =
            |at: usize| decider(&inputs[at]).map(|bits| if is_unsigned { bits as i128 } else { signed(bits, width) });
        let (mut counter, upper, step, mut carried) = (number(0)?, number(1)?, number(2)?, inputs[3..].to_vec());
        if step <= 0 {
            return Err(Stop::Undefined("a loop's step is not positive"));
        }
        let is_parallel = carried.is_empty() && op.attribute(ir, "loops.independent").is_some();
        if is_parallel {
            self.memory.races.enter_loop();
        }
        while counter < upper {
            if is_parallel {
                self.memory.races.start_trip();
            }
            carried.insert(0, Datum::int(counter, width));
            carried = self.scope(op.region_at(ir, 0), carried, frame)?;
            counter += step;
            if counter >> (width - u32::from(!is_unsigned)) > 0 {
                return Err(Stop::Undefined("a loop's counter wraps around"));
            }
        }
        if is_parallel {
            self.memory.races.leave_loop();
        }
        Ok(carried)
    }
}
