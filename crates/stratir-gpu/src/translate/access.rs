//! Loads, stores and atomic updates of any number, in cells of any type.

use std::num::NonZeroU32;

use naga::{
    AddressSpace, ArraySize, AtomicFunction, Expression, Scalar, Statement, SwitchCase, SwitchValue, TypeInner,
};
use stratir::prelude::*;

use super::plan::{Home, Plan};
use super::survey::{Access, Key, Node, Storage};
use super::{Lowered, Translator, Val};
use crate::code::{Code, Expr, ExprHandle, Feature, Global, PAIR};
use crate::layout::is_reference;
use crate::number::{Combine, Kind};

#[derive(Clone, Copy)]
pub(super) struct Address<'t> {
    /// One more than the node of the memory that it is in, or 0 if it is poison.
    pub(super) selector: Expr<'t>,
    pub(super) node: Node,
    /// The position in that memory is `units * unit + offset` bytes.
    pub(super) units: Expr<'t>,
    pub(super) unit: u64,
    pub(super) offset: u64,
}

impl<'t> Address<'t> {
    pub(super) fn after(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    /// The position, counted in `unit` bytes and rounded down.
    pub(super) fn count(self, unit: u64) -> Expr<'t> {
        if unit <= self.unit {
            self.units * (self.unit / unit) + self.offset / unit
        } else {
            (self.units + self.offset / self.unit) >> u64::from((unit / self.unit).ilog2())
        }
    }

    /// The bytes that [`count`](Self::count) leaves over.
    fn remainder(self, unit: u64) -> Expr<'t> {
        if unit <= self.unit { self.units.like(self.offset % unit) } else { self.count(1) & (unit - 1) }
    }
}

/// The place of one number in one home.
#[derive(Clone, Copy)]
struct Slot<'t> {
    code: &'t Code,
    home: &'t Home,
    variable: ExprHandle,
    address: Address<'t>,
    kind: Kind,
}

impl<'t> Slot<'t> {
    fn cell_size(self) -> u64 {
        self.home.cell.width.into()
    }

    /// The cell that holds the number, or with `index` 1 the next.
    fn pointer(self, index: u64) -> ExprHandle {
        let mut position = self.address.count(self.cell_size()) + index;
        // naga refuses a constant that is out of bounds, even where it never runs.
        let length = self.home.size.div_ceil(self.cell_size());
        let limit = if matches!(self.home.storage, Storage::Bound(_)) { 1 << 31 } else { length };
        if position.known().is_some_and(|position| position >= limit) {
            position = position.like(0);
        }
        self.code.emit(Expression::Access { base: self.variable, index: position.handle() })
    }

    /// Where a number that is smaller than its cell starts, and the bits that it takes.
    fn field(self) -> Option<(Expr<'t>, Expr<'t>)> {
        (self.kind.size() < self.cell_size()).then(|| {
            let shift = self.address.remainder(self.cell_size()) * 8;
            (shift, self.code.constant(self.home.cell, (1 << (8 * self.kind.size())) - 1) << shift)
        })
    }

    fn read_cell(self) -> Expr<'t> {
        self.code.load(self.home.cell, self.pointer(0))
    }

    fn load(self) -> Expr<'t> {
        let cell = self.read_cell();
        match self.field() {
            Some((shift, _)) => self.kind.decode(cell >> shift),
            None if self.kind.size() > self.cell_size() => {
                self.kind.decode(cell.join(self.code.load(Scalar::U32, self.pointer(1)), Scalar::U64))
            }
            None if matches!(self.kind, Kind::Float(scalar) if scalar == self.home.cell) => cell,
            None => self.kind.decode(cell),
        }
    }

    fn store(self, value: Expr<'t>) {
        let (code, pointer, cell) = (self.code, self.pointer(0), self.home.cell);
        match self.field() {
            Some((shift, mask)) => {
                let (bits, others) = (value.bits().convert(cell) << shift, mask ^ u64::MAX);
                if self.home.is_atomic {
                    for (fun, value) in [(AtomicFunction::And, others), (AtomicFunction::InclusiveOr, bits)] {
                        code.push(Statement::Atomic { pointer, fun, value: value.handle(), result: None });
                    }
                } else {
                    code.store(pointer, (code.load(cell, pointer) & others) | bits);
                }
            }
            None if self.kind.size() > self.cell_size() => {
                let [low, high] = value.bits().words();
                code.store(pointer, low);
                code.store(self.pointer(1), high);
            }
            None => code.store(pointer, value.bitcast(cell)),
        }
    }

    fn atomic(self, fun: AtomicFunction, value: Expr<'t>) -> ExprHandle {
        let (pointer, value, cell) = (self.pointer(0), value.handle(), self.home.cell);
        let comparison = matches!(fun, AtomicFunction::Exchange { compare: Some(_) });
        let outcome = naga::PredeclaredType::AtomicCompareExchangeWeakResult(cell);
        let ty = match comparison {
            true => self.code.program.borrow_mut().module.generate_predeclared_type(outcome),
            false => self.code.scalar_type(cell),
        };
        let result = self.code.append(Expression::AtomicResult { ty, comparison });
        self.code.push(Statement::Atomic { pointer, fun, value, result: Some(result) });
        result
    }

    /// Stores `new` if the number still has the bits of `old`, and says whether it did.
    fn exchange(self, old: Expr<'t>, new: Expr<'t>) -> Expr<'t> {
        if !self.home.is_atomic {
            self.store(new);
            return self.code.truth(true);
        }
        let [mut old, mut new] = [old, new].map(|value| value.bits().convert(self.home.cell));
        if let Some((shift, mask)) = self.field() {
            let others = self.read_cell() & (mask ^ u64::MAX);
            [old, new] = [old, new].map(|bits| others | (bits << shift));
        }
        let base = self.atomic(AtomicFunction::Exchange { compare: Some(old.handle()) }, new);
        self.code.value(Scalar::BOOL, Expression::AccessIndex { base, index: 1 })
    }
}

impl<'t> Translator<'t> {
    /// The selector and the node of a piece of memory.
    pub(super) fn start_of(&self, node: Node) -> Val<'t> {
        Val { lanes: vec![self.code.word(node as u64 + 1), self.code.word(0)], node: Some(node) }
    }

    /// Forgets a pointer's own node, since only its scalars are kept.
    pub(super) fn hold(&mut self, value: Val<'t>, ty: Type) -> Vec<Expr<'t>> {
        if let Some(node) = value.node {
            let held = self.survey.find_or_add(Key::Held(ty), None);
            self.survey.join(node, held);
        }
        value.lanes
    }

    /// The inverse of [`hold`](Self::hold).
    pub(super) fn release(&mut self, lanes: Vec<Expr<'t>>, ty: Type) -> Val<'t> {
        Val { lanes, node: is_reference(self.ir, ty).then(|| self.survey.find_or_add(Key::Held(ty), None)) }
    }

    fn declare(&mut self, home: &Home) -> ExprHandle {
        let (code, width) = (self.code, u64::from(home.cell.width));
        if home.is_atomic && width == 8 {
            code.require(Feature::Atomic64);
        }
        let base = code.ty(if home.is_atomic { TypeInner::Atomic(home.cell) } else { TypeInner::Scalar(home.cell) });
        let array = |size| code.ty(TypeInner::Array { base, size, stride: width as u32 });
        let length = NonZeroU32::new(home.size.div_ceil(width) as u32).unwrap_or(NonZeroU32::MIN);
        let variable = match &home.storage {
            Storage::Local { .. } => return code.local("local", array(ArraySize::Constant(length))),
            Storage::Bound(resource) => self.bind(resource, array(ArraySize::Dynamic), home),
            Storage::Shared(_) => {
                code.global(Global::new("shared", AddressSpace::WorkGroup, array(ArraySize::Constant(length))))
            }
            Storage::Constant(bytes) => {
                let word = |index: usize| {
                    u32::from_le_bytes(std::array::from_fn(|byte| bytes.get(4 * index + byte).copied().unwrap_or(0)))
                };
                let table = Global::new("table", AddressSpace::Private, array(ArraySize::Constant(length)));
                code.global(table.holding((0..length.get() as usize).map(word).collect()))
            }
        };
        code.append(Expression::GlobalVariable(variable))
    }

    fn slot(&mut self, plan: &'t Plan, node: Node, address: Address<'t>, kind: Kind) -> Slot<'t> {
        let (index, offset) = plan.places[node];
        let home = &plan.homes[index];
        let variable = self.homes.get(&index).copied().unwrap_or_else(|| self.declare(home));
        self.homes.insert(index, variable);
        Slot { code: self.code, home, variable, address: address.after(offset), kind }
    }

    /// Notes an access, and gives its place in each piece of memory that it may reach. The survey gets none.
    fn slots(&mut self, address: Address<'t>, kind: Kind, access: Access) -> Vec<(Node, Slot<'t>)> {
        let direct = match address.selector.known() {
            Some(0) => return Vec::new(),
            known => known.map(|selector| selector as Node - 1),
        };
        self.survey.record(direct.unwrap_or(address.node), kind, access);
        let Some(plan) = self.plan else { return Vec::new() };
        let nodes = if direct.is_some() { direct.as_slice() } else { plan.candidates(address.node) };
        nodes.iter().map(|&node| (node, self.slot(plan, node, address, kind))).collect()
    }

    /// Does `act` in the slot that the address selects, and gives its result. It must be of type `result`.
    fn in_slot(
        &self,
        slots: &[(Node, Slot<'t>)],
        result: Option<Scalar>,
        act: impl Fn(Slot<'t>) -> Option<Expr<'t>>,
    ) -> Option<Expr<'t>> {
        let code = self.code;
        if let [(_, only)] = slots {
            return act(*only);
        }
        let variable = result.map(|scalar| code.variable(scalar));
        if let [(_, first), ..] = slots {
            let cases = slots.iter().enumerate().map(|(index, &(node, slot))| {
                let value = if index == 0 { SwitchValue::Default } else { SwitchValue::U32(node as u32 + 1) };
                let (body, _) = code.block(|| act(slot).zip(variable).map(|(value, variable)| variable.set(value)));
                SwitchCase { value, body, fall_through: false }
            });
            code.push(Statement::Switch { cases: cases.collect(), selector: first.address.selector.handle() });
        }
        variable.map(|variable| variable.get())
    }

    fn read(&self, slots: &[(Node, Slot<'t>)], scalar: Scalar, act: impl Fn(Slot<'t>) -> Expr<'t>) -> Expr<'t> {
        self.in_slot(slots, Some(scalar), |slot| Some(act(slot))).unwrap_or(self.code.constant(scalar, 0))
    }

    pub(super) fn load_number(&mut self, address: Address<'t>, kind: Kind) -> Expr<'t> {
        if kind == Kind::Index {
            let [low, high] = [0, 4].map(|offset| self.load_number(address.after(offset), Kind::Int(32)));
            return low.join(high, PAIR);
        }
        let slots = self.slots(address, kind, Access::Load);
        let number = self.read(&slots, kind.scalar(), Slot::load);
        // A shader compiler sees through a table of constants, and through a store of an integer.
        let is_made_of_bits = slots.iter().any(|(_, slot)| slot.home.cell != kind.scalar());
        if is_made_of_bits { self.hide_if_float(number) } else { number }
    }

    pub(super) fn store_number(&mut self, address: Address<'t>, kind: Kind, value: Expr<'t>) {
        if kind == Kind::Index {
            let [low, high] = value.words();
            self.store_number(address, Kind::Int(32), low);
            return self.store_number(address.after(4), Kind::Int(32), high);
        }
        let slots = self.slots(address, kind, Access::Store);
        self.in_slot(&slots, None, |slot| {
            slot.store(value);
            None
        });
    }

    fn leaves_in_memory(&mut self, ty: Type) -> Lowered<std::rc::Rc<[crate::layout::Leaf]>> {
        if self.layouts.of(ty)?.is_packed {
            return Err("memory cannot hold a vector whose elements are not whole bytes".into());
        }
        Ok(self.layouts.leaves(ty)?)
    }

    pub(super) fn load(&mut self, address: Address<'t>, ty: Type) -> Lowered<Val<'t>> {
        let leaves = self.leaves_in_memory(ty)?;
        let lanes = leaves.iter().map(|&(offset, kind)| self.load_number(address.after(offset), kind)).collect();
        Ok(self.release(lanes, ty))
    }

    pub(super) fn store(&mut self, address: Address<'t>, ty: Type, value: Val<'t>) -> Lowered {
        for (&(offset, kind), lane) in self.leaves_in_memory(ty)?.iter().zip(self.hold(value, ty)) {
            self.store_number(address.after(offset), kind, lane);
        }
        Ok(())
    }

    /// Replaces a number with what `compute` makes of it, at one stroke, and gives the old one.
    pub(super) fn update(
        &mut self,
        address: Address<'t>,
        kind: Kind,
        compute: impl FnOnce(&mut Self, Expr<'t>) -> Lowered<Expr<'t>>,
    ) -> Lowered<Expr<'t>> {
        // What is compared includes any bits that the number leaves unused.
        let (code, whole) = (self.code, Kind::Int(8 * kind.size() as u32));
        let (slots, result) = (self.slots(address, whole, Access::Atomic), code.variable(kind.scalar()));
        code.repeat(|| {
            let bits = self.read(&slots, whole.scalar(), Slot::load);
            let old = kind.decode(bits);
            result.set(old);
            let new = compute(self, old)?.bits();
            if slots.is_empty() {
                code.push(Statement::Break);
            }
            code.when(self.read(&slots, Scalar::BOOL, |slot| slot.exchange(bits, new)), || code.push(Statement::Break));
            Lowered::Ok(())
        })?;
        Ok(result.get())
    }

    /// As [`update`](Self::update), but with one instruction where the device has it.
    pub(super) fn combine_atomically(
        &mut self,
        address: Address<'t>,
        kind: Kind,
        (combine, value): (Combine, Expr<'t>),
    ) -> Lowered<Expr<'t>> {
        let function = match (combine, kind) {
            (Combine::Assign, _) => Some(AtomicFunction::Exchange { compare: None }),
            (_, Kind::Float(_)) => None,
            (Combine::Add, _) => Some(AtomicFunction::Add),
            (Combine::And, _) => Some(AtomicFunction::And),
            (Combine::Or, _) => Some(AtomicFunction::InclusiveOr),
            (Combine::Xor, _) => Some(AtomicFunction::ExclusiveOr),
            (Combine::MinUnsigned, _) => Some(AtomicFunction::Min),
            (Combine::MaxUnsigned, _) => Some(AtomicFunction::Max),
            _ => None,
        };
        let slots = self.slots(address, Kind::Int(8 * kind.size() as u32), Access::Atomic);
        let fills_cell =
            |(_, slot): &(Node, Slot<'t>)| slot.home.is_atomic && 8 * slot.cell_size() == u64::from(kind.width());
        match function.filter(|_| !slots.is_empty() && slots.iter().all(fills_cell)) {
            Some(function) => Ok(self.read(&slots, kind.scalar(), |slot| {
                kind.decode(slot.code.wrap(slot.home.cell, slot.atomic(function, value.bits())))
            })),
            None => self.update(address, kind, |_, old| Ok(combine.apply(kind, old, value))),
        }
    }
}
