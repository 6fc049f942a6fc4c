//! From a function in Cranelift's IR to its machine code, with the steps that Cranelift lacks around its optimiser.

mod alignment;
mod duplication;
mod order;
mod peepholes;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self as cl, Function, InstructionData, Opcode};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::settings::OptLevel;
use cranelift_codegen::{CodegenResult, CompiledCode, Context};

pub(crate) use self::alignment::{LINE, best_start};
use self::order::Order;

/// What one thread keeps from function to function.
pub(crate) struct Compiler {
    context: Context,
    order: Order,
    allocator: regalloc2::Ctx,
}

impl Compiler {
    pub(crate) fn new() -> Self {
        Self { context: Context::new(), order: Order::default(), allocator: regalloc2::Ctx::default() }
    }

    /// An empty function, for [`compile`](Self::compile) once it is filled.
    pub(crate) fn start(&mut self) -> &mut Function {
        self.context.clear();
        &mut self.context.func
    }

    pub(crate) fn compile(&mut self, isa: &dyn TargetIsa) -> CodegenResult<CompiledCode> {
        let (context, control) = (&mut self.context, &mut ControlPlane::default());
        let optimizes = isa.flags().opt_level() != OptLevel::None;
        let is_straight = context.func.dfg.num_blocks() == 1;
        if optimizes && !is_straight {
            context.flowgraph();
            context.eliminate_unreachable_code(isa)?;
            context.compute_loop_analysis();
            duplication::duplicate_tests(context);
            // The verifier would compare the function with these.
            context.cfg.clear();
            context.domtree.clear();
        }
        context.optimize(isa, control)?;
        if optimizes {
            context.compute_loop_analysis();
            peepholes::apply(&mut context.func, &context.loop_analysis);
            if duplication::unroll_vector_loops(context) {
                context.flowgraph();
                context.compute_loop_analysis();
            }
        }
        let order = if optimizes && !is_straight { self.order.choose(context) } else { &context.domtree };
        if isa.flags().enable_verifier() {
            cranelift_codegen::verify_function(&context.func, isa)?;
        }
        let stencil = isa.compile_function(&context.func, order, &mut self.allocator, false, control)?;
        Ok(stencil.apply_params(&context.func.params))
    }
}

pub(crate) fn definition(function: &Function, value: cl::Value) -> Option<InstructionData> {
    function.dfg.value_def(value).inst().map(|instruction| function.dfg.insts[instruction])
}

/// The bits of a value that is an integer constant.
pub(crate) fn immediate(function: &Function, value: cl::Value) -> Option<u64> {
    match definition(function, value)? {
        InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits() as u64),
        _ => None,
    }
}

fn terminator(function: &Function, block: cl::Block) -> cl::Inst {
    function.layout.last_inst(block).expect("each block is ended")
}

fn copy_place(function: &mut Function, from: cl::Inst, to: cl::Inst) {
    let place = function.srclocs[from];
    function.srclocs[to] = place;
}
