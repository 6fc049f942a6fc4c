//! The arguments that a variadic function does not name, and its `va_list`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir::prelude::*;

use super::entry::Received;
use super::frame::Slot;
use super::memory::Access;
use super::{Num, Translator};
use crate::Lowered;
use crate::spread::{Class, Field};
use crate::target::{Convention, Place, Placer};

#[derive(Clone, Copy)]
pub(super) struct Variadic {
    /// The saved registers: a word for each integer, and then 16 bytes for each float.
    saved: Option<Slot>,
    /// What the named parameters take.
    named: Placer,
}

/// The fields of a `va_list` that walks saved registers before the stack, by offset. Those in pairs are for integers
/// and for floats. Without one, a `va_list` is the address of the next argument on the stack.
#[derive(Clone, Copy)]
struct List {
    size: u64,
    stack: u64,
    /// An `i32` that is added to `bases` to find the next saved register.
    counters: [u64; 2],
    bases: [u64; 2],
    /// Where each base points among the saved registers.
    origins: [i64; 2],
}

fn list_of(convention: Convention) -> Option<List> {
    match convention {
        Convention::SystemV => Some(List { size: 24, stack: 8, counters: [0, 4], bases: [16, 16], origins: [0, 0] }),
        Convention::Aapcs => {
            Some(List { size: 32, stack: 0, counters: [24, 28], bases: [8, 16], origins: ends(convention) })
        }
        Convention::Windows | Convention::Apple => None,
    }
}

/// Where the integers and the floats end among the saved registers, after this many of each.
fn offsets(convention: Convention, (integers, floats): (u8, u8)) -> [i64; 2] {
    [8 * i64::from(integers), 8 * i64::from(convention.register_counts().0) + 16 * i64::from(floats)]
}

fn ends(convention: Convention) -> [i64; 2] {
    offsets(convention, convention.register_counts())
}

impl Translator<'_, '_> {
    /// Any register that no named parameter takes may hold an argument.
    pub(super) fn unnamed_registers(&self, named: &Placer) -> Vec<(Place, cl::Type)> {
        let (integers, floats) = match self.entry.convention {
            Convention::Apple => (0, 0),
            Convention::Windows => (self.entry.convention.register_counts().0, 0),
            other => other.register_counts(),
        };
        let floats = (named.floats..floats).map(|at| (Place::Float(at), types::I64X2));
        (named.integers..integers).map(|at| (Place::Integer(at), types::I64)).chain(floats).collect()
    }

    pub(super) fn save_unnamed_registers(&mut self, named: Placer, received: &Received) -> Lowered<()> {
        let convention = self.entry.convention;
        let saved = list_of(convention).map(|_| self.slot(ends(convention)[1] as u64)).transpose()?;
        // Windows has room for its registers just before the arguments on the stack.
        let to = Access::new(if let Some(slot) = saved { self.slot_address(slot) } else { self.stack_argument(0) });
        let unnamed = self.unnamed_registers(&named);
        for &(place, value) in received.iter().filter(|(place, _)| unnamed.iter().any(|each| each.0 == *place)) {
            let offset = match place {
                Place::Integer(at) => offsets(convention, (at, 0))[0],
                Place::Float(at) => offsets(convention, (0, at))[1],
                _ => continue,
            };
            self.store_part(value, to.at(offset as u64));
        }
        self.entry.variadic = Some(Variadic { saved, named });
        Ok(())
    }

    pub(super) fn start_variadic_arguments(&mut self, op: Op) -> Lowered<()> {
        let Variadic { saved, named } = self.entry.variadic.ok_or("its function is not variadic")?;
        let (convention, to) = (self.entry.convention, Access::new(self.word(op.operand(self.ir, 0))?));
        let is_in_registers = convention == Convention::Windows && named.stack == convention.reserved_stack();
        let stack = self.stack_argument(if is_in_registers {
            8 * u64::from(named.integers)
        } else {
            named.stack.next_multiple_of(8)
        });
        let Some((list, saved)) = list_of(convention).zip(saved) else {
            self.store_part(stack, to);
            return Ok(());
        };
        self.store_part(stack, to.at(list.stack));
        let (saved, taken) = (self.slot_address(saved), offsets(convention, (named.integers, named.floats)));
        for (bank, taken) in taken.into_iter().enumerate() {
            let (counter, base) = (
                self.bits(types::I32, (taken - list.origins[bank]) as u64),
                self.offset(saved, list.origins[bank] as u64),
            );
            self.store_part(counter, to.at(list.counters[bank]));
            self.store_part(base, to.at(list.bases[bank]));
        }
        Ok(())
    }

    pub(super) fn copy_variadic_arguments(&mut self, op: Op) -> Lowered<()> {
        let (to, from) = (self.word(op.operand(self.ir, 0))?, self.word(op.operand(self.ir, 1))?);
        self.copy(Access::new(to), Access::new(from), list_of(self.platform.convention()).map_or(8, |list| list.size));
        Ok(())
    }

    pub(super) fn next_variadic_argument(&mut self, op: Op) -> Lowered<()> {
        let (result, at) = (op.result_at(self.ir, 0), Access::new(self.word(op.operand(self.ir, 0))?));
        let (field, convention) = (self.spreads.field(result.ty(self.ir))?, self.platform.convention());
        let size = self.spreads.size(result.ty(self.ir))?;
        let is_word =
            matches!(field, Field { class: Class::Integer | Class::Float, width: ..=64, is_vector: false, .. });
        let address = match list_of(convention) {
            Some(list) if is_word => self.next_in_list(list, at, field.class == Class::Float),
            // Clang leaves it to the back end to read any scalar or short vector on Apple's platforms.
            None if is_word || convention == Convention::Apple && size <= 16 => {
                let (next, room) = (self.load_part(types::I64, at), size.next_multiple_of(8));
                let beyond = self.offset(next, room - 1);
                let address = self.with_immediate(Opcode::Band, beyond, room.wrapping_neg());
                let further = self.offset(address, room);
                self.store_part(further, at);
                address
            }
            _ => return Err("it can read only a pointer, an integer of at most 64 bits, an f32 or an f64".into()),
        };
        let parts = self.load(&[field], Access::new(address));
        self.set_result(op, parts)
    }

    /// The argument is among the saved registers until its counter reaches their end, and on the stack from then on.
    /// Both cases are computed and one is selected, which needs no branch.
    fn next_in_list(&mut self, list: List, at: Access, is_float: bool) -> cl::Value {
        let (bank, step) = if is_float { (1, 16u64) } else { (0, 8) };
        let used = Num::new(32, self.load_part(types::I32, at.at(list.counters[bank])));
        let [on_stack, base] = [list.stack, list.bases[bank]].map(|offset| self.load_part(types::I64, at.at(offset)));
        let end = ends(self.platform.convention())[bank] - list.origins[bank];
        let (is_saved, offset) =
            (self.compare_with(IntCC::SignedLessThan, &used, end as u64), self.resize(&used, 64, true));
        let (saved, more_used) =
            (self.cursor.ins().iadd(base, offset.low()), self.with_immediate(Opcode::Iadd, used.low(), step));
        let further = self.offset(on_stack, 8);
        let [address, used, on_stack] = [(saved, on_stack), (more_used, used.low()), (on_stack, further)]
            .map(|(if_saved, otherwise)| self.cursor.ins().select(is_saved, if_saved, otherwise));
        self.store_part(used, at.at(list.counters[bank]));
        self.store_part(on_stack, at.at(list.stack));
        address
    }
}
