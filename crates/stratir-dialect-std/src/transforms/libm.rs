//! `convert-math-to-libm`

use std::sync::Arc;

use hashbrown::HashMap;
use stratir::builtin::{FunctionType, StringAttr, UnitAttr, VectorType};
use stratir::convert::{Conversion, Converter, Mode};
use stratir::num::FloatFormat::{self, F16, F32, F64};
use stratir::pass::PassContext;
use stratir::prelude::*;
use stratir::{OpKind, SymbolTable};

use super::driver::{plain_pass, require_dialects};
use super::emit::{Emit, floats_like, format_of};
use crate::{arith, func, math, vector};

plain_pass! {
    /// `convert-math-to-libm`: turns the `math` functions that the C library has into calls to it, one for each element
    /// of a vector. A float narrower than `f32` is extended for the call.
    ///
    /// It leaves the ops that no portable C function computes: those on tensors, scalable vectors, `f80` or `f128`, and
    /// `fma` on a narrow type other than `f16`. It declares the functions. Nested on a function it cannot see whether another
    /// has a body, so one that is already there must be marked `llvm.readnone`.
    MathToLibm = "convert-math-to-libm", convert
}

/// The most elements for which calls are written one by one.
const MOST_LANES: u64 = 1 << 16;

const READS_NOTHING: &str = "llvm.readnone";

/// Each op, with the C function for `double` that gives each of its results.
fn functions() -> Vec<(OpKind, &'static [&'static str])> {
    macro_rules! table {
        ($($op:ident $($name:literal)+),*) => { vec![$((OpKind::of::<math::$op>(), &[$($name),+][..])),*] };
    }
    table! {
        AbsFOp "fabs", CopySignOp "copysign", FmaOp "fma",
        CeilOp "ceil", FloorOp "floor", RoundOp "round", RoundEvenOp "roundeven", TruncOp "trunc",
        SqrtOp "sqrt", RsqrtOp "sqrt", CbrtOp "cbrt", PowFOp "pow", ErfOp "erf", ErfcOp "erfc",
        ExpOp "exp", Exp2Op "exp2", ExpM1Op "expm1", LogOp "log", Log2Op "log2", Log10Op "log10", Log1pOp "log1p",
        SinOp "sin", CosOp "cos", SincosOp "sin" "cos", TanOp "tan",
        AsinOp "asin", AcosOp "acos", AtanOp "atan", Atan2Op "atan2",
        SinhOp "sinh", CoshOp "cosh", TanhOp "tanh", AsinhOp "asinh", AcoshOp "acosh", AtanhOp "atanh"
    }
}

/// Whether each function that the pass runs on has a body.
type Bodies = HashMap<func::FuncOp, bool>;

fn convert(context: &mut PassContext<'_>) -> Result<()> {
    let root = context.op();
    require_dialects(context, root, &["func"])?;
    let (mut conversion, functions) = (Conversion::new(), functions());
    // The body of another function cannot be looked at while the functions are being converted.
    let inside = root.walk_of::<func::FuncOp>(context);
    let has_body: Arc<Bodies> = Arc::new(inside.map(|each| (each, each.entry(context).is_some())).collect());
    for &(kind, names) in &functions {
        let has_body = Arc::clone(&has_body);
        let pattern = move |op, converter: &mut Converter<'_>| replace_by_calls(op, names, &has_body, converter);
        conversion.add_for_kind(kind, "convert-math-to-libm", pattern);
    }
    conversion.target().legal_dialect_if(math::Math::NAME, move |ir, op| {
        functions.iter().all(|function| function.0 != op.kind(ir)) || called_format(op, ir).is_none()
    });
    conversion.run_in_pass(context, Mode::Partial)
}

/// The format in which the C library is to compute `op`, if it can.
fn called_format(op: Op, ir: &Ir) -> Option<FloatFormat> {
    let ty = op.result_at(ir, 0).ty(ir);
    (ty.shaped_element(ir).is_none() || vector::FixedVector::accepts(ty, ir)).then_some(())?;
    // Inside an unregistered op, which might hold symbols of its own, a call could name no function.
    SymbolTable::around(ir, op)?;
    match format_of(ir, ty) {
        format @ (F32 | F64) => Some(format),
        // `fma` must round once. Only from `f64` to `f16` is a second rounding known to change nothing.
        format if op.is::<math::FmaOp>(ir) => (format == F16).then_some(F64),
        format => (format.width() < F32.width()).then_some(F32),
    }
}

/// The name of the C function that takes `count` values of type `ty`, which is declared if need be.
fn declare(
    op: Op,
    converter: &mut Converter<'_>,
    has_body: &Bodies,
    name: &str,
    ty: Type,
    count: usize,
) -> Result<StringAttr, NoMatch> {
    let name = if format_of(converter, ty) == F32 { format!("{name}f") } else { name.to_owned() };
    let symbol = StringAttr::new(converter, &name);
    let Some(existing) = op.lookup_symbol(converter, symbol) else {
        converter.require_symbol(op, symbol, move |rewriter| {
            let function = func::FuncOp::declare(rewriter, &name, &vec![ty; count], &[ty]);
            rewriter.set_attribute(function, READS_NOTHING, UnitAttr::new(rewriter));
        });
        return Ok(symbol);
    };
    let ir: &Ir = converter;
    let signature = FunctionType::new(ir, vec![ty; count], vec![ty]);
    let is_declaration = |function: func::FuncOp| {
        let is_marked = || function.attribute(ir, READS_NOTHING).is_some();
        function.signature(ir) == signature && has_body.get(&function).map_or_else(is_marked, |has_body| !has_body)
    };
    NoMatch::unless(
        existing.cast(ir).is_some_and(is_declaration),
        "the name of the C function is taken by another symbol",
    )?;
    Ok(symbol)
}

fn replace_by_calls(op: Op, names: &[&str], has_body: &Bodies, converter: &mut Converter<'_>) -> Rewrite {
    let format = called_format(op, converter).ok_or("the C library has no function for its type")?;
    let (ty, operands) = (op.result_at(converter, 0).ty(converter), op.operands(converter).to_vec());
    let (element, shape) = (ty.element_or_self(converter), ty.ranked_shape(converter).map(<[i64]>::to_vec));
    if ty.is::<VectorType>(converter) {
        let is_short = ty.element_count(converter).is_some_and(|count| count <= MOST_LANES);
        NoMatch::unless(is_short, "its vector has more than 65536 elements")?;
        NoMatch::unless(converter.dialect(vector::Vector::NAME).is_some(), "the dialect `vector` is not registered")?;
    }
    let called = floats_like(converter, element, format);
    let symbols = names.iter().map(|name| declare(op, converter, has_body, name, called, operands.len()));
    let symbols = symbols.collect::<Result<Vec<_>, _>>()?;

    // The C library has no `rsqrt`.
    let is_reciprocal = op.is::<math::RsqrtOp>(converter);
    let call = |rewriter: &mut Rewriter<'_>, symbol: StringAttr, arguments: &[Value]| {
        let extend =
            |&value: &Value| if called == element { value } else { rewriter.emit::<arith::ExtFOp>(&[value], called) };
        let arguments: Vec<_> = arguments.iter().map(extend).collect();
        let mut result = rewriter.value(func::CallOp::build(symbol, arguments, [called]));
        if is_reciprocal {
            let one = rewriter.float(called, 1.0);
            result = rewriter.binary::<arith::DivFOp>(one, result);
        }
        if called == element { result } else { rewriter.emit::<arith::TruncFOp>(&[result], element) }
    };
    let compute = |symbol| match &shape {
        Some(shape) => for_each_lane(converter, shape, &operands, |rewriter, lane| call(rewriter, symbol, lane)),
        None => call(converter, symbol, &operands),
    };
    let results: Vec<_> = symbols.into_iter().map(compute).collect();
    converter.replace(op, results);
    Ok(())
}

/// The vector of what `compute` gives for the elements at each position of some vectors, which have its type.
fn for_each_lane(
    rewriter: &mut Rewriter<'_>,
    shape: &[i64],
    operands: &[Value],
    compute: impl Fn(&mut Rewriter<'_>, &[Value]) -> Value,
) -> Value {
    let (mut whole, element) = (operands[0], operands[0].ty(rewriter).element_or_self(rewriter));
    for mut lane in 0..shape.iter().product() {
        let mut position = vec![0; shape.len()];
        for (index, &size) in position.iter_mut().zip(shape).rev() {
            *index = lane % size;
            lane /= size;
        }
        let read = |&operand: &Value| rewriter.value(vector::ExtractOp::build(operand, [], position.clone(), element));
        let arguments: Vec<_> = operands.iter().map(read).collect();
        let part = compute(rewriter, &arguments);
        whole = rewriter.value(vector::InsertOp::build(part, whole, [], position));
    }
    whole
}
