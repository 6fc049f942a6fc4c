//! The kinds of op that bufferization tells apart, and what each does with its operands.

use stratir::builtin::FunctionType;
use stratir::prelude::*;
use stratir_dialect_std::func::CallIndirectOp;

use super::OneShotBufferize;
use super::contract::Contracts;
use crate::bufferization::flow::repeats;
use crate::bufferization::interface::{default_result, default_sharing, default_usage};
use crate::bufferization::{AnyBufferize, Usage};
use crate::interfaces::AnyDestinationStyle;

pub(super) fn is_tensor(context: &Context, ty: Type) -> bool {
    AnyTensor::accepts(ty, context)
}

/// Whether it is a tensor, or a function that takes or returns one.
pub(super) fn holds_tensors(context: &Context, ty: Type) -> bool {
    is_tensor(context, ty)
        || ty.cast::<FunctionType>(context).is_some_and(|function| {
            let mut types = function.inputs(context).iter().chain(function.results(context));
            types.any(|&each| stratir::with_stack(|| holds_tensors(context, each)))
        })
}

/// Whether an op defines a value that [holds tensors](holds_tensors).
pub(super) fn mentions_tensors(ir: &Ir, op: Op) -> bool {
    let arguments = op.regions(ir).flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
    op.results(ir).chain(arguments).any(|value| holds_tensors(ir, value.ty(ir)))
}

/// The index and the value of each tensor in a list.
pub(super) fn tensors<'a>(ir: &'a Ir, values: Values<'a>) -> impl Iterator<Item = (usize, Value)> + 'a {
    values.enumerate().filter(move |(_, value)| is_tensor(ir, value.ty(ir)))
}

#[derive(Clone, Copy)]
pub(super) enum Behaviour {
    /// It neither takes nor gives a tensor.
    Unconcerned,
    Described(AnyBufferize),
    Destinations,
    /// A call of this function, or else of a value.
    Call(AnyCall, Option<Op>),
    /// It runs at most one of its regions, once.
    Choice(AnyRegionBranch),
    Loop(AnyRegionBranch),
    Branch(AnyBranch),
    /// It leaves a region of a choice or of a loop.
    Exit,
    Return,
    /// It stays on tensors.
    Unknown,
}

impl Behaviour {
    pub(super) fn of(ir: &Ir, op: Op, contracts: &Contracts, options: &OneShotBufferize) -> Result<Self> {
        let is_concerned = op.operands(ir).types().chain(op.results(ir).types()).any(|ty| is_tensor(ir, ty));
        if let Some(described) = op.interface::<AnyBufferize>(ir).filter(|_| is_concerned) {
            return Ok(Self::Described(described));
        } else if let Some(holder) = op.interface::<AnyRegionBranch>(ir) {
            return Ok(if repeats(ir, holder) { Self::Loop(holder) } else { Self::Choice(holder) });
        } else if !is_concerned {
            return Ok(Self::Unconcerned);
        } else if op.interface::<AnyDestinationStyle>(ir).is_some() {
            return Ok(Self::Destinations);
        } else if let Some(branch) = op.interface::<AnyBranch>(ir) {
            return Ok(Self::Branch(branch));
        } else if let Some(call) = op.interface::<AnyCall>(ir) {
            let callee = call.resolve(ir).filter(|callee| contracts.contains_key(callee));
            if callee.is_some() || options.boundary.is_some() && op.is::<CallIndirectOp>(ir) {
                return Ok(Self::Call(call, callee));
            }
        }
        let parent = op.parent_op(ir).filter(|_| op.exit_range(ir).is_some());
        if parent.is_some_and(|parent| contracts.contains_key(&parent)) {
            return Ok(Self::Return);
        } else if parent.is_some_and(|parent| parent.interface::<AnyRegionBranch>(ir).is_some()) {
            return Ok(Self::Exit);
        }
        let is_boundary = op.interface::<AnyCall>(ir).is_some()
            || parent.is_some_and(|parent| parent.interface::<AnyFunction>(ir).is_some());
        if options.allows_unknown_ops || is_boundary && options.boundary.is_none() {
            return Ok(Self::Unknown);
        }
        let advice = match op.has_trait::<Elementwise>(ir) {
            true => "`convert-elementwise-to-linalg` must come first",
            false => "it implements neither `Bufferize` nor `DestinationStyle`",
        };
        Err(op.error(ir, format_args!("cannot be bufferized: {advice}")))
    }

    pub(super) fn usage(self, ir: &Ir, op: Op, operand: usize, contracts: &Contracts) -> Usage {
        match self {
            Self::Described(described) => described.usage(ir, operand),
            Self::Destinations => default_usage(op, ir, operand),
            Self::Loop(holder) if holder.entry_operands(ir).contains(&operand) => Usage::Update,
            Self::Call(call, Some(callee)) if contracts[&callee].writes[operand - call.argument_operands(ir).start] => {
                Usage::Update
            }
            Self::Call(..) if self.result_in(ir, op, operand, contracts).is_some() => Usage::Alias,
            _ => Usage::Read,
        }
    }

    /// The result that lies in the buffer of an operand which it views or writes.
    pub(super) fn result_in(self, ir: &Ir, op: Op, operand: usize, contracts: &Contracts) -> Option<usize> {
        match self {
            Self::Described(described) => described.result_in(ir, operand),
            Self::Destinations => default_result(op, ir, operand),
            Self::Call(call, Some(callee)) => {
                let argument = operand - call.argument_operands(ir).start;
                contracts[&callee].returned_arguments.iter().position(|&returned| returned == Some(argument))
            }
            _ => None,
        }
    }

    pub(super) fn may_share(self, ir: &Ir, op: Op, read: usize, written: usize) -> bool {
        match self {
            Self::Described(described) => described.may_share(ir, read, written),
            Self::Destinations => default_sharing(op, ir, read, written),
            _ => false,
        }
    }
}
