//! `one-shot-bufferize`. Each function is taken after those that it calls, in three steps:
//!
//! 1. `timeline` lists its ops in an order in which they may run, and notes until when each tensor is read.
//! 2. `analysis` walks that list once. It keeps the tensors that may share a buffer in one class, and lets an op write
//!    in place only if no member of that class is read later.
//! 3. `rewrite` walks it again, makes the copies that were decided, and lets each op replace itself.

mod analysis;
mod behaviour;
mod classes;
mod contract;
mod control;
mod rewrite;
mod timeline;

use std::str::FromStr;

use hashbrown::{HashMap, HashSet};
use stratir::analysis::CallGraph;
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;

use self::contract::{Contract, Contracts};
use self::timeline::Timeline;
use super::flow::erase_unreachable_blocks;
use super::{AnyBufferize, Bufferizer};

/// The alignment of a new buffer, in bytes: that of a cache line.
const ALIGNMENT: u64 = 64;

/// The layout of the memrefs that a function takes and returns in the place of tensors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoundaryLayout {
    /// Arguments take any strides, and results have the layout of what is returned.
    #[default]
    Inferred,
    /// Rows lie one after the other. Any other view is copied.
    Identity,
    /// Arguments and results take any strides.
    Strided,
}

impl FromStr for BoundaryLayout {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "infer-layout-map" => Ok(Self::Inferred),
            "identity-layout-map" => Ok(Self::Identity),
            "fully-dynamic-layout-map" => Ok(Self::Strided),
            _ => Err("it must be infer-layout-map, identity-layout-map or fully-dynamic-layout-map"),
        }
    }
}

/// The buffers that a bufferization has brought into a module, as against those that the program manages itself.
#[derive(Debug, Default)]
pub struct NewBuffers {
    /// The results of allocations and of calls.
    pub(super) values: HashSet<Value>,
    /// For each function, which of its results were tensors.
    pub(super) results: HashMap<Op, Vec<bool>>,
}

/// `one-shot-bufferize`: turns tensors into buffers. It frees none of them: see [`deallocate`](super::deallocate).
#[derive(Clone, Copy, Debug)]
pub struct OneShotBufferize {
    boundary: Option<BoundaryLayout>,
    /// The layout of a buffer for a tensor that an op which stays gives.
    unknown_layout: BoundaryLayout,
    allows_unknown_ops: bool,
    keeps_public_arguments: bool,
    always_copies: bool,
    explains_copies: bool,
    alignment: Option<u64>,
}

impl Default for OneShotBufferize {
    fn default() -> Self {
        Self {
            boundary: None,
            unknown_layout: BoundaryLayout::Strided,
            allows_unknown_ops: false,
            keeps_public_arguments: false,
            always_copies: false,
            explains_copies: false,
            alignment: Some(ALIGNMENT),
        }
    }
}

impl OneShotBufferize {
    /// The pass with its defaults, which leave the signatures of functions as they are.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes functions take and return memrefs of this layout.
    #[must_use]
    pub fn function_boundaries(self, layout: BoundaryLayout) -> Self {
        Self { boundary: Some(layout), ..self }
    }

    /// Sets whether a public function leaves its arguments' buffers as they are, and returns only new ones. At first it
    /// may update them.
    #[must_use]
    pub fn keep_public_arguments(self, keeps_public_arguments: bool) -> Self {
        Self { keeps_public_arguments, ..self }
    }

    /// Sets whether an op that cannot be bufferized stays, on tensors. At first it is an error.
    #[must_use]
    pub fn allow_unknown_ops(self, allows_unknown_ops: bool) -> Self {
        Self { allows_unknown_ops, ..self }
    }

    /// Sets whether a remark says why each copy is needed.
    #[must_use]
    pub fn explain_copies(self, explains_copies: bool) -> Self {
        Self { explains_copies, ..self }
    }

    /// Bufferizes the functions inside a module that has been verified.
    ///
    /// # Errors
    /// If an op or a type has no counterpart on buffers. The module is then left in no valid state.
    pub fn apply(&self, rewriter: &mut Rewriter<'_>, module: Op) -> Result<NewBuffers> {
        let graph = CallGraph::new(rewriter, module);
        let (mut bufferizer, mut contracts) = (Bufferizer::new(rewriter, self.alignment), Contracts::new());
        for component in graph.components() {
            // Within a cycle, each must know how to call the others before any of them is analysed.
            for &function in component {
                contracts.extend(Contract::new(&bufferizer, function, &graph, self)?.map(|own| (function.into(), own)));
            }
            for &function in component {
                self.bufferize_function(&mut bufferizer, function, &mut contracts)?;
            }
        }
        let mut new_buffers = bufferizer.new_buffers;
        // Among these are the empty tensors for which each user has taken a buffer of its own.
        new_buffers.values.retain(|&buffer| {
            let allocation = buffer.defined_by::<stratir_dialect_std::memref::AllocOp>(rewriter);
            allocation.filter(|_| buffer.is_unused(rewriter)).map(|unused| rewriter.erase(unused)).is_none()
        });
        Ok(new_buffers)
    }

    fn bufferize_function(
        &self,
        bufferizer: &mut Bufferizer<'_, '_>,
        function: AnyFunction,
        contracts: &mut Contracts,
    ) -> Result<()> {
        let op = Op::from(function);
        if !contracts.contains_key(&op)
            && !op.walk(bufferizer).any(|inner| behaviour::mentions_tensors(bufferizer, inner))
        {
            return Ok(());
        }
        erase_unreachable_blocks(bufferizer, op);
        let models: Vec<_> =
            op.walk(bufferizer).filter_map(|inner| inner.interface::<AnyBufferize>(bufferizer)).collect();
        for model in models {
            if model.is_live(bufferizer) {
                model.prepare(bufferizer.before(model));
            }
        }
        let timeline = Timeline::new(bufferizer, function, contracts, self)?;
        let plan = analysis::analyse(bufferizer, function, &timeline, contracts, self);
        rewrite::rewrite(bufferizer, function, &timeline, &plan, contracts, self)
    }
}

impl Pass for OneShotBufferize {
    fn name(&self) -> &'static str {
        "one-shot-bufferize"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("builtin.module")
    }

    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        let layout = given.get("function-boundary-type-conversion")?.unwrap_or_default();
        self.unknown_layout = given.get("unknown-type-conversion")?.unwrap_or(self.unknown_layout);
        self.alignment = Some(given.get("buffer-alignment")?.unwrap_or(ALIGNMENT)).filter(|&alignment| alignment > 0);
        if self.alignment.is_some_and(|alignment| !alignment.is_power_of_two()) {
            return Err(PipelineError::new("the option `buffer-alignment` is 0 or a power of two"));
        }
        // These steer MLIR's analysis. This one has a single order, and a loop may always yield a new buffer.
        given.get::<String>("analysis-heuristic")?;
        let mut switch = |name| given.get::<bool>(name).map(|is_on| is_on.unwrap_or(false));
        switch("allow-return-allocs-from-loops")?;
        switch("check-parallel-regions")?;
        self.boundary = switch("bufferize-function-boundaries")?.then_some(layout);
        self.allows_unknown_ops = switch("allow-unknown-ops")?;
        self.keeps_public_arguments = switch("keep-public-arguments")?;
        self.always_copies = switch("copy-before-write")?;
        self.explains_copies = switch("explain-copies")? | switch("print-conflicts")?;
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let module = context.op();
        self.apply(context, module).map(drop)
    }
}
