//! What a launch gives a kernel, and where the shader finds it.
//!
//! Buffer argument N is binding N of group 0. Binding 0 of group 1 is a uniform struct of 32-bit words that holds all
//! the rest, and the module's own globals follow it.

use std::sync::Arc;

use naga::{AddressSpace, Expression, Handle, Scalar, Span, StorageAccess, TypeInner};
use stratir::builtin::{DYNAMIC, DictionaryAttr, IntegerAttr, MemRefType};
use stratir::prelude::*;
use stratir_dialects::gpu::GpuFuncOp;
use stratir_dialects::memref::Strides;

use super::memref::View;
use super::plan::Home;
use super::survey::{Key, Storage};
use super::{Lowered, Purpose, Translator, Val};
use crate::code::{Code, Expr, ExprHandle, Feature, Global, PAIR};
use crate::layout::{self, Leaf};
use crate::number::Kind;

/// A buffer that the shader is bound to.
#[derive(Clone)]
pub(crate) enum Resource {
    Argument(u32),
    /// A `memref.global`. It starts as `pattern`, repeated to fill its size.
    Global {
        op: Op,
        size: u64,
        pattern: Arc<[u8]>,
    },
}

pub(crate) struct Binding {
    pub(crate) resource: Resource,
    pub(crate) variable: Handle<naga::GlobalVariable>,
    pub(crate) is_written: bool,
}

pub(crate) enum Parameter {
    Value {
        size: u64,
        leaves: Vec<Leaf>,
    },
    /// A pointer is as a memref of rank 0. The numbers may be [`DYNAMIC`].
    Buffer {
        element_size: u64,
        unit: u64,
        is_pointer: bool,
        offset: i64,
        sizes: Vec<i64>,
        strides: Option<Vec<i64>>,
    },
}

/// What a word of the uniform struct says about one argument.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    /// Up to 4 bytes of a value.
    Bytes {
        offset: u64,
        count: u64,
    },
    Offset,
    Size(usize),
    Stride(usize),
    /// The high word of a stride, which only a general launch passes.
    StrideHigh(usize),
    /// Where in its buffer a memref's base is, in units.
    Start,
}

pub(crate) struct Interface {
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) words: Vec<(usize, Word)>,
    pub(crate) bindings: Vec<Binding>,
    /// Each buffer that a variable is declared in, and that variable's bytes.
    pub(crate) declared: Vec<(u32, u64)>,
    pub(crate) features: Vec<Feature>,
    pub(crate) known_block_size: Option<[i32; 3]>,
    pub(crate) known_grid_size: Option<[i32; 3]>,
    /// The literals that are to hold the block's size.
    pub(super) block_size: [ExprHandle; 3],
    /// The literal that is to say whether the device rounds the product in its own `fma`.
    pub(crate) splits_fma: ExprHandle,
    pub(crate) is_flat: bool,
    pub(crate) has_loops: bool,
    /// The variable through which it reports faults, if it has one.
    pub(crate) status: Option<Handle<naga::GlobalVariable>>,
}

impl Interface {
    pub(super) fn new(ir: &Ir, code: &Code, kernel: GpuFuncOp) -> Self {
        Self {
            parameters: Vec::new(),
            words: Vec::new(),
            bindings: Vec::new(),
            declared: Vec::new(),
            features: Vec::new(),
            known_block_size: kernel.block_size(ir),
            known_grid_size: kernel.grid_size(ir),
            block_size: [(); 3].map(|()| code.append(Expression::Literal(naga::Literal::U32(1)))),
            splits_fma: code.append(Expression::Literal(naga::Literal::Bool(false))),
            is_flat: false,
            has_loops: false,
            status: None,
        }
    }

    /// How many of the parameters are buffers.
    pub(crate) fn buffer_count(&self) -> usize {
        self.parameters.iter().filter(|parameter| matches!(parameter, Parameter::Buffer { .. })).count()
    }

    /// The product of the sizes must fit.
    pub(crate) fn set_block_size(&self, entry: &mut naga::EntryPoint, size: [u32; 3]) {
        entry.workgroup_size = if self.is_flat { [size.iter().product(), 1, 1] } else { size };
        for (literal, size) in self.block_size.into_iter().zip(size) {
            entry.function.expressions[literal] = Expression::Literal(naga::Literal::U32(size));
        }
    }
}

impl<'t> Translator<'t> {
    pub(super) fn bind(
        &mut self,
        resource: &Resource,
        ty: Handle<naga::Type>,
        home: &Home,
    ) -> Handle<naga::GlobalVariable> {
        let is_global = |binding: &&Binding| matches!(binding.resource, Resource::Global { .. });
        let (name, group, binding) = match *resource {
            Resource::Argument(number) => (format!("buffer{number}"), 0, number),
            Resource::Global { op, .. } => {
                let name = crate::kernels::identifier(self.ir, op);
                (name, 1, 1 + self.interface.bindings.iter().filter(is_global).count() as u32)
            }
        };
        // Atomic cells must be writable, even if they are only read.
        let may_store = home.is_written || home.is_atomic;
        let access = if may_store { StorageAccess::LOAD | StorageAccess::STORE } else { StorageAccess::LOAD };
        let variable =
            self.code.global(Global::new(name, AddressSpace::Storage { access }, ty).bound_at(group, binding));
        self.interface.bindings.push(Binding { resource: resource.clone(), variable, is_written: home.is_written });
        variable
    }

    /// Reads a new word about the argument whose parameter is added next.
    fn word(&mut self, word: Word) -> Expr<'t> {
        let code = self.code;
        let words =
            *self.words.get_or_insert_with(|| code.append(Expression::ZeroValue(code.scalar_type(Scalar::U32))));
        let pointer = code.member(words, self.interface.words.len() as u32);
        self.interface.words.push((self.interface.parameters.len(), word));
        code.load(Scalar::U32, pointer)
    }

    /// The values of the entry block's arguments, attributions included.
    pub(super) fn kernel_arguments(&mut self, kernel: GpuFuncOp) -> Lowered<Vec<Val<'t>>> {
        let (ir, mut values) = (self.ir, Vec::new());
        for ty in kernel.arguments(ir).types() {
            let is_buffer = layout::is_reference(ir, ty);
            values.push(if is_buffer { self.buffer_argument(ty)? } else { self.value_argument(ty)? });
        }
        let attributes = kernel.workgroup_attrib_attrs(ir).map_or(&[][..], |list| list.items(ir));
        for (index, value) in kernel.workgroup_attributions(ir).enumerate() {
            let alignment =
                attributes.get(index).and_then(|each| each.cast::<DictionaryAttr>(ir)?.get(ir, "llvm.align"));
            let alignment = alignment.and_then(|number| number.cast::<IntegerAttr>(ir)?.value(ir).to_u64());
            values.push(self.allocate(value, &[], alignment, Some(None))?);
        }
        for value in kernel.private_attributions(ir) {
            values.push(self.allocate(value, &[], None, None)?);
        }
        Ok(values)
    }

    fn value_argument(&mut self, ty: Type) -> Lowered<Val<'t>> {
        let (layout, leaves) = (self.layouts.of(ty)?, self.layouts.leaves(ty)?);
        if layout.holds_addresses || layout.is_packed {
            return Err(format!("a launch cannot pass {}", ty.display(self.ir)).into());
        }
        let lanes = leaves.iter().map(|&(offset, kind)| {
            let low = self.word(Word::Bytes { offset, count: kind.size().min(4) });
            if kind.size() < 8 {
                return kind.decode(low);
            }
            if kind == Kind::Index && !self.is_general() {
                return low.sign_extended();
            }
            let high = self.word(Word::Bytes { offset: offset + 4, count: 4 });
            kind.decode(low.join(high, if kind == Kind::Index { PAIR } else { Scalar::U64 }))
        });
        let lanes: Vec<_> = lanes.collect();
        self.interface.parameters.push(Parameter::Value { size: layout.size, leaves: leaves.to_vec() });
        Ok(lanes.into())
    }

    fn is_general(&self) -> bool {
        self.plan.is_some_and(|plan| plan.purpose == Purpose::GeneralLaunch)
    }

    fn number(&mut self, known: i64, word: Word) -> Expr<'t> {
        match (known, word) {
            (DYNAMIC, Word::Size(_)) => self.word(word).small(),
            (DYNAMIC, Word::Stride(dim)) if self.is_general() => {
                self.word(word).join(self.word(Word::StrideHigh(dim)), PAIR)
            }
            (DYNAMIC, _) => self.word(word).sign_extended(),
            _ => self.index(known),
        }
    }

    fn buffer_argument(&mut self, ty: Type) -> Lowered<Val<'t>> {
        let (ir, number) = (self.ir, self.buffer_starts.len() as u32);
        let element = self.layouts.of(layout::pointee(ir, ty))?;
        if layout::is_shared(ir, ty) || element.holds_addresses {
            return Err(format!("a launch cannot pass {}", ty.display(ir)).into());
        }
        let node = self.survey.find_or_add(Key::Buffer(number), Some(Storage::Bound(Resource::Argument(number))));
        let (mut value, memref) = (self.start_of(node), ty.cast::<MemRefType>(ir));
        let (mut offset, mut sizes, mut strides, mut start) = (0, Vec::new(), None, value.lanes[1]);
        if let Some(memref) = memref {
            let layout = Strides::of(ir, memref).ok_or("a memref's layout is not strided")?;
            (offset, sizes) = (layout.offset(), memref.shape(ir).to_vec());
            strides = memref.layout(ir).map(|_| layout.strides().to_vec());
            let known_offset = self.number(offset, Word::Offset);
            let known_sizes = sizes.iter().enumerate().map(|(dim, &size)| self.number(size, Word::Size(dim)));
            let mut view = View::dense(&value, known_sizes.collect());
            for (dim, &stride) in strides.iter().flatten().enumerate() {
                view.strides[dim] = self.number(stride, Word::Stride(dim));
            }
            start = known_offset.low() * element.step();
            value = View { offset: known_offset, ..view }.into();
            self.check_static_size(ty)?;
        }
        if self.is_general() {
            value.lanes[1] = self.word(Word::Start);
        }
        self.buffer_starts.push((start + value.lanes[1], element.unit));
        let (element_size, unit, is_pointer) = (element.size, element.unit, memref.is_none());
        self.interface.parameters.push(Parameter::Buffer { element_size, unit, is_pointer, offset, sizes, strides });
        Ok(value)
    }

    pub(super) fn finish_interface(mut self) -> Interface {
        let ty = self.code.scalar_type(Scalar::U32);
        let members = self.interface.words.iter().zip((0..).step_by(4)).map(|(&(argument, word), offset)| {
            let part = match word {
                Word::Bytes { offset, .. } => format!("byte{offset}"),
                Word::Offset => "offset".into(),
                Word::Size(dim) => format!("size{dim}"),
                Word::Stride(dim) => format!("stride{dim}"),
                Word::StrideHigh(dim) => format!("stride{dim}_high"),
                Word::Start => "start".into(),
            };
            naga::StructMember { name: Some(format!("argument{argument}_{part}")), ty, binding: None, offset }
        });
        if let Some(words) = self.words {
            let inner = TypeInner::Struct { span: 4 * self.interface.words.len() as u32, members: members.collect() };
            let ty = naga::Type { name: Some("Words".into()), inner };
            let ty = self.code.program.borrow_mut().module.types.insert(ty, Span::UNDEFINED);
            let variable = self.code.global(Global::new("words", AddressSpace::Uniform, ty).bound_at(1, 0));
            self.code.function.borrow_mut().expressions[words] = Expression::GlobalVariable(variable);
        }
        self.interface.has_loops = self.code.has_loops();
        self.interface.features = self.code.features.take();
        self.interface.is_flat = self.survey.is_flat;
        self.interface
    }
}
