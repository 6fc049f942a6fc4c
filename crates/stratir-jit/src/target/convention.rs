//! Where arguments and results go, as LLVM applies each calling convention to its IR.
//!
//! Cranelift knows neither variadic functions nor aggregates, so places are assigned here. Its signatures then list
//! only the registers in use, followed by the words on the stack. A value travels in one or more *carriers*: a
//! register, or its place on the stack.

use cranelift_codegen::ir::{self as cl, types};
use cranelift_codegen::isa::CallConv;
use smallvec::SmallVec;
use stratir::num::FloatFormat;
use stratir_dialect_llvm::llvm::CallingConvention;

use super::{Architecture, Platform, System};
use crate::Lowered;
use crate::spread::{Class, Field, container};

/// Each word on the stack is an operand of the call.
const MAX_STACK_BYTES: u64 = 1 << 16;
/// No more than a page is skipped to align the stack, so that its guard is not passed.
const MAX_STACK_ALIGNMENT: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Convention {
    SystemV,
    Windows,
    Aapcs,
    /// Apple's variant of `Aapcs` packs the stack, and passes all variadic arguments on it.
    Apple,
}

/// How a field is cut into carriers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// Each lane travels as a scalar does.
    Lanes,
    /// The lanes are widened to `width` bits, and fill `count` vector registers of `bytes` bytes.
    Packed { width: u32, count: u32, bytes: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// The register with this index among those for integers.
    Integer(u8),
    Float(u8),
    /// A result on the register stack of the x87 unit, counted from its top.
    Extended(u8),
    /// The register that AArch64 keeps for the address of a result.
    ResultAddress,
    Stack(u64),
}

#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub(crate) ty: cl::Type,
    pub(crate) place: Place,
    /// The bytes that matter, if it is on the stack.
    pub(crate) size: u32,
    /// The place holds the address of a copy.
    pub(crate) is_indirect: bool,
}

/// What a convention needs to know of an argument beyond its fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    Scalar,
    Struct,
    /// An array, whose first member has this alignment on the stack.
    Array {
        alignment: u64,
    },
    /// `byval`: the argument points to what is passed.
    Copy {
        size: u64,
        alignment: u64,
    },
    ResultAddress,
}

#[derive(Clone, Copy)]
pub(crate) struct Parameter<'a> {
    pub(crate) fields: &'a [Field],
    pub(crate) passing: Passing,
    /// It is not one of the `...`.
    pub(crate) is_named: bool,
}

/// One parameter of a Cranelift signature.
#[derive(Clone, Copy)]
pub(crate) enum Operand {
    /// The register at this index of those that were listed.
    Given(usize),
    /// It only makes Cranelift pass over a register or a word.
    Filler(cl::Type),
}

#[derive(Clone, Copy, PartialEq)]
enum Bank {
    Integer,
    /// `f32` and `f64`.
    Float,
    Quad,
    /// Vectors, and floats of 16 bits.
    Vector,
    Extended,
}

#[derive(Clone, Copy, PartialEq)]
struct Carrier {
    ty: cl::Type,
    bank: Bank,
    size: u32,
}

const WORD: Carrier = Carrier { ty: types::I64, bank: Bank::Integer, size: 8 };

impl Platform {
    /// The convention of C.
    pub(crate) fn convention(self) -> Convention {
        match (self.architecture, self.system) {
            (Architecture::X86_64, System::Windows) => Convention::Windows,
            (Architecture::X86_64, _) => Convention::SystemV,
            (Architecture::Aarch64, System::MacOs) => Convention::Apple,
            (Architecture::Aarch64, _) => Convention::Aapcs,
        }
    }

    /// How arguments are passed under one of LLVM's conventions, and whether our functions keep all the registers that
    /// it promises to keep. If they do not, only our own calls may reach them.
    pub(crate) fn convention_for(self, named: CallingConvention) -> Lowered<(Convention, bool)> {
        let (own, is_x86) = (self.convention(), self.architecture == Architecture::X86_64);
        Ok(match named {
            CallingConvention::C | CallingConvention::Fast => (own, true),
            CallingConvention::Cold => (own, !is_x86),
            CallingConvention::PreserveMost | CallingConvention::PreserveAll | CallingConvention::CxxFastTls => {
                (own, false)
            }
            CallingConvention::SysV64 if is_x86 => (Convention::SystemV, true),
            CallingConvention::Win64 if is_x86 => (Convention::Windows, true),
            _ => return Err(format!("its calling convention is not supported for `{}`", self.triple())),
        })
    }

    /// Whether LLVM passes a field as we do, in a function with these `target_features`.
    pub(crate) fn is_standard(self, field: Field, has_feature: impl Fn(&str) -> bool) -> bool {
        let is_x86 = self.architecture == Architecture::X86_64;
        match field.width {
            _ if !field.is_vector => true,
            1 => !(is_x86 && has_feature("+avx512f") || is_x86 && field.lanes > 16 && has_feature("+avx")),
            8 | 16 | 32 | 64 => !(is_x86 && field.width * field.lanes > 128 && has_feature("+avx")),
            _ => false,
        }
    }
}

impl Convention {
    pub(crate) fn is_arm(self) -> bool {
        matches!(self, Self::Aapcs | Self::Apple)
    }

    /// How many registers take integer arguments, and how many floats.
    pub(crate) fn register_counts(self) -> (u8, u8) {
        match self {
            Self::SystemV => (6, 8),
            Self::Windows => (4, 4),
            Self::Aapcs | Self::Apple => (8, 8),
        }
    }

    /// The two conventions of AArch64 differ only in where things go, which Cranelift is not asked.
    pub(crate) fn cranelift(self) -> CallConv {
        if self == Self::Windows { CallConv::WindowsFastcall } else { CallConv::SystemV }
    }

    /// Whether a function gives back the address at which it was told to put its result.
    pub(crate) fn returns_result_address(self) -> bool {
        !self.is_arm()
    }

    pub(crate) fn form(self, field: Field) -> Form {
        let (lanes, rounded) = (field.lanes, field.lanes.next_power_of_two());
        let (is_integer, least_bits) = (field.class == Class::Integer, if self.is_arm() { 64 } else { 128 });
        let width = match field.width {
            _ if !field.is_vector => return Form::Lanes,
            1 if lanes > 1 && lanes == rounded => (least_bits / lanes).clamp(8, 64),
            // Only AArch64 has vectors of one lane.
            _ if lanes == 1 && (!self.is_arm() || field.width == 16 && !is_integer) => return Form::Lanes,
            // AArch64 fills a short vector of integers by widening its lanes, where x86 adds lanes.
            8 | 16 | 32 if self.is_arm() && is_integer && lanes > 1 && field.width * rounded < least_bits => {
                if lanes != rounded {
                    return Form::Lanes;
                }
                least_bits / lanes
            }
            width @ (8 | 16 | 32 | 64) => width,
            _ => return Form::Lanes,
        };
        match (width * rounded).max(least_bits) {
            bits @ ..=128 => Form::Packed { width, count: 1, bytes: bits / 8 },
            bits if lanes == rounded => Form::Packed { width, count: bits / 128, bytes: 16 },
            _ => Form::Lanes,
        }
    }

    fn carriers(self, fields: &[Field]) -> Lowered<SmallVec<[Carrier; 4]>> {
        let mut all = SmallVec::new();
        for &field in fields {
            let (count, ty, bank, size) = match (self.form(field), field.class) {
                (Form::Packed { count, bytes: 8, .. }, _) => (count, types::F64, Bank::Vector, 8),
                (Form::Packed { count, .. }, _) => (count, types::I64X2, Bank::Vector, 16),
                (_, Class::Integer) => {
                    let ty = container(field.width.max(32));
                    (field.lanes * field.limbs() as u32, ty, Bank::Integer, ty.bytes())
                }
                (_, Class::Float) => (field.lanes, field.lane_type(), Bank::Float, field.width / 8),
                (_, Class::Soft(FloatFormat::F80)) if self.is_arm() => return Err("AArch64 has no f80".into()),
                (_, Class::Soft(FloatFormat::F80)) => (field.lanes, types::I64X2, Bank::Extended, 16),
                (_, Class::Soft(FloatFormat::F128)) => (field.lanes, types::I64X2, Bank::Quad, 16),
                (_, Class::Soft(_)) => (field.lanes, types::F32, Bank::Vector, 2),
            };
            all.extend(std::iter::repeat_n(Carrier { ty, bank, size }, count as usize));
        }
        Ok(all)
    }

    /// The registers that return a value, or `None` if the caller passes the address of memory for it.
    pub(crate) fn results(self, fields: &[Field]) -> Lowered<Option<SmallVec<[Placed; 4]>>> {
        let [mut integers, mut floats, mut extended] = [0; 3];
        let take = |count: &mut u8, limit| (*count < limit).then(|| std::mem::replace(count, *count + 1));
        let place = |Carrier { ty, bank, size }| {
            let place = match bank {
                Bank::Integer if self.is_arm() => Place::Integer(take(&mut integers, 8)?),
                _ if self.is_arm() => Place::Float(take(&mut floats, 8)?),
                // On x86, LLVM uses more registers than C needs.
                Bank::Integer => Place::Integer(take(&mut integers, 3)?),
                Bank::Vector => Place::Float(take(&mut floats, 4)?),
                Bank::Quad => Place::Float(take(&mut floats, 2)?),
                Bank::Float if floats < 2 => Place::Float(take(&mut floats, 2)?),
                Bank::Extended if self == Self::Windows => return None,
                Bank::Float | Bank::Extended => Place::Extended(take(&mut extended, 2)?),
            };
            Some(Placed { ty, place, size, is_indirect: false })
        };
        Ok(self.carriers(fields)?.into_iter().map(place).collect())
    }

    /// Whether Cranelift can name the register of a result. A stub moves the others.
    pub(crate) fn reaches(self, place: Place) -> bool {
        match self {
            Self::Aapcs | Self::Apple => true,
            Self::SystemV => matches!(place, Place::Integer(_) | Place::Float(..2)),
            Self::Windows => matches!(place, Place::Integer(..2) | Place::Float(0)),
        }
    }

    /// The parameters that make Cranelift use these registers. The words on the stack follow them.
    pub(crate) fn arrange(self, registers: &[Place], has_stack: bool) -> SmallVec<[Operand; 16]> {
        let (mut operands, (integers, floats)) = (SmallVec::new(), self.register_counts());
        let find = |place| registers.iter().position(|&each| each == place).map(Operand::Given);
        let mut add = |found: &dyn Fn(u8) -> Option<Operand>, count: u8, filler, fills_all: bool| {
            let end =
                if fills_all { count } else { (0..count).rfind(|&at| found(at).is_some()).map_or(0, |at| at + 1) };
            operands.extend((0..end).map(|at| found(at).unwrap_or(Operand::Filler(filler))));
        };
        // Cranelift puts a word on the stack only once no register is left.
        if self == Self::Windows {
            add(&|at| find(Place::Integer(at)).or(find(Place::Float(at))), integers, types::I64, has_stack);
        } else {
            add(&|at| find(Place::Integer(at)), integers, types::I64, has_stack);
            add(&|at| find(Place::Float(at)), floats, types::F64, false);
        }
        operands.extend(find(Place::ResultAddress));
        operands
    }

    /// The same register of Windows, as System V counts it. A call that needs more than Cranelift offers for Windows
    /// is spelled as one of System V, which uses all the same registers, and assumes that fewer are kept.
    pub(crate) fn as_system_v(place: Place) -> Place {
        match place {
            // rcx, rdx, r8 and r9, of rdi, rsi, rdx, rcx, r8 and r9.
            Place::Integer(index) => Place::Integer([3, 2, 4, 5][usize::from(index)]),
            other => other,
        }
    }

    /// The bytes at the start of the arguments on the stack that Cranelift reserves by itself.
    pub(crate) fn reserved_stack(self) -> u64 {
        if self == Self::Windows { 32 } else { 0 }
    }
}

/// Gives places to the arguments of one call, in order.
#[derive(Clone, Copy)]
pub(crate) struct Placer {
    convention: Convention,
    pub(crate) integers: u8,
    pub(crate) floats: u8,
    pub(crate) stack: u64,
    /// What the stack pointer must be aligned to at the call.
    pub(crate) alignment: u64,
}

impl Placer {
    pub(crate) fn new(convention: Convention) -> Self {
        Self { convention, integers: 0, floats: 0, stack: convention.reserved_stack(), alignment: 16 }
    }

    pub(crate) fn on_stack(&mut self, size: u64, alignment: u64) -> Lowered<u64> {
        if alignment > MAX_STACK_ALIGNMENT || !alignment.is_power_of_two() || size.max(self.stack) > MAX_STACK_BYTES {
            return Err(format!(
                "arguments on the stack can take {MAX_STACK_BYTES} bytes, and be aligned to {MAX_STACK_ALIGNMENT}"
            ));
        }
        let offset = self.stack.next_multiple_of(alignment);
        (self.stack, self.alignment) = (offset + size, self.alignment.max(alignment));
        Ok(offset)
    }

    /// Places the carriers of one argument. A copy has one place: where it is on the stack, or where its address goes.
    pub(crate) fn place(&mut self, parameter: Parameter<'_>) -> Lowered<SmallVec<[Placed; 4]>> {
        let convention = self.convention;
        let one =
            |place, is_indirect| Ok([Placed { ty: types::I64, place, size: 8, is_indirect }].into_iter().collect());
        match parameter.passing {
            Passing::ResultAddress if convention.is_arm() => return one(Place::ResultAddress, false),
            Passing::Copy { .. } if convention == Convention::Windows => {
                return one(self.by_position(WORD)?.place, true);
            }
            Passing::Copy { size, alignment } => {
                let size = size.clamp(1, 2 * MAX_STACK_BYTES).next_multiple_of(8);
                return one(Place::Stack(self.on_stack(size, alignment.max(8))?), false);
            }
            _ => {}
        }
        let carriers = convention.carriers(parameter.fields)?;
        match (convention, parameter.passing) {
            (Convention::Windows, _) => carriers.into_iter().map(|carrier| self.by_position(carrier)).collect(),
            (Convention::SystemV, _) => self.by_bank(parameter),
            (_, Passing::Array { alignment }) if is_block(parameter.fields, &carriers) => {
                self.as_block(&carriers, alignment, parameter.is_named)
            }
            _ => self.by_bank(parameter),
        }
    }

    /// Windows has four registers of each kind, of which each argument uses up one of both.
    fn by_position(&mut self, Carrier { ty, bank, size }: Carrier) -> Lowered<Placed> {
        let (position, is_indirect) = (self.integers, size > 8);
        let place = if position >= self.convention.register_counts().0 {
            Place::Stack(self.on_stack(8, 8)?)
        } else {
            self.integers += 1;
            if bank == Bank::Integer || is_indirect { Place::Integer(position) } else { Place::Float(position) }
        };
        Ok(Placed { ty, place, size: size.min(8), is_indirect })
    }

    fn free(&self, bank: Bank, is_named: bool) -> usize {
        let (integers, floats) = self.convention.register_counts();
        usize::from(match bank {
            _ if self.convention == Convention::Apple && !is_named => 0,
            Bank::Integer => integers - self.integers,
            Bank::Extended => 0,
            _ => floats - self.floats,
        })
    }

    fn in_register(&mut self, Carrier { ty, bank, size }: Carrier) -> Placed {
        let (count, place): (_, fn(u8) -> Place) =
            if bank == Bank::Integer { (&mut self.integers, Place::Integer) } else { (&mut self.floats, Place::Float) };
        *count += 1;
        Placed { ty, place: place(*count - 1), size, is_indirect: false }
    }

    fn by_bank(&mut self, parameter: Parameter<'_>) -> Lowered<SmallVec<[Placed; 4]>> {
        let (convention, mut places) = (self.convention, SmallVec::new());
        let is_scalar = parameter.passing == Passing::Scalar;
        for &field in parameter.fields {
            let carriers = convention.carriers(&[field])?;
            let is_split = field.class == Class::Integer && carriers.len() > 1 && carriers[0].ty == types::I64;
            let mut is_spilled = false;
            if is_split && convention.is_arm() {
                self.start_split(parameter.is_named)?;
            } else if is_split && is_scalar && field.width == 128 && !field.is_vector {
                // The halves stay together, and a last register is left for a later argument.
                is_spilled = self.free(Bank::Integer, true) < 2;
                self.on_stack(0, if is_spilled { 16 } else { 1 })?;
            }
            for carrier @ Carrier { ty, bank, size } in carriers {
                if !is_spilled && self.free(bank, parameter.is_named) > 0 {
                    places.push(self.in_register(carrier));
                    continue;
                }
                let is_packed = convention == Convention::Apple && parameter.is_named;
                let is_narrow = is_packed && is_scalar && bank == Bank::Integer && matches!(field.width, 1 | 8 | 16);
                let size = if is_narrow && !field.is_vector { field.width.div_ceil(8) } else { size };
                let room = u64::from(if is_packed { size } else { size.max(8) });
                places.push(Placed { ty, place: Place::Stack(self.on_stack(room, room)?), size, is_indirect: false });
            }
        }
        Ok(places)
    }

    /// On AArch64, an integer of several words starts at an even register, or at 16 bytes on the stack. Apple lets it
    /// start at any register but the last.
    fn start_split(&mut self, is_named: bool) -> Lowered<()> {
        if self.convention == Convention::Aapcs {
            self.integers = self.integers.next_multiple_of(2);
        }
        if self.free(Bank::Integer, is_named) < 2 {
            self.integers = self.convention.register_counts().0;
            self.on_stack(0, 16)?;
        }
        Ok(())
    }

    /// On AArch64, an array goes into registers whole, or lies on the stack as in memory and closes its bank.
    fn as_block(&mut self, carriers: &[Carrier], alignment: u64, is_named: bool) -> Lowered<SmallVec<[Placed; 4]>> {
        let bank = carriers[0].bank;
        if carriers.len() <= self.free(bank, is_named) {
            return Ok(carriers.iter().map(|&carrier| self.in_register(carrier)).collect());
        }
        let (integers, floats) = self.convention.register_counts();
        if bank == Bank::Integer {
            self.integers = integers
        } else {
            self.floats = floats
        }
        let least = if self.convention == Convention::Apple && is_named { 1 } else { 8 };
        self.on_stack(
            0,
            if is_named || self.convention == Convention::Aapcs { alignment.clamp(least, 16) } else { least },
        )?;
        let place = |&Carrier { ty, size, .. }| {
            Ok(Placed { ty, place: Place::Stack(self.on_stack(size.into(), 1)?), size, is_indirect: false })
        };
        carriers.iter().map(place).collect()
    }
}

/// Whether all members of an array are alike, and are words, floats or vectors.
fn is_block(fields: &[Field], carriers: &[Carrier]) -> bool {
    let is_like_first = |field: &Field| Field { offset: fields[0].offset, ..*field } == fields[0];
    carriers.first().is_some_and(|first| first.ty != types::I32) && fields.iter().all(is_like_first)
}
