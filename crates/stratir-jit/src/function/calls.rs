//! Entering and leaving a function, calls, and variadic arguments.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, AbiParam, InstBuilder, Opcode, types};
use cranelift_codegen::isa::CallConv;
use stratir::builtin::{ArrayAttr, DictionaryAttr, TypeAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{CallOp, CallingConvention, FuncOp, TailCallKind};

use super::abi::{Carriers, FLOAT_REGISTERS, INTEGER_REGISTERS, Place, Taken, is_standard, result_carriers};
use super::memory::Access;
use super::{Num, Parts, Target, Translator};
use crate::Lowered;
use crate::data::number;
use crate::image::RelocationKind;
use crate::spread::{Class, Field};

/// The saved frame pointer and the return address lie between a frame and its arguments.
const ARGUMENTS_OFFSET: u64 = 16;

/// Where the SSE registers start in a `va_list`'s register save area, and where they end.
const SAVED_FLOATS: u64 = 8 * INTEGER_REGISTERS as u64;
const SAVE_AREA_SIZE: u64 = SAVED_FLOATS + 16 * FLOAT_REGISTERS as u64;

const VA_LIST_SIZE: u64 = 24;

/// Whom a call goes to.
enum Callee {
    Direct(Target),
    Indirect(cl::Value),
}

/// What a function keeps beside its values.
#[derive(Default)]
pub(super) struct Frame {
    pub(super) size: u64,
    pub(super) scratch: Option<cl::StackSlot>,
    /// Holds the newest `alloca` that is on the heap.
    pub(super) heap_allocas: Option<cl::StackSlot>,
    /// Holds the pointer to a result in memory, which is also returned.
    result_address: Option<cl::StackSlot>,
    is_result_signed: bool,
    /// The register save area, and what the named parameters take.
    variadic: Option<(cl::StackSlot, Taken)>,
}

/// The attributes of one parameter or result, from a call and from its callee.
#[derive(Clone, Copy)]
struct Attributes([Option<DictionaryAttr>; 2]);

impl Attributes {
    fn new(ir: &Ir, lists: [Option<ArrayAttr>; 2], index: usize) -> Self {
        Self(lists.map(|list| list?.items(ir).get(index)?.cast(ir)))
    }

    fn get(self, ir: &Ir, name: &str) -> Option<Attribute> {
        self.0.into_iter().find_map(|all| all?.get(ir, name))
    }
}

fn check_convention(convention: CallingConvention) -> Lowered<()> {
    match convention {
        CallingConvention::C | CallingConvention::Fast | CallingConvention::Cold => Ok(()),
        _ => Err("its calling convention is not supported".into()),
    }
}

fn signature(parameters: impl IntoIterator<Item = cl::Type>, results: &[cl::Type]) -> cl::Signature {
    cl::Signature {
        params: parameters.into_iter().map(AbiParam::new).collect(),
        returns: results.iter().copied().map(AbiParam::new).collect(),
        call_conv: CallConv::SystemV,
    }
}

/// The operands of a call, sorted by where they go.
#[derive(Default)]
struct Arguments {
    taken: Taken,
    registers: Vec<cl::Value>,
    stack: Vec<cl::Value>,
}

impl Translator<'_, '_> {
    /// Takes room on the stack for a `byval` argument, and gives its offset and size.
    fn place_by_value(&mut self, attributes: Attributes, taken: &mut Taken) -> Lowered<Option<(u64, u64)>> {
        let ir = self.ir;
        let Some(ty) = attributes.get(ir, "llvm.byval").and_then(|ty| ty.cast::<TypeAttr>(ir)) else { return Ok(None) };
        let stated = attributes.get(ir, "llvm.align").and_then(|alignment| number(alignment, 64, ir)?.to_u64());
        let alignment = stated.map_or_else(|| self.spreads.alignment(ty.value(ir)), Ok)?;
        let size = self.spreads.size(ty.value(ir))?;
        Ok(Some((taken.on_stack(size, alignment)?, size)))
    }

    fn stack_argument(&mut self, offset: u64) -> cl::Value {
        let frame = self.cursor.ins().get_frame_pointer(types::I64);
        self.offset(frame, ARGUMENTS_OFFSET + offset)
    }

    fn keep(&mut self, word: cl::Value) -> Lowered<cl::StackSlot> {
        let slot = self.slot(8)?;
        self.cursor.ins().stack_store(types::I64, word, slot, 0);
        Ok(slot)
    }

    pub(super) fn enter(&mut self, function: FuncOp, block: Block, has_heap_allocas: bool) -> Lowered<()> {
        let (ir, entry, ty) = (self.ir, self.new_block(), function.signature(self.ir));
        check_convention(function.calling_convention(ir))?;
        self.switch_to(entry);
        let parameter = |this: &mut Self, ty| this.cursor.func.dfg.append_block_param(entry, ty);
        let (mut taken, mut results) = (Taken::default(), Carriers::new());
        if let Some(returned) = ty.returned(ir) {
            match result_carriers(&*self.spreads.spread(returned)?)? {
                Some(carriers) => results = carriers,
                None => {
                    let address = parameter(self, types::I64);
                    (taken.integers, self.frame.result_address) = (1, Some(self.keep(address)?));
                }
            }
        }
        let result_attributes = Attributes::new(ir, [function.res_attrs(ir), None], 0);
        self.frame.is_result_signed = result_attributes.get(ir, "llvm.signext").is_some();
        for (index, argument) in block.arguments(ir).enumerate() {
            let (attributes, spread) =
                (Attributes::new(ir, [function.arg_attrs(ir), None], index), self.spread(argument)?);
            let mut carried = Parts::new();
            if let Some((offset, _)) = self.place_by_value(attributes, &mut taken)? {
                carried.push(self.stack_argument(offset));
            } else {
                for (ty, place) in taken.place(&spread)? {
                    carried.push(match place {
                        Place::Register => parameter(self, ty),
                        Place::Stack(offset) => {
                            let address = self.stack_argument(offset);
                            self.load_part(ty, Access::new(address))
                        }
                    });
                }
            }
            if attributes.get(ir, "llvm.sret").is_some() && ty.returned(ir).is_none() {
                self.frame.result_address = carried.first().map(|&address| self.keep(address)).transpose()?;
            }
            let parts = self.unpack(&spread, carried)?;
            self.define(argument, parts)?;
        }
        if ty.is_variadic(ir) {
            // Any register that no named parameter takes may hold an argument. To read them, declare them too.
            let area = self.slot(SAVE_AREA_SIZE)?;
            let integers = (taken.integers..INTEGER_REGISTERS).map(|at| (types::I64, 8 * at));
            let floats = (taken.floats..FLOAT_REGISTERS).map(|at| (types::I64X2, SAVED_FLOATS as usize + 16 * at));
            for (ty, offset) in integers.chain(floats) {
                let register = parameter(self, ty);
                self.cursor.ins().stack_store(types::I64, register, area, offset as i32);
            }
            self.frame.variadic = Some((area, taken));
        }
        if has_heap_allocas {
            let null = self.bits(types::I64, 0);
            self.frame.heap_allocas = Some(self.keep(null)?);
        }
        // The convention wants the pointer to a result in memory given back.
        results.extend(self.frame.result_address.map(|_| types::I64));
        let parameters = self.cursor.func.dfg.block_params(entry).iter().map(|&value| self.type_of(value));
        self.cursor.func.signature = signature(parameters, &results);
        Ok(())
    }

    pub(super) fn return_op(&mut self, op: Op) -> Lowered<()> {
        let address =
            self.frame.result_address.map(|slot| self.cursor.ins().stack_load(types::I64, types::I64, slot, 0));
        let mut carried = Parts::from_iter(address);
        if let Some(value) = op.operands(self.ir).next() {
            let (spread, parts) = (self.spread(value)?, self.parts(value)?);
            match address {
                Some(address) => self.store(&spread.fields, &parts, Access::new(address)),
                None => carried = self.pack(&spread, &parts, self.frame.is_result_signed)?,
            }
        }
        // Null marks the end of the list, so this frees every `alloca` that is on the heap.
        let null = self.bits(types::I64, 0);
        self.restore_stack(null);
        self.cursor.ins().return_(&carried);
        Ok(())
    }

    fn call(&mut self, callee: Callee, arguments: &[cl::Value], results: &[cl::Type]) -> Parts {
        let signature = signature(arguments.iter().map(|&argument| self.type_of(argument)), results);
        let signature = self.cursor.func.import_signature(signature);
        let call = match callee {
            Callee::Direct(target) => {
                let data = cl::ExtFuncData { name: self.name(target), signature, colocated: true, patchable: false };
                let function = self.cursor.func.import_function(data);
                self.cursor.ins().call(function, arguments)
            }
            Callee::Indirect(address) => self.cursor.ins().call_indirect(signature, address, arguments),
        };
        self.cursor.func.dfg.inst_results(call).into()
    }

    /// Calls a function of the C library. If it returns nothing, the result must not be used.
    pub(super) fn call_helper(&mut self, name: &str, arguments: &[cl::Value], result: cl::Type) -> cl::Value {
        self.call(Callee::Direct(Target::Helper(name.into())), arguments, &[result])[0]
    }

    fn push_words(&mut self, arguments: &mut Arguments, offset: u64, words: impl IntoIterator<Item = cl::Value>) {
        arguments.stack.resize_with(offset as usize / 8, || self.bits(types::I64, 0));
        arguments.stack.extend(words);
    }

    fn pass(&mut self, arguments: &mut Arguments, value: Value, attributes: Attributes) -> Lowered<()> {
        if let Some((offset, size)) = self.place_by_value(attributes, &mut arguments.taken)? {
            let from = Access::new(self.word(value)?);
            for at in (0..size).step_by(8) {
                let piece = self.load_integer(8 * (size - at).min(8) as u32, from.at(at));
                let word = self.widened(&piece);
                self.push_words(arguments, offset + at, [word]);
            }
            return Ok(());
        }
        let (spread, parts) = (self.spread(value)?, self.parts(value)?);
        let places = arguments.taken.place(&spread)?;
        let carried = self.pack(&spread, &parts, attributes.get(self.ir, "llvm.signext").is_some())?;
        for ((_, place), carried) in places.into_iter().zip(carried) {
            match place {
                Place::Register => arguments.registers.push(carried),
                Place::Stack(offset) => {
                    let words = self.stack_words(carried)?;
                    self.push_words(arguments, offset, words);
                }
            }
        }
        Ok(())
    }

    pub(super) fn call_op(&mut self, op: CallOp) -> Lowered<()> {
        let (ir, mut operands) = (self.ir, op.callee_operands(self.ir));
        check_convention(op.calling_convention(ir))?;
        if op.tail_call_kind(ir) == TailCallKind::MustTail
            || op.op_bundle_tags(ir).is_some_and(|tags| !tags.items(ir).is_empty())
        {
            return Err("`musttail` and operand bundles are not supported".into());
        }
        let symbol = op.callee(ir).map(|name| self.image.symbol(name)).transpose()?;
        let function = symbol.and_then(|symbol| self.image.symbols[symbol].op.cast::<FuncOp>(ir));
        let mut callee = match symbol {
            Some(symbol) => Callee::Direct(Target::Symbol(symbol, RelocationKind::Call)),
            None => Callee::Indirect(self.word(operands.next().ok_or("it has no callee")?)?),
        };
        let is_import = symbol.is_some_and(|symbol| !self.image.symbols[symbol].is_defined);
        for value in op.operands(ir).chain(op.results(ir)).filter(|_| is_import) {
            if !is_standard(&*self.spread(value)?) {
                return Err(format!("a {} cannot be exchanged with another module", value.ty(ir).display(ir)));
            }
        }

        let (mut arguments, spread) =
            (Arguments::default(), op.result(ir).map(|result| self.spread(result)).transpose()?);
        let (mut results, mut memory) = (Carriers::new(), None);
        if let Some((result, spread)) = op.result(ir).zip(spread.as_deref()) {
            match result_carriers(spread)? {
                Some(carriers) => results = carriers,
                None => {
                    // It is too large for registers: the callee writes it where a hidden first argument points.
                    let slot = self.slot(self.spreads.size(result.ty(ir))?)?;
                    (arguments.taken.integers, memory) = (1, Some(slot));
                    arguments.registers.push(self.slot_address(slot));
                }
            }
        }
        let lists = [op.arg_attrs(ir), function.and_then(|function| function.arg_attrs(ir))];
        for (index, value) in operands.enumerate() {
            self.pass(&mut arguments, value, Attributes::new(ir, lists, index))?;
        }
        // Our own variadic functions save every SSE register, and so do not read `%al`.
        if op.var_callee_type(ir).is_some() && (is_import || symbol.is_none()) {
            // Others may, and Cranelift cannot set it. So a thunk does, and finds the callee in a last argument.
            let address = match callee {
                Callee::Indirect(address) => Some(address),
                Callee::Direct(_) => symbol.map(|symbol| self.symbol_address(symbol)),
            };
            let offset = arguments.taken.on_stack(8, 8)?;
            self.push_words(&mut arguments, offset, address);
            callee = Callee::Direct(Target::VariadicThunk(offset as u32));
        }
        if !arguments.stack.is_empty() {
            // Cranelift puts a word on the stack only once no register is left.
            let filler = self.bits(types::I64, 0);
            arguments.registers.extend(std::iter::repeat_n(filler, INTEGER_REGISTERS - arguments.taken.integers));
            arguments.registers.append(&mut arguments.stack);
        }
        let carried = self.call(callee, &arguments.registers, &results);
        let Some(spread) = spread else { return Ok(()) };
        let parts = match memory.map(|slot| self.slot_address(slot)) {
            Some(address) => self.load(&spread.fields, Access::new(address)),
            None => self.unpack(&spread, carried)?,
        };
        self.set_result(op.into(), parts)
    }

    /// Fills a `va_list`: the offsets of the next integer and float in the save area, the next argument on the stack,
    /// and the save area.
    pub(super) fn start_variadic_arguments(&mut self, op: Op) -> Lowered<()> {
        let (area, taken) = self.frame.variadic.ok_or("its function is not variadic")?;
        let list = Access::new(self.word(op.operand(self.ir, 0))?);
        let offsets =
            self.bits(types::I64, (8 * taken.integers as u64) | (SAVED_FLOATS + 16 * taken.floats as u64) << 32);
        for (at, word) in [(0, offsets), (8, self.stack_argument(taken.stack)), (16, self.slot_address(area))] {
            self.store_part(word, list.at(at));
        }
        Ok(())
    }

    pub(super) fn copy_variadic_arguments(&mut self, op: Op) -> Lowered<()> {
        let (to, from) = (self.word(op.operand(self.ir, 0))?, self.word(op.operand(self.ir, 1))?);
        self.copy(Access::new(to), Access::new(from), VA_LIST_SIZE);
        Ok(())
    }

    pub(super) fn next_variadic_argument(&mut self, op: Op) -> Lowered<()> {
        let (result, list) = (op.result_at(self.ir, 0), Access::new(self.word(op.operand(self.ir, 0))?));
        let field = self.spreads.field(result.ty(self.ir))?;
        let (counter, step, end) = match field {
            Field { class: Class::Integer, width: ..=64, is_vector: false, .. } => (list, 8u64, SAVED_FLOATS),
            Field { class: Class::Float, is_vector: false, .. } => (list.at(4), 16, SAVE_AREA_SIZE),
            _ => return Err("it can read only a pointer, an integer of at most 64 bits, an f32 or an f64".into()),
        };
        // The argument is in the save area while its counter is below `end`, and on the stack from then on. Both
        // cases are computed and one is selected, which needs no branch.
        let used = Num::new(32, self.load_part(types::I32, counter));
        let [on_stack, area] = [8, 16].map(|at| self.load_part(types::I64, list.at(at)));
        let (is_saved, offset) = (self.compare_with(IntCC::UnsignedLessThan, &used, end), self.widened(&used));
        let (saved, more_used) =
            (self.cursor.ins().iadd(area, offset), self.with_immediate(Opcode::Iadd, used.low(), step));
        let further = self.offset(on_stack, 8);
        let [address, used, on_stack] = [(saved, on_stack), (more_used, used.low()), (on_stack, further)]
            .map(|(if_saved, otherwise)| self.cursor.ins().select(is_saved, if_saved, otherwise));
        self.store_part(used, counter);
        self.store_part(on_stack, list.at(8));
        let parts = self.load(&[field], Access::new(address));
        self.set_result(op, parts)
    }
}
