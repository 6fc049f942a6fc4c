//! Constants, which LLVM writes in place of each use.
//!
//! An aggregate is never expanded in memory: it is a view of an attribute, or another constant with one member replaced.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;
use stratir::builtin::{
    ArrayAttr, ComplexType, DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr, SparseElementsAttr,
    StringAttr, SymbolRefAttr,
};
use stratir::num::{Float, Int};
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::{self, ArrayType, PointerType, StructType, TokenType};

use super::bulk::{LEAST_STREAMED, Store, brackets};
use super::types::{lanes, member_count, member_type};
use super::writer::{MAX_TEXT, Writer, as_double, global, push_float, push_quoted, when};

/// An index in [`Writer::constants`].
pub(super) type ConstantId = usize;
pub(super) type Position = SmallVec<[u64; 2]>;

#[derive(Clone)]
pub(super) struct Constant<'a> {
    pub(super) ty: Type,
    pub(super) form: Form<'a>,
}

#[derive(Clone)]
pub(super) enum Form<'a> {
    Zero,
    Undef,
    Poison,
    /// The bits of an integer or a float.
    Bits(Int),
    Symbol(StringAttr),
    Items(&'a [Attribute]),
    Splat(Attribute),
    /// The scalars of a source from `first` on.
    Elements {
        source: Rc<Source>,
        first: u64,
    },
    Insert {
        base: ConstantId,
        position: Position,
        member: ConstantId,
    },
    /// A constant expression: an op, whose operands are all constants.
    Expression(Op),
}

/// A flat list of numbers.
pub(super) struct Source {
    scalar: Type,
    data: Data,
}

enum Data {
    Listed(Store),
    /// One element, which is two numbers if it is complex, over and over.
    Repeated(Store),
    Sparse(BTreeMap<u64, Int>),
}

impl Source {
    pub(super) fn scalar(&self) -> Type {
        self.scalar
    }

    /// What holds the numbers, unless they are sparse.
    pub(super) fn store(&self) -> Option<&Store> {
        match &self.data {
            Data::Listed(store) | Data::Repeated(store) => Some(store),
            Data::Sparse(_) => None,
        }
    }

    pub(super) fn repeats(&self) -> bool {
        matches!(self.data, Data::Repeated(_))
    }

    /// Whether all its numbers are the same.
    pub(super) fn is_splat(&self, context: &Context) -> bool {
        let size = self.scalar.scalar_width(context).map(|width| width.div_ceil(8) as usize);
        self.store().is_some_and(|store| Some(store.bytes(context).len()) == size)
    }

    /// The sparse numbers that have these indices, in order.
    pub(super) fn listed(&self, indices: Range<u64>) -> impl Iterator<Item = (u64, &Int)> {
        let listed = if let Data::Sparse(listed) = &self.data { Some(listed.range(indices)) } else { None };
        listed.into_iter().flatten().map(|(&index, bits)| (index, bits))
    }

    pub(super) fn get(&self, index: u64, context: &Context) -> Int {
        let width = self.scalar.scalar_width(context).unwrap_or(8);
        let size = width.div_ceil(8) as usize;
        match (&self.data, self.store().map(|store| store.bytes(context))) {
            (Data::Sparse(listed), _) => listed.get(&index).cloned().unwrap_or_else(|| Int::zero(width)),
            (_, Some(bytes)) if size > 0 && bytes.len() >= size => {
                let at = (index % (bytes.len() / size) as u64) as usize * size;
                Int::from_le_bytes(width, &bytes[at..at + size])
            }
            _ => Int::zero(width),
        }
    }
}

/// A replacement that is still to be applied, with the part of its position that is left.
pub(super) type Edit<'p> = (&'p [u64], ConstantId);

/// How many scalars a value holds. A struct stands for a complex number, so its fields are not looked into.
fn scalar_count(mut ty: Type, context: &Context) -> u64 {
    let mut count = 1_u64;
    while let Some(array) = ty.cast::<ArrayType>(context) {
        (count, ty) = (count.saturating_mul(array.length(context)), array.element_type(context));
    }
    count.saturating_mul(member_count(ty, context).unwrap_or(1))
}

impl<'a> Writer<'a> {
    /// The constant of type `ty` that an attribute spells.
    pub(super) fn constant_of(&mut self, value: Attribute, ty: Type) -> Constant<'a> {
        let resource = value.cast::<DenseResourceElementsAttr>(self.ir);
        if let Some(Err(problem)) = resource.map(|resource| resource.checked_blob(self.ir)) {
            self.refuse(problem);
        }
        let form = self.form_of(value, ty).unwrap_or_else(|| {
            let (kind, ty) = (value.kind_name(self.ir), ty.display(self.ir));
            self.refuse(format_args!("this `#{kind}` is no value of type {ty}"));
            Form::Poison
        });
        Constant { ty, form }
    }

    fn form_of(&self, value: Attribute, ty: Type) -> Option<Form<'a>> {
        let ir = self.ir;
        if let Some(integer) = value.cast::<IntegerAttr>(ir) {
            return number(integer.value(ir), integer.ty(ir), ty, ir);
        } else if let Some(float) = value.cast::<FloatAttr>(ir) {
            let bits = Int::from_u128(float.value(ir).format().width(), float.value(ir).bits());
            return number(&bits, float.ty(ir), ty, ir);
        }
        let address = value.cast::<llvm::SymbolAddrAttr>(ir).map(|address| address.symbol(ir));
        let items = value.cast::<llvm::AggregateAttr>(ir).map(|aggregate| aggregate.items(ir));
        if let Some(symbol) = address.or(value.cast::<SymbolRefAttr>(ir)) {
            let is_defined = self.has_symbol(symbol.root(ir));
            when(is_defined && ty.is::<PointerType>(ir), Form::Symbol(symbol.root(ir)))
        } else if let Some(items) = items.or(value.cast::<ArrayAttr>(ir)).map(|items| items.items(ir)) {
            when(member_count(ty, ir) == Some(items.len() as u64), Form::Items(items))
        } else if let Some(splat) = value.cast::<llvm::SplatAttr>(ir) {
            Some(Form::Splat(splat.element(ir)))
        } else if value.is::<llvm::ZeroAttr>(ir) {
            Some(Form::Zero)
        } else if value.is::<llvm::UndefAttr>(ir) {
            Some(Form::Undef)
        } else if value.is::<llvm::PoisonAttr>(ir) {
            Some(Form::Poison)
        } else {
            self.elements_of(value, ty)
        }
    }

    fn elements_of(&self, value: Attribute, ty: Type) -> Option<Form<'a>> {
        let (ir, wanted) = (self.ir, scalar_count(ty, self.ir));
        let elements = |scalar, data| Form::Elements { source: Rc::new(Source { scalar, data }), first: 0 };
        if let Some(string) = value.cast::<StringAttr>(ir) {
            let byte = stratir::builtin::IntegerType::signless(ir, 8).into();
            return when(wanted == string.bytes(ir).len() as u64, elements(byte, Data::Listed(Store::String(string))));
        }
        let (shaped, element) = value.ty(ir).and_then(|shaped| Some((shaped, shaped.shaped_element(ir)?)))?;
        let (scalar, parts) = element.cast::<ComplexType>(ir).map_or((element, 1), |pair| (pair.element_type(ir), 2));
        let count = scalar.scalar_width(ir).and(shaped.element_count(ir))?.checked_mul(parts)?;
        let data = if let Some(dense) = value.cast::<DenseElementsAttr>(ir) {
            if dense.is_splat(ir) && dense.bytes(ir).iter().all(|&byte| byte == 0) {
                return Some(Form::Zero);
            } else if dense.is_splat(ir) {
                return Some(elements(scalar, Data::Repeated(Store::Dense(dense))));
            }
            Data::Listed(Store::Dense(dense))
        } else if let Some(resource) = value.cast::<DenseResourceElementsAttr>(ir) {
            Data::Listed(Store::Blob(resource.checked_blob(ir).ok()?))
        } else {
            Data::Sparse(value.cast::<SparseElementsAttr>(ir)?.listed_bits(ir)?)
        };
        when(count == wanted, elements(scalar, data))
    }

    /// A member of an aggregate that is neither an insertion nor an expression.
    pub(super) fn plain_member(&mut self, aggregate: &Constant<'a>, index: u64) -> Constant<'a> {
        let (ir, ty) = (self.ir, member_type(aggregate.ty, index, self.ir));
        let form = match &aggregate.form {
            Form::Items(items) => return self.constant_of(items[index as usize], ty),
            &Form::Splat(element) => return self.constant_of(element, ty),
            Form::Elements { source, first } => {
                let first = first.wrapping_add(index.wrapping_mul(scalar_count(ty, ir)));
                if member_count(ty, ir).is_some() && !aggregate.ty.is::<StructType>(ir) {
                    Some(Form::Elements { source: source.clone(), first })
                } else {
                    number(&source.get(first, ir), source.scalar, ty, ir)
                }
            }
            form @ (Form::Zero | Form::Undef | Form::Poison) => Some(form.clone()),
            _ => None,
        };
        if form.is_none() {
            self.refuse(format_args!("a part of its value cannot be given the type {}", ty.display(ir)));
        }
        Constant { ty, form: form.unwrap_or(Form::Poison) }
    }

    pub(super) fn keep(&mut self, constant: Constant<'a>) -> ConstantId {
        self.constants.push(constant);
        self.constants.len() - 1
    }

    /// Takes the insertions off a constant, and lists them in the order in which they were made.
    pub(super) fn peel<'s>(&'s self, mut constant: &'s Constant<'a>) -> (Constant<'a>, Vec<(Position, ConstantId)>) {
        let mut edits = Vec::new();
        while let Form::Insert { base, position, member } = &constant.form {
            edits.push((position.clone(), *member));
            constant = &self.constants[*base];
        }
        edits.reverse();
        (constant.clone(), edits)
    }

    /// A member of an aggregate or a vector.
    pub(super) fn member(&mut self, aggregate: ConstantId, index: u64) -> ConstantId {
        let (mut current, mut inner_edits) = (aggregate, Vec::new());
        let mut found = loop {
            match self.constants[current].clone() {
                Constant { form: Form::Insert { member, position, .. }, .. } if position[..] == [index] => {
                    break member;
                }
                Constant { form: Form::Insert { base, position, member }, .. } => {
                    inner_edits.extend((position[0] == index).then(|| (position[1..].into(), member)));
                    current = base;
                }
                plain => {
                    let member = self.plain_member(&plain, index);
                    break self.keep(member);
                }
            }
        };
        for (position, member) in inner_edits.into_iter().rev() {
            let ty = self.constants[found].ty;
            found = self.keep(Constant { ty, form: Form::Insert { base: found, position, member } });
        }
        found
    }

    /// Writes a constant without its type.
    pub(super) fn constant(&mut self, constant: &Constant<'a>) {
        self.edited(constant, &[]);
    }

    pub(super) fn edited(&mut self, constant: &Constant<'a>, edits: &[Edit<'_>]) {
        let (ir, ty) = (self.ir, constant.ty);
        if let Some(last) = edits.iter().rposition(|edit| edit.0.is_empty()) {
            let replacement = self.constants[edits[last].1].clone();
            return self.edited(&replacement, &edits[last + 1..]);
        }
        match &constant.form {
            Form::Insert { .. } => {
                let (base, earlier) = self.peel(constant);
                let earlier = earlier.iter().map(|(position, member)| (&position[..], *member));
                self.members(&base, earlier.chain(edits.iter().copied()).collect());
            }
            _ if !edits.is_empty() => self.members(constant, edits.to_vec()),
            Form::Bits(bits) => match ty.float_format(ir) {
                Some(format) => self.float(Float::from_bits(format, bits.to_u128().unwrap_or(0))),
                None => emit!(self, bits),
            },
            &Form::Symbol(name) => emit!(self, global(name)),
            Form::Zero if ty.is::<PointerType>(ir) => emit!(self, "null"),
            Form::Zero if ty.is::<TokenType>(ir) => emit!(self, "none"),
            Form::Zero if ty.int_width(ir).is_some() => emit!(self, "0"),
            Form::Zero => emit!(self, "zeroinitializer"),
            Form::Undef => emit!(self, "undef"),
            Form::Poison => emit!(self, "poison"),
            &Form::Expression(op) if !self.is_stuck() => with_stack(|| self.expression(op)),
            Form::Expression(_) => {}
            Form::Items(_) | Form::Splat(_) | Form::Elements { .. } => self.unedited_members(constant),
        }
    }

    /// Uses a short form where there is one.
    fn unedited_members(&mut self, constant: &Constant<'a>) {
        let (ir, ty) = (self.ir, constant.ty);
        let is_splat = match &constant.form {
            Form::Elements { source, first } => {
                // The line of a debug record may be taken back, so it cannot go to the output in parts.
                let count = scalar_count(ty, ir);
                if count >= LEAST_STREAMED
                    && !self.body.is_in_record
                    && self.stream_numbers(source, *first, count, ty).is_some()
                {
                    return;
                }
                let bytes = source.store().map_or(&[][..], |store| store.bytes(ir));
                if let Some(array) = ty.cast::<ArrayType>(ir)
                    && [array.element_type(ir), source.scalar].iter().all(|ty| ty.int_width(ir) == Some(8))
                    && let Ok(end) = usize::try_from(first.saturating_add(array.length(ir)))
                    && let Some(bytes) = bytes.get(*first as usize..end)
                {
                    emit!(self, "c");
                    return push_quoted(&mut self.text, bytes);
                }
                source.is_splat(ir)
            }
            form => matches!(form, Form::Splat(_)),
        };
        if is_splat && member_count(ty, ir).is_some_and(|count| count > 0) && !ty.is::<StructType>(ir) {
            let member = self.plain_member(constant, 0);
            if matches!(&member.form, Form::Bits(bits) if bits.is_zero()) || matches!(member.form, Form::Zero) {
                return emit!(self, "zeroinitializer");
            } else if lanes(ty, ir).is_some() {
                emit!(self, "splat (", member.ty, " ");
                self.constant(&member);
                return emit!(self, ")");
            }
        }
        self.members(constant, Vec::new());
    }

    fn members(&mut self, base: &Constant<'a>, mut edits: Vec<Edit<'_>>) {
        let (ir, ty) = (self.ir, base.ty);
        let count = member_count(ty, ir).filter(|_| !lanes(ty, ir).is_some_and(|(_, is_scalable)| is_scalable));
        let [open, close] = match count {
            None => return self.refuse(format_args!("a list is no value of type {}", ty.display(ir))),
            Some(0) => return emit!(self, "zeroinitializer"),
            Some(count) if count > MAX_TEXT as u64 / 6 => return self.refuse_size(),
            Some(_) => brackets(ty, ir),
        };
        edits.sort_by_key(|edit| edit.0[0]);
        let mut rest = &mut edits[..];
        emit!(self, open);
        for index in 0..count.unwrap_or(0) {
            if self.is_stuck() {
                return;
            }
            let own;
            (own, rest) = rest.split_at_mut(rest.iter().take_while(|edit| edit.0[0] == index).count());
            own.iter_mut().for_each(|edit| edit.0 = &edit.0[1..]);
            let member = self.plain_member(base, index);
            emit!(self, when(index > 0, ", "), member.ty, " ");
            with_stack(|| self.edited(&member, own));
        }
        emit!(self, close);
    }

    fn float(&mut self, value: Float) {
        // In this range Rust writes a point and no exponent, which is how LLVM knows a float.
        match as_double(value).filter(|double| *double == 0.0 || (1e-3..1e15).contains(&double.abs())) {
            Some(double) => emit!(self, format_args!("{double:?}")),
            None => push_float(&mut self.text, value),
        }
    }
}

fn number<'a>(bits: &Int, from: Type, to: Type, context: &Context) -> Option<Form<'a>> {
    converted(bits, from, to, context).map(Form::Bits)
}

/// The bits of a number of type `from`, as a scalar of type `to`. An integer of the same width can hold a float.
#[inline]
pub(super) fn converted(bits: &Int, from: Type, to: Type, context: &Context) -> Option<Int> {
    if from == to {
        return Some(bits.clone());
    }
    let width = to.int_width(context)?;
    match from.float_format(context) {
        Some(format) => when(format.width() == width, bits.clone()),
        None if from.is_unsigned(context) || bits.width() == 1 => Some(bits.zext_or_trunc(width)),
        None => Some(bits.sext_or_trunc(width)),
    }
}
