//! A kernel as one naga function.
//!
//! Calls are inlined, and every value is a list of scalars. Each piece of memory is an array of *cells*, whose type
//! depends on all the uses of that memory. So a kernel is walked twice: a survey records the uses, and the walk whose
//! code is kept follows the [`Plan`] made from them.

mod access;
mod arith;
mod control;
mod gpu;
mod interface;
mod memory;
mod memref;
mod plan;
mod survey;
mod vector;

use hashbrown::{HashMap, HashSet};
use naga::Handle;
use stratir::OpKind;
use stratir::prelude::*;
use stratir_dialects::gpu::GpuFuncOp;

pub(crate) use self::interface::{Interface, Resource};
#[cfg(feature = "launch")]
pub(crate) use self::interface::{Parameter, Word};
use self::plan::Plan;
use self::survey::{Node, Survey};
use crate::code::{Code, Expr, ExprHandle};
use crate::layout::Layouts;
use crate::number::Kind;

/// Inlining can double a kernel at each level of calls. No driver would compile one that is larger than this.
const MAX_STEPS: usize = 1 << 20;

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
    context: &'t Context,
    table: HashMap<OpKind, Rule<'t>>,
}

impl<'t> Rules<'t> {
    /// `names` has a space between the ops that share the rule.
    fn insert(&mut self, names: &str, rule: Rule<'t>) {
        let kinds = names.split(' ').filter_map(|name| OpKind::lookup(self.context, name));
        self.table.extend(kinds.filter(|kind| kind.is_registered(self.context)).map(|kind| (kind, rule)));
    }

    fn add(&mut self, names: &str, handler: Handler<'t>) {
        self.insert(names, Rule::Whole(handler));
    }
}

struct Translator<'t> {
    ir: &'t Ir,
    code: &'t Code,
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
    words: Option<Handle<naga::GlobalVariable>>,
}

impl<'t> Translator<'t> {
    fn new(ir: &'t Ir, code: &'t Code, plan: Option<&'t Plan>, kernel: GpuFuncOp) -> Self {
        let mut rules = Rules { context: ir, table: HashMap::new() };
        for add in [arith::add, control::add, gpu::add, memory::add, memref::add, vector::add] {
            add(&mut rules);
        }
        Self {
            ir,
            code,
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
        }
    }

    fn kernel(&mut self, kernel: GpuFuncOp) -> Result<()> {
        let (ir, op) = (self.ir, Op::from(kernel));
        let body = self.kernel_arguments(kernel).and_then(|arguments| self.region(op.region_at(ir, 0), arguments));
        body.map(drop).map_err(|refusal| refusal.at(ir, op))
    }

    /// Translates a region in line, and gives the operands of its terminator.
    fn region(&mut self, region: Region, arguments: Vec<Val<'t>>) -> Lowered<Vec<Val<'t>>> {
        let ir = self.ir;
        let Some(block) = region.entry(ir) else { return Ok(Vec::new()) };
        self.values.extend(block.arguments(ir).zip(arguments));
        for op in block.ops(ir) {
            let placed = |refusal: Refusal| Refusal::Placed(refusal.at(ir, op));
            if op.next(ir).is_none() {
                return control::check_terminator(ir, op).map(|()| self.operands(op)).map_err(placed);
            }
            let results = stratir::with_stack(|| self.op(op)).map_err(placed)?;
            self.values.extend(op.results(ir).zip(results));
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

    /// A constant `index`, which must fit.
    fn index(&self, number: i64) -> Lowered<Expr<'t>> {
        let fitting = i32::try_from(number).map_err(|_| overflow(number))?;
        Ok(self.code.word(fitting.cast_unsigned().into()))
    }
}

pub(crate) fn overflow(number: impl std::fmt::Display) -> String {
    format!("{number} overflows `index`, which has 32 bits on the device")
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
    survey: Survey,
}

pub(crate) fn survey(ir: &Ir, op: Op) -> Result<Surveyed> {
    let kernel = as_kernel(ir, op).ok_or_else(|| op.error(ir, "is not a kernel"))?;
    let code = Code::default();
    let mut translator = Translator::new(ir, &code, None, kernel);
    translator.kernel(kernel)?;
    let mut survey = translator.survey;
    survey.finish();
    Ok(Surveyed { kernel, survey })
}

impl Surveyed {
    pub(crate) fn shared_layout(&self) -> crate::SharedLayout {
        self.survey.shared_layout()
    }

    /// Adds the kernel to `module`, as an entry point that still needs [`Interface::set_block_size`].
    ///
    /// If buffers `may_overlap`, they all get one type, so that any can stand in for another, and each argument says
    /// where in its buffer it starts.
    pub(crate) fn translate(
        &self,
        ir: &Ir,
        module: &mut naga::Module,
        name: String,
        may_overlap: bool,
    ) -> Result<Interface> {
        let plan = Plan::new(&self.survey, may_overlap).map_err(|refusal| refusal.at(ir, self.kernel.into()))?;
        let code = Code::new(std::mem::take(module));
        let mut translator = Translator::new(ir, &code, Some(&plan), self.kernel);
        translator.kernel(self.kernel)?;
        let interface = translator.finish_interface(&name);
        let (stage, mut function) = (naga::ShaderStage::Compute, code.function.take());
        function.name = Some(name.clone());
        *module = code.module.take();
        module.entry_points.push(naga::EntryPoint {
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
