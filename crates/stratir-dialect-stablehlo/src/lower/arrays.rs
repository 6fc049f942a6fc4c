//! Building blocks on whole tensors.

use std::ops::Range;

use stratir::affine::{AffineExpr, AffineMap};
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_linalg::linalg::{FillOp, GenericOp, IndexOp};
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_tensor::interfaces::Iteration;
use stratir_dialect_tensor::tensor::{
    CollapseShapeOp, EmptyOp, ExpandShapeOp, ExtractSliceOp, FromElementsOp, InsertSliceOp,
};

use super::body_of;
use super::code::{Code, Term, Terms, lowered_tensor};
use crate::types::{ArrayType, Element, pick};

/// A tensor, and its indices in terms of the counters of a nest of loops.
pub(super) type Access<'e> = (Term<'e>, Vec<AffineExpr>);

pub(super) fn counter(at: usize) -> AffineExpr {
    AffineExpr::dim(at as u32)
}

pub(super) fn counters(loops: impl IntoIterator<Item = usize>) -> Vec<AffineExpr> {
    loops.into_iter().map(counter).collect()
}

pub(super) fn fixed(numbers: &[i64]) -> Vec<Mixed> {
    numbers.iter().map(|&number| Mixed::Static(number)).collect()
}

pub(super) fn computed(indices: &[Term<'_>]) -> Vec<Mixed> {
    indices.iter().map(|index| Mixed::Dynamic(index.value)).collect()
}

impl<'e> Code<'e> {
    /// The term for a tensor, which may have no dimensions.
    pub(super) fn of_tensor(self, tensor: Value, element: Element) -> Term<'e> {
        let term = self.term(tensor, element);
        if term.rank() == 0 { term.unary("tensor.extract") } else { term }
    }

    fn empty_tensor(self, ty: &ArrayType) -> Value {
        self.edit(|rewriter| rewriter.create(EmptyOp::build([], lowered_tensor(ty, rewriter))).result(rewriter))
    }

    pub(super) fn empty(self, ty: &ArrayType) -> Term<'e> {
        if ty.rank() == 0 { self.number(ty.element, 0) } else { self.term(self.empty_tensor(ty), ty.element) }
    }

    pub(super) fn zeros(self, ty: &ArrayType) -> Term<'e> {
        self.number(ty.element, 0).repeated(&ty.shape)
    }

    /// The counters of the first loops of the nest that is being built.
    pub(super) fn position(self, loops: usize) -> Terms<'e> {
        let index = |at| self.edit(|rewriter| rewriter.create(IndexOp::build(at as u64)).result(rewriter));
        (0..loops).map(|at| self.term(index(at), Element::Index)).collect()
    }

    /// A `linalg.generic`. A loop that no destination is indexed by is a reduction. `body` takes an element of each
    /// input and each destination, and gives the new elements of the destinations.
    pub(super) fn nest(
        self,
        loops: usize,
        inputs: &[Access<'e>],
        destinations: &[Access<'e>],
        body: impl FnOnce(&[Term<'e>]) -> Terms<'e>,
    ) -> Terms<'e> {
        if loops == 0 {
            let element = |(term, indices): &Access<'e>| {
                term.at(&indices
                    .iter()
                    .filter_map(AffineExpr::as_constant)
                    .map(|at| self.index(at))
                    .collect::<Vec<_>>())
            };
            return body(&inputs.iter().chain(destinations).map(element).collect::<Vec<_>>());
        }
        let map = |indices: &[AffineExpr]| {
            self.edit(|ir| AffineMapAttr::new(ir, AffineMap::new(loops as u32, 0, indices.to_vec())))
        };
        // The body sees a scalar as it is.
        let tensors = inputs.iter().filter(|input| !input.1.is_empty());
        let read: Vec<_> = tensors.map(|(term, indices)| (term.value, map(indices))).collect();
        let destination =
            |(term, indices): &Access<'e>| if indices.is_empty() { term.filled_tensor(&[]) } else { term.value };
        let written: Vec<_> = destinations.iter().map(|access| (destination(access), map(&access.1))).collect();
        let kind =
            |at| if destinations[0].1.contains(&counter(at)) { Iteration::Parallel } else { Iteration::Reduction };
        let iterations: Vec<_> = (0..loops).map(kind).collect();

        let outside = self.place();
        let (results, end, arguments) = self.edit(|rewriter| {
            let op = GenericOp::create(rewriter, &read, &written, &iterations, |_, all| all[read.len()..].to_vec());
            let block = body_of(*op, rewriter, 0);
            let end = block.last_op(rewriter).expect("the body has a terminator");
            (op.results(rewriter).to_vec(), end, block.arguments(rewriter).to_vec())
        });
        let mut elements: Vec<_> = inputs.iter().chain(destinations).map(|access| access.0).collect();
        let is_operand = |at: usize| inputs.get(at).is_none_or(|input| !input.1.is_empty());
        for (at, argument) in (0..elements.len()).filter(|&at| is_operand(at)).zip(arguments) {
            elements[at].value = argument;
        }
        self.go_to(InsertPoint::Before(end));
        let yielded = body(&elements);
        self.edit(|rewriter| rewriter.set_operands(end, yielded.iter().map(|term| term.value)));
        self.go_to(outside);
        results.into_iter().zip(destinations).map(|(tensor, old)| self.of_tensor(tensor, old.0.element)).collect()
    }

    /// A new tensor, each of whose elements `body` computes from one of each input.
    pub(super) fn gather(
        self,
        ty: &ArrayType,
        inputs: &[Access<'e>],
        body: impl FnOnce(&[Term<'e>]) -> Term<'e>,
    ) -> Term<'e> {
        let destinations = (ty.rank() > 0).then(|| (self.empty(ty), counters(0..ty.rank())));
        self.nest(ty.rank(), inputs, destinations.as_slice(), |elements| vec![body(&elements[..inputs.len()])])[0]
    }

    /// A new tensor, each of whose elements `body` computes from its indices.
    pub(super) fn generate(self, ty: &ArrayType, body: impl FnOnce(&[Term<'e>]) -> Term<'e>) -> Term<'e> {
        self.gather(ty, &[], |_| body(&self.position(ty.rank())))
    }
}

/// Splits the dimensions of a shape into groups that end where it has each of these numbers of elements so far.
fn groups(shape: &[i64], counts: &[i64]) -> Vec<Range<usize>> {
    let (mut groups, mut start, mut count) = (Vec::new(), 0, 1);
    for (at, size) in shape.iter().enumerate() {
        count *= size;
        if groups.len() + 1 < counts.len() && count == counts[groups.len()] {
            groups.push(start..at + 1);
            start = at + 1;
        }
    }
    groups.push(start..shape.len());
    groups
}

fn running_products(shape: &[i64]) -> Vec<i64> {
    (1..=shape.len()).filter(|&end| shape[end - 1] != 1).map(|end| shape[..end].iter().product()).collect()
}

/// A stride that is never taken could still overflow an address.
fn taken_strides(sizes: &[i64], strides: &[i64]) -> Vec<Mixed> {
    sizes.iter().zip(strides).map(|(&size, &stride)| Mixed::Static(if size > 1 { stride } else { 1 })).collect()
}

impl<'e> Term<'e> {
    pub(super) fn shape(self) -> Vec<i64> {
        self.code.edit(|ir| self.value.ty(ir).ranked_shape(ir).unwrap_or_default().to_vec())
    }

    pub(super) fn rank(self) -> usize {
        self.shape().len()
    }

    /// The type of this with another shape.
    pub(super) fn shaped(self, shape: &[i64]) -> ArrayType {
        ArrayType::new(shape, self.element)
    }

    /// Each element, for the iteration of the same indices.
    pub(super) fn each(self) -> Access<'e> {
        (self, counters(0..self.rank()))
    }

    pub(super) fn derive(self, make: impl FnOnce(&mut Rewriter<'_>) -> Op) -> Self {
        Self { value: self.code.edit(|rewriter| make(rewriter).result_at(rewriter, 0)), ..self }
    }

    /// This as a tensor, even if it has no dimensions.
    pub(super) fn tensor(self) -> Value {
        if self.rank() > 0 {
            return self.value;
        }
        let ty = self.shaped(&[]);
        self.derive(|rewriter| *rewriter.create(FromElementsOp::build([self.value], lowered_tensor(&ty, rewriter))))
            .value
    }

    fn filled_tensor(self, shape: &[i64]) -> Value {
        let empty = self.code.empty_tensor(&self.shaped(shape));
        self.derive(|rewriter| *FillOp::create(rewriter, self.value, empty)).value
    }

    /// A tensor that is full of this scalar.
    pub(super) fn repeated(self, shape: &[i64]) -> Self {
        if shape.is_empty() { self } else { Self { value: self.filled_tensor(shape), ..self } }
    }

    /// The one scalar that this was filled with, if any. An op that takes that has one input less to be fused.
    pub(super) fn or_its_filling(self) -> Self {
        let filling = self.code.edit(|ir| Some(self.value.defined_by::<FillOp>(ir)?.operand(ir, 0)));
        // A fill that the module came with may convert its scalar.
        let filling = filling.filter(|value| self.code.edit(|ir| value.ty(ir) == self.element.lowered(ir)));
        Self { value: filling.unwrap_or(self.value), ..self }
    }

    pub(super) fn map(self, element: Element, body: impl FnOnce(Self) -> Self) -> Self {
        self.code.gather(&ArrayType::new(&self.shape(), element), &[self.each()], |elements| body(elements[0]))
    }

    pub(super) fn at(self, indices: &[Self]) -> Self {
        if indices.is_empty() {
            self
        } else {
            self.code.scalar("tensor.extract", &[&[self], indices].concat(), self.element)
        }
    }

    /// This with one element replaced.
    pub(super) fn with(self, indices: &[Self], element: Self) -> Self {
        if indices.is_empty() {
            return element;
        }
        let operands = [&[element, self], indices].concat();
        self.code.create("tensor.insert", &operands, &[self.shaped(&self.shape())], &|state, _| state).1[0]
    }

    pub(super) fn slice(self, offsets: &[Mixed], sizes: &[i64], strides: &[i64]) -> Self {
        if sizes == self.shape() {
            return self;
        }
        let lists = [offsets, &fixed(sizes), &taken_strides(sizes, strides)];
        self.derive(|rewriter| *ExtractSliceOp::create(rewriter, self.value, lists))
    }

    /// This with a slice replaced.
    pub(super) fn with_slice(self, offsets: &[Mixed], strides: &[i64], slice: Self) -> Self {
        let sizes = slice.shape();
        if sizes == self.shape() {
            return slice;
        } else if sizes.contains(&0) {
            return self;
        }
        let lists = [offsets, &fixed(&sizes), &taken_strides(&sizes, strides)];
        self.derive(|rewriter| *InsertSliceOp::create(rewriter, slice.value, self.value, lists))
    }

    pub(super) fn transposed(self, permutation: &[usize]) -> Self {
        if permutation.is_sorted() {
            return self;
        }
        let mut loops: Vec<_> = (0..permutation.len()).collect();
        loops.sort_by_key(|&at| permutation[at]);
        self.code
            .gather(&self.shaped(&pick(&self.shape(), permutation)), &[(self, counters(loops))], |elements| elements[0])
    }

    /// Joins as few dimensions as it must, and then splits them, since fusion sees through each such step.
    pub(super) fn reshaped(self, shape: &[i64]) -> Self {
        let old = self.shape();
        let mut counts = running_products(&old);
        if old == shape {
            return self;
        } else if shape.contains(&0) {
            return self.code.empty(&self.shaped(shape));
        } else if counts.is_empty() {
            return self.at(&vec![self.code.index(0); old.len()]).repeated(shape);
        }
        let wanted = running_products(shape);
        counts.retain(|count| wanted.contains(count));
        let mut term = self;
        if counts.len() < old.len() {
            term = term.derive(|rewriter| *CollapseShapeOp::create(rewriter, term.value, &groups(&old, &counts)));
        }
        if counts.len() < shape.len() {
            term = term.derive(|rewriter| {
                *ExpandShapeOp::create(rewriter, term.value, &groups(shape, &counts), &fixed(shape))
            });
        }
        term
    }
}
