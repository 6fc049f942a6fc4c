//! Between the parts of a value, and the registers and words that carry it to or from a function.

use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir::builtin::{ArrayAttr, DictionaryAttr, TypeAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{ArrayType, StructType};

use super::memory::Access;
use super::{Lanes, Num, Parts, Translator};
use crate::Lowered;
use crate::module::data::number;
use crate::spread::{CHUNK_BITS, Class, Field, container};
use crate::target::{Convention, Form, Passing, Placed};

/// Each of these gives an argument a register or a place of its own.
const REFUSED_ATTRIBUTES: [&str; 6] =
    ["llvm.inalloca", "llvm.preallocated", "llvm.nest", "llvm.swiftself", "llvm.swifterror", "llvm.swiftasync"];

/// The attributes of one parameter or result, from a call and from its callee.
#[derive(Clone, Copy)]
pub(super) struct Attributes([Option<DictionaryAttr>; 2]);

impl Attributes {
    pub(super) fn new(ir: &Ir, lists: [Option<ArrayAttr>; 2], index: usize) -> Self {
        Self(lists.map(|list| list?.items(ir).get(index)?.cast(ir)))
    }

    fn get(self, ir: &Ir, name: &str) -> Option<Attribute> {
        self.0.into_iter().find_map(|all| all?.get(ir, name))
    }

    fn number(self, ir: &Ir, name: &str) -> Option<u64> {
        number(self.get(ir, name)?, 64, ir)?.to_u64()
    }

    pub(super) fn is_signed(self, ir: &Ir) -> bool {
        self.get(ir, "llvm.signext").is_some()
    }
}

impl Translator<'_, '_> {
    pub(super) fn passing(&mut self, ty: Type, attributes: Attributes) -> Lowered<Passing> {
        let ir = self.ir;
        for entry in attributes.0.into_iter().flatten().flat_map(|all| all.entries(ir)) {
            match (entry.name().as_str(ir), entry.value().cast::<TypeAttr>(ir)) {
                ("llvm.sret", _) => return Ok(Passing::ResultAddress),
                ("llvm.byval", Some(pointee)) => {
                    let stated = attributes.number(ir, "llvm.alignstack").or(attributes.number(ir, "llvm.align"));
                    let alignment = stated.map_or_else(|| self.spreads.least_alignment(pointee.value(ir)), Ok)?;
                    if !alignment.is_power_of_two() {
                        return Err("the alignment of an argument must be a power of two".into());
                    }
                    return Ok(Passing::Copy { size: self.spreads.size(pointee.value(ir))?, alignment });
                }
                (name, _) if REFUSED_ATTRIBUTES.contains(&name) => return Err(format!("`{name}` is not supported")),
                _ => {}
            }
        }
        Ok(if ty.is::<ArrayType>(ir) {
            Passing::Array {
                alignment: attributes
                    .number(ir, "llvm.alignstack")
                    .map_or_else(|| self.spreads.least_alignment(ty), Ok)?,
            }
        } else if ty.is::<StructType>(ir) {
            Passing::Struct
        } else {
            Passing::Scalar
        })
    }

    /// Why other compilers' code would pass a value of this type in another way than ours, if it would.
    pub(super) fn unusual_passing(&mut self, ty: Type) -> Lowered<Option<String>> {
        let spread = self.spreads.spread(ty)?;
        let is_standard =
            |&field: &Field| self.platform.is_standard(field, |name| self.has_feature(name) == Some(true));
        Ok((!spread.fields.iter().all(is_standard))
            .then(|| format!("LLVM passes {} in another way here", ty.display(self.ir))))
    }

    /// From the parts of a value to what its carriers hold.
    pub(super) fn pack(
        &mut self,
        convention: Convention,
        fields: &[Field],
        mut parts: &[cl::Value],
        is_signed: bool,
    ) -> Parts {
        let mut carried = Parts::new();
        for &field in fields {
            let own;
            (own, parts) = parts.split_at(field.part_count());
            let Form::Packed { width, bytes, .. } = convention.form(field) else {
                for lane in self.scatter(own, field) {
                    carried.extend(self.pack_lane(lane, field.class, is_signed));
                }
                continue;
            };
            let chunks = if field.is_plain_simd() && width == field.width {
                own.into()
            } else {
                let lanes = self.scatter(own, field).into_iter().map(|lane| {
                    let bits = self.float_bits(&lane);
                    self.resize(&bits, width, is_signed).low()
                });
                let lanes: Parts = lanes.collect();
                self.chunks_of(&lanes)
            };
            carried.extend(chunks.into_iter().map(|chunk| match bytes {
                8 => {
                    let halves = self.reinterpret(chunk, types::F64X2);
                    self.lane_of(halves, 0)
                }
                _ => self.reinterpret(chunk, types::I64X2),
            }));
        }
        carried
    }

    fn pack_lane(&mut self, lane: Num, class: Class, is_signed: bool) -> Parts {
        match class {
            Class::Float => lane.limbs,
            Class::Integer => {
                self.resize(&lane, if lane.width <= 32 { 32 } else { lane.width.next_multiple_of(64) }, is_signed).limbs
            }
            Class::Soft(_) if lane.width > 64 => self.chunks_of(&lane.limbs),
            Class::Soft(_) => {
                let bits = self.resize(&lane, 32, false).low();
                Parts::from_slice(&[self.reinterpret(bits, types::F32)])
            }
        }
    }

    /// Undoes [`pack`](Self::pack). Nothing is assumed of the spare bits in a carrier.
    pub(super) fn unpack(&mut self, convention: Convention, fields: &[Field], carried: Parts) -> Parts {
        let (mut carried, mut parts) = (carried.into_iter(), Parts::new());
        for &field in fields {
            let Form::Packed { width, count, bytes } = convention.form(field) else {
                let each = if field.class == Class::Integer { field.limbs() } else { 1 };
                let lanes: Lanes =
                    (0..field.lanes).map(|_| self.unpack_lane(carried.by_ref().take(each).collect(), field)).collect();
                parts.extend(self.gather(&lanes, field));
                continue;
            };
            let is_direct = field.is_plain_simd() && width == field.width;
            let ty = if is_direct { field.part_type() } else { crate::spread::chunk_of(container(width)) };
            let chunks = carried.by_ref().take(count as usize).map(|carrier| {
                let chunk =
                    if bytes == 8 { self.cursor.ins().scalar_to_vector(types::F64X2, carrier) } else { carrier };
                self.reinterpret(chunk, ty)
            });
            let chunks: Parts = chunks.collect();
            if is_direct {
                parts.extend(chunks);
                continue;
            }
            let lanes = (0..field.lanes).map(|index| {
                let lane =
                    self.lane_of(chunks[(index * width / CHUNK_BITS) as usize], (index % ty.lane_count()) as usize);
                let bits = self.resize(&Num::new(width, lane), field.width, false);
                self.bits_as(bits, field)
            });
            let lanes: Lanes = lanes.collect();
            parts.extend(self.gather(&lanes, field));
        }
        parts
    }

    fn unpack_lane(&mut self, carried: Parts, field: Field) -> Num {
        let ty = self.type_of(carried[0]);
        let bits = match field.class {
            Class::Float => return Num::new(field.width, carried[0]),
            Class::Integer => Num { width: ty.bits() * carried.len() as u32, limbs: carried },
            Class::Soft(_) if ty.is_vector() => {
                Num { width: ty.bits(), limbs: (0..2).map(|at| self.lane_of(carried[0], at)).collect() }
            }
            Class::Soft(_) => self.float_bits(&Num::new(ty.bits(), carried[0])),
        };
        self.resize(&bits, field.width, false)
    }

    /// Puts a carrier of `size` bytes into the words of the stack, of which it may share one with others.
    pub(super) fn put_on_stack(
        &mut self,
        words: &mut Vec<Option<cl::Value>>,
        offset: u64,
        size: u32,
        carried: cl::Value,
    ) {
        let ty = self.type_of(carried);
        if ty.is_vector() {
            for half in 0..2 {
                let word = self.lane_of(carried, half);
                self.put_on_stack(words, offset + 8 * half as u64, 8, word);
            }
            return;
        }
        let bits = self.float_bits(&Num::new(ty.bits(), carried));
        let bits = self.resize(&bits, 8 * size, false);
        let (index, mut word) = (offset as usize / 8, self.widened(&bits));
        if !offset.is_multiple_of(8) {
            word = self.with_immediate(Opcode::Ishl, word, offset % 8 * 8);
        }
        words.resize(words.len().max(index + 1), None);
        words[index] = Some(words[index].map_or(word, |others| self.cursor.ins().bor(others, word)));
    }

    pub(super) fn load_carrier(&mut self, placed: Placed, from: Access) -> cl::Value {
        if placed.size >= placed.ty.bytes() {
            return self.load_part(placed.ty, from);
        }
        let bits = self.load_integer(8 * placed.size, from);
        let bits = self.resize(&bits, placed.ty.bits(), false).low();
        self.reinterpret(bits, placed.ty)
    }
}
