//! Entering and leaving a function.

use cranelift_codegen::ir::{self as cl, AbiParam, InstBuilder, types};
use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::passes_through;

use super::calls::parameter;
use super::carriers::Attributes;
use super::frame::{STACK_ALIGNMENT, Slot};
use super::memory::Access;
use super::variadic::Variadic;
use super::{Parts, Translator};
use crate::Lowered;
use crate::spread::Field;
use crate::target::{Convention, Operand, Parameter, Passing, Place, Placed, Placer, Platform, Stub};

/// The saved frame pointer and the return address lie between a frame and its arguments.
const ARGUMENTS_OFFSET: u64 = 16;

/// The address of a result that is too large for registers, which the caller passes first.
pub(super) const HIDDEN_ADDRESS: Parameter<'static> =
    Parameter { fields: &[Field::integer(64)], passing: Passing::ResultAddress, is_named: true };

/// How the function was called.
pub(super) struct Entry {
    pub(super) convention: Convention,
    results: SmallVec<[Placed; 4]>,
    /// Holds the address of a result in memory.
    result_address: Option<Slot>,
    pub(super) variadic: Option<Variadic>,
    /// Why other compilers' code cannot call it, if so.
    pub(super) unusual: Option<String>,
}

impl Entry {
    pub(super) fn new(platform: Platform) -> Self {
        Self {
            convention: platform.convention(),
            results: SmallVec::new(),
            result_address: None,
            variadic: None,
            unusual: None,
        }
    }
}

/// The registers that a function is given, and their values.
pub(super) type Received = SmallVec<[(Place, cl::Value); 8]>;

impl Translator<'_, '_> {
    pub(super) fn stack_argument(&mut self, offset: u64) -> cl::Value {
        let frame = self.cursor.ins().get_frame_pointer(types::I64);
        self.offset(frame, ARGUMENTS_OFFSET + offset)
    }

    fn check_function(&mut self) -> Lowered<()> {
        let (ir, function, ty) = (self.ir, self.function, self.function.signature(self.ir));
        if passes_through(ir, function, &["naked", "split-stack", "presplitcoroutine"])
            || function.instrument_function_entry(ir).or(function.instrument_function_exit(ir)).is_some()
        {
            return Err(
                "a function that is naked, instrumented, a coroutine or on a split stack is not supported".into()
            );
        }
        let (convention, is_exact) = self.platform.convention_for(function.calling_convention(ir))?;
        if convention != self.platform.convention() && ty.is_variadic(ir) {
            return Err("a variadic function must have the convention of its platform".into());
        }
        self.entry.convention = convention;
        self.entry.unusual = (!is_exact).then(|| "it keeps fewer registers than its convention promises".into());
        for &ty in ty.parameters(ir).iter().chain(&ty.returned(ir)) {
            self.entry.unusual = self.entry.unusual.take().or(self.unusual_passing(ty)?);
        }
        Ok(())
    }

    /// A function whose frame moves has a headroom.
    pub(super) fn enter(&mut self, block: Block, headroom: Option<u64>) -> Lowered<()> {
        self.check_function()?;
        let (ir, ty, convention) = (self.ir, self.function.signature(self.ir), self.entry.convention);
        let (mut placer, mut result_address) = (Placer::new(convention), None);
        if let Some(returned) = ty.returned(ir) {
            match convention.results(&self.spreads.spread(returned)?.fields)? {
                Some(results) => self.entry.results = results,
                None => result_address = Some(placer.place(HIDDEN_ADDRESS)?[0]),
            }
        }
        let (hidden, mut arguments) = (result_address, Vec::new());
        for (index, argument) in block.arguments(ir).enumerate() {
            let mut passing =
                self.passing(argument.ty(ir), Attributes::new(ir, [self.function.arg_attrs(ir), None], index))?;
            if passing == Passing::ResultAddress && (ty.returned(ir).is_some() || result_address.is_some()) {
                passing = Passing::Scalar;
            }
            let places = placer.place(Parameter { fields: &self.spread(argument)?.fields, passing, is_named: true })?;
            result_address = result_address.or(places.first().copied().filter(|_| passing == Passing::ResultAddress));
            arguments.push((argument, passing, places));
        }
        let named = hidden.iter().chain(arguments.iter().flat_map(|argument| &argument.2));
        let registers = named.map(|each| (each.place, if each.is_indirect { types::I64 } else { each.ty }));
        let mut registers: SmallVec<[_; 8]> =
            registers.filter(|(place, _)| !matches!(place, Place::Stack(_))).collect();
        if ty.is_variadic(ir) {
            registers.extend(self.unnamed_registers(&placer));
        }
        let received = self.receive(&registers, result_address.is_some());

        headroom.into_iter().for_each(|headroom| self.start_moving_frame(headroom));
        if ty.is_variadic(ir) {
            self.save_unnamed_registers(placer, &received)?;
        }
        if let Some(placed) = result_address {
            let (address, slot) = (self.incoming(placed, &received), self.slot(8)?);
            self.write_slot(slot, address);
            self.entry.result_address = Some(slot);
        }
        arguments.into_iter().try_for_each(|(argument, passing, places)| {
            let parts = match passing {
                Passing::Copy { size, alignment } => {
                    Parts::from_slice(&[self.incoming_copy(places[0], &received, size, alignment)?])
                }
                _ => {
                    let (carried, spread) =
                        (places.iter().map(|&each| self.incoming(each, &received)).collect(), self.spread(argument)?);
                    self.unpack(convention, &spread.fields, carried)
                }
            };
            self.define(argument, parts)
        })
    }

    /// Starts the first block, and gives the function the signature that takes these registers.
    fn receive(&mut self, registers: &[(Place, cl::Type)], has_result_address: bool) -> Received {
        let (convention, entry, mut received) = (self.entry.convention, self.new_block(), Received::new());
        self.switch_to(entry);
        let mut signature = cl::Signature::new(convention.cranelift());
        for operand in convention.arrange(&registers.iter().map(|each| each.0).collect::<SmallVec<[_; 8]>>(), false) {
            let (place, ty) = match operand {
                Operand::Given(index) => (Some(registers[index].0), registers[index].1),
                Operand::Filler(ty) => (None, ty),
            };
            let value = self.cursor.func.dfg.append_block_param(entry, ty);
            signature.params.push(parameter(place, ty));
            received.extend(place.map(|place| (place, value)));
        }
        let results = self.entry.results.iter().filter(|each| convention.reaches(each.place)).map(|each| each.ty);
        let address = (has_result_address && convention.returns_result_address()).then_some(types::I64);
        signature.returns = results.chain(address).map(AbiParam::new).collect();
        self.cursor.func.signature = signature;
        received
    }

    fn incoming(&mut self, placed: Placed, received: &Received) -> cl::Value {
        if placed.is_indirect {
            let address = self.incoming(Placed { ty: types::I64, is_indirect: false, ..placed }, received);
            return self.load_part(placed.ty, Access::new(address));
        }
        if let Place::Stack(offset) = placed.place {
            let address = self.stack_argument(offset);
            return self.load_carrier(placed, Access::constant(address));
        }
        received.iter().find(|each| each.0 == placed.place).expect("each register that was placed is received").1
    }

    /// The address of a `byval` argument.
    fn incoming_copy(&mut self, placed: Placed, received: &Received, size: u64, alignment: u64) -> Lowered<cl::Value> {
        let given = match placed {
            Placed { place: Place::Stack(offset), is_indirect: false, .. } => self.stack_argument(offset),
            _ => return Ok(self.incoming(Placed { is_indirect: false, ..placed }, received)),
        };
        // Our own calls align the stack no further than they must.
        if alignment <= STACK_ALIGNMENT { Ok(given) } else { self.copy_to_frame(given, size, alignment) }
    }

    pub(super) fn return_op(&mut self, op: Op) -> Lowered<()> {
        let (ir, convention) = (self.ir, self.entry.convention);
        let address = self.entry.result_address.map(|slot| self.read_slot(slot));
        let mut carried = Parts::from_iter(address.filter(|_| convention.returns_result_address()));
        if let Some(value) = op.operands(ir).next() {
            let (spread, parts) = (self.spread(value)?, self.parts(value)?);
            let is_signed = Attributes::new(ir, [self.function.res_attrs(ir), None], 0).is_signed(ir);
            match address {
                Some(address) => self.store(&spread.fields, &parts, Access::new(address)),
                None => carried = self.pack(convention, &spread.fields, &parts, is_signed),
            }
        }
        if !self.entry.results.iter().all(|each| convention.reaches(each.place)) {
            // The stub loads every register, so that nothing needs computing between it and the return.
            let (scratch, results) = (self.scratch()?, self.entry.results.clone());
            (0..)
                .zip(carried)
                .for_each(|(index, carrier)| self.store_part(carrier, Access::new(scratch).at(16 * index)));
            let reached: Vec<_> =
                results.iter().filter(|each| convention.reaches(each.place)).map(|each| each.ty).collect();
            let stub = Stub::LoadResults(results.iter().map(|each| (each.place, each.ty)).collect());
            carried = self.call_stub(stub, &[scratch], &reached);
        }
        self.leave_frame();
        self.cursor.ins().return_(&carried);
        Ok(())
    }
}
