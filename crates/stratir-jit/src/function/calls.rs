//! Calls: of the module's functions, of the system's, and of stubs.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as cl, AbiParam, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use smallvec::SmallVec;
use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, CallOp, CallingConvention, FuncOp, FunctionType, InvokeOp, TailCallKind};

use super::carriers::Attributes;
use super::entry::HIDDEN_ADDRESS;
use super::exceptions::Pad;
use super::frame::STACK_ALIGNMENT;
use super::memory::Access;
use super::references::{ASSERTION_HOOK, RUNTIME, Referent, TRACK_HOOK, UNTRACK_HOOK};
use super::{Held, Num, Parts, Translator};
use crate::Lowered;
use crate::image::Output;
use crate::spread::{Field, Spread};
use crate::target::{Convention, Operand, Parameter, Passing, Place, Placed, Placer, Stub};

/// The lowering of `cf.assert` starts the name of its message so.
const ASSERTION_PREFIX: &[u8] = b"stratir.assert.";

/// What `llvm.call` and `llvm.invoke` have in common.
pub(super) struct Site {
    pub(super) callee: Option<StringAttr>,
    convention: CallingConvention,
    variadic_type: Option<Type>,
    attributes: Option<ArrayAttr>,
    /// The callee, if it has no name, and then the arguments.
    operand_count: usize,
    is_supported: bool,
}

impl Site {
    pub(super) fn of(ir: &Ir, op: Op) -> Option<Self> {
        macro_rules! site {
            ($call:ident, $may_return:expr) => {
                Self {
                    callee: $call.callee(ir),
                    convention: $call.calling_convention(ir),
                    variadic_type: $call.var_callee_type(ir),
                    attributes: $call.arg_attrs(ir),
                    operand_count: $call.callee_operands(ir).len(),
                    is_supported: $may_return && $call.op_bundle_tags(ir).is_none_or(|tags| tags.items(ir).is_empty()),
                }
            };
        }
        match op.cast::<CallOp>(ir) {
            Some(call) => Some(site!(call, call.tail_call_kind(ir) != TailCallKind::MustTail)),
            None => op.cast::<InvokeOp>(ir).map(|invoke| site!(invoke, true)),
        }
    }
}

enum Callee {
    Direct(Referent),
    Indirect(cl::Value),
}

struct Argument {
    spread: Rc<Spread>,
    parts: Parts,
    passing: Passing,
    is_signed: bool,
    is_named: bool,
}

struct Call {
    callee: Callee,
    convention: Convention,
    is_variadic: bool,
    /// The callee is sure to be our own code, which needs less of its caller than the convention promises.
    is_ours: bool,
    pad: Option<Pad>,
}

/// The operands of a call, sorted by where they go.
#[derive(Default)]
struct Sorted {
    places: SmallVec<[Place; 8]>,
    registers: Parts,
    words: Vec<Option<cl::Value>>,
}

pub(super) fn parameter(place: Option<Place>, ty: cl::Type) -> AbiParam {
    match place {
        Some(Place::ResultAddress) => AbiParam::special(ty, cl::ArgumentPurpose::StructReturn),
        _ => AbiParam::new(ty),
    }
}

impl Translator<'_, '_> {
    /// `llvm.call`, or with a pad the call in `llvm.invoke`.
    pub(super) fn call_op(&mut self, op: Op, pad: Option<Pad>) -> Lowered<()> {
        let ir = self.ir;
        let site = Site::of(ir, op)
            .filter(|site| site.is_supported)
            .ok_or("`musttail` and operand bundles are not supported")?;
        let mut operands = op.operands(ir).slice(0..site.operand_count);
        let symbol = site.callee.map(|name| self.image.symbol(name)).transpose()?;
        if self.report_assertion(op, symbol) || pad.is_none() && self.square_root(op, symbol)? {
            return Ok(());
        }
        let callee = match symbol {
            Some(symbol) => Callee::Direct(Referent::Symbol(symbol)),
            None => Callee::Indirect(self.word(operands.next().ok_or("it has no callee")?)?),
        };
        let is_ours =
            symbol.is_some_and(|symbol| self.image.is_final(symbol) && self.image.symbols[symbol].op.is::<FuncOp>(ir));
        for ty in operands.types().chain(op.results(ir).types()).filter(|_| !is_ours) {
            if let Some(reason) = self.unusual_passing(ty)? {
                return Err(format!("{reason}, so it can call only an internal function, by name"));
            }
        }
        let function = symbol.and_then(|symbol| self.image.symbols[symbol].op.cast::<FuncOp>(ir));
        let lists = [site.attributes, function.and_then(|function| function.arg_attrs(ir))];
        let variadic_type =
            site.variadic_type.and_then(|ty| ty.cast::<FunctionType>(ir)).filter(|ty| ty.is_variadic(ir));
        let (result, mut arguments) = (op.results(ir).next(), SmallVec::<[_; 4]>::new());
        for (index, value) in operands.enumerate() {
            let attributes = Attributes::new(ir, lists, index);
            let mut passing = self.passing(value.ty(ir), attributes)?;
            let has_address = arguments.iter().any(|earlier: &Argument| earlier.passing == Passing::ResultAddress);
            if passing == Passing::ResultAddress && (result.is_some() || has_address) {
                passing = Passing::Scalar;
            }
            let is_named = variadic_type.is_none_or(|ty| index < ty.parameters(ir).len());
            let (spread, parts) = (self.spread(value)?, self.parts(value)?);
            arguments.push(Argument { spread, parts, passing, is_signed: attributes.is_signed(ir), is_named });
        }
        let convention = self.platform.convention_for(site.convention)?.0;
        let snapshot = self.take_snapshot(op)?;
        if snapshot.is_some() && convention == Convention::Windows && arguments.len() == 2 {
            // Given a frame, `longjmp` on Windows looks for it by a number that only LLVM's frames have.
            arguments[1].parts.iter_mut().for_each(|part| *part = self.bits(self.type_of(*part), 0));
        }
        let returned = result
            .map(|result| Ok::<_, String>((self.spread(result)?, self.spreads.size(result.ty(ir))?)))
            .transpose()?;
        let call = Call { callee, convention, is_variadic: variadic_type.is_some(), is_ours, pad };
        let parts = self.call(call, &arguments, returned.as_ref().map(|(spread, size)| (&spread.fields[..], *size)))?;
        snapshot.into_iter().for_each(|snapshot| self.restore(snapshot));
        if let Some(last) = arguments.last().filter(|_| self.tracks_buffer(op)) {
            self.track_buffer(&[&parts[..], &last.parts[..]].concat());
        }
        result.map_or(Ok(()), |result| self.define(result, parts))
    }

    pub(super) fn tracks_buffer(&self, op: Op) -> bool {
        matches!(self.image.output, Output::Memory { .. })
            && !op.discardable_attributes(self.ir).is_empty()
            && op.attribute(self.ir, llvm::TRACKED_BUFFER).is_some()
    }

    /// Tells the host of a new buffer, by its address and its size, or by an address alone that one is no longer ours.
    pub(super) fn track_buffer(&mut self, words: &[cl::Value]) {
        match *words {
            _ if words.iter().any(|&word| self.type_of(word) != types::I64) => {}
            [address] => _ = self.call_helper(UNTRACK_HOOK, &[address], types::I64),
            [address, size] => {
                let runtime = self.address(Referent::Helper(RUNTIME.into()));
                self.call_helper(TRACK_HOOK, &[runtime, address, size], types::I64);
            }
            _ => {}
        }
    }

    /// In memory, the host hears of a failed `cf.assert` before its message is printed. Gives whether that is all that
    /// the block does: a restricted module cannot print and abort by itself.
    fn report_assertion(&mut self, call: Op, callee: Option<usize>) -> bool {
        let (ir, symbols) = (self.ir, &self.image.symbols);
        let Output::Memory { is_restricted, .. } = self.image.output else { return false };
        let first = call.operands(ir).next().filter(|_| callee.is_some_and(|callee| symbols[callee].name == b"puts"));
        let Some(&Held::SymbolAddress(message)) = first.and_then(|first| self.values.get(&first)) else { return false };
        let never_goes_on =
            call.block(ir).and_then(|block| block.last_op(ir)).is_some_and(|last| last.is::<llvm::UnreachableOp>(ir));
        if !never_goes_on || !symbols[message].name.starts_with(ASSERTION_PREFIX) || !symbols[message].is_local() {
            return false;
        }
        self.references.assertions.push((message, call.location(ir)));
        let arguments = [self.address(Referent::Helper(RUNTIME.into())), self.symbol_address(message)];
        self.call_helper(ASSERTION_HOOK, &arguments, types::I64);
        if is_restricted {
            self.trap();
            self.is_block_done = true;
        }
        is_restricted
    }

    /// C's `sqrt` is one instruction, but for the `errno` that it sets when its result is NaN. Gives whether it has
    /// translated the call.
    fn square_root(&mut self, call: Op, callee: Option<usize>) -> Lowered<bool> {
        let Some(index) = callee else { return Ok(false) };
        let (ir, symbol) = (self.ir, &self.image.symbols[index]);
        let format = match &symbol.name[..] {
            b"sqrt" => FloatFormat::F64,
            b"sqrtf" => FloatFormat::F32,
            _ => return Ok(false),
        };
        let values = || call.operands(ir).chain(call.results(ir));
        let is_libms = !symbol.is_defined
            && !matches!(self.image.output, Output::Memory { may_replace_math: true, .. })
            && !llvm::passes_through(ir, self.function, &["no-builtins", "no-builtin-sqrt", "no-builtin-sqrtf"])
            && call.results(ir).len() == 1
            && values().map(|value| value.ty(ir).float_format(ir)).eq([Some(format); 2]);
        if !is_libms {
            return Ok(false);
        }
        let (operand, convention) = (self.parts(call.operand(ir, 0))?, self.platform.convention().cranelift());
        let root = self.cursor.ins().sqrt(operand[0]);
        let (is_nan, mut signature) =
            (self.cursor.ins().fcmp(FloatCC::Unordered, root, root), cl::Signature::new(convention));
        signature.params.push(AbiParam::new(self.type_of(root)));
        self.rarely(is_nan, |this| {
            _ = this.emit_call(Callee::Direct(Referent::Symbol(index)), signature, &operand, None)
        });
        self.set_result(call, [root]).map(|()| true)
    }

    /// `result` has the fields and the size of what is returned.
    fn call(&mut self, mut call: Call, arguments: &[Argument], result: Option<(&[Field], u64)>) -> Lowered<Parts> {
        let (convention, (fields, size)) = (call.convention, result.unwrap_or_default());
        let (mut placer, mut sorted, results) =
            (Placer::new(convention), Sorted::default(), convention.results(fields)?);
        let memory = results.is_none().then(|| self.slot(size)).transpose()?;
        if let Some(slot) = memory {
            let address = self.slot_address(slot);
            self.sort(&mut sorted, placer.place(HIDDEN_ADDRESS)?[0], address);
        }
        arguments.iter().try_for_each(|argument| self.pass(&call, &mut placer, &mut sorted, argument))?;
        self.prepare_for_others(&mut call, &mut placer, &mut sorted)?;

        let results = results.unwrap_or_default();
        let is_beyond_windows = call.pad.is_some()
            || !results.iter().all(|each| convention.reaches(each.place))
            || call.is_variadic && sorted.places.iter().any(|place| matches!(place, Place::Float(_)));
        let mut spelled = convention;
        if convention == Convention::Windows && is_beyond_windows {
            sorted.places.iter_mut().for_each(|place| *place = Convention::as_system_v(*place));
            sorted.words.resize(sorted.words.len().max(convention.reserved_stack() as usize / 8), None);
            spelled = Convention::SystemV;
        }
        let reached: SmallVec<[_; 4]> =
            results.iter().filter(|each| spelled.reaches(each.place)).map(|each| each.ty).collect();
        let (signature, operands) = self.operands(spelled, &sorted, &reached);
        let reached = self.emit_call(call.callee, signature, &operands, call.pad);
        if let Some(slot) = memory {
            let from = self.slot_access(slot);
            return Ok(self.load(fields, from));
        }
        let carried = self.all_results(spelled, &results, reached)?;
        Ok(self.unpack(convention, fields, carried))
    }

    fn sort(&mut self, sorted: &mut Sorted, placed: Placed, carried: cl::Value) {
        match placed.place {
            Place::Stack(offset) => self.put_on_stack(&mut sorted.words, offset, placed.size, carried),
            register => {
                sorted.places.push(register);
                sorted.registers.push(carried);
            }
        }
    }

    fn pass(&mut self, call: &Call, placer: &mut Placer, sorted: &mut Sorted, argument: &Argument) -> Lowered<()> {
        let Argument { ref spread, ref parts, passing, is_signed, is_named } = *argument;
        let places = placer.place(Parameter { fields: &spread.fields, passing, is_named })?;
        if let Passing::Copy { size, alignment } = passing {
            match places[0] {
                Placed { place: Place::Stack(offset), is_indirect: false, .. } => {
                    for at in (0..size).step_by(8) {
                        let piece = self.load_integer(8 * (size - at).min(8) as u32, Access::new(parts[0]).at(at));
                        let word = self.widened(&piece);
                        self.put_on_stack(&mut sorted.words, offset + at, 8, word);
                    }
                }
                placed => {
                    let copy = self.copy_to_frame(parts[0], size, alignment)?;
                    self.sort(sorted, placed, copy);
                }
            }
            return Ok(());
        }
        for (placed, mut carried) in
            places.into_iter().zip(self.pack(call.convention, &spread.fields, parts, is_signed))
        {
            if placed.is_indirect {
                let copy = self.room(16, STACK_ALIGNMENT)?;
                self.store_part(std::mem::replace(&mut carried, copy), Access::new(copy));
            }
            self.sort(sorted, placed, carried);
            // On Windows, a variadic callee may look for a float in either register of its position.
            if let (Place::Float(position), true) =
                (placed.place, call.is_variadic && call.convention == Convention::Windows)
            {
                let bits = self.reinterpret(carried, placed.ty.as_int());
                self.sort(sorted, Placed { place: Place::Integer(position), ..placed }, bits);
            }
        }
        Ok(())
    }

    /// Cranelift can neither count the vector registers for a variadic callee, nor align the stack to more than 16
    /// bytes. Where the callee may rely on that, a stub does it, and finds the callee in a last argument.
    fn prepare_for_others(&mut self, call: &mut Call, placer: &mut Placer, sorted: &mut Sorted) -> Lowered<()> {
        let (is_system_v, alignment) = (call.convention == Convention::SystemV, placer.alignment);
        if call.is_ours || !(call.is_variadic && is_system_v || alignment > STACK_ALIGNMENT) {
            return Ok(());
        } else if !is_system_v {
            return Err(format!("an argument on the stack can be aligned to {STACK_ALIGNMENT} bytes"));
        }
        let address = match &call.callee {
            Callee::Indirect(address) => *address,
            Callee::Direct(referent) => self.address(referent.clone()),
        };
        let offset = placer.on_stack(8, 8)?;
        self.put_on_stack(&mut sorted.words, offset, 8, address);
        let (callee, alignment) = (offset as u32, alignment as u32);
        let stub = if placer.alignment > STACK_ALIGNMENT {
            Stub::Realign { callee, alignment }
        } else {
            Stub::CountVectors { callee }
        };
        call.callee = Callee::Direct(Referent::Stub(stub));
        Ok(())
    }

    fn operands(&mut self, convention: Convention, sorted: &Sorted, results: &[cl::Type]) -> (cl::Signature, Parts) {
        let (mut signature, mut operands) = (cl::Signature::new(convention.cranelift()), Parts::new());
        let words = sorted.words.get(convention.reserved_stack() as usize / 8..).unwrap_or_default();
        let registers =
            convention.arrange(&sorted.places, !words.is_empty()).into_iter().map(|operand| match operand {
                Operand::Given(index) => (Some(sorted.places[index]), Ok(sorted.registers[index])),
                Operand::Filler(ty) => (None, Err(ty)),
            });
        for (place, value) in registers.chain(words.iter().map(|word| (None, word.ok_or(types::I64)))) {
            let value = value.unwrap_or_else(|ty| self.bits(ty, 0));
            signature.params.push(parameter(place, self.type_of(value)));
            operands.push(value);
        }
        signature.returns = results.iter().copied().map(AbiParam::new).collect();
        (signature, operands)
    }

    /// Adds the results that Cranelift cannot reach to those that it can. This must directly follow the call.
    fn all_results(&mut self, convention: Convention, results: &[Placed], reached: Parts) -> Lowered<Parts> {
        if reached.len() == results.len() {
            return Ok(reached);
        }
        let others = results.iter().enumerate().filter(|(_, each)| !convention.reaches(each.place));
        let (stub, scratch) =
            (Stub::StoreResults(others.map(|(index, each)| (index, each.place, each.ty)).collect()), self.scratch()?);
        self.call_stub(stub, &[scratch], &[]);
        let mut reached = reached.into_iter();
        let all = (0..).zip(results).filter_map(|(index, each)| match convention.reaches(each.place) {
            true => reached.next(),
            false => Some(self.load_part(each.ty, Access::new(scratch).at(16 * index))),
        });
        Ok(all.collect())
    }

    fn emit_call(
        &mut self,
        callee: Callee,
        signature: cl::Signature,
        operands: &[cl::Value],
        pad: Option<Pad>,
    ) -> Parts {
        let signature = self.cursor.func.import_signature(signature);
        let callee = match callee {
            Callee::Direct(referent) => {
                let data =
                    cl::ExtFuncData { name: self.name(referent, true), signature, colocated: true, patchable: false };
                Ok(self.cursor.func.import_function(data))
            }
            Callee::Indirect(address) => Err(address),
        };
        let Some(pad) = pad else {
            let call = match callee {
                Ok(function) => self.cursor.ins().call(function, operands),
                Err(address) => self.cursor.ins().call_indirect(signature, address, operands),
            };
            return self.cursor.func.dfg.inst_results(call).into();
        };
        let (table, after) = self.exception_table(signature, pad);
        match callee {
            Ok(function) => self.cursor.ins().try_call(function, operands, table),
            Err(address) => self.cursor.ins().try_call_indirect(address, operands, table),
        };
        self.switch_to(after);
        self.cursor.func.dfg.block_params(after).into()
    }

    pub(super) fn call_plainly(
        &mut self,
        referent: Referent,
        call_conv: CallConv,
        arguments: &[cl::Value],
        results: &[cl::Type],
    ) -> Parts {
        let params = arguments.iter().map(|&argument| AbiParam::new(self.type_of(argument))).collect();
        let signature =
            cl::Signature { params, returns: results.iter().copied().map(AbiParam::new).collect(), call_conv };
        self.emit_call(Callee::Direct(referent), signature, arguments, None)
    }

    pub(super) fn call_stub(&mut self, stub: Stub, arguments: &[cl::Value], results: &[cl::Type]) -> Parts {
        self.call_plainly(Referent::Stub(stub), CallConv::SystemV, arguments, results)
    }

    /// Calls a function of the system's on a few words, `f32` or `f64`. If it returns nothing, the result must not be used.
    pub(super) fn call_helper(&mut self, name: &str, arguments: &[cl::Value], result: cl::Type) -> cl::Value {
        self.call_plainly(Referent::Helper(name.into()), self.platform.convention().cranelift(), arguments, &[result])
            [0]
    }

    /// Calls a function of the system's on scalars of any type.
    pub(super) fn call_library(&mut self, name: String, arguments: &[(Field, &Num)], result: Field) -> Lowered<Num> {
        let arguments = arguments.iter().map(|&(field, value)| Argument {
            spread: Rc::new(Spread::of(field)),
            parts: value.limbs.clone(),
            passing: Passing::Scalar,
            is_signed: false,
            is_named: true,
        });
        let (callee, convention) = (Callee::Direct(Referent::Helper(name)), self.platform.convention());
        let call = Call { callee, convention, is_variadic: false, is_ours: false, pad: None };
        Ok(Num { width: result.width, limbs: self.call(call, &arguments.collect::<Vec<_>>(), Some((&[result], 16)))? })
    }
}
