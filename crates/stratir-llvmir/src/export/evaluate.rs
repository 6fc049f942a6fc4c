//! Turns ops on constants into constants. An initializer must come down to one, and LLVM has few constant expressions.

use std::cmp::Ordering;

use stratir::num::{Float, Int};
use stratir::prelude::*;
use stratir_dialects::llvm::{self, FloatPredicate, GepOp, IntPredicate};

use super::body::{Slot, Typed, block_label};
use super::constants::{Constant, ConstantId, Form, Position};
use super::instructions::Folding;
use super::types::{lanes, member_count};
use super::writer::{Writer, global};

/// The most members of a constant that is built inside a function, where it is written again at each use.
const MOST_MEMBERS: u64 = 1024;
/// The most lanes that are computed one by one.
const MOST_LANES: u64 = 1 << 12;

const CAST_EXPRESSIONS: [&str; 5] = ["trunc", "ptrtoint", "inttoptr", "bitcast", "addrspacecast"];
const BINARY_EXPRESSIONS: [&str; 3] = ["add", "sub", "xor"];

fn mnemonic(op: Op, ir: &Ir) -> &str {
    op.name(ir).trim_start_matches("llvm.")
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
            Folding::Insertion => {
                let (base, member) = (self.body.constant(op.operand(ir, 0))?, self.body.constant(op.operand(ir, 1))?);
                let position: Position = match op.cast::<llvm::InsertValueOp>(ir) {
                    Some(insert) => insert.position(ir).iter().map(|&index| index as u64).collect(),
                    None => [self.lane(op.operand(ir, 2), ty)?].into_iter().collect(),
                };
                match &self.constants[base].form {
                    _ if position.is_empty() => return Some(member),
                    Form::Expression(_) => return None,
                    _ => Form::Insert { base, position, member },
                }
            }
        };
        Some(self.keep(Constant { ty, form }))
    }

    /// The value of an index into a vector of fixed length, if it is constant and in range.
    fn lane(&self, index: Value, vector: Type) -> Option<u64> {
        let index = self.bits(self.body.constant(index)?)?.to_u64()?;
        lanes(vector, self.ir).filter(|&(count, is_scalable)| index < count && !is_scalable).map(|_| index)
    }

    fn bits(&self, id: ConstantId) -> Option<Int> {
        match &self.constants[id].form {
            Form::Bits(bits) => Some(bits.clone()),
            Form::Zero => self.constants[id].ty.scalar_width(self.ir).map(Int::zero),
            _ => None,
        }
    }

    /// Evaluates an op whose operands are constants.
    fn compute(&mut self, op: Op) -> Option<ConstantId> {
        let (ir, name, ty) = (self.ir, mnemonic(op, self.ir), op.result_at(self.ir, 0).ty(self.ir));
        let operands = op.operands(ir).map(|value| self.body.constant(value)).collect::<Option<Vec<_>>>()?;
        if let Some(extract) = op.cast::<llvm::ExtractValueOp>(ir) {
            return Some(extract.position(ir).iter().fold(operands[0], |id, &index| self.member(id, index as u64)));
        } else if let Some(extract) = op.cast::<llvm::ExtractElementOp>(ir) {
            let lane = self.lane(extract.position(ir), extract.vector(ir).ty(ir))?;
            return Some(self.member(operands[0], lane));
        } else if let Some(shuffle) = op.cast::<llvm::ShuffleVectorOp>(ir) {
            let (mask, count) = (shuffle.mask(ir), member_count(shuffle.first(ir).ty(ir), ir)?);
            return self.by_lane(ty, |this, lane| match u64::try_from(mask[lane as usize]) {
                Ok(from) => Some(this.member(*operands.get((from / count) as usize)?, from % count)),
                Err(_) => Some(this.keep(Constant { ty: ty.element_or_self(ir), form: Form::Poison })),
            });
        }
        let is_vector = |this: &Self, id: ConstantId| lanes(this.constants[id].ty, ir).is_some();
        let computed = match lanes(ty, ir) {
            _ if name == "bitcast" && (lanes(ty, ir).is_some() || is_vector(self, operands[0])) => None,
            Some(_) => self.by_lane(ty, |this, lane| {
                let scalars = operands.iter().map(|&id| if is_vector(this, id) { this.member(id, lane) } else { id });
                let scalars: Vec<_> = scalars.collect();
                this.scalar(op, &scalars, ty.element_or_self(ir))
            }),
            None => self.scalar(op, &operands, ty),
        };
        let is_expression = CAST_EXPRESSIONS.contains(&name) || BINARY_EXPRESSIONS.contains(&name);
        computed.or_else(|| is_expression.then(|| self.keep(Constant { ty, form: Form::Expression(op) })))
    }

    fn by_lane(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, u64) -> Option<ConstantId>) -> Option<ConstantId> {
        let (count, _) = lanes(ty, self.ir).filter(|&(count, is_scalable)| count <= MOST_LANES && !is_scalable)?;
        (0..count).try_fold(self.keep(Constant { ty, form: Form::Poison }), |base, index| {
            let form = Form::Insert { base, position: [index].into_iter().collect(), member: lane(self, index)? };
            Some(self.keep(Constant { ty, form }))
        })
    }

    fn scalar(&mut self, op: Op, operands: &[ConstantId], ty: Type) -> Option<ConstantId> {
        let (ir, name) = (self.ir, mnemonic(op, self.ir));
        if let ("select", &[condition, yes, no]) = (name, operands) {
            return Some(if self.bits(condition)?.is_zero() { no } else { yes });
        }
        let numbers = operands.iter().map(|&id| self.bits(id)).collect::<Option<Vec<_>>>()?;
        let (width, format) = (ty.scalar_width(ir)?, ty.float_format(ir));
        let from = self.constants[*operands.first()?].ty.float_format(ir);
        let float = |bits: &Int| Some(Float::from_bits(from?, bits.to_u128()?));
        let bits = |float: Float| Some(Int::from_u128(width, float.bits()));
        let amount = |bits: &Int| bits.to_u64().filter(|&amount| amount < width.into()).map(|amount| amount as u32);
        // Nothing stands for poison.
        let result = match (name, &numbers[..]) {
            ("bitcast" | "freeze" | "trunc" | "zext", [a]) => Some(a.zext_or_trunc(width)),
            ("sext", [a]) => Some(a.sext_or_trunc(width)),
            ("sitofp" | "uitofp", [a]) => bits(Float::from_int(format?, a, name == "sitofp")),
            ("fptosi" | "fptoui", [a]) => float(a)?.to_int(width, name == "fptosi"),
            ("fpext" | "fptrunc", [a]) => bits(float(a)?.convert(format?).0),
            ("fneg", [a]) => bits(float(a)?.neg()),
            ("add", [a, b]) => Some(a.wrapping_add(b)),
            ("sub", [a, b]) => Some(a.wrapping_sub(b)),
            ("mul", [a, b]) => Some(a.wrapping_mul(b)),
            ("udiv", [a, b]) => a.udiv(b),
            ("sdiv", [a, b]) => a.sdiv(b),
            ("urem", [a, b]) => a.urem(b),
            ("srem", [a, b]) => a.srem(b),
            ("and", [a, b]) => Some(a & b),
            ("or", [a, b]) => Some(a | b),
            ("xor", [a, b]) => Some(a ^ b),
            ("shl", [a, b]) => amount(b).map(|amount| a.shl(amount)),
            ("lshr", [a, b]) => amount(b).map(|amount| a.lshr(amount)),
            ("ashr", [a, b]) => amount(b).map(|amount| a.ashr(amount)),
            ("fadd", [a, b]) => bits(float(a)?.add(float(b)?)),
            ("fsub", [a, b]) => bits(float(a)?.sub(float(b)?)),
            ("fmul", [a, b]) => bits(float(a)?.mul(float(b)?)),
            ("fdiv", [a, b]) => bits(float(a)?.div(float(b)?)),
            ("frem", [a, b]) => bits(float(a)?.rem(float(b)?)),
            ("icmp", [a, b]) => {
                Some(Int::from_bool(compare_integers(op.cast::<llvm::ICmpOp>(ir)?.predicate(ir), a, b)))
            }
            ("fcmp", [a, b]) => {
                let predicate = op.cast::<llvm::FCmpOp>(ir)?.predicate(ir);
                Some(Int::from_bool(compare_floats(predicate, float(a)?.compare(float(b)?))))
            }
            _ => return None,
        };
        Some(self.keep(Constant { ty, form: result.map_or(Form::Poison, Form::Bits) }))
    }

    /// Writes the op of a [`Form::Expression`].
    pub(super) fn expression(&mut self, op: Op) {
        let (ir, name) = (self.ir, mnemonic(op, self.ir));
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
            emit!(self, name, " (");
            self.list(op.operands(ir), |this, operand| emit!(this, Typed(operand)));
            if CAST_EXPRESSIONS.contains(&name) {
                emit!(self, " to ", op.result_at(ir, 0).ty(ir));
            }
            emit!(self, ")");
        }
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

fn compare_integers(predicate: IntPredicate, a: &Int, b: &Int) -> bool {
    let name = predicate.keyword();
    let order = if name.starts_with('s') { a.cmp_signed(b) } else { a.cmp_unsigned(b) };
    relation_holds(&name[name.len() - 2..], order)
}

fn compare_floats(predicate: FloatPredicate, order: Option<Ordering>) -> bool {
    match (predicate, order) {
        (FloatPredicate::True | FloatPredicate::False, _) => predicate == FloatPredicate::True,
        (_, None) => predicate.keyword().starts_with('u'),
        (FloatPredicate::Ord | FloatPredicate::Uno, _) => predicate == FloatPredicate::Ord,
        (_, Some(order)) => relation_holds(&predicate.keyword()[1..], order),
    }
}

fn relation_holds(relation: &str, order: Ordering) -> bool {
    match order {
        Ordering::Less => matches!(relation, "lt" | "le" | "ne"),
        Ordering::Equal => matches!(relation, "eq" | "le" | "ge"),
        Ordering::Greater => matches!(relation, "gt" | "ge" | "ne"),
    }
}
