//! `duplicate-function-elimination`

use hashbrown::{HashMap, HashSet};

use super::function_uses::FunctionUses;
use crate::builtin::{DictionaryAttr, FusedLoc, SymbolRefAttr};
use crate::interfaces::{AnyCall, AnyFunction, AnyLinkable, Callee};
use crate::ir::Descendants;
use crate::ir::unit::NONE;
use crate::pass::{Pass, PassContext};
use crate::traits::flag;
use crate::{Attribute, Block, Ir, Op, Result, Rewriter, Value};

/// `duplicate-function-elimination`: sends the calls of functions that differ only in name and visibility to one of
/// them. The others are erased, unless something outside can see them or their addresses are taken.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DuplicateFunctionElimination;

impl DuplicateFunctionElimination {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for DuplicateFunctionElimination {
    fn name(&self) -> &'static str {
        "duplicate-function-elimination"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let uses = FunctionUses::inside(context, context.op());
        let mut unneeded = Vec::new();
        for class in classes(context, &uses).into_iter().filter(|class| class.len() > 1) {
            let must_stay = |function: &AnyFunction| !uses.is_only_called(context, *function);
            let kept = class.iter().copied().find(must_stay).unwrap_or(class[0]);
            let name = kept.symbol_name(context).map(|name| SymbolRefAttr::new(context, name, []));
            let name = name.expect("a function in a table has a name");
            for function in class.into_iter().filter(|&function| Op::from(function) != kept.into()) {
                let redirected = uses.calls_of(function).iter().filter(|&&call| redirect(context, call, name)).count();
                context.count("calls-redirected", redirected);
                if redirected == uses.calls_of(function).len() && uses.is_only_called(context, function) {
                    unneeded.push(function);
                }
            }
        }
        context.count("functions-erased", unneeded.len());
        unneeded.into_iter().for_each(|function| context.erase(function));
        Ok(())
    }
}

/// The index of the property in which a direct call names its callee.
fn callee_property(ir: &Ir, call: AnyCall) -> Option<usize> {
    let Callee::Symbol(reference) = call.called(ir) else { return None };
    let properties = &call.words(ir)[..call.info(ir).definition.properties.len()];
    properties.iter().position(|&word| word == Attribute::word(Some(reference.into())))
}

/// Returns whether it could.
fn redirect(rewriter: &mut Rewriter<'_>, call: AnyCall, callee: SymbolRefAttr) -> bool {
    let Some(property) = callee_property(rewriter, call) else { return false };
    rewriter.set_word(call.into(), property, Attribute::word(Some(callee.into())));
    true
}

/// Whether a call of the function is sure to run this body, and running a copy of it would do the same.
fn is_mergeable(ir: &Ir, function: AnyFunction) -> bool {
    // The linker may drop a group, with the callee of a call from outside it.
    let is_in_group = function.interface::<AnyLinkable>(ir).is_some_and(|symbol| symbol.link_group(ir).is_some());
    let has_identity = |op: Op| op.has(ir, flag::PINS_BLOCK | flag::SYMBOL) || ir.op_record(op).1.body != NONE;
    function.has_exact_definition(ir)
        && function.has(ir, flag::ISOLATED)
        && function.operands(ir).is_empty()
        && function.results(ir).is_empty()
        && !is_in_group
        && !Descendants::in_unit(ir, function.into()).any(has_identity)
}

/// The sets of functions that are alike, each in source order.
fn classes(ir: &Ir, uses: &FunctionUses) -> Vec<Vec<AnyFunction>> {
    let mut numbers = HashMap::<(Option<Op>, Vec<u32>), u32>::new();
    let mut class_of = HashMap::new();
    // Callees come first, so that functions which call duplicates are found to be duplicates too.
    for function in callees_first(ir, uses) {
        let description = Describer::new(ir, uses, &class_of).function(function);
        let fresh = numbers.len() as u32;
        class_of.insert(function, *numbers.entry((function.parent_op(ir), description)).or_insert(fresh));
    }
    let mut classes = vec![Vec::new(); numbers.len()];
    for &function in &uses.defined {
        if let Some(&class) = class_of.get(&Op::from(function)) {
            classes[class as usize].push(function);
        }
    }
    classes
}

/// The mergeable functions, each after those that it calls, as far as recursion allows.
fn callees_first(ir: &Ir, uses: &FunctionUses) -> Vec<Op> {
    let mergeable: Vec<Op> =
        uses.defined.iter().filter(|&&function| is_mergeable(ir, function)).map(|&function| function.into()).collect();
    let mut unvisited: HashSet<Op> = mergeable.iter().copied().collect();
    let mut pending: Vec<_> = mergeable.into_iter().rev().map(|function| (function, false)).collect();
    let mut order = Vec::new();
    while let Some((function, has_callees_done)) = pending.pop() {
        if has_callees_done {
            order.push(function);
        } else if unvisited.remove(&function) {
            pending.push((function, true));
            pending.extend(function.walk(ir).filter_map(|op| uses.callee_of(op)).map(|callee| (callee, false)));
        }
    }
    order
}

/// Writes a function as numbers, which are equal for two functions only if they are alike.
struct Describer<'a> {
    ir: &'a Ir,
    uses: &'a FunctionUses,
    class_of: &'a HashMap<Op, u32>,
    /// Values and blocks are numbered as they are first mentioned, by a use or by their definition.
    values: HashMap<Value, u32>,
    blocks: HashMap<Block, u32>,
    numbers: Vec<u32>,
}

/// What stands for the callee of a direct call.
enum CalleeMark {
    ByName,
    Itself,
    ByClass,
}

impl<'a> Describer<'a> {
    fn new(ir: &'a Ir, uses: &'a FunctionUses, class_of: &'a HashMap<Op, u32>) -> Self {
        Self { ir, uses, class_of, values: HashMap::new(), blocks: HashMap::new(), numbers: Vec::new() }
    }

    fn function(mut self, function: Op) -> Vec<u32> {
        let ir = self.ir;
        let entries = function.attributes(ir).entries(ir).iter().copied();
        let header = entries.filter(|entry| !matches!(entry.name().as_str(ir), "sym_name" | "sym_visibility"));
        // A call may need a location only if its callee has debug information.
        let has_debug_scope =
            function.location(ir).cast::<FusedLoc>(ir).is_some_and(|fused| fused.metadata(ir).is_some());
        let header = Attribute::word(Some(DictionaryAttr::new(ir, header).into()));
        self.numbers.extend([function.kind(ir).word(), header, has_debug_scope.into()]);
        self.regions(function);
        for op in Descendants::of_op(ir, function) {
            self.header(op, function);
            self.values(op.operands(ir));
            self.values(op.results(ir));
            self.numbers.push(op.successors(ir).len() as u32);
            op.successors(ir).for_each(|successor| self.block(successor));
            self.regions(op);
        }
        self.numbers
    }

    fn header(&mut self, op: Op, function: Op) {
        let ir = self.ir;
        self.numbers.extend([op.kind(ir).word(), Attribute::word(ir.op_record(op).1.attributes.map(Attribute::from))]);
        let start = self.numbers.len();
        self.numbers.extend(op.words(ir));
        let property = op.interface::<AnyCall>(ir).and_then(|call| callee_property(ir, call));
        let (property, mark, class) = match (property, self.uses.callee_of(op)) {
            (Some(property), Some(callee)) if callee == function => (property, CalleeMark::Itself, 0),
            (Some(property), Some(callee)) if let Some(&class) = self.class_of.get(&callee) => {
                (property, CalleeMark::ByClass, class)
            }
            _ => return self.numbers.push(CalleeMark::ByName as u32),
        };
        self.numbers[start + property] = class;
        self.numbers.extend([mark as u32, property as u32]);
    }

    fn values(&mut self, values: crate::Values<'_>) {
        self.numbers.push(values.len() as u32);
        for value in values {
            let fresh = self.values.len() as u32;
            self.numbers.extend([*self.values.entry(value).or_insert(fresh), value.ty(self.ir).0.word()]);
        }
    }

    fn block(&mut self, block: Block) {
        let fresh = self.blocks.len() as u32;
        self.numbers.push(*self.blocks.entry(block).or_insert(fresh));
    }

    /// The blocks of the op, with how many of the ops that follow are in each.
    fn regions(&mut self, op: Op) {
        let ir = self.ir;
        self.numbers.push(op.region_count(ir) as u32);
        for region in op.regions(ir) {
            self.numbers.push(region.blocks(ir).count() as u32);
            for block in region.blocks(ir) {
                self.block(block);
                self.values(block.arguments(ir));
                self.numbers.push(block.ops(ir).count() as u32);
            }
        }
    }
}
