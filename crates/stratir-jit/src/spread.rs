//! How a value of each type is spread over registers and memory.
//!
//! Each piece of a value, or *part*, is one Cranelift value. Aggregates are split into their scalars and vectors, and
//! integers of more than 64 bits into 64-bit *limbs*, lowest first. A vector whose lanes suit SIMD instructions is cut
//! into *chunks* of 128 bits, of which the last may have spare lanes that hold anything. Other vectors are split into
//! their lanes.

use std::rc::Rc;

use cranelift_codegen::ir::{self as cl, types};
use hashbrown::HashMap;
use stratir::analysis::{DataLayout, LayoutRules};
use stratir::builtin::VectorType;
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::{ArrayType, PointerType, StructType};

use crate::Lowered;
use crate::target::Platform;

pub(crate) const CHUNK_BITS: u32 = 128;

/// Code for one op is linear in the number of scalars, and for a multiplication quadratic in the width.
const MAX_SCALARS: usize = 1 << 14;
const MAX_WIDTH: u32 = 1 << 12;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    /// An integer or a pointer.
    Integer,
    Float,
    /// A float that is neither `f32` nor `f64`. It is held as the integer of its bits.
    Soft(FloatFormat),
}

/// A scalar or a vector inside a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Field {
    pub(crate) offset: u64,
    pub(crate) class: Class,
    /// The bits in each lane.
    pub(crate) width: u32,
    pub(crate) lanes: u32,
    pub(crate) is_vector: bool,
}

impl Field {
    pub(crate) const fn integer(width: u32) -> Self {
        Self { offset: 0, class: Class::Integer, width, lanes: 1, is_vector: false }
    }

    pub(crate) const fn float(format: FloatFormat) -> Self {
        let class =
            if matches!(format, FloatFormat::F32 | FloatFormat::F64) { Class::Float } else { Class::Soft(format) };
        Self { class, ..Self::integer(format.width()) }
    }

    /// The scalar in each lane.
    pub(crate) fn lane(self) -> Self {
        Self { offset: 0, lanes: 1, is_vector: false, ..self }
    }

    pub(crate) fn format(self) -> Option<FloatFormat> {
        match self.class {
            Class::Integer => None,
            Class::Float => Some(if self.width == 32 { FloatFormat::F32 } else { FloatFormat::F64 }),
            Class::Soft(format) => Some(format),
        }
    }

    /// The bits that a lane takes in a chunk, if it is held in chunks. A lane of `i1` is all ones or all zeros there.
    pub(crate) fn chunk_lane_width(self) -> Option<u32> {
        match (self.class, self.width) {
            _ if self.lanes < 2 => None,
            (Class::Integer, 1) => Some((CHUNK_BITS / self.lanes.next_power_of_two()).clamp(8, 64)),
            (Class::Integer | Class::Float, 8 | 16 | 32 | 64) | (Class::Soft(_), 16) => Some(self.width),
            _ => None,
        }
    }

    /// Whether it is held in chunks that are laid out as it is in memory.
    pub(crate) fn is_plain_simd(self) -> bool {
        self.chunk_lane_width() == Some(self.width)
    }

    pub(crate) fn is_soft(self) -> bool {
        matches!(self.class, Class::Soft(_))
    }

    pub(crate) fn is_mask(self) -> bool {
        self.width == 1 && self.chunk_lane_width().is_some()
    }

    /// The type of each limb of a lane.
    pub(crate) fn lane_type(self) -> cl::Type {
        match (self.class, self.width) {
            (Class::Float, 32) => types::F32,
            (Class::Float, _) => types::F64,
            _ => container(self.width),
        }
    }

    pub(crate) fn part_type(self) -> cl::Type {
        match self.chunk_lane_width() {
            Some(width) => chunk_of(Self { width, ..self }.lane_type()),
            None => self.lane_type(),
        }
    }

    pub(crate) fn limbs(self) -> usize {
        self.width.div_ceil(64) as usize
    }

    pub(crate) fn part_count(self) -> usize {
        match self.chunk_lane_width() {
            Some(width) => self.lanes.div_ceil(CHUNK_BITS / width) as usize,
            None => self.scalar_count(),
        }
    }

    fn scalar_count(self) -> usize {
        self.limbs() * self.lanes as usize
    }
}

/// The type of a chunk with lanes of this type.
pub(crate) fn chunk_of(lane: cl::Type) -> cl::Type {
    lane.by(CHUNK_BITS / lane.bits()).unwrap_or(types::I8X16)
}

/// The type of each limb of an integer.
pub(crate) fn container(width: u32) -> cl::Type {
    match width {
        ..=8 => types::I8,
        9..=16 => types::I16,
        17..=32 => types::I32,
        _ => types::I64,
    }
}

#[derive(Default)]
pub(crate) struct Spread {
    pub(crate) fields: Vec<Field>,
    pub(crate) parts: Vec<cl::Type>,
    scalars: usize,
}

impl Spread {
    pub(crate) fn of(field: Field) -> Self {
        Self { fields: vec![field], parts: vec![field.part_type(); field.part_count()], scalars: field.scalar_count() }
    }
}

/// One thread's answers about types.
pub(crate) struct Spreads<'a> {
    context: &'a Context,
    layout: DataLayout,
    platform: Platform,
    spreads: HashMap<Type, Rc<Spread>>,
    offsets: HashMap<Type, Vec<u64>>,
}

impl<'a> Spreads<'a> {
    pub(crate) fn new(context: &'a Context, rules: &LayoutRules, platform: Platform) -> Self {
        Self {
            context,
            layout: DataLayout::new(rules.clone()),
            platform,
            spreads: HashMap::new(),
            offsets: HashMap::new(),
        }
    }

    pub(crate) fn spread(&mut self, ty: Type) -> Lowered<Rc<Spread>> {
        if let Some(spread) = self.spreads.get(&ty) {
            return Ok(Rc::clone(spread));
        }
        let spread = Rc::new(with_stack(|| self.flatten(ty))?);
        self.spreads.insert(ty, Rc::clone(&spread));
        Ok(spread)
    }

    fn flatten(&mut self, ty: Type) -> Lowered<Spread> {
        let (context, mut spread) = (self.context, Spread::default());
        let too_large = || format!("a value of more than {MAX_SCALARS} scalars must stay in memory");
        let Some(count) = self.member_count(ty) else {
            let field = self.field(ty)?;
            if field.width > MAX_WIDTH {
                return Err(format!("integers can have at most {MAX_WIDTH} bits"));
            } else if field.scalar_count() > MAX_SCALARS {
                return Err(too_large());
            }
            return Ok(Spread::of(field));
        };
        // This also refuses a struct that contains itself.
        self.size(ty)?;
        for index in 0..count {
            let (offset, member) = self.member(ty, index)?;
            let member = self.spread(member)?;
            if member.parts.is_empty() && ty.is::<ArrayType>(context) {
                break;
            } else if spread.scalars + member.scalars > MAX_SCALARS {
                return Err(too_large());
            }
            spread.fields.extend(member.fields.iter().map(|&field| Field { offset: field.offset + offset, ..field }));
            spread.parts.extend(&member.parts);
            spread.scalars += member.scalars;
        }
        Ok(spread)
    }

    /// Describes a scalar or a vector.
    pub(crate) fn field(&self, ty: Type) -> Lowered<Field> {
        let context = self.context;
        let refuse = || format!("values of type {} are not supported", ty.display(context));
        let (element, lanes) = match ty.cast::<VectorType>(context) {
            Some(vector) if vector.is_scalable(context) => return Err(refuse()),
            Some(vector) => (vector.element_type(context), ty.element_count(context)),
            None => (ty, Some(1)),
        };
        let (class, width) = match (element.float_format(context), element.cast::<PointerType>(context)) {
            (Some(format), _) => (Field::float(format).class, Some(format.width())),
            (_, Some(pointer)) => {
                let is_flat = self.platform.is_flat(pointer.address_space(context));
                (Class::Integer, (is_flat && self.layout.size(context, element) == Some(8)).then_some(64))
            }
            _ => (Class::Integer, element.int_width(context).filter(|&width| width > 0)),
        };
        let lanes = lanes.and_then(|lanes| u32::try_from(lanes).ok()).filter(|&lanes| lanes > 0);
        let (width, lanes) = width.zip(lanes).ok_or_else(refuse)?;
        Ok(Field { offset: 0, class, width, lanes, is_vector: element != ty })
    }

    /// The number of members, if it is an array or a struct.
    pub(crate) fn member_count(&self, ty: Type) -> Option<u64> {
        let fields = || Some(ty.cast::<StructType>(self.context)?.fields(self.context).len() as u64);
        ty.cast::<ArrayType>(self.context).map(|array| array.length(self.context)).or_else(fields)
    }

    /// The offset and type of a member of a struct, an array or a vector. Offsets wrap, as in a `getelementptr`.
    pub(crate) fn member(&mut self, ty: Type, index: u64) -> Lowered<(u64, Type)> {
        let context = self.context;
        let Some(structure) = ty.cast::<StructType>(context) else {
            let element =
                ty.cast::<ArrayType>(context).map_or(ty.element_or_self(context), |array| array.element_type(context));
            return Ok((self.size(element)?.wrapping_mul(index), element));
        };
        if !self.offsets.contains_key(&ty) {
            let offsets = structure.field_offsets(context, &self.layout).ok_or_else(|| self.sizeless(ty))?;
            self.offsets.insert(ty, offsets);
        }
        let offset = self.offsets[&ty].get(index as usize).ok_or("an index is outside its struct")?;
        Ok((*offset, structure.fields(context)[index as usize]))
    }

    /// The bytes from one element of an array to the next.
    pub(crate) fn size(&self, ty: Type) -> Lowered<u64> {
        self.layout.allocation_size(self.context, ty).ok_or_else(|| self.sizeless(ty))
    }

    pub(crate) fn alignment(&self, ty: Type) -> Lowered<u64> {
        self.layout.preferred_alignment(self.context, ty).ok_or_else(|| self.sizeless(ty))
    }

    /// The alignment that the ABI asks for, which may be less than [`Self::alignment`].
    pub(crate) fn least_alignment(&self, ty: Type) -> Lowered<u64> {
        self.layout.alignment(self.context, ty).ok_or_else(|| self.sizeless(ty))
    }

    fn sizeless(&self, ty: Type) -> String {
        format!("the type {} has no constant size", ty.display(self.context))
    }
}
