//! A kernel as one naga function.
//!
//! Calls are inlined, and every value is a list of scalars. Each piece of memory is an array of *cells*, whose type
//! depends on all the uses of that memory. So a kernel is walked twice: a survey records the uses, and the walk whose
//! code is kept follows the [`Plan`] made from them.

mod access;
mod arith;
mod control;
mod gpu;
mod index;
mod interface;
mod memory;
mod memref;
mod plan;
mod rounding;
pub(crate) mod status;
mod survey;
mod vector;

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use stratir::OpKind;
use stratir::prelude::*;
use stratir_dialects::gpu::GpuFuncOp;

pub(crate) use self::index::Indices;
pub(crate) use self::interface::{Interface, Resource};
#[cfg(feature = "launch")]
pub(crate) use self::interface::{Parameter, Word};
use self::plan::Plan;
use self::survey::{Node, Survey};
use crate::code::{Code, Expr, ExprHandle, Program};
use crate::layout::Layouts;
use crate::number::Kind;

/// Inlining can double a kernel at each level of calls. No driver would compile one that is larger than this.
const MAX_STEPS: usize = 1 << 20;

/// Who is to run a translation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A host that knows only the documented bindings.
    Shader,
    /// A launch that keeps to those bindings, and also reads the [`status`].
    Launch,
    /// Any other launch. Its buffers all get one type, so that any can stand in for another, and each argument says
    /// where in its buffer it starts. Its `index` arguments and its strides have two words.
    GeneralLaunch,
}

/// Why an op has no translation.
enum Refusal {
    /// The op and its place are still to be added.
    Reason(String),
    Placed(Diagnostic),
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self::Reason(reason)
    }
}

impl From<&str> for Refusal {
    fn from(reason: &str) -> Self {
        Self::Reason(reason.into())
    }
}

impl Refusal {
    fn at(self, ir: &Ir, op: Op) -> Diagnostic {
        match self {
            Self::Reason(reason) => op.error(ir, format_args!("cannot be part of a shader: {reason}")),
            Self::Placed(diagnostic) => diagnostic,
        }
    }
}

type Lowered<T = ()> = Result<T, Refusal>;

/// A value's scalars. A pointer or a memref also has the node that says what memory it may lead to.
#[derive(Clone)]
struct Val<'t> {
    lanes: Vec<Expr<'t>>,
    node: Option<Node>,
}

impl<'t> From<Vec<Expr<'t>>> for Val<'t> {
    fn from(lanes: Vec<Expr<'t>>) -> Self {
        Self { lanes, node: None }
    }
}

impl<'t> From<Expr<'t>> for Val<'t> {
    fn from(lane: Expr<'t>) -> Self {
        vec![lane].into()
    }
}

/// Gives the results of an op.
type Handler<'t> = fn(&mut Translator<'t>, Op) -> Lowered<Vec<Val<'t>>>;

#[derive(Clone, Copy)]
enum Rule<'t> {
    Whole(Handler<'t>),
    EachLane(arith::LaneRule<'t>),
}

struct Rules<'t> {
    table: HashMap<OpKind, Rule<'t>>,
}

/// The kinds of the op types that share a rule.
macro_rules! ops {
    ($($op:ty),+) => { vec![$(stratir::OpKind::of::<$op>()),+] };
}
use ops;

impl<'t> Rules<'t> {
    fn insert(&mut self, kinds: Vec<OpKind>, rule: Rule<'t>) {
        self.table.extend(kinds.into_iter().map(|kind| (kind, rule)));
    }

    fn add(&mut self, kinds: Vec<OpKind>, handler: Handler<'t>) {
        self.insert(kinds, Rule::Whole(handler));
    }
}

struct Translator<'t> {
    ir: &'t Ir,
    code: &'t Code,
    indices: &'t Indices,
    /// Absent during the survey.
    plan: Option<&'t Plan>,
    survey: Survey,
    rules: HashMap<OpKind, Rule<'t>>,
    layouts: Layouts<'t>,
    /// A function's values are replaced each time it is called.
    values: HashMap<Value, Val<'t>>,
    calls_in_progress: HashSet<Op>,
    steps: usize,
    interface: Interface,
    /// The first element of each buffer argument, and the bytes in one unit of its address.
    buffer_starts: Vec<(Expr<'t>, u64)>,
    /// The variable of each of the plan's homes, from its first use on.
    homes: HashMap<usize, ExprHandle>,
    builtins: HashMap<naga::BuiltIn, ExprHandle>,
    /// What is to point to the uniform struct, once all its members are known.
    words: Option<ExprHandle>,
    grid: Option<[Expr<'t>; 3]>,
    /// By dimension of the grid and type, a condition that never holds and the number that it would choose.
    decoys: HashMap<(usize, naga::Scalar), (Expr<'t>, Expr<'t>)>,
    /// How many lanes of this thread's subgroup hold a thread.
    live_lanes: Option<Expr<'t>>,
    shuffles: Vec<gpu::Shuffle<'t>>,
}

impl<'t> Translator<'t> {
    fn new(ir: &'t Ir, code: &'t Code, indices: &'t Indices, plan: Option<&'t Plan>, kernel: GpuFuncOp) -> Self {
        let mut rules = Rules { table: HashMap::new() };
        for add in [arith::add, control::add, gpu::add, memory::add, memref::add, rounding::add, vector::add] {
            add(&mut rules);
        }
        Self {
            ir,
            code,
            indices,
            plan,
            survey: Survey::default(),
            rules: rules.table,
            layouts: Layouts::new(ir),
            values: HashMap::new(),
            calls_in_progress: HashSet::new(),
            steps: 0,
            interface: Interface::new(ir, code, kernel),
            buffer_starts: Vec::new(),
            homes: HashMap::new(),
            builtins: HashMap::new(),
            words: None,
            grid: None,
            decoys: HashMap::new(),
            live_lanes: None,
            shuffles: Vec::new(),
        }
    }

    fn kernel(&mut self, kernel: GpuFuncOp) -> Result<()> {
        let (ir, op) = (self.ir, Op::from(kernel));
        let body = self.kernel_arguments(kernel).and_then(|arguments| self.region(op.region_at(ir, 0), arguments));
        body.map_err(|refusal| refusal.at(ir, op))?;
        self.check_shuffles();
        Ok(())
    }

    /// Translates a region in line, and gives the operands of its terminator.
    fn region(&mut self, region: Region, arguments: Vec<Val<'t>>) -> Lowered<Vec<Val<'t>>> {
        let ir = self.ir;
        let Some(block) = region.entry(ir) else { return Ok(Vec::new()) };
        self.define(block.arguments(ir), arguments);
        for op in block.ops(ir) {
            let placed = |refusal: Refusal| Refusal::Placed(refusal.at(ir, op));
            if op.next(ir).is_none() {
                return control::check_terminator(ir, op).map(|()| self.operands(op)).map_err(placed);
            }
            let results = stratir::with_stack(|| self.op(op)).map_err(placed)?;
            self.define(op.results(ir), results);
        }
        Ok(Vec::new())
    }

    fn op(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let results = match self.rules.get(&op.kind(self.ir)).copied() {
            Some(Rule::Whole(handler)) => handler(self, op)?,
            Some(Rule::EachLane(rule)) => self.each_lane(op, rule)?,
            None => return Err("shaders have no such op".into()),
        };
        self.steps += 1 + results.iter().map(|result| result.lanes.len() / 16).sum::<usize>();
        if self.steps > MAX_STEPS || self.code.expression_count() > 4 * MAX_STEPS {
            return Err("the kernel is too large, once its calls are inlined".into());
        }
        Ok(results)
    }

    fn get(&self, value: Value) -> Val<'t> {
        self.values[&value].clone()
    }

    fn scalar(&self, value: Value) -> Expr<'t> {
        self.values[&value].lanes[0]
    }

    fn operand(&self, op: Op, index: usize) -> Val<'t> {
        self.get(op.operand(self.ir, index))
    }

    fn operands(&self, op: Op) -> Vec<Val<'t>> {
        op.operands(self.ir).map(|value| self.get(value)).collect()
    }

    fn scalars(&self, values: impl Iterator<Item = Value>) -> Vec<Expr<'t>> {
        values.map(|value| self.scalar(value)).collect()
    }

    fn result_type(&self, op: Op) -> Type {
        op.result_at(self.ir, 0).ty(self.ir)
    }

    /// The kind of a number, or of the elements of a vector.
    fn kind(&self, value: Value) -> Lowered<Kind> {
        Ok(Kind::of(self.ir, value.ty(self.ir).element_or_self(self.ir))?)
    }
}

fn one<'t>(result: impl Into<Val<'t>>) -> Lowered<Vec<Val<'t>>> {
    Ok(vec![result.into()])
}

pub(crate) fn as_kernel(ir: &Ir, op: Op) -> Option<GpuFuncOp> {
    op.cast::<GpuFuncOp>(ir).filter(|function| function.is_kernel(ir))
}

/// What a first walk over a kernel finds.
pub(crate) struct Surveyed {
    kernel: GpuFuncOp,
    indices: Rc<Indices>,
    survey: Survey,
}

pub(crate) fn survey(ir: &Ir, kernel: GpuFuncOp, indices: &Rc<Indices>) -> Result<Surveyed> {
    let code = Code::default();
    let mut translator = Translator::new(ir, &code, indices, None, kernel);
    translator.kernel(kernel)?;
    let mut survey = translator.survey;
    survey.finish();
    Ok(Surveyed { kernel, indices: Rc::clone(indices), survey })
}

impl Surveyed {
    pub(crate) fn shared_layout(&self) -> crate::SharedLayout {
        self.survey.shared_layout()
    }

    /// Adds the kernel to `program`, as an entry point that still needs [`Interface::set_block_size`].
    pub(crate) fn translate(
        &self,
        ir: &Ir,
        program: &mut Program,
        name: String,
        purpose: Purpose,
    ) -> Result<Interface> {
        let plan = Plan::new(&self.survey, purpose).map_err(|refusal| refusal.at(ir, self.kernel.into()))?;
        let code = Code::new(std::mem::take(program));
        let mut translator = Translator::new(ir, &code, &self.indices, Some(&plan), self.kernel);
        translator.kernel(self.kernel)?;
        let interface = translator.finish_interface();
        let (stage, mut function) = (naga::ShaderStage::Compute, code.finish());
        function.name = Some(name.clone());
        *program = code.program.take();
        program.module.entry_points.push(naga::EntryPoint {
            name,
            stage,
            early_depth_test: None,
            workgroup_size: [1; 3],
            workgroup_size_overrides: None,
            function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
        Ok(interface)
    }
}
