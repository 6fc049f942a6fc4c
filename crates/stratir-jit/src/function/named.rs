//! `llvm.call_intrinsic`, for the intrinsics that have no op of their own, and empty inline assembly.
//!
//! Nothing has checked the types here, so each must refuse what does not fit.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, types};
use stratir::num::{FloatComparison, FloatFormat, FloatOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{CallIntrinsicOp, InlineAsmOp};

use super::memory::{Access, PLAIN};
use super::{Lanes, Num, Parts, Translator};
use crate::Lowered;
use crate::spread::Field;
use crate::target::Stub;

const WRONG: &str = "it has the wrong operands for this intrinsic";

/// The name without `llvm.` and without the types that are appended to it.
fn family(name: &str) -> &str {
    let is_type = |word: &str| {
        let kind = word.trim_start_matches(|letter: char| letter == 'v' || letter.is_ascii_digit());
        ["i", "f", "p", "bf"]
            .iter()
            .any(|prefix| kind.strip_prefix(prefix).is_some_and(|width| width.parse::<u32>().is_ok()))
    };
    let mut name = name.strip_prefix("llvm.").unwrap_or(name);
    while let Some((rest, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = rest;
    }
    name
}

impl Translator<'_, '_> {
    pub(super) fn named_intrinsic(&mut self, call: CallIntrinsicOp) -> Lowered<()> {
        let (ir, op): (_, Op) = (self.ir, call.into());
        let (name, operands) = (call.intrin(ir).as_str(ir), call.args(ir).to_vec());
        match (family(name), &operands[..]) {
            ("donothing" | "sideeffect" | "fake.use" | "pseudoprobe" | "codeview.annotation", _)
                if call.result(ir).is_none() =>
            {
                Ok(())
            }
            ("arithmetic.fence", [_]) => self.forward(op),
            ("allow.runtime.check" | "allow.ubsan.check", _) => self.set_number(op, 1),
            // Nothing is known of the size: the least is zero, and the greatest has all bits set.
            ("objectsize", [_, is_least, ..]) => {
                self.set_number(op, if self.known(*is_least) == Some(0) { u64::MAX } else { 0 })
            }
            (family @ ("fptosi.sat" | "fptoui.sat"), [_]) => self.on_floats(op, |this, operands, format, to| {
                this.saturating_float_to_int(&operands[0], format, to.width, family == "fptosi.sat")
            }),
            (family @ ("minimumnum" | "maximumnum"), [_, _]) => self.on_floats(op, |this, operands, format, _| {
                Ok(this.extreme_by_bits(
                    if family == "minimumnum" { FloatOp::MinNum } else { FloatOp::MaxNum },
                    &operands[0],
                    &operands[1],
                    format,
                ))
            }),
            ("canonicalize", [_]) => self.on_floats(op, |this, operands, format, _| {
                let (is_nan, quiet) = (
                    this.compare_floats(FloatComparison::Uno, &operands[0], &operands[0], format),
                    this.float_of(stratir::num::Float::nan(format)),
                );
                Ok(this.select(is_nan, &quiet, &operands[0]))
            }),
            ("modf", [_]) => self.fraction_and_whole(op),
            ("load.relative", &[table, offset]) => {
                let (table, offset) = (self.address_word(table)?, self.address_word(offset)?);
                let entry = self.cursor.ins().iadd(table, offset);
                let distance = self.cursor.ins().sload32(PLAIN, entry, 0);
                let address = self.cursor.ins().iadd(table, distance);
                self.set_result(op, [address])
            }
            (family @ ("frameaddress" | "returnaddress"), &[depth]) => {
                self.frame_address(op, depth, family == "returnaddress")
            }
            ("readcyclecounter", []) => self.stub_result(op, Stub::CycleCount),
            ("thread.pointer", []) => self.stub_result(op, Stub::ThreadPointer),
            ("x86.sse2.pause" | "aarch64.isb" | "aarch64.hint", _) if call.result(ir).is_none() => {
                self.call_stub(Stub::Pause, &[], &[]);
                Ok(())
            }
            ("clear_cache", &[start, end]) if call.result(ir).is_none() => {
                let range = [self.word(start)?, self.word(end)?];
                self.platform
                    .cache_flusher()
                    .into_iter()
                    .for_each(|name| _ = self.call_helper(name, &range, types::I64));
                Ok(())
            }
            ("get.rounding", []) => self.rounding_mode(op),
            (family, _) => self.vector_intrinsic(op, family, &operands).and_then(|is_known| {
                if is_known {
                    Ok(())
                } else {
                    Err(format!("the back end does not support `{name}` with these operands"))
                }
            }),
        }
    }

    fn vector_intrinsic(&mut self, op: Op, family: &str, operands: &[Value]) -> Lowered<bool> {
        let stem = family.trim_start_matches("experimental.").trim_end_matches(|letter: char| letter.is_ascii_digit());
        match (stem, operands) {
            ("vector.interleave", [_, ..]) => self.interleave(op)?,
            ("vector.deinterleave", [_]) => self.deinterleave(op)?,
            ("vector.reverse", &[vector]) => {
                let last = self.field(vector)?.lanes as usize - 1;
                self.rearrange(op, operands, |at| last.checked_sub(at))?;
            }
            ("vector.splice" | "vector.splice.left" | "vector.splice.right", &[first, second, offset]) => {
                let (lanes, offset) = (self.field(first)?.lanes as usize, self.known(offset).ok_or(WRONG)? as i32);
                let from_end = offset < 0 || stem.ends_with("right");
                let start =
                    if from_end { lanes.saturating_sub(offset.unsigned_abs() as usize) } else { offset as usize };
                self.rearrange(op, &[first, second], |at| Some(start + at))?;
            }
            ("cttz.elts", &[mask, _]) if self.field(mask)?.lane() == Field::integer(1) => {
                let (bits, width) = (self.bits_of(mask)?, self.result_field(op)?.width);
                let count = Num::new(64, self.count_zeros(&bits, false));
                let count = self.resize(&count, width, false);
                self.set_lanes(op, &[count])?;
            }
            ("vector.extract.last.active", &[vector, mask, otherwise])
                if self.field(vector)?.lane() == self.field(otherwise)? =>
            {
                let (lanes, conditions) = (self.lanes(vector)?, self.conditions(mask)?);
                let last = lanes
                    .iter()
                    .zip(conditions)
                    .fold(self.num(otherwise)?, |last, (lane, is_set)| self.select(is_set, lane, &last));
                self.set_lanes(op, &[last])?;
            }
            ("vector.partial.reduce.add", &[sums, vector])
                if self.field(sums)?.lane() == Field::integer(self.field(vector)?.width) =>
            {
                let mut sums = self.lanes(sums)?;
                for (at, lane) in (0..sums.len()).cycle().zip(self.lanes(vector)?) {
                    sums[at] = self.add(&sums[at], &lane);
                }
                self.set_lanes(op, &sums)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Works lane by lane, on operands that are all of one float type.
    fn on_floats(
        &mut self,
        op: Op,
        compute: impl Fn(&mut Self, &[Num], FloatFormat, Field) -> Lowered<Num>,
    ) -> Lowered<()> {
        let first = op.operand(self.ir, 0);
        let format = self
            .field(first)?
            .format()
            .filter(|_| op.operands(self.ir).types().all(|ty| ty == first.ty(self.ir)))
            .ok_or(WRONG)?;
        self.lanewise(op, |this, operands, to| compute(this, operands, format, to))
    }

    fn set_number(&mut self, op: Op, number: u64) -> Lowered<()> {
        let width = self.result_field(op)?.width;
        let number = self.small(width, number);
        self.set_lanes(op, &[number])
    }

    fn address_word(&mut self, value: Value) -> Lowered<cranelift_codegen::ir::Value> {
        let number = self.num(value)?;
        let bits = self.float_bits(&number);
        Ok(self.resize(&bits, 64, true).low())
    }

    fn stub_result(&mut self, op: Op, stub: Stub) -> Lowered<()> {
        let result = self.call_stub(stub, &[], &[types::I64]);
        self.set_result(op, result)
    }

    /// Each frame starts with the address of its caller's, and then the address to return to.
    fn frame_address(&mut self, op: Op, depth: Value, wants_return: bool) -> Lowered<()> {
        const DEEPEST: u64 = 255;
        let depth = self.known(depth).filter(|&depth| depth <= DEEPEST).ok_or(WRONG)?;
        let own = self.cursor.ins().get_frame_pointer(types::I64);
        let frame = (0..depth).fold(own, |frame, _| self.load_part(types::I64, Access::new(frame)));
        let address = if wants_return { self.load_part(types::I64, Access::new(frame).at(8)) } else { frame };
        self.set_result(op, [address])
    }

    /// C's `FLT_ROUNDS`, from what `fegetround` gives.
    fn rounding_mode(&mut self, op: Op) -> Lowered<()> {
        let mode = Num::new(32, self.call_helper("fegetround", &[], types::I32));
        let modes = self.platform.rounding_modes().ok_or("the rounding mode cannot be read on this platform")?;
        let number = (0..).zip(modes).fold(self.small(32, 1), |other, (number, code)| {
            let (is_this, number) = (self.compare_with(IntCC::Equal, &mode, code), self.small(32, number));
            self.select(is_this, &number, &other)
        });
        self.set_lanes(op, &[number])
    }

    fn fraction_and_whole(&mut self, op: Op) -> Lowered<()> {
        use super::float::FloatIntrinsic::{CopySign, Round};
        self.float_pair(op, |this, a, format| {
            let field = Field::float(format);
            let whole = this.float_intrinsic(
                Round(cranelift_codegen::ir::Opcode::Trunc, "trunc"),
                std::slice::from_ref(a),
                format,
                field,
            )?;
            // An infinity has no fraction, though the difference is NaN.
            let (is_whole, zero) = (
                this.compare_floats(FloatComparison::Oeq, a, &whole, format),
                this.float_of(stratir::num::Float::zero(format)),
            );
            let difference = this.float_arithmetic(FloatOp::Sub, a, &whole, format)?;
            let fraction = this.select(is_whole, &zero, &difference);
            Ok((this.float_intrinsic(CopySign, &[fraction, a.clone()], format, field)?, whole))
        })
    }

    /// Assembly with no instruction hides values from an optimiser, and keeps accesses on their side of it. Each output
    /// is the input that is tied to it, or else undefined.
    pub(super) fn empty_assembly(&mut self, op: InlineAsmOp) -> Lowered<()> {
        let ir = self.ir;
        if !op.asm_string(ir).bytes(ir).trim_ascii().is_empty() {
            return Err("inline assembly is supported only if it is empty".into());
        }
        if let Some(address) = op.args(ir).next().filter(|_| self.tracks_buffer(op.into())) {
            let address = self.parts(address)?;
            self.track_buffer(&address);
        }
        // An output is the next field of the result, or goes to where an operand points.
        let (mut operands, mut outputs, mut tied) = (op.args(ir), Vec::new(), Vec::new());
        for constraint in
            op.constraints(ir).as_str(ir).split(',').filter(|each| !each.is_empty() && !each.starts_with('~'))
        {
            match constraint.strip_prefix('=') {
                Some(rest) => outputs.push((if rest.contains('*') { operands.next() } else { None }, None)),
                None => tied.push((constraint.split('|').find_map(|each| each.parse::<usize>().ok()), operands.next())),
            }
        }
        for (output, input) in tied.into_iter().filter_map(|(output, input)| Some((output?, input))) {
            outputs.get_mut(output).ok_or("an input is tied to no output")?.1 = input;
        }
        let spread = op.res(ir).map(|result| self.spread(result)).transpose()?;
        let (mut fields, mut parts) = (spread.iter().flat_map(|spread| &spread.fields), Parts::new());
        for (address, input) in outputs {
            match (address, input) {
                (Some(address), Some(input)) => {
                    let (spread, own, to) = (self.spread(input)?, self.parts(input)?, self.word(address)?);
                    self.store(&spread.fields, &own, Access::new(to));
                }
                (Some(_), None) => {}
                (None, _) => {
                    let field = *fields.next().ok_or("it has more outputs than results")?;
                    let bits = match input {
                        Some(input) => self.bits_of(input)?,
                        None => self.small(1, 0),
                    };
                    let bits = self.resize(&bits, field.width * field.lanes, false);
                    let lanes: Lanes =
                        self.split(&bits, field.width).into_iter().map(|lane| self.bits_as(lane, field)).collect();
                    parts.extend(self.gather(&lanes, field));
                }
            }
        }
        self.cursor.ins().sequence_point();
        if spread.is_some() { self.set_result(op.into(), parts) } else { Ok(()) }
    }
}
