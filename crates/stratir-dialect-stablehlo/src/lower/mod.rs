//! The lowering to `linalg`, `tensor`, `scf`, `arith`, `math` and `complex`.
//!
//! All that cannot be lowered is refused first, so the rest cannot fail. A tensor with no dimensions becomes a scalar,
//! so that one rule for each op serves on whole tensors, in the bodies of reductions, and for the counters of loops.

mod arrays;
mod boundary;
mod calls;
mod code;
mod control;
mod conversions;
mod custom;
mod draws;
mod elementwise;
mod fourier;
mod host;
mod imperative;
mod indexing;
mod inverses;
mod lapack;
mod mapping;
mod movement;
mod products;
mod random;
mod reductions;
mod refusals;
mod scalar;
mod selection;
mod sorting;
mod special;
mod tuples;

use std::cell::RefCell;

use hashbrown::HashMap;
use stratir::pass::{Pass, PassContext};
use stratir::prelude::*;

use self::code::{Code, Term};
pub use self::custom::allow_custom_calls;
pub(crate) use self::custom::is_from_host;
use crate::node::Node;

/// `stablehlo-legalize-to-linalg`: see [`lower_to_linalg`].
#[derive(Clone, Copy, Debug, Default)]
pub struct StablehloToLinalg {
    kernel_threads: Option<usize>,
}

impl StablehloToLinalg {
    /// The pass.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets it call the JIT's kernels for Fourier transforms and large factorisations, on at most so many threads, or on
    /// all for 0.
    #[must_use]
    pub fn kernels(self, threads: usize) -> Self {
        Self { kernel_threads: Some(threads) }
    }

    /// Runs it on a module.
    pub fn apply(self, rewriter: &mut Rewriter<'_>, module: Op) -> Result<()> {
        lower_module(rewriter, module, self)
    }
}

impl Pass for StablehloToLinalg {
    fn name(&self) -> &'static str {
        "stablehlo-legalize-to-linalg"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("builtin.module")
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let module = context.op();
        self.apply(context, module)
    }
}

/// Whether an op is of `stablehlo`, `chlo` or `sdy`, registered or not.
fn is_ours(op: Op, ir: &Ir) -> bool {
    matches!(op.name(ir).split_once('.'), Some(("stablehlo" | "chlo" | "sdy", _)))
}

/// Verifies a module, and lowers its ops of `stablehlo` and `chlo` to `linalg`, `tensor`, `scf`, `arith`, `math` and
/// `complex`. It fails at the first op that is not supported. A module with none of these ops stays as it is.
///
/// Tensors of unsigned integers become signless, in signatures too. A public function keeps the type that it had as
/// its `source_type`, from which the JIT knows which arrays are unsigned.
pub fn lower_to_linalg(rewriter: &mut Rewriter<'_>, module: Op) -> Result<()> {
    StablehloToLinalg::new().apply(rewriter, module)
}

fn lower_module(
    rewriter: &mut Rewriter<'_>,
    module: Op,
    StablehloToLinalg { kernel_threads }: StablehloToLinalg,
) -> Result<()> {
    if !module.walk(rewriter).any(|op| is_ours(op, rewriter)) {
        return Ok(());
    }
    if rewriter.dialect("stablehlo").is_none() {
        return Err(module.error(rewriter, "cannot be lowered unless the dialect `stablehlo` is registered"));
    }
    module.ensure_valid(rewriter)?;
    calls::use_plain_returns(rewriter, module);
    tuples::flatten(rewriter, module)?;
    if crate::expand::expand_all(rewriter, module).map_err(|(op, problem)| refusals::refusal(op, rewriter, problem))? {
        module.ensure_valid(rewriter)?;
    }
    calls::resolve(rewriter, module)?;
    let nodes = refusals::read_all(rewriter, module)?;
    boundary::convert_signatures(rewriter, module);
    let rewriter = RefCell::new(rewriter);
    Lowering { code: Code::new(&rewriter), nodes, terms: RefCell::default(), kernel_threads }.lower_inside(module);
    Ok(())
}

struct Lowering<'e> {
    code: Code<'e>,
    nodes: HashMap<Op, Node>,
    /// What each value has become. A body that is copied several times overwrites its entries.
    terms: RefCell<HashMap<Value, Term<'e>>>,
    /// The most threads for a kernel, if kernels may be called.
    kernel_threads: Option<usize>,
}

impl<'e> Lowering<'e> {
    fn term(&self, value: Value) -> Term<'e> {
        self.terms.borrow()[&value]
    }

    fn operands(&self, op: Op) -> Vec<Term<'e>> {
        self.code.edit(|ir| op.operands(ir).map(|value| self.term(value)).collect())
    }

    /// Emits the code of one of an op's regions on these arguments, and gives what it returns.
    fn apply(&self, node: &Node, region: usize, arguments: &[Term<'e>]) -> Vec<Term<'e>> {
        let (ops, location) = self.code.edit(|rewriter| {
            let block = body_of(node.op, rewriter, region);
            self.terms.borrow_mut().extend(block.arguments(rewriter).zip(arguments.iter().copied()));
            (block.ops(rewriter).collect::<Vec<_>>(), rewriter.location())
        });
        let (&end, ops) = ops.split_last().expect("a verified region has a terminator");
        for &op in ops {
            match self.nodes.get(&op) {
                Some(node) => self.lower(node),
                None => self.bring_here(op),
            }
        }
        self.code.edit(|rewriter| _ = rewriter.set_location(location));
        self.operands(end)
    }

    fn lower(&self, node: &Node) {
        let operands = self.operands(node.op);
        self.code.edit(|rewriter| {
            let location = node.op.location(rewriter);
            rewriter.set_location(location);
        });
        let results = stratir::with_stack(|| self.results_of(node, &operands));
        self.code.edit(|ir| self.terms.borrow_mut().extend(node.op.results(ir).zip(results)));
    }

    fn results_of(&self, node: &Node, operands: &[Term<'e>]) -> Vec<Term<'e>> {
        let code = self.code;
        match node.name() {
            "while" => self.while_loop(node, operands),
            "if" => code.choose(operands[0], &node.results, || self.apply(node, 0, &[]), || self.apply(node, 1, &[])),
            "case" => self.case(node, operands[0], 0..node.bodies.len()),
            "optimization_barrier" | "sharding_constraint" => operands.to_vec(),
            "scan" => self.scan_slices(node, operands),
            "custom_call" => self.custom_call(node, operands),
            // So each rule below has some element to compute.
            _ if node.results.iter().all(|ty| ty.is_empty()) => node.results.iter().map(|ty| code.empty(ty)).collect(),
            "reduce" => self.reduce(node, operands),
            "reduce_window" => self.reduce_window(node, operands),
            "select_and_scatter" => vec![self.select_and_scatter(node, operands)],
            "scatter" => self.scatter(node, operands),
            "sort" => self.sort(node, operands),
            "top_k" => selection::top_k(node, operands[0]),
            "map" => vec![self.map(node, operands)],
            "rng" => vec![draws::rng(node, [operands[0], operands[1]])],
            "rng_bit_generator" => random::bits(node, operands[0]),
            "gather" => vec![indexing::gather(node, operands[0], operands[1])],
            "dot_general" => vec![products::dot_general(node, operands)],
            "convolution" => vec![products::convolution(node, operands)],
            "fft" => match self.kernel_threads.filter(|_| !node.operands[0].is_empty()) {
                Some(threads) => fourier::by_kernel(node, operands[0], threads),
                None => vec![fourier::fft(node, operands[0])],
            },
            "cholesky" => vec![self.cholesky(node, operands[0])],
            "triangular_solve" => vec![self.triangular_solve(node, operands)],
            "bitcast_convert" => vec![conversions::bitcast(node, operands[0])],
            _ => vec![movement::lower(code, node, operands).unwrap_or_else(|| elementwise::lower(node, operands))],
        }
    }
}

fn body_of(op: Op, ir: &Ir, region: usize) -> Block {
    op.region_at(ir, region).entry(ir).expect("a verified region has a block")
}
