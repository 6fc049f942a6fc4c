//! The emitter of the lowered code: its values, and its loops and branches.

use std::cell::RefCell;

use stratir::OpKind;
use stratir::builtin::RankedTensorType;
use stratir::prelude::*;

use crate::types::{ArrayType, Element};

/// Hides the lifetimes of a rewriter, so that a term needs only one.
pub(super) trait Shared {
    fn lend(&self, work: &mut dyn FnMut(&mut Rewriter<'_>));
}

impl Shared for RefCell<&mut Rewriter<'_>> {
    fn lend(&self, work: &mut dyn FnMut(&mut Rewriter<'_>)) {
        work(&mut self.borrow_mut());
    }
}

#[derive(Clone, Copy)]
pub(super) struct Code<'e>(&'e dyn Shared);

/// A lowered value: a scalar, or a tensor with at least one dimension.
#[derive(Clone, Copy)]
pub(super) struct Term<'e> {
    pub(super) code: Code<'e>,
    pub(super) value: Value,
    pub(super) element: Element,
}

pub(super) type Terms<'e> = Vec<Term<'e>>;

pub(super) fn lowered_tensor(ty: &ArrayType, context: &Context) -> Type {
    RankedTensorType::new(context, ty.shape.clone(), ty.element.lowered(context), None).into()
}

pub(super) fn types_of(terms: &[Term<'_>]) -> Vec<ArrayType> {
    terms.iter().map(|term| ArrayType { shape: term.shape(), element: term.element }).collect()
}

impl<'e> Code<'e> {
    pub(super) fn new(rewriter: &'e dyn Shared) -> Self {
        Self(rewriter)
    }

    /// `work` may not use the emitter itself.
    pub(super) fn edit<R>(self, work: impl FnOnce(&mut Rewriter<'_>) -> R) -> R {
        let (mut work, mut result) = (Some(work), None);
        self.0.lend(&mut |rewriter| result = work.take().map(|work| work(rewriter)));
        result.expect("the rewriter is lent once")
    }

    pub(super) fn place(self) -> InsertPoint {
        self.edit(|rewriter| rewriter.insertion_point()).expect("code is emitted in a block")
    }

    pub(super) fn go_to(self, point: InsertPoint) {
        self.edit(|rewriter| _ = rewriter.set_insertion_point(point));
    }

    pub(super) fn term(self, value: Value, element: Element) -> Term<'e> {
        Term { code: self, value, element }
    }

    fn lowered_types(self, types: &[ArrayType]) -> Vec<Type> {
        let lowered =
            |ty: &ArrayType, ir: &Ir| if ty.rank() == 0 { ty.element.lowered(ir) } else { lowered_tensor(ty, ir) };
        self.edit(|ir| types.iter().map(|ty| lowered(ty, ir)).collect())
    }

    /// Creates an op by its name, and gives it with its results.
    pub(super) fn create(
        self,
        name: &str,
        operands: &[Term<'e>],
        results: &[ArrayType],
        finish: &dyn Fn(OpState, &Context) -> OpState,
    ) -> (Op, Terms<'e>) {
        let types = self.lowered_types(results);
        self.edit(|rewriter| {
            let kind = OpKind::lookup(rewriter, name).expect("the dialect registers those that it lowers to");
            let state =
                OpState::new(rewriter, kind).operands(operands.iter().map(|term| term.value)).result_types(types);
            let op = rewriter.create(finish(state, rewriter));
            (op, op.results(rewriter).zip(results).map(|(value, ty)| self.term(value, ty.element)).collect())
        })
    }

    /// Creates an op with one scalar result.
    pub(super) fn scalar(self, name: &str, operands: &[Term<'e>], element: Element) -> Term<'e> {
        self.create(name, operands, &[ArrayType::new(&[], element)], &|state, _| state).1[0]
    }

    /// Gives a region a block, which ends in an op of this name on what `body` returns.
    fn fill(
        self,
        op: Op,
        region: usize,
        arguments: &[ArrayType],
        end: &str,
        body: impl FnOnce(&[Term<'e>]) -> Terms<'e>,
    ) {
        let (outside, types) = (self.place(), self.lowered_types(arguments));
        let terms: Vec<_> = self.edit(|rewriter| {
            let block = rewriter.create_block(op.region_at(rewriter, region), types);
            rewriter.set_insertion_point(InsertPoint::End(block));
            block.arguments(rewriter).zip(arguments).map(|(value, ty)| self.term(value, ty.element)).collect()
        });
        self.create(end, &body(&terms), &[], &|state, _| state);
        self.go_to(outside);
    }

    pub(super) fn choose(
        self,
        condition: Term<'e>,
        results: &[ArrayType],
        then: impl FnOnce() -> Terms<'e>,
        otherwise: impl FnOnce() -> Terms<'e>,
    ) -> Terms<'e> {
        let (op, results) = self.create("scf.if", &[condition], results, &|state, _| state.regions(2));
        self.fill(op, 0, &[], "scf.yield", |_| then());
        self.fill(op, 1, &[], "scf.yield", |_| otherwise());
        results
    }

    /// Gives `old`, or what `update` returns if the condition holds.
    pub(super) fn update_if(
        self,
        condition: Term<'e>,
        old: &[Term<'e>],
        update: impl FnOnce() -> Terms<'e>,
    ) -> Terms<'e> {
        self.choose(condition, &types_of(old), update, || old.to_vec())
    }

    pub(super) fn repeat_while(
        self,
        inits: &[Term<'e>],
        condition: impl FnOnce(&[Term<'e>]) -> Term<'e>,
        body: impl FnOnce(&[Term<'e>]) -> Terms<'e>,
    ) -> Terms<'e> {
        let types = types_of(inits);
        let (op, results) = self.create("scf.while", inits, &types, &|state, _| state.regions(2));
        self.fill(op, 0, &types, "scf.condition", |carried| [&[condition(carried)], carried].concat());
        self.fill(op, 1, &types, "scf.yield", body);
        results
    }

    /// A loop whose counter goes from `start` to below `end` in steps of 1.
    pub(super) fn count(
        self,
        [start, end]: [Term<'e>; 2],
        inits: &[Term<'e>],
        body: impl FnOnce(Term<'e>, &[Term<'e>]) -> Terms<'e>,
    ) -> Terms<'e> {
        let operands = [&[start, end, start.like(1)], inits].concat();
        let (op, results) = self.create("scf.for", &operands, &types_of(inits), &|state, _| state.regions(1));
        self.fill(op, 0, &types_of(&operands[2..]), "scf.yield", |arguments| body(arguments[0], &arguments[1..]));
        results
    }

    /// Loops over all the indices of a shape, in order.
    pub(super) fn sweep(
        self,
        shape: &[i64],
        inits: &[Term<'e>],
        body: &dyn Fn(&[Term<'e>], &[Term<'e>]) -> Terms<'e>,
    ) -> Terms<'e> {
        self.sweep_from(&[], shape, inits, body)
    }

    fn sweep_from(
        self,
        outer: &[Term<'e>],
        shape: &[i64],
        inits: &[Term<'e>],
        body: &dyn Fn(&[Term<'e>], &[Term<'e>]) -> Terms<'e>,
    ) -> Terms<'e> {
        let Some((&size, rest)) = shape.split_first() else { return body(outer, inits) };
        let inner = |index, carried: &[Term<'e>]| {
            stratir::with_stack(|| self.sweep_from(&[outer, &[index]].concat(), rest, carried, body))
        };
        if size == 1 {
            inner(self.index(0), inits)
        } else {
            self.count([self.index(0), self.index(size)], inits, inner)
        }
    }
}
