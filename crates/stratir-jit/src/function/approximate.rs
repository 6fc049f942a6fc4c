//! Functions that are marked `afn`, as calls of the kernels that this process has for them.

use stratir::define::PropertyKind;
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::FastMathFlags;

use super::Translator;
use super::memory::Access;
use super::references::Referent;
use crate::Lowered;
use crate::image::Output;
use crate::load::find_kernel;
use crate::spread::CHUNK_BITS;

const CHUNK_BYTES: u64 = CHUNK_BITS as u64 / 8;

impl Translator<'_, '_> {
    /// Gives whether a kernel stands for the C library's function of this name.
    pub(super) fn approximate(&mut self, op: Op, name: &str) -> Lowered<bool> {
        let ir = self.ir;
        let flags = op.attribute(ir, "fastmathFlags").map(|flags| <FastMathFlags as PropertyKind>::decode(flags, ir));
        let (Some(x), Some(y)) = (op.operands(ir).next(), op.operands(ir).next_back()) else { return Ok(false) };
        if flags != Some(FastMathFlags::AFN) || self.image.output == Output::Object || x.ty(ir) != y.ty(ir) {
            return Ok(false);
        }
        let field = self.field(x)?;
        let is_native = matches!(field.format(), Some(FloatFormat::F32 | FloatFormat::F64));
        let kernel = format!("stratir.{name}.f{}{}", field.width, if field.is_vector { "s" } else { "" });
        if !is_native || field.is_vector != field.part_type().is_vector() || find_kernel(kernel.as_bytes()).is_none() {
            return Ok(false);
        }
        let (xs, ys) = (self.parts(x)?, self.parts(y)?);
        if !field.is_vector {
            let result = self.call_helper(&kernel, &[xs[0], ys[0]], field.part_type());
            return self.set_result(op, [result]).map(|()| true);
        }
        // The kernel takes the lanes in memory, and leaves the results in place of the first operand.
        let bytes = xs.len() as u64 * CHUNK_BYTES;
        let first = self.record(2 * bytes, 2 * CHUNK_BYTES)?;
        let second = if x == y { first } else { self.offset(first, bytes) };
        let place = |part: u64| Access::new(first).at(part * CHUNK_BYTES);
        for (at, &part) in (0..).zip(xs.iter().chain(ys.iter().filter(|_| x != y))) {
            self.store_part(part, place(at));
        }
        let lanes = self.bits(self.type_of(first), field.lanes.into());
        self.call_plainly(
            Referent::Helper(kernel),
            self.platform.convention().cranelift(),
            &[first, second, lanes],
            &[],
        );
        let results: Vec<_> = (0..xs.len() as u64).map(|at| self.load_part(field.part_type(), place(at))).collect();
        self.set_result(op, results).map(|()| true)
    }
}
