//! What an op is given to replace itself by its counterpart on buffers.

use std::ops::{Deref, DerefMut};

use hashbrown::HashMap;
use stratir::SymbolTable;
use stratir::builtin::{DYNAMIC, MemRefType, RankedTensorType, StridedLayoutAttr, StringAttr, UnrankedMemRefType};
use stratir::prelude::*;
use stratir_dialect_std::memref::{self, Mixed, Strides};
use stratir_dialect_std::scf::ForOp;
use stratir_dialect_std::support::{check_cast, shown, space_of};

use super::NewBuffers;
use crate::tensor::{self, shape_of};

/// A [`Rewriter`], with ways to make the buffers that an op needs. Those are then freed like any others.
pub struct Bufferizer<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    alignment: Option<u64>,
    pub(super) new_buffers: NewBuffers,
    /// Each operand of the op at hand that a result lies in, and that result.
    pub(super) shared: Vec<(usize, usize)>,
    /// Whether the op at hand inserts a slice that was computed in its place.
    pub(super) is_settled: bool,
    /// The global that each symbol table has for a constant.
    globals: HashMap<(Op, Attribute), StringAttr>,
    /// How many names have been tried that start with each stem.
    stems: HashMap<String, usize>,
}

/// The type of a buffer for a tensor or a memref, with the identity layout or with one that fits every buffer.
pub(super) fn buffer_type(
    context: &Context,
    like: Type,
    is_dense: bool,
    space: Option<Attribute>,
) -> Result<Type, String> {
    let element = like.element_or_self(context);
    let Some(shape) = like.ranked_shape(context) else {
        return Ok(UnrankedMemRefType::try_new(context, element, space)?.into());
    };
    let layout = (!is_dense).then(|| StridedLayoutAttr::new(context, vec![DYNAMIC; shape.len()], DYNAMIC).into());
    Ok(MemRefType::try_new(context, shape, element, layout, space)?.into())
}

/// Whether each buffer of the first type has the layout that the second states.
fn fits(context: &Context, from: Type, to: Type) -> bool {
    let types = from.cast::<MemRefType>(context).zip(to.cast::<MemRefType>(context));
    let is_implied = |(from, to): (MemRefType, MemRefType)| {
        let Some(old) = Strides::of(context, from) else { return false };
        let Some(new) = Strides::of(context, to) else { return false };
        let pairs =
            old.strides().iter().zip(new.strides()).map(|(&a, &b)| (a, b)).chain([(old.offset(), new.offset())]);
        // In the identity layout, an open stride is not free: it is the product of the sizes after it.
        pairs.into_iter().all(|(old, new)| if new == DYNAMIC { to.layout(context).is_some() } else { old == new })
    };
    check_cast(from, to, context).is_ok()
        && types.is_none_or(|(from, to)| from.layout(context) == to.layout(context) || is_implied((from, to)))
}

/// How many elements a buffer needs for this view of it, if all is static and no two indices share an element.
fn extent(shape: &[i64], layout: &Strides) -> Option<i64> {
    let mut dimensions: Vec<_> = layout.strides().iter().zip(shape).collect();
    dimensions.sort_unstable();
    let mut span = 1i64;
    for (&stride, &size) in dimensions {
        if size < 0 || stride < 0 || size > 1 && stride < span {
            return None;
        }
        span = span.checked_add(stride.checked_mul((size - 1).max(0))?)?;
    }
    span.checked_add(layout.offset()).filter(|_| layout.offset() >= 0)
}

impl<'r, 'a> Bufferizer<'r, 'a> {
    pub(super) fn new(rewriter: &'r mut Rewriter<'a>, alignment: Option<u64>) -> Self {
        let (new_buffers, shared, globals, stems) = Default::default();
        Self { rewriter, alignment, new_buffers, shared, is_settled: false, globals, stems }
    }

    pub(super) fn shared_results(&self) -> &[(usize, usize)] {
        &self.shared
    }

    pub(super) fn refusal(&self, problem: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self, self.location(), format_args!("this cannot be bufferized: {problem}"))
    }

    /// As [`buffer_type`], with an error that has a place.
    pub(super) fn buffer_type(&self, like: Type, is_dense: bool, space: Option<Attribute>) -> Result<Type> {
        buffer_type(self, like, is_dense, space).map_err(|problem| self.refusal(problem))
    }

    /// Allocates a buffer for a ranked tensor type, given the sizes that it leaves open.
    ///
    /// # Errors
    /// If no memref can hold its elements.
    pub fn allocate(&mut self, like: Type, open_sizes: &[Value]) -> Result<Value> {
        self.allocate_in(like, open_sizes, None)
    }

    pub(super) fn allocate_in(&mut self, like: Type, open_sizes: &[Value], space: Option<Attribute>) -> Result<Value> {
        if like.ranked_shape(self).is_none() {
            return Err(
                self.refusal(format_args!("it needs a new buffer for {}, whose rank is not known", shown(self, like)))
            );
        }
        let builder = memref::AllocOp::build(self.buffer_type(like, true, space)?);
        let builder = builder.dynamic_sizes(open_sizes.iter().copied()).alignment(self.alignment);
        let buffer = self.create(builder).memref(self);
        self.new_buffers.values.insert(buffer);
        Ok(buffer)
    }

    /// Allocates a buffer for a result, whose op says its sizes through
    /// [`ResultShapes`](crate::interfaces::ResultShapes).
    ///
    /// # Errors
    /// If it does not, or as [`Self::allocate`].
    pub fn allocate_result(&mut self, result: Value) -> Result<Value> {
        let maker = result.defining_op(self).and_then(|op| op.interface::<crate::interfaces::AnyResultShapes>(self));
        let (shape, index, mut sizes) = (shape_of(result, self).to_vec(), result.index(self), Vec::new());
        for dimension in (0..shape.len()).filter(|&dimension| shape[dimension] == DYNAMIC) {
            let size = maker.and_then(|maker| maker.result_size(self, index, dimension));
            sizes.push(size.ok_or_else(|| self.refusal("the sizes of its result are not known"))?.value(self));
        }
        self.allocate(result.ty(self), &sizes)
    }

    /// Allocates a buffer with the sizes of another, in this memory space.
    pub(super) fn allocate_like(&mut self, model: Value, space: Option<Attribute>) -> Result<Value> {
        let sizes = tensor::sizes(self, model);
        let shape = shape_of(model, self).to_vec();
        let sizes = Mixed::open_values(self, &shape, &sizes);
        self.allocate_in(model.ty(self), &sizes, space)
    }

    /// Copies the elements of one buffer into another of the same sizes.
    pub fn copy(&mut self, source: Value, target: Value) {
        if source != target {
            self.create(memref::CopyOp::build(source, target));
        }
    }

    /// A new buffer like `buffer`, and with its elements if they are `needed`.
    pub(super) fn duplicate(&mut self, buffer: Value, needed: bool) -> Result<Value> {
        let (ty, cast) = (buffer.ty(self), buffer.defined_by::<memref::CastOp>(self));
        let ranked = cast.filter(|_| ty.ranked_shape(self).is_none()).map_or(buffer, |cast| cast.source(self));
        let new = self.allocate_like(ranked, space_of(ty, self))?;
        if needed {
            self.copy(ranked, new);
        }
        Ok(if ranked == buffer { new } else { self.cast(new, ty) })
    }

    pub(super) fn set_type_of(&mut self, value: Value, model: Value) {
        let ty = model.ty(self);
        self.set_type(value, ty);
    }

    pub(super) fn cast(&mut self, buffer: Value, ty: Type) -> Value {
        if buffer.ty(self) == ty { buffer } else { self.create(memref::CastOp::build(buffer, ty)).result(self) }
    }

    /// The elements of a buffer as a memref of this type. They are copied unless its layout is sure to fit.
    ///
    /// # Errors
    /// If not even a new buffer has that layout.
    pub fn convert(&mut self, buffer: Value, ty: Type) -> Result<Value> {
        if buffer.ty(self) == ty || fits(self, buffer.ty(self), ty) {
            return Ok(self.cast(buffer, ty));
        }
        let new = match self.allocate_with_gaps(ty)? {
            Some(view) => view,
            None => self.allocate_like(buffer, space_of(ty, self))?,
        };
        if !fits(self, new.ty(self), ty) {
            return Err(self.refusal(format_args!("no new buffer has the layout of {}", shown(self, ty))));
        }
        self.copy(buffer, new);
        Ok(self.cast(new, ty))
    }

    /// A new buffer of a type whose static layout is not the identity, as a view of a longer one.
    pub(super) fn allocate_with_gaps(&mut self, ty: Type) -> Result<Option<Value>> {
        let Some(memref) = ty.cast::<MemRefType>(self) else { return Ok(None) };
        let (shape, space) = (memref.shape(self).to_vec(), space_of(ty, self));
        let is_dense = fits(self, self.buffer_type(ty, true, space)?, ty);
        let Some(layout) = Strides::of(self, memref).filter(|_| !is_dense) else { return Ok(None) };
        let Some(length) = extent(&shape, &layout) else { return Ok(None) };
        let flat = RankedTensorType::new(self, vec![length], memref.element_type(self), None);
        let whole = self.allocate_in(flat.into(), &[], space)?;
        let (offsets, strides) = (vec![layout.offset()], layout.strides().to_vec());
        let view = self.create(memref::ReinterpretCastOp::build(whole, [], [], [], offsets, shape, strides, ty));
        Ok(Some(view.result(self)))
    }

    /// The type of a buffer for a tensor, that each of these buffers can be converted to.
    pub(super) fn common_type(&self, tensor: Type, buffers: &[Value]) -> Result<Type> {
        match buffers.first().map(|first| first.ty(self)) {
            Some(first) if buffers.iter().all(|buffer| buffer.ty(self) == first) => Ok(first),
            first => self.buffer_type(tensor, false, first.and_then(|first| space_of(first, self))),
        }
    }

    /// As [`Self::convert`], to the identity layout.
    pub(super) fn dense(&mut self, buffer: Value) -> Result<Value> {
        let ty = self.buffer_type(buffer.ty(self), true, space_of(buffer.ty(self), self))?;
        self.convert(buffer, ty)
    }

    /// The read-only buffer of a constant that `user` holds.
    pub(super) fn constant(&mut self, user: Op, value: Attribute, ty: Type) -> Result<Value> {
        let table =
            SymbolTable::around(self, user).ok_or_else(|| self.refusal("a constant needs a module around it"))?;
        let ty = self.buffer_type(ty, true, None)?;
        let name = match self.globals.get(&(table.op(), value)) {
            Some(&name) => name,
            None => self.define_global(table, value, ty),
        };
        Ok(self.before(user).create(memref::GetGlobalOp::build(name, ty)).result(self))
    }

    fn define_global(&mut self, table: SymbolTable, value: Attribute, ty: Type) -> StringAttr {
        let sizes: String = ty.ranked_shape(self).unwrap_or_default().iter().map(|size| format!("{size}x")).collect();
        let stem = format!("__constant_{sizes}{}", shown(self, ty.element_or_self(self)));
        let name = loop {
            let tried = self.stems.entry_ref(&stem).or_default();
            let name = if *tried == 0 { stem.clone() } else { format!("{stem}_{}", *tried - 1) };
            *tried += 1;
            let name = StringAttr::new(self, name);
            if table.lookup(self, name).is_none() {
                break name;
            }
        };
        let (block, private) = (table.op().region_at(self, 0).entry(self), StringAttr::new(self, "private"));
        let global = memref::GlobalOp::build(name, ty).sym_visibility(private).initial_value(value).constant(true);
        let global = global.alignment(self.alignment);
        self.set_insertion_point(InsertPoint::Start(block.expect("a symbol table has a block"))).create(global);
        self.globals.insert((table.op(), value), name);
        name
    }
}

/// Creates a nest of loops over these sizes, and calls `body` with the counters in its innermost one.
pub(super) fn for_each_index(
    rewriter: &mut Rewriter<'_>,
    sizes: &[Mixed],
    body: impl FnOnce(&mut Rewriter<'_>, &[Value]),
) {
    let (outside, mut counters) = (rewriter.insertion_point(), Vec::new());
    let limits: Vec<_> = sizes.iter().map(|size| size.value(rewriter)).collect();
    let ends = (!sizes.is_empty()).then(|| [0, 1].map(|number| Mixed::Static(number).value(rewriter)));
    for (limit, [zero, one]) in limits.into_iter().zip(ends.into_iter().cycle()) {
        let nest = ForOp::create(rewriter, [zero, limit, one], &[], |_, counter, _| {
            counters.push(counter);
            []
        });
        let end = nest.body(rewriter).last_op(rewriter).expect("a loop has a terminator");
        rewriter.set_insertion_point(InsertPoint::Before(end));
    }
    body(rewriter, &counters);
    outside.into_iter().for_each(|outside| _ = rewriter.set_insertion_point(outside));
}

impl<'a> Deref for Bufferizer<'_, 'a> {
    type Target = Rewriter<'a>;

    fn deref(&self) -> &Rewriter<'a> {
        self.rewriter
    }
}

impl<'a> DerefMut for Bufferizer<'_, 'a> {
    fn deref_mut(&mut self) -> &mut Rewriter<'a> {
        self.rewriter
    }
}

impl std::fmt::Debug for Bufferizer<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bufferizer").finish_non_exhaustive()
    }
}
