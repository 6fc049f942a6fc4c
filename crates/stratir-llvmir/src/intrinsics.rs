//! How each `llvm.intr.*` op corresponds to a call of one of LLVM's intrinsic functions.
//!
//! The `llvm.intr.dbg.*` ops are absent: LLVM 22 has debug records for them.

use self::Extra::{Exceptions, Immediate, Rounding, Scope};
use self::Overload::{Argument, Field, Result};

/// A type that is spelled in an intrinsic's name, as in `llvm.memset.p0.i64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Overload {
    Result,
    /// A field of the result, which is a struct.
    Field(usize),
    /// An argument of the call, counting the [`Extra`] ones.
    Argument(usize),
}

/// An argument of the call that is a property of the op, not an operand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extra {
    /// An integer or float constant, held with its type in the property of this name.
    Immediate(&'static str),
    /// `metadata !"round.*"`, held in `roundingmode`.
    Rounding,
    /// `metadata !"fpexcept.*"`, held in `fpExceptionBehavior`.
    Exceptions,
    /// `metadata` with a list of one alias scope, held in `scope`.
    Scope,
}

/// Ops whose calls have the same shape.
#[derive(Debug)]
pub(crate) struct Family {
    /// The ops' names without `llvm.intr.`, with spaces between them.
    names: &'static str,
    /// The types that follow the name, in order.
    pub(crate) overloads: &'static [Overload],
    /// Each extra argument with its position in the call, in order. The operands fill the other positions.
    pub(crate) extras: &'static [(usize, Extra)],
    /// The argument whose `align` attribute is the op's `alignment`.
    pub(crate) aligned: Option<usize>,
}

/// One op and its intrinsic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intrinsic {
    /// The op's name, without `llvm.intr.`.
    pub(crate) op: &'static str,
    /// The function's name, without `llvm.` and without the overloaded types.
    pub(crate) name: &'static str,
    pub(crate) family: &'static Family,
}

/// What stands before [`Intrinsic::op`] in an op's name.
pub(crate) const OP_PREFIX: &str = "llvm.intr.";

/// Every intrinsic that has an op.
pub(crate) fn all() -> impl Iterator<Item = Intrinsic> {
    FAMILIES.iter().flat_map(|family| {
        family.names.split_ascii_whitespace().map(move |op| {
            let name = match op {
                "vastart" => "va_start",
                "vaend" => "va_end",
                "vacopy" => "va_copy",
                _ => op,
            };
            Intrinsic { op, name, family }
        })
    })
}

/// The intrinsics that take any number of arguments after this many. A call must spell out their type.
const VARIADIC_INTRINSICS: [(&str, usize); 12] = [
    ("llvm.experimental.stackmap", 2),
    ("llvm.experimental.patchpoint", 4),
    ("llvm.experimental.gc.statepoint", 5),
    ("llvm.experimental.deoptimize", 0),
    ("llvm.experimental.guard", 1),
    ("llvm.localescape", 0),
    ("llvm.icall.branch.funnel", 0),
    ("llvm.fake.use", 0),
    ("llvm.coro.suspend.retcon", 0),
    ("llvm.coro.suspend.async", 3),
    ("llvm.coro.end.async", 2),
    ("llvm.coro.end.results", 0),
];

/// Whether `name` is `base`, with or without types after it.
fn is_named(name: &str, base: &str) -> bool {
    name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// How many arguments come before the `...`, if this is one of LLVM's variadic intrinsics.
pub(crate) fn fixed_argument_count(name: &str) -> Option<usize> {
    VARIADIC_INTRINSICS.iter().find(|(base, _)| is_named(name, base)).map(|&(_, count)| count)
}

/// Whether a calling convention may matter to this intrinsic. Those with ops are never real calls.
pub(crate) fn takes_convention(name: &str) -> bool {
    let name = name.trim_start_matches("llvm.");
    !all().any(|intrinsic| is_named(name, intrinsic.name))
}

const fn plain(overloads: &'static [Overload], names: &'static str) -> Family {
    Family { names, overloads, extras: &[], aligned: None }
}

const fn with(overloads: &'static [Overload], extras: &'static [(usize, Extra)], names: &'static str) -> Family {
    Family { names, overloads, extras, aligned: None }
}

const fn masked(overloads: &'static [Overload], aligned: usize, names: &'static str) -> Family {
    Family { names, overloads, extras: &[], aligned: Some(aligned) }
}

const VOLATILE: Extra = Immediate("isVolatile");
const ROWS: Extra = Immediate("rows");
const COLUMNS: Extra = Immediate("columns");

static FAMILIES: &[Family] = &[
    plain(
        &[],
        "trap debugtrap assume coro.id coro.begin coro.save coro.suspend coro.end coro.free coro.resume coro.promise",
    ),
    plain(
        &[Argument(0)],
        "fabs sqrt exp exp2 exp10 log log2 log10 ceil floor trunc round roundeven rint nearbyint sin cos tan asin acos \
         atan sinh cosh tanh copysign pow atan2 maxnum minnum maximum minimum fma fmuladd sincos \
         bitreverse bswap ctpop smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat fshl fshr \
         sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow \
         umul.with.overflow \
         vastart vaend vacopy stackrestore eh.typeid.for expect is.constant ssa.copy threadlocal.address \
         lifetime.start lifetime.end launder.invariant.group strip.invariant.group masked.compressstore \
         vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor vector.reduce.smax \
         vector.reduce.smin vector.reduce.umax vector.reduce.umin vector.reduce.fmax vector.reduce.fmin \
         vector.reduce.fmaximum vector.reduce.fminimum vector.deinterleave2",
    ),
    plain(
        &[Argument(1)],
        "vector.reduce.fadd vector.reduce.fmul vp.select vp.merge vp.reduce.add vp.reduce.mul vp.reduce.and \
         vp.reduce.or vp.reduce.xor vp.reduce.smax vp.reduce.smin vp.reduce.umax vp.reduce.umin vp.reduce.fadd \
         vp.reduce.fmul vp.reduce.fmax vp.reduce.fmin",
    ),
    plain(
        &[Result],
        "stacksave coro.size coro.align vscale stepvector vector.interleave2 masked.expandload \
         vp.add vp.sub vp.mul vp.shl vp.lshr vp.ashr vp.and vp.or vp.xor vp.smax vp.smin vp.umax vp.umin vp.sdiv \
         vp.udiv vp.srem vp.urem vp.fadd vp.fsub vp.fmul vp.fdiv vp.frem vp.fma vp.fmuladd vp.fneg",
    ),
    plain(
        &[Result, Argument(0)],
        "lround llround lrint llrint scmp ucmp get.active.lane.mask vp.load vp.fptrunc vp.fpext vp.fptoui vp.fptosi \
         vp.trunc vp.zext vp.sext vp.uitofp vp.sitofp vp.inttoptr vp.ptrtoint",
    ),
    plain(&[Argument(0), Argument(1)], "powi ldexp ptrmask var.annotation ptr.annotation annotation vp.store"),
    plain(&[Field(0), Field(1)], "frexp"),
    plain(&[Result, Argument(0), Argument(1)], "experimental.vp.strided.load"),
    plain(&[Argument(0), Argument(1), Argument(2)], "experimental.vp.strided.store"),
    with(&[], &[(0, Immediate("failureKind"))], "ubsantrap"),
    with(&[], &[(0, Scope)], "experimental.noalias.scope.decl"),
    with(&[Argument(0)], &[(1, Immediate("is_zero_poison"))], "ctlz cttz"),
    with(&[Argument(0)], &[(1, Immediate("is_int_min_poison"))], "abs"),
    with(&[Argument(0)], &[(1, Immediate("bit"))], "is.fpclass"),
    with(&[Argument(0)], &[(2, Immediate("prob"))], "expect.with.probability"),
    with(&[Argument(0)], &[(1, Immediate("rw")), (2, Immediate("hint")), (3, Immediate("cache"))], "prefetch"),
    with(&[Argument(0), Argument(1), Argument(2)], &[(3, VOLATILE)], "memcpy memmove"),
    with(&[Argument(0), Argument(1), Argument(2)], &[(2, Immediate("len")), (3, VOLATILE)], "memcpy.inline"),
    with(&[Argument(0), Argument(2)], &[(3, VOLATILE)], "memset"),
    with(&[Argument(0), Argument(2)], &[(2, Immediate("len")), (3, VOLATILE)], "memset.inline"),
    with(&[Argument(1)], &[(0, Immediate("size"))], "invariant.start"),
    with(&[Argument(2)], &[(1, Immediate("size"))], "invariant.end"),
    with(
        &[Result, Argument(0)],
        &[(1, Rounding), (2, Exceptions)],
        "experimental.constrained.uitofp experimental.constrained.sitofp experimental.constrained.fptrunc",
    ),
    with(&[Result, Argument(0)], &[(1, Exceptions)], "experimental.constrained.fpext"),
    with(&[Result, Argument(1)], &[(2, Immediate("pos"))], "vector.insert"),
    with(&[Result, Argument(0)], &[(1, Immediate("pos"))], "vector.extract"),
    with(&[Result, Argument(1)], &[(2, VOLATILE), (3, ROWS), (4, COLUMNS)], "matrix.column.major.load"),
    with(&[Argument(0), Argument(2)], &[(3, VOLATILE), (4, ROWS), (5, COLUMNS)], "matrix.column.major.store"),
    with(
        &[Result, Argument(0), Argument(1)],
        &[(2, Immediate("lhs_rows")), (3, Immediate("lhs_columns")), (4, Immediate("rhs_columns"))],
        "matrix.multiply",
    ),
    with(&[Result], &[(1, ROWS), (2, COLUMNS)], "matrix.transpose"),
    // The call of a load or gather always has the values of the other lanes, which the op may leave out.
    masked(&[Result, Argument(0)], 0, "masked.load masked.gather"),
    masked(&[Argument(0), Argument(1)], 1, "masked.store masked.scatter"),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_each_op_once() {
        let mut context = stratir::Context::new();
        stratir_dialects::register_all(&mut context);
        let kinds = context.op_kinds();
        let ops = kinds.iter().filter_map(|kind| kind.name(&context).strip_prefix(OP_PREFIX));
        let mut ops: Vec<_> = ops.filter(|name| !name.starts_with("dbg.")).collect();
        let mut listed: Vec<_> = all().map(|intrinsic| intrinsic.op).collect();
        ops.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, ops);
    }
}
