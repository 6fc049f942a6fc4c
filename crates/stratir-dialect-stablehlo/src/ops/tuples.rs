//! Tuples and tokens.

use stratir::builtin::TupleType;
use stratir::prelude::*;
use stratir_dialect_std::support::require;

use crate::syntax::forms;

/// `!stablehlo.token`: what an op with effects takes and gives, so that it keeps its place among others.
#[ty("stablehlo.token")]
pub struct TokenType;

define! {
    register_ops [traits(Pure, ContextFree), implements(Verify), format = custom]
    /// Groups values.
    TupleOp "stablehlo.tuple", |_| Ok(()), forms::TUPLE => {
        /// The members.
        inputs: Vec<Operand>,
        /// The tuple.
        result: OpResult<TupleType>,
    }
    /// One member of a tuple.
    GetTupleElementOp "stablehlo.get_tuple_element", |_| Ok(()), forms::MEMBER => {
        /// The tuple.
        input: Operand<TupleType>,
        /// Which member.
        index: Property<i32>,
        /// That member.
        result: OpResult,
    }
    /// A token that follows all of these.
    AfterAllOp "stablehlo.after_all", |_| Ok(()), forms::SAME_OR_NONE => {
        /// The tokens.
        inputs: Vec<Operand<TokenType>>,
        /// The new token.
        result: OpResult<TokenType>,
    }
    /// A token that follows none.
    CreateTokenOp "stablehlo.create_token", |_| Ok(()), forms::SAME_OR_NONE => {
        /// The token.
        result: OpResult<TokenType>,
    }
}

/// Checks the types of an op that makes or opens a tuple. Any other passes.
pub(crate) fn check_members(op: Op, ir: &Ir) -> Result<(), String> {
    let members = |tuple: Value| tuple.ty_as::<TupleType>(ir).types(ir);
    if let Some(tuple) = op.cast::<TupleOp>(ir) {
        let agree = op.operands(ir).types().eq(members(tuple.result(ir)).iter().copied());
        require!(agree, "needs a result that is the tuple of its operands' types")
    } else if let Some(member) = op.cast::<GetTupleElementOp>(ir) {
        let ty = usize::try_from(member.index(ir)).ok().and_then(|at| members(member.input(ir)).get(at));
        require!(ty == Some(&member.result(ir).ty(ir)), "needs the index and the type of a member of its operand")
    } else {
        Ok(())
    }
}

pub(crate) fn register(registry: &mut Registry<'_>) {
    register!(registry, [TokenType]);
    register_ops(registry);
}
