//! Turns ops on constants into constants. An initializer must come down to one, and LLVM has few constant expressions.

use smallvec::SmallVec;
use stratir::OpKind;
use stratir::num::Int;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, ConstantStore, GepOp};

use super::body::{Slot, Typed, block_label};
use super::constants::{Constant, ConstantId, Form};
use super::instructions::Folding;
use super::types::member_count;
use super::writer::{Writer, global};

/// The most members of a constant that is built inside a function, where it is written again at each use.
const MOST_MEMBERS: u64 = 1024;

/// The keyword of an op for which LLVM has a constant expression.
fn expression_keyword(op: Op, ir: &Ir) -> Option<&'static str> {
    let keywords = [
        (OpKind::of::<llvm::TruncOp>(), "trunc"),
        (OpKind::of::<llvm::PtrToIntOp>(), "ptrtoint"),
        (OpKind::of::<llvm::IntToPtrOp>(), "inttoptr"),
        (OpKind::of::<llvm::BitcastOp>(), "bitcast"),
        (OpKind::of::<llvm::AddrSpaceCastOp>(), "addrspacecast"),
        (OpKind::of::<llvm::AddOp>(), "add"),
        (OpKind::of::<llvm::SubOp>(), "sub"),
        (OpKind::of::<llvm::XorOp>(), "xor"),
    ];
    keywords.into_iter().find(|&(kind, _)| kind == op.kind(ir)).map(|(_, keyword)| keyword)
}

fn is_identity(cast: Op, ir: &Ir) -> bool {
    cast.operand(ir, 0).ty(ir) == cast.result_at(ir, 0).ty(ir)
}

impl<'a> Writer<'a> {
    /// The constant that an initializer returns.
    pub(super) fn initializer(&mut self, block: Block) -> Result<Option<Constant<'a>>> {
        let ir = self.ir;
        for op in block.ops(ir) {
            if op.is::<llvm::ReturnOp>(ir) {
                let returned = op.operands(ir).next().and_then(|value| self.body.constant(value));
                return Ok(returned.map(|id| self.constants[id].clone()));
            }
            let rule = self.shared.rules.get(&op.kind(ir)).filter(|_| op.results(ir).len() == 1);
            match rule.and_then(|rule| self.fold(op, rule.folding).or_else(|| self.compute(op))) {
                Some(id) => {
                    self.body.bind(op.result_at(ir, 0), self.constants[id].ty, Slot::Constant { id, weight: 0 })
                }
                None => self.refuse("it is in an initializer, but LLVM has no constant for its result"),
            }
            self.check(op)?;
        }
        Ok(None)
    }

    /// Where an op inside a function is just a way to spell a small constant, that constant.
    pub(super) fn fold_in_function(&mut self, op: Op, folding: Folding) -> Option<Slot> {
        let ir = self.ir;
        let weight = match folding {
            Folding::Never => return None,
            Folding::Leaf(_) => 0,
            Folding::Cast if is_identity(op, ir) => return self.body.slot(op.operand(ir, 0)),
            Folding::Expression | Folding::Cast => 1 + self.body.weight(op.operands(ir))? + MOST_MEMBERS / 8,
            Folding::Insertion => {
                let own = 1 + self.body.weight(op.operands(ir))?;
                // Every member that is not replaced is written too.
                small_size(op.result_at(ir, 0).ty(ir), ir, MOST_MEMBERS).map(|_| own)?
            }
        };
        (weight <= MOST_MEMBERS).then(|| Some(Slot::Constant { id: self.fold(op, folding)?, weight }))?
    }

    fn fold(&mut self, op: Op, folding: Folding) -> Option<ConstantId> {
        let (ir, ty) = (self.ir, op.result_at(self.ir, 0).ty(self.ir));
        let form = match folding {
            Folding::Never => return None,
            Folding::Leaf(form) => form(self, op, ty),
            Folding::Cast if is_identity(op, ir) => return self.body.constant(op.operand(ir, 0)),
            Folding::Cast if op.is::<llvm::BitcastOp>(ir) => return self.compute(op),
            Folding::Expression | Folding::Cast => self.body.weight(op.operands(ir)).map(|_| Form::Expression(op))?,
            Folding::Insertion => return self.compute(op),
        };
        Some(self.keep(Constant { ty, form }))
    }

    /// Evaluates an op whose operands are constants, or else leaves it to LLVM as a constant expression.
    fn compute(&mut self, op: Op) -> Option<ConstantId> {
        let (ir, ty) = (self.ir, op.result_at(self.ir, 0).ty(self.ir));
        let operands = op.operands(ir).map(|value| self.body.constant(value)).collect::<Option<SmallVec<[_; 3]>>>()?;
        llvm::evaluate_op(ir, op, &operands, self)
            .or_else(|| expression_keyword(op, ir).map(|_| self.keep(Constant { ty, form: Form::Expression(op) })))
    }

    /// Writes the op of a [`Form::Expression`].
    pub(super) fn expression(&mut self, op: Op) {
        let ir = self.ir;
        if let Some(gep) = op.cast::<GepOp>(ir) {
            self.element_pointer(gep, "(");
            emit!(self, ")");
        } else if let Some(equivalent) = op.cast::<llvm::DsoLocalEquivalentOp>(ir) {
            emit!(self, "dso_local_equivalent ", global(equivalent.function_name(ir)));
        } else if let Some(address) = op.cast::<llvm::BlockAddressOp>(ir).map(|address| address.block_addr(ir)) {
            let function = address.function(ir).root(ir);
            let tag = op.lookup_symbol(ir, function).and_then(|function| function.cast::<llvm::FuncOp>(ir));
            let block = tag.and_then(|function| function.find_block_tag(ir, address.tag(ir))?.block(ir));
            match block.filter(|block| !block.is_entry(ir)).and_then(|block| block_label(block, ir)) {
                Some(label) => emit!(self, "blockaddress(", global(function), ", %", label, ")"),
                None => self.refuse("LLVM can take the address only of a block that is not a function's first"),
            }
        } else {
            emit!(self, expression_keyword(op, ir), " (");
            self.list(op.operands(ir), |this, operand| emit!(this, Typed(operand)));
            let is_cast = op.operands(ir).len() == 1;
            if is_cast {
                emit!(self, " to ", op.result_at(ir, 0).ty(ir));
            }
            emit!(self, ")");
        }
    }
}

impl ConstantStore for Writer<'_> {
    type Constant = ConstantId;

    fn known_bits(&self, scalar: ConstantId) -> Option<Int> {
        match &self.constants[scalar].form {
            Form::Bits(bits) => Some(bits.clone()),
            Form::Zero => self.constants[scalar].ty.scalar_width(self.ir).map(Int::zero),
            _ => None,
        }
    }

    fn number(&mut self, ty: Type, bits: Int) -> ConstantId {
        self.keep(Constant { ty, form: Form::Bits(bits) })
    }

    fn poison(&mut self, ty: Type) -> ConstantId {
        self.keep(Constant { ty, form: Form::Poison })
    }

    fn extract(&mut self, aggregate: ConstantId, index: u64) -> Option<ConstantId> {
        let has_members = !matches!(self.constants[aggregate].form, Form::Expression(_));
        has_members.then(|| self.member(aggregate, index))
    }

    fn insert(&mut self, base: ConstantId, position: &[u64], member: ConstantId) -> Option<ConstantId> {
        let has_members = !matches!(self.constants[base].form, Form::Expression(_));
        let form = Form::Insert { base, position: position.into(), member };
        has_members.then(|| self.keep(Constant { ty: self.constants[base].ty, form }))
    }

    /// An expression stands for a whole op, never for one lane, so [`Writer::compute`] makes it.
    fn symbolic(&mut self, _: Op, _: &[ConstantId], _: Type) -> Option<ConstantId> {
        None
    }
}

/// How many members a type has at all depths, unless that is more than `most`.
fn small_size(ty: Type, context: &Context, most: u64) -> Option<u64> {
    let Some(count) = member_count(ty, context) else { return Some(0) };
    let left = most.checked_sub(count)?;
    let inner = match ty.cast::<llvm::StructType>(context) {
        Some(structure) => (structure.fields(context).iter())
            .try_fold(0, |sum, &field| Some(sum + stratir::with_stack(|| small_size(field, context, left - sum))?))?,
        None if count == 0 => 0,
        None => {
            count
                * stratir::with_stack(|| small_size(super::types::member_type(ty, 0, context), context, left / count))?
        }
    };
    Some(count + inner)
}
