//! Custom calls: which are known, and those that the host supplies.

use stratir::builtin::{ArrayAttr, DenseElementsAttr, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir_dialect_std::support::require;

use super::Lowering;
use super::code::{Term, Terms};
use super::host::{Setting, is_declaration};
use super::lapack::Routine;
use crate::node::Node;
use crate::types::{ArrayType, Element, pick};
use crate::{CustomCallOp, OutputOperandAliasAttr};

/// The attribute of a module that lists the targets which the host supplies.
const ALLOWED: &str = "stratir.custom_calls";
/// What comes before a target in the name of its function. So no target stands for a function of the C library.
const PREFIX: &str = "stratir_custom_call_";
/// The targets that only say where or how their operands are to lie.
const ANNOTATIONS: [&str; 10] = [
    "Sharding",
    "LayoutConstraint",
    "annotate_device_placement",
    "MoveToHost",
    "MoveToDevice",
    "SPMDFullToShardShape",
    "SPMDShardToFullShape",
    "xla.sdy.FuncResultSharding",
    "xla.sdy.GlobalToLocalShape",
    "xla.sdy.LocalToGlobalShape",
];

/// Says that the host supplies the custom calls of these targets, so that [`lower_to_linalg`](crate::lower_to_linalg)
/// turns each into a call of the C function `stratir_custom_call_TARGET`. It adds them to the module's attribute
/// `stratir.custom_calls`.
pub fn allow_custom_calls<'a>(ir: &mut Ir, module: impl Into<Op>, targets: impl IntoIterator<Item = &'a str>) {
    let module = module.into();
    let mut all = allowed_in(module, ir).to_vec();
    all.extend(targets.into_iter().map(|target| Attribute::from(StringAttr::new(ir, target))));
    if !all.is_empty() {
        let list = ArrayAttr::new(ir, all);
        Rewriter::new(ir).set_attribute(module, ALLOWED, list);
    }
}

fn allowed_in(holder: Op, ir: &Ir) -> &[Attribute] {
    holder.attribute_as::<ArrayAttr>(ir, ALLOWED).map_or(&[], |list| list.items(ir))
}

pub(crate) fn is_from_host(call: CustomCallOp, ir: &Ir) -> bool {
    let target = Attribute::from(call.call_target_name(ir));
    call.ancestors(ir).any(|holder| allowed_in(holder, ir).contains(&target))
}

/// What a custom call means.
pub(super) enum Meaning {
    Annotation,
    /// Its results may hold anything.
    Allocation,
    /// Its first operand must be true, or else this is the error.
    Assertion(String),
    Lapack(Routine),
    Host(HostCall),
}

pub(super) struct HostCall {
    target: String,
    /// The dimensions of each operand as they lie in memory, from the outermost.
    operand_orders: Vec<Vec<usize>>,
    result_orders: Vec<Vec<usize>>,
    /// For each result, the operand that it starts as a copy of.
    aliases: Vec<Option<usize>>,
}

impl Meaning {
    /// Fails with what keeps the call from being lowered.
    pub(super) fn of(node: &Node, ir: &Ir) -> Result<Self, String> {
        let call = CustomCallOp::from_unchecked(node.op);
        let target = call.call_target_name(ir).as_str(ir);
        if is_from_host(call, ir) {
            return HostCall::new(target, node, ir).map(Self::Host);
        }
        match target {
            _ if ANNOTATIONS.contains(&target) => {
                require!(
                    node.operands == node.results,
                    "calls `{target}` for several devices, which is not supported"
                )?;
                Ok(Self::Annotation)
            }
            _ if target.starts_with("lapack_") => {
                let routine = Routine::of(target, node, ir).filter(|_| has_lapack_layouts(node, ir));
                let problem =
                    || format!("calls `{target}`, which is not supported with these types, layouts and settings");
                routine.map(Self::Lapack).ok_or_else(problem)
            }
            "AllocateBuffer" => Ok(Self::Allocation),
            "shape_assertion" if node.operands.first() == Some(&ArrayType::new(&[], Element::Bool)) => {
                require!(node.results.is_empty(), "calls `{target}`, which has no results")?;
                let message = call.attribute_as::<StringAttr>(ir, "error_message");
                Ok(Self::Assertion(message.map_or(target, |message| message.as_str(ir)).into()))
            }
            _ => Err(format!("calls `{target}`, which is not supported, and which the host was not said to supply")),
        }
    }
}

impl HostCall {
    fn new(target: &str, node: &Node, ir: &Ir) -> Result<Self, String> {
        let call = CustomCallOp::from_unchecked(node.op);
        let problem = |what: &str| format!("calls `{target}` with {what}");
        let callees = call.called_computations(ir).and_then(|list| list.cast::<ArrayAttr>(ir));
        if callees.is_some_and(|list| !list.items(ir).is_empty()) {
            return Err(problem("`called_computations`, which a host function cannot call"));
        } else if call
            .resolve_symbol(ir, SymbolRefAttr::flat(ir, format!("{PREFIX}{target}")))
            .is_some_and(|symbol| !is_declaration(symbol, ir))
        {
            return Err(problem(&format!("another symbol named `{PREFIX}{target}` in the module")));
        }
        let orders = |layouts, types| {
            memory_orders(layouts, types, ir).ok_or_else(|| problem("layouts that do not fit its types"))
        };
        let operand_orders = orders(call.operand_layouts(ir), &node.operands)?;
        let result_orders = orders(call.result_layouts(ir), &node.results)?;
        let aliases = aliases_of(node, ir).ok_or_else(|| problem("an alias that does not fit its types"))?;
        Ok(Self { target: target.into(), operand_orders, result_orders, aliases })
    }
}

/// A layout lists the dimensions from the innermost. With none, rows lie one after the other.
fn memory_orders(layouts: Option<Attribute>, types: &[ArrayType], ir: &Ir) -> Option<Vec<Vec<usize>>> {
    let Some(layouts) = layouts else { return Some(types.iter().map(|ty| (0..ty.rank()).collect()).collect()) };
    let layouts = Some(layouts.cast::<ArrayAttr>(ir)?.items(ir)).filter(|layouts| layouts.len() == types.len())?;
    let order = |(layout, ty): (&Attribute, &ArrayType)| {
        // An array of no elements, such as a token, lies alike in every order.
        if ty.is_empty() {
            return Some((0..ty.rank()).collect());
        }
        let layout = layout.cast::<DenseElementsAttr>(ir).filter(|layout| layout.count(ir) == ty.rank() as u64)?;
        let numbers = layout.ints(ir)?.take(ty.rank()).map(|number| usize::try_from(number.to_i64()?).ok());
        let mut order: Vec<_> = numbers.collect::<Option<_>>()?;
        order.reverse();
        (0..ty.rank()).all(|dimension| order.contains(&dimension)).then_some(order)
    };
    layouts.iter().zip(types).map(order).collect()
}

/// Whether the matrices, which have the highest rank, lie column after column. With no layouts they are taken to.
fn has_lapack_layouts(node: &Node, ir: &Ir) -> bool {
    let call = CustomCallOp::from_unchecked(node.op);
    let rank = node.results.iter().map(ArrayType::rank).max().unwrap_or(0);
    let is_expected = |(mut order, ty): (Vec<usize>, &ArrayType)| {
        if ty.rank() == rank && !ty.is_empty() {
            order.swap(rank - 2, rank - 1);
        }
        order.is_sorted()
    };
    [(call.operand_layouts(ir), &node.operands), (call.result_layouts(ir), &node.results)].into_iter().all(
        |(layouts, types)| {
            layouts.is_none()
                || memory_orders(layouts, types, ir)
                    .is_some_and(|orders| orders.into_iter().zip(types).all(is_expected))
        },
    )
}

fn aliases_of(node: &Node, ir: &Ir) -> Option<Vec<Option<usize>>> {
    let mut aliases = vec![None; node.results.len()];
    let Some(list) = CustomCallOp::from_unchecked(node.op).output_operand_aliases(ir) else { return Some(aliases) };
    for alias in list.cast::<ArrayAttr>(ir)?.items(ir) {
        let alias =
            alias.cast::<OutputOperandAliasAttr>(ir).filter(|alias| alias.operand_tuple_indices(ir).is_empty())?;
        let result = usize::try_from(alias.output_tuple_indices(ir).first().copied().unwrap_or(0)).ok()?;
        let operand = usize::try_from(alias.operand_index(ir)).ok()?;
        (node.operands.get(operand)? == node.results.get(result)?).then(|| aliases[result] = Some(operand))?;
    }
    Some(aliases)
}

impl<'e> Lowering<'e> {
    pub(super) fn custom_call(&self, node: &Node, operands: &[Term<'e>]) -> Terms<'e> {
        let code = self.code;
        match code.edit(|ir| Meaning::of(node, ir)).expect("the call was not refused") {
            Meaning::Annotation => operands.to_vec(),
            Meaning::Allocation => node.results.iter().map(|ty| code.zeros(ty)).collect(),
            Meaning::Assertion(message) => {
                code.assert(operands[0], &message);
                Vec::new()
            }
            Meaning::Lapack(routine) => self.lapack(node.op, routine, operands, &node.results),
            Meaning::Host(call) => self.host_call(node, &call, operands),
        }
    }

    fn host_call(&self, node: &Node, call: &HostCall, operands: &[Term<'e>]) -> Terms<'e> {
        let (code, target) = (self.code, &call.target);
        let inputs: Vec<_> =
            operands.iter().zip(&call.operand_orders).map(|(operand, order)| operand.transposed(order)).collect();
        let first_output = |at: usize| {
            let (ty, order) = (&node.results[at], &call.result_orders[at]);
            match call.aliases[at] {
                Some(operand) => operands[operand].transposed(order),
                None => code.zeros(&ArrayType::new(&pick(&ty.shape, order), ty.element)),
            }
        };
        let outputs: Vec<_> = (0..node.results.len()).map(first_output).collect();
        let settings = code.edit(|ir| Setting::all_of(node.op, ir));
        let check = |status: Term<'e>| code.assert(status.equals(0), &format!("the custom call `{target}` failed"));
        let filled = code.call_host(node.op, &format!("{PREFIX}{target}"), [&inputs, &outputs], &settings, check);
        let restored = |(output, order): (Term<'e>, &Vec<usize>)| {
            let mut inverse: Vec<_> = (0..order.len()).collect();
            inverse.sort_by_key(|&at| order[at]);
            output.transposed(&inverse)
        };
        filled.into_iter().zip(&call.result_orders).map(restored).collect()
    }
}
