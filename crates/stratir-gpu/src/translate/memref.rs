//! The `memref` dialect. A memref is a pointer, and then its offset, sizes and strides.

use stratir::builtin::{ArrayAttr, DYNAMIC, DenseArrayAttr, IntegerAttr, MemRefType, UnitAttr};
use stratir::prelude::*;
use stratir_dialects::memref::{self, Strides};

use super::access::Address;
use super::arith::constant_bits;
use super::survey::{Key, Node, Storage};
use super::{Lowered, Resource, Rules, Translator, Val, one, ops};
use crate::code::{Expr, PAIR};
use crate::layout::{MAX_SIZE, is_shared, pointee};
use crate::number::{Combine, Int, Kind};
use crate::shared::SharedVariable;

/// A larger constant is a buffer, and not a table in each thread.
const MAX_TABLE_SIZE: u64 = 1 << 14;

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add(ops![memref::LoadOp], |this, op| {
        let (address, element) = this.element(op, 0)?;
        one(this.load(address, element)?)
    });
    rules.add(ops![memref::StoreOp], |this, op| {
        let (address, element) = this.element(op, 1)?;
        this.store(address, element, this.operand(op, 0)).map(|()| Vec::new())
    });
    rules.add(ops![memref::AtomicRmwOp], |this, op| {
        let combine = Combine::try_from(op.expect_cast::<memref::AtomicRmwOp>(this.ir).operation(this.ir))?;
        let ((address, _), value) = (this.element(op, 1)?, op.operand(this.ir, 0));
        one(this.combine_atomically(address, this.kind(value)?, (combine, this.scalar(value)))?)
    });
    rules.add(ops![memref::GenericAtomicRmwOp], |this, op| {
        let ((address, _), kind) = (this.element(op, 0)?, this.kind(op.result_at(this.ir, 0))?);
        one(this.update(address, kind, |this, old| {
            Ok(this.nested(true, |this| this.region(op.region_at(this.ir, 0), vec![old.into()]))?[0].lanes[0])
        })?)
    });
    rules.add(ops![memref::AllocaOp, memref::AllocOp], Translator::allocation);
    rules.add(ops![memref::GetGlobalOp], Translator::get_global);
    rules.add(ops![memref::DeallocOp, memref::PrefetchOp], |_, _| Ok(Vec::new()));
    rules.add(ops![memref::AssumeAlignmentOp, memref::DistinctObjectsOp], |this, op| Ok(this.operands(op)));
    rules.add(ops![memref::CastOp, memref::MemorySpaceCastOp], Translator::cast);
    rules.add(ops![memref::CopyOp], Translator::copy_memref);
    rules.add(ops![memref::RankOp], |this, op| one(this.index(this.view(op, 0)?.sizes.len() as i64)));
    rules.add(ops![memref::DimOp], |this, op| {
        let (sizes, wanted) = (this.view(op, 0)?.sizes, this.operand(op, 1).lanes[0]);
        one((0..)
            .zip(sizes)
            .fold(this.index(0), |other, (dim, size): (u64, _)| wanted.low().eq(dim).select(size, other)))
    });
    rules.add(ops![memref::ExtractStridedMetadataOp], |this, op| {
        let view = this.view(op, 0)?;
        let numbers = [view.offset].into_iter().chain(view.sizes).chain(view.strides).map(Val::from);
        Ok([View::dense(&view.base, Vec::new()).into()].into_iter().chain(numbers).collect())
    });
    rules.add(ops![memref::ReinterpretCastOp], |this, op| {
        let [offsets, sizes, strides] = this.window(op);
        one(View { offset: offsets[0], sizes, strides, ..this.view(op, 0)? })
    });
    rules.add(ops![memref::TransposeOp], |this, op| {
        let (view, map) = (this.view(op, 0)?, op.expect_cast::<memref::TransposeOp>(this.ir).permutation(this.ir));
        let order = map.value(this.ir).results().iter().filter_map(|result| Some(result.as_dim()? as usize));
        let (sizes, strides) = order.map(|dim| (view.sizes[dim], view.strides[dim])).unzip();
        one(View { sizes, strides, ..view })
    });
    rules.add(ops![memref::SubViewOp], Translator::subview);
    rules.add(ops![memref::ViewOp], Translator::view_of_bytes);
    rules.add(ops![memref::ExpandShapeOp], Translator::expand);
    rules.add(ops![memref::CollapseShapeOp], Translator::collapse);
    rules.add(ops![memref::ReshapeOp], Translator::reshape);
}

pub(super) struct View<'t> {
    /// A pointer to the element that the offset counts from.
    pub(super) base: Val<'t>,
    pub(super) offset: Expr<'t>,
    pub(super) sizes: Vec<Expr<'t>>,
    pub(super) strides: Vec<Expr<'t>>,
}

/// Row-major strides whose last is `last`.
fn dense_strides<'t>(sizes: &[Expr<'t>], last: Expr<'t>) -> Vec<Expr<'t>> {
    let mut strides = vec![last; sizes.len()];
    (1..sizes.len()).rev().for_each(|dim| strides[dim - 1] = strides[dim] * sizes[dim]);
    strides
}

impl<'t> View<'t> {
    pub(super) fn dense(base: &Val<'t>, sizes: Vec<Expr<'t>>) -> Self {
        let zero = base.lanes[0].code().constant(PAIR, 0);
        Self { base: base.clone(), offset: zero, strides: dense_strides(&sizes, zero.like(1)), sizes }
    }

    fn position(&self, indices: &[Expr<'t>]) -> Expr<'t> {
        indices.iter().zip(&self.strides).fold(self.offset, |sum, (&index, &stride)| sum + index * stride)
    }

    /// The low word of [`position`](Self::position), which is all of it for an element that exists.
    fn short_position(&self, indices: &[Expr<'t>]) -> Expr<'t> {
        indices
            .iter()
            .zip(&self.strides)
            .fold(self.offset.low(), |sum, (index, stride)| sum + index.low() * stride.low())
    }
}

impl<'t> From<View<'t>> for Val<'t> {
    fn from(View { mut base, offset, sizes, strides }: View<'t>) -> Self {
        base.lanes.extend([offset].into_iter().chain(sizes).chain(strides));
        base
    }
}

/// The expanded dimensions that make up each collapsed one.
fn groups(ir: &Ir, op: Op) -> impl Iterator<Item = std::ops::Range<usize>> {
    let lists = op.attribute_as::<ArrayAttr>(ir, "reassociation").map_or(&[][..], |lists| lists.items(ir));
    lists.iter().scan(0, move |end, &list| {
        let count = list.expect_cast::<ArrayAttr>(ir).items(ir).len();
        *end += count;
        Some(*end - count..*end)
    })
}

/// The numbers of a property that is an `array<i64: ...>`.
pub(super) fn numbers(ir: &Ir, op: Op, name: &str) -> Vec<i64> {
    op.attribute_as::<DenseArrayAttr>(ir, name).map(|array| array.integers(ir).collect()).unwrap_or_default()
}

impl<'t> Translator<'t> {
    /// An operand, with the constants that its type has.
    pub(super) fn view(&self, op: Op, operand: usize) -> Lowered<View<'t>> {
        let (ir, mut base) = (self.ir, self.operand(op, operand));
        let mut numbers = base.lanes.split_off(2);
        if let Some(ty) = op.operand(ir, operand).ty(ir).cast::<MemRefType>(ir) {
            let layout = Strides::of(ir, ty).ok_or("its memref's layout is not strided")?;
            let known = [&[layout.offset()], ty.shape(ir), layout.strides()].concat();
            for (number, known) in numbers.iter_mut().zip(known).filter(|&(_, known)| known != DYNAMIC) {
                *number = self.index(known);
            }
        }
        let (sizes, strides) = numbers[1..].split_at(numbers.len() / 2);
        Ok(View { base, offset: numbers[0], sizes: sizes.to_vec(), strides: strides.to_vec() })
    }

    fn element_type(&self, op: Op, operand: usize) -> Type {
        pointee(self.ir, op.operand(self.ir, operand).ty(self.ir))
    }

    fn address(&mut self, view: &View<'t>, element: Type, indices: &[Expr<'t>]) -> Lowered<(Address<'t>, Type)> {
        let (base, step) = (self.base(&view.base, element)?, self.layouts.of(element)?.step());
        Ok((Address { units: base.units + view.short_position(indices) * step, ..base }, element))
    }

    /// The element that a memref operand and the indices after it stand for.
    pub(super) fn element(&mut self, op: Op, operand: usize) -> Lowered<(Address<'t>, Type)> {
        let view = self.view(op, operand)?;
        let indices = self.scalars(op.operands(self.ir).skip(operand + 1).take(view.sizes.len()));
        self.address(&view, self.element_type(op, operand), &indices)
    }

    /// A list in which each `DYNAMIC` stands for the next of `values`.
    pub(super) fn mixed(&self, list: &[i64], values: &mut impl Iterator<Item = Value>) -> Vec<Expr<'t>> {
        let number = |&known: &i64| match (known == DYNAMIC).then(|| values.next()).flatten() {
            Some(value) => self.scalar(value),
            None => self.index(known),
        };
        list.iter().map(number).collect()
    }

    fn window(&self, op: Op) -> [Vec<Expr<'t>>; 3] {
        let mut values = op.operands(self.ir).skip(1);
        ["static_offsets", "static_sizes", "static_strides"]
            .map(|name| self.mixed(&numbers(self.ir, op, name), &mut values))
    }

    fn bytes_of(&mut self, element: Type, counts: impl Iterator<Item = u64>) -> Lowered<u64> {
        match counts.fold(self.layouts.of(element)?.size, u64::saturating_mul) {
            size @ ..=MAX_SIZE => Ok(size),
            _ => Err("a memref of over 2 GiB is too large for the device's 32-bit addresses".into()),
        }
    }

    pub(super) fn check_static_size(&mut self, ty: Type) -> Lowered {
        let sizes = ty.ranked_shape(self.ir).unwrap_or_default().iter().filter_map(|&size| size.try_into().ok());
        self.bytes_of(pointee(self.ir, ty), sizes).map(drop)
    }

    /// Makes the memory for a memref. It is shared if there is a `sharing`: the declaration that gives the same memory
    /// each time, if any.
    pub(super) fn allocate(
        &mut self,
        value: Value,
        dynamic_sizes: &[Value],
        alignment: Option<u64>,
        sharing: Option<Option<Op>>,
    ) -> Lowered<Val<'t>> {
        let (ir, ty) = (self.ir, value.ty(self.ir));
        let memref = ty.cast::<MemRefType>(ir).filter(|memref| memref.layout(ir).is_none());
        let shape = memref.ok_or("its memory needs a memref with the default layout")?.shape(ir);
        let (sizes, element) = (self.mixed(shape, &mut dynamic_sizes.iter().copied()), pointee(ir, ty));
        let counts = sizes.iter().map(|size| size.known()).collect::<Option<Vec<_>>>();
        let counts = counts.ok_or("its memory needs a constant size")?;
        let size = self.bytes_of(element, counts.into_iter())?;
        let alignment = alignment.filter(|n| n.is_power_of_two()).unwrap_or(1).max(self.layouts.of(element)?.alignment);
        let shared = Some(Storage::Shared(SharedVariable::new(value.location(ir), size, alignment)));
        let node = match sharing {
            Some(Some(op)) => self.survey.find_or_add(Key::Declaration(op), shared),
            Some(None) => self.survey.add(shared),
            None => self.survey.add(Some(Storage::Local { size })),
        };
        Ok(View::dense(&self.start_of(node), sizes).into())
    }

    fn allocation(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, is_shared) = (self.ir, is_shared(self.ir, self.result_type(op)));
        if op.is::<memref::AllocOp>(ir) && self.survey.is_in_loop() {
            return Err("it is in a loop, and shaders have no heap".into());
        }
        let alignment = op.attribute_as::<IntegerAttr>(ir, "alignment").and_then(|number| number.value(ir).to_u64());
        let memref =
            self.allocate(op.result_at(ir, 0), &op.operands(ir).to_vec(), alignment, is_shared.then_some(None))?;
        self.survey.allocas.extend(memref.node);
        one(memref)
    }

    fn get_global(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, ty) = (self.ir, self.result_type(op));
        let name = op.symbol_references(ir).pop().and_then(|name| op.resolve_symbol(ir, name));
        let global = name.and_then(|op| op.cast::<memref::GlobalOp>(ir)).ok_or("its global is not found")?;
        let initial = global.initial_value(ir).filter(|value| !value.is::<UnitAttr>(ir));
        match (is_shared(ir, ty), initial) {
            (true, Some(_)) => Err("shared memory cannot have an initial value".into()),
            (true, None) => {
                one(self.allocate(op.result_at(ir, 0), &[], global.alignment(ir), Some(Some(global.into())))?)
            }
            (false, _) if global.initial_value(ir).is_none() => Err("its global is only declared".into()),
            (false, _) => {
                let sizes = self.mixed(ty.ranked_shape(ir).unwrap_or_default(), &mut std::iter::empty());
                let known = self.survey.find(Key::Declaration(global.into()));
                let node = known.map_or_else(|| self.define_global(global, ty, initial), Ok)?;
                one(View::dense(&self.start_of(node), sizes))
            }
        }
    }

    fn define_global(&mut self, global: memref::GlobalOp, ty: Type, initial: Option<Attribute>) -> Lowered<Node> {
        let (ir, element) = (self.ir, pointee(self.ir, ty));
        if ty.expect_cast::<MemRefType>(ir).layout(ir).is_some() {
            return Err("its global needs the default layout".into());
        }
        let size = self.bytes_of(element, [ty.element_count(ir).unwrap_or(u64::MAX)].into_iter())?;
        let mut pattern = Vec::new();
        if let Some(value) = initial {
            let kind = Kind::of(ir, element)?;
            for bits in constant_bits(ir, value)? {
                pattern.extend(&bits.to_le_bytes()[..kind.size() as usize]);
            }
        }
        let storage = if global.constant(ir) && size <= MAX_TABLE_SIZE {
            Storage::Constant(pattern.into_iter().cycle().take(size as usize).collect())
        } else {
            Storage::Bound(Resource::Global { op: global.into(), size, pattern: pattern.into() })
        };
        Ok(self.survey.find_or_add(Key::Declaration(global.into()), Some(storage)))
    }

    fn cast(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ty, view) = (self.result_type(op), self.view(op, 0)?);
        if ty.ranked_shape(self.ir).is_some_and(|shape| shape.len() != view.sizes.len()) {
            return Err("its operand has another rank".into());
        }
        one(view)
    }

    fn copy_memref(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let ends = [(self.view(op, 0)?, self.element_type(op, 0)), (self.view(op, 1)?, self.element_type(op, 1))];
        self.copy_from(&ends, &mut Vec::new()).map(|()| Vec::new())
    }

    /// Copies the elements whose first indices are these.
    fn copy_from(&mut self, ends: &[(View<'t>, Type); 2], indices: &mut Vec<Expr<'t>>) -> Lowered {
        let [(source, from), (target, to)] = ends;
        let Some(&size) = source.sizes.get(indices.len()) else {
            let ends = [self.address(source, *from, indices)?, self.address(target, *to, indices)?];
            return self.copy(ends);
        };
        self.code.count_to(size.low(), |index| {
            indices.push(index.convert(PAIR));
            self.nested(true, |this| this.copy_from(ends, indices))
        })
    }

    fn subview(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, source, [offsets, sizes, steps]) = (self.ir, self.view(op, 0)?, self.window(op));
        let mut view = View { offset: source.position(&offsets), ..View::dense(&source.base, Vec::new()) };
        let shape = self.result_type(op).ranked_shape(ir).unwrap_or_default();
        for (dim, size) in numbers(ir, op, "static_sizes").into_iter().enumerate() {
            // Which of the dimensions of size 1 are dropped changes no address.
            if shape.get(view.sizes.len()) == Some(&size) {
                view.sizes.push(sizes[dim]);
                view.strides.push(source.strides[dim] * steps[dim]);
            }
        }
        one(view)
    }

    fn view_of_bytes(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, ty) = (self.ir, self.result_type(op));
        let (source, shift) = (self.view(op, 0)?, self.operand(op, 1).lanes[0]);
        let (start, _) = self.address(&source, self.element_type(op, 0), &[shift])?;
        let (element, shape) = (pointee(ir, ty), ty.ranked_shape(ir).unwrap_or_default());
        let layout = self.layouts.of(element)?;
        if layout.holds_addresses {
            return Err("bytes cannot be seen as addresses".into());
        }
        if let Some(Storage::Shared(variable)) = &mut self.survey.entries[start.node].storage {
            *variable =
                SharedVariable::new(variable.location(), variable.size(), variable.alignment().max(layout.unit));
        }
        one(View::dense(&self.pointer(start, element)?, self.mixed(shape, &mut op.operands(ir).skip(2))))
    }

    fn expand(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, source) = (self.ir, self.view(op, 0)?);
        let sizes = self.mixed(&numbers(ir, op, "static_output_shape"), &mut op.operands(ir).skip(1));
        let strides = groups(ir, op).zip(&source.strides).flat_map(|(group, &last)| dense_strides(&sizes[group], last));
        // A memref of rank 0 has no groups.
        let strides = strides.chain(std::iter::repeat(self.index(1))).take(sizes.len()).collect();
        one(View { sizes, strides, ..source })
    }

    fn collapse(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (source, unit) = (self.view(op, 0)?, self.index(1));
        // The stride of a dimension of size 1 means nothing.
        let merge = |(size, stride): (Expr<'t>, Expr<'t>), dim: usize| {
            (size * source.sizes[dim], source.sizes[dim].eq(1).select(stride, source.strides[dim]))
        };
        let (sizes, strides) = groups(self.ir, op).map(|group| group.fold((unit, unit), merge)).unzip();
        one(View { sizes, strides, ..source })
    }

    fn reshape(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let shape = self.result_type(op).ranked_shape(self.ir).ok_or("its result has no rank")?;
        let (list, element, mut sizes) = (self.view(op, 1)?, self.element_type(op, 1), Vec::new());
        for (dim, &known) in (0..).zip(shape) {
            sizes.push(if known == DYNAMIC {
                let (address, _) = self.address(&list, element, &[self.index(dim)])?;
                Int::new(self.load(address, element)?.lanes[0], Kind::of(self.ir, element)?.width()).into_pair(true)
            } else {
                self.index(known)
            });
        }
        one(View::dense(&self.view(op, 0)?.base, sizes))
    }
}
