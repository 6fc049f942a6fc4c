//! `rng`, whose numbers come from Philox. The module counts its draws in a global, and each count is a new counter.

use std::f64::consts::TAU;

use stratir::builtin::{DenseElementsAttr, MemRefType, StringAttr};
use stratir::prelude::*;
use stratir_dialect_std::arith::AtomicRmwKind;
use stratir_dialect_std::memref::{AtomicRmwOp, GetGlobalOp, GlobalOp};

use super::code::{Term, lowered_tensor};
use super::host::declare;
use super::random::philox_bits;
use crate::node::Node;
use crate::types::{ArrayType, Element};

const DRAWS: &str = "stratir.rng_draws";
const BITS: Element = Element::Unsigned(64);

/// How many draws there have been. It adds this one.
fn count_draw<'e>(near: Op, one: Term<'e>) -> Term<'e> {
    one.derive(|rewriter| {
        let (name, scalar) = (StringAttr::new(rewriter, DRAWS), lowered_tensor(&ArrayType::new(&[], BITS), rewriter));
        let ty = Type::from(
            MemRefType::try_new(rewriter, &[], BITS.lowered(rewriter), None, None).expect("it holds a number"),
        );
        declare(rewriter, near, DRAWS, |rewriter| {
            let zero =
                DenseElementsAttr::from_bytes(rewriter, scalar, vec![0; size_of::<u64>()]).expect("they fill it");
            let global = GlobalOp::build(name, ty).sym_visibility(StringAttr::new(rewriter, "private"));
            *rewriter.create(global.initial_value(Attribute::from(zero)))
        });
        let cell = rewriter.create(GetGlobalOp::build(name, ty)).result(rewriter);
        *rewriter.create(AtomicRmwOp::build(AtomicRmwKind::Addi, one.value, cell, []))
    })
}

/// An `f64` from 0 to below 1.
fn fraction(bits: Term<'_>) -> Term<'_> {
    (bits >> i64::from(u64::BITS - f64::MANTISSA_DIGITS)).converted(Element::F64) * (f64::EPSILON / 2.0)
}

pub(super) fn rng<'e>(node: &Node, [a, b]: [Term<'e>; 2]) -> Term<'e> {
    let (code, ty) = (a.code, &node.results[0]);
    let draw = count_draw(node.op, code.number(BITS, 1));
    let bits = |key: i64| philox_bits(draw.like(key), [draw.like(0), draw], &ArrayType::new(&ty.shape, BITS)).1.each();
    if node.keyword("rng_distribution") == "NORMAL" {
        // By the method of Box and Muller.
        return code.gather(ty, &[bits(0), bits(1)], |bits| {
            let radius = ((-fraction(bits[0])).function("log1p") * -2).function("sqrt");
            let standard = radius * (fraction(bits[1]) * TAU).function("cos");
            (standard * b.converted(Element::F64) + a.converted(Element::F64)).converted(ty.element)
        });
    }
    code.gather(ty, &[bits(0)], |bits| {
        if !ty.element.is_float() {
            let start = a.converted(BITS);
            return (start + bits[0] % (b.converted(BITS) - start).max(1)).converted(ty.element);
        }
        let ([start, end], share) = ([a, b].map(|bound| bound.converted(Element::F64)), fraction(bits[0]));
        let number = (start * (share.like(1) - share) + end * share).max(start).converted(ty.element);
        // Rounding may have reached the bound.
        number.unless(number.converted(Element::F64).at_least(end), a)
    })
}
