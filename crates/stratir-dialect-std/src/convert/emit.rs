//! Short ways to write patterns, and to create the `llvm` ops that they all need.

use std::iter::once;

use stratir::OpKind;
use stratir::builtin::{DenseElementsAttr, IndexType, IntegerAttr, IntegerType, StringAttr, VectorType};
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::options::Settings;
use crate::func;
use crate::llvm::{self, GepIndex, IntPredicate, Linkage};

/// The values that replace an op's results.
pub(super) type Lowered = Result<Vec<Value>, NoMatch>;

/// Adds a pattern that is given the op's converted operands and result types.
pub(super) fn rule<T: OpHandle, F>(conversion: &mut Conversion, lower: F)
where
    F: Fn(&mut Converter<'_>, T, &[Value], &[Type]) -> Lowered + Send + Sync + 'static,
{
    rule_for_kind(
        conversion,
        OpKind::of::<T>(),
        std::any::type_name::<F>(),
        Box::new(move |rw, op, operands, types| {
            let op = op.expect_cast(rw);
            lower(rw, op, operands, types)
        }),
    );
}

/// As [`rule`], for an op that is taken from a table.
pub(super) fn rule_for<F>(conversion: &mut Conversion, kind: OpKind, lower: F)
where
    F: Fn(&mut Converter<'_>, Op, &[Value], &[Type]) -> Lowered + Send + Sync + 'static,
{
    rule_for_kind(conversion, kind, std::any::type_name::<F>(), Box::new(lower));
}

/// An array of the kinds of these op types.
macro_rules! kinds {
    ($($op:ty),*) => {
        [$(stratir::OpKind::of::<$op>()),*]
    };
}
pub(super) use kinds;

/// The name under which an attribute of a lowered op goes on the `llvm` op that replaces it.
pub(super) fn lowered_name(name: &str) -> &str {
    if name == "llvm.linkage" { "linkage" } else { name }
}

/// Refuses an op whose discardable attributes, which nothing has checked, would be wrong as properties of a `T`.
pub(super) fn check_attributes<T: OpHandle>(ir: &Ir, op: Op) -> Rewrite {
    let is_refused = op
        .discardable_attributes(ir)
        .iter()
        .any(|entry| OpKind::of::<T>().refuses_attribute(ir, lowered_name(entry.name().as_str(ir)), entry.value()));
    NoMatch::unless(!is_refused, "one of its attributes has the name of a property of the `llvm` op, but not its kind")
}

type Lower = dyn Fn(&mut Converter<'_>, Op, &[Value], &[Type]) -> Lowered + Send + Sync;

fn rule_for_kind(conversion: &mut Conversion, kind: OpKind, name: &'static str, lower: Box<Lower>) {
    conversion.add_for_kind(kind, name, move |op, rw| {
        let types = op.results(rw).types().map(|ty| rw.convert_type(ty)).collect::<Result<Vec<_>, _>>()?;
        let operands = op.operands(rw).to_vec().into_iter().map(|value| rw.value(value));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        let values = match super::rows::unroll(rw, op, &operands, &types) {
            Some(values) => values,
            None => lower(rw, op, &operands, &types)?,
        };
        rw.replace(op, values);
        Ok(())
    });
}

pub(super) fn int_type(context: &Context, width: u32) -> Type {
    IntegerType::signless(context, width).into()
}

pub(super) fn pointer_type(context: &Context) -> Type {
    llvm::PointerType::new(context, 0).into()
}

pub(super) fn void_type(context: &Context) -> Type {
    llvm::VoidType::new(context).into()
}

pub(super) fn struct_type(context: &Context, fields: &[Type]) -> Type {
    llvm::StructType::literal(context, fields.iter().copied(), false).into()
}

/// Integers of this width, in the shape of `ty`.
pub(super) fn ints_like(context: &Context, ty: Type, width: u32) -> Type {
    let element = int_type(context, width);
    ty.with_element(context, element).unwrap_or(element)
}

pub(super) fn width_of(context: &Context, ty: Type) -> u32 {
    ty.element_or_self(context).scalar_width(context).unwrap_or(64)
}

/// Refuses unless more blocks may be added to the op's region.
pub(super) fn may_branch(ir: &Ir, op: Op) -> Rewrite {
    let is_open = |parent: Op| !parent.has_trait::<SingleBlock>(ir) && !parent.has_trait::<NoTerminator>(ir);
    NoMatch::unless(op.parent_op(ir).is_some_and(is_open), "its region can have only one block")?;
    // The only block of an unregistered op may do without one.
    let last = op.block(ir).and_then(|block| block.last_op(ir));
    let may_end = |last: Op| last.has_trait::<Terminator>(ir) || !last.kind(ir).is_registered(ir);
    NoMatch::unless(last.is_some_and(may_end), "its block has no terminator")?;
    // Nor need its values be defined before they are used.
    let is_graph = op.parent_op(ir).is_some_and(|parent| !parent.kind(ir).is_registered(ir));
    let graph = op.parent_region(ir).filter(|_| is_graph).and_then(|region| region.single_block(ir));
    NoMatch::unless(graph.is_none_or(|block| is_in_order(ir, block)), "its block uses a value before defining it")
}

fn is_in_order(ir: &Ir, block: Block) -> bool {
    let in_block = |user: Op| once(user).chain(user.ancestors(ir)).find(|op| op.block(ir) == Some(block));
    block.ops(ir).all(|op| {
        let users = op.results(ir).flat_map(|result| result.users(ir));
        users.filter_map(in_block).all(|user| op.is_before_in_block(ir, user))
    })
}

/// The entry block of the function around an op.
pub(super) fn function_entry(ir: &Ir, op: Op) -> Option<Block> {
    let scope = op.ancestors(ir).find(|outer| outer.has_trait::<IsolatedFromAbove>(ir))?;
    scope.interface::<AnyFunction>(ir)?.body(ir).entry(ir)
}

pub(super) trait Emit<'a>: std::ops::DerefMut<Target = Rewriter<'a>> {
    /// The integer type that `index` becomes.
    fn index_type(&self) -> Type;

    fn state<T: OpHandle>(&self, operands: &[Value]) -> OpState {
        OpState::new(self, OpKind::of::<T>()).operands(operands.iter().copied())
    }

    /// Creates an op with one result.
    fn finish(&mut self, state: OpState, ty: Type) -> Value {
        let op = self.create(state.result_types([ty]));
        op.result_at(self, 0)
    }

    fn emit<T: OpHandle>(&mut self, operands: &[Value], ty: Type) -> Value {
        self.finish(self.state::<T>(operands), ty)
    }

    fn effect<T: OpHandle>(&mut self, operands: &[Value]) -> Op {
        let state = self.state::<T>(operands);
        self.create(state)
    }

    /// Creates an op whose result has the type of `rhs`.
    fn binary<T: OpHandle>(&mut self, lhs: Value, rhs: Value) -> Value {
        self.emit::<T>(&[lhs, rhs], rhs.ty(self))
    }

    fn result<B: Build<Op: Into<Op>>>(&mut self, builder: B) -> Value {
        let op: Op = self.create(builder).into();
        op.result_at(self, 0)
    }

    /// A number, in each lane if `ty` is a vector.
    fn splat(&mut self, ty: Type, number: Attribute) -> Value {
        let lanes = ty.is::<VectorType>(self).then(|| DenseElementsAttr::splat(self, ty, number).ok()).flatten();
        self.result(llvm::ConstantOp::build(lanes.map_or(number, Into::into), ty))
    }

    fn int(&mut self, ty: Type, number: i64) -> Value {
        self.splat(ty, IntegerAttr::from_i64(self, ty.element_or_self(self), number).into())
    }

    fn index(&mut self, number: i64) -> Value {
        self.int(self.index_type(), number)
    }

    fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.result(llvm::ICmpOp::build(predicate, lhs, rhs))
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.emit::<llvm::SelectOp>(&[condition, yes, no], yes.ty(self))
    }

    fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        match width_of(self, ty).cmp(&width_of(self, value.ty(self))) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Less => self.emit::<llvm::TruncOp>(&[value], ty),
            _ if is_signed => self.emit::<llvm::SExtOp>(&[value], ty),
            _ => self.emit::<llvm::ZExtOp>(&[value], ty),
        }
    }

    fn extract(&mut self, whole: Value, position: &[i64], ty: Type) -> Value {
        self.result(llvm::ExtractValueOp::build(whole, position.to_vec(), ty))
    }

    fn insert(&mut self, whole: Value, position: &[i64], part: Value) -> Value {
        self.result(llvm::InsertValueOp::build(whole, part, position.to_vec()))
    }

    fn aggregate(&mut self, ty: Type, parts: &[Value]) -> Value {
        let empty = self.emit::<llvm::PoisonOp>(&[], ty);
        (0..).zip(parts).fold(empty, |whole, (index, &part)| self.insert(whole, &[index], part))
    }

    /// The address `count` values of type `ty` after `base`.
    fn advance(&mut self, base: Value, ty: Type, count: impl Into<GepIndex>) -> Value {
        self.result(llvm::GepOp::with_indices(self, base, ty, [count.into()]))
    }

    /// The bytes that `count` values take up, on whatever the target turns out to be.
    fn size_of(&mut self, ty: Type, count: impl Into<GepIndex>, settings: Settings) -> Value {
        let null = self.emit::<llvm::ZeroOp>(&[], pointer_type(self));
        let end = self.advance(null, ty, count);
        self.emit::<llvm::PtrToIntOp>(&[end], settings.size_type(self))
    }

    fn alloca(&mut self, ty: Type, count: Value, alignment: Option<u64>) -> Value {
        self.result(llvm::AllocaOp::build(count, ty, pointer_type(self)).alignment(alignment))
    }

    /// Puts a value on the stack, and gives its address.
    fn spill(&mut self, value: Value) -> Value {
        let one = self.index(1);
        let slot = self.alloca(value.ty(self), one, None);
        self.effect::<llvm::StoreOp>(&[value, slot]);
        slot
    }

    fn copy_bytes<T: OpHandle>(&mut self, target: Value, source: Value, size: Value) {
        let state = self.state::<T>(&[target, source, size]);
        let state = state.attribute(self, "isVolatile", IntegerAttr::from_bool(self, false));
        self.create(state);
    }

    fn address_of(&mut self, name: StringAttr, ty: Type) -> Value {
        self.result(llvm::AddressOfOp::build(name, ty))
    }

    fn call(&mut self, name: StringAttr, arguments: &[Value], result: Option<Type>) -> Op {
        let call = self.create(llvm::CallOp::build(arguments.iter().copied()).result_type(result).callee(name));
        call.into()
    }

    /// Adds an empty block before `next`, and leaves the insertion point in it.
    fn block_before(&mut self, next: Block, types: &[Type]) -> Block {
        let region = next.region(self);
        let block = self.create_block(region, types.iter().copied());
        self.move_block(block, region, Some(next));
        block
    }

    /// Splits the block before `op`, and returns its two halves. New ops go to the end of the first.
    fn split_before(&mut self, op: Op) -> (Block, Block) {
        let head = op.block(self).expect("an op that is being lowered is in a block");
        let tail = self.split_block(InsertPoint::Before(op));
        self.at_end(head);
        (head, tail)
    }

    fn at_end(&mut self, block: Block) {
        self.set_insertion_point(InsertPoint::End(block));
    }

    fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.create(llvm::BrOp::build(target, arguments.iter().copied()));
    }

    fn branch(&mut self, condition: Value, yes: (Block, &[Value]), no: (Block, &[Value])) {
        self.create(llvm::CondBrOp::build(condition, yes.0, yes.1.iter().copied(), no.0, no.1.iter().copied()));
    }
}

impl<'a> Emit<'a> for Converter<'a> {
    fn index_type(&self) -> Type {
        self.convert_type(IndexType::new(self).into()).expect("`index` becomes one integer")
    }
}

/// Calls a function of the C library, which is declared if need be.
pub(super) fn call_library(
    rw: &mut Converter<'_>,
    user: impl Into<Op>,
    name: &str,
    arguments: &[Value],
    result: Option<Type>,
) -> Lowered {
    let (user, ir): (Op, &Ir) = (user.into(), rw);
    let (name, inputs) = (StringAttr::new(ir, name), arguments.iter().map(|value| value.ty(ir)));
    let signature = llvm::FunctionType::new(ir, result.unwrap_or_else(|| void_type(ir)), inputs, false);
    let Some(existing) = user.lookup_symbol(ir, name) else {
        rw.require_symbol(user, name, move |rewriter| {
            rewriter.create(llvm::FuncOp::build(name, signature));
        });
        return Ok(rw.call(name, arguments, result).results(rw).to_vec());
    };
    let address = match (existing.cast::<llvm::FuncOp>(ir), existing.cast::<func::FuncOp>(ir)) {
        (Some(function), _) if function.signature(ir) == signature => {
            return Ok(rw.call(name, arguments, result).results(rw).to_vec());
        }
        // The program declared it in its own way, such as `puts` with no result.
        (Some(_), _) => rw.address_of(name, pointer_type(rw)),
        // A later pass lowers this reference along with the function.
        (_, Some(function)) => {
            let reference = rw.result(func::ConstantOp::build(name, function.signature(rw)));
            rw.value(reference)?
        }
        _ => return NoMatch::because("the name of a C function that it needs is taken"),
    };
    let operands = [address].into_iter().chain(arguments.iter().copied());
    Ok(rw.create(llvm::CallOp::build(operands).result_type(result)).results(rw).to_vec())
}

/// Creates a global that holds `value`, or else zeros unless it is external.
pub(super) fn define_global(
    rewriter: &mut Rewriter<'_>,
    (name, ty, linkage): (StringAttr, Type, Linkage),
    value: Option<Attribute>,
    alignment: Option<u64>,
) -> llvm::GlobalOp {
    let global = rewriter.create(llvm::GlobalOp::build(name, ty, linkage).value(value).alignment(alignment));
    if value.is_none() && linkage != Linkage::External {
        fill_with_zeros(rewriter, global, ty);
    }
    global
}

pub(super) fn fill_with_zeros(rewriter: &mut Rewriter<'_>, global: llvm::GlobalOp, ty: Type) {
    rewriter.create_block(global.initializer(rewriter), []);
    let zero = rewriter.create(llvm::ZeroOp::build(ty));
    rewriter.create(llvm::ReturnOp::build().arg(zero.res(rewriter)));
}
