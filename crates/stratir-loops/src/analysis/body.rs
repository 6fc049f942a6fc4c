//! The loads and stores in a loop.

use hashbrown::HashSet;
use stratir::prelude::*;
use stratir_dialect_std::memref::{LoadOp, StoreOp};
use stratir_dialect_std::scf::ForOp;

use super::{Linear, has_unit_stride};

/// A load or a store of one element.
#[derive(Debug)]
pub(crate) struct Access {
    pub(crate) op: Op,
    pub(crate) memref: Value,
    pub(crate) subscripts: Vec<Linear>,
    /// What a store writes.
    pub(crate) stored: Option<Value>,
    /// The op of the loop's own block that it is, or is inside.
    pub(crate) statement: Op,
    /// The outermost loop around it that is inside the one described.
    pub(crate) inner_loop: Option<Op>,
}

/// How an access moves through memory as a counter goes up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stride {
    Zero,
    One,
    Other,
}

impl Access {
    pub(crate) fn is_store(&self) -> bool {
        self.stored.is_some()
    }

    /// About how large an element is.
    pub(crate) fn element_bytes(&self, ir: &Ir) -> u64 {
        let element = self.memref.ty(ir).element_or_self(ir);
        let bits = element.int_width(ir).or_else(|| Some(element.float_format(ir)?.width()));
        bits.map_or(8, |bits| bits.div_ceil(8).clamp(1, 16).into())
    }

    /// Whether it runs exactly once in each trip.
    pub(crate) fn is_direct(&self) -> bool {
        self.op == self.statement
    }

    /// Whether the order of the two matters if they meet. Within a nest, different memrefs never do: see
    /// [`Assumptions`](super::Assumptions).
    pub(crate) fn competes_with(&self, other: &Self) -> bool {
        self.memref == other.memref && (self.is_store() || other.is_store())
    }

    /// Whether the two reach one element in any one trip.
    pub(crate) fn has_place_of(&self, other: &Self) -> bool {
        self.memref == other.memref && self.subscripts.iter().zip(&other.subscripts).all(|(a, b)| a.equals(b))
    }
}

/// What is inside a loop, at any depth.
#[derive(Debug, Default)]
pub(crate) struct Body {
    /// In the order of the text.
    pub(crate) accesses: Vec<Access>,
    /// The values that may differ from trip to trip, the loop's counter among them.
    defined: HashSet<Value>,
    /// The counters of the loop and of those inside it.
    counters: Vec<Value>,
}

impl Body {
    pub(crate) fn of(ir: &Ir, op: ForOp) -> Self {
        let mut body = Self::of_block(ir, op.body(ir));
        body.counters.push(op.counter(ir));
        body
    }

    pub(crate) fn of_block(ir: &Ir, block: Block) -> Self {
        let mut body = Self::default();
        body.defined.extend(block.arguments(ir));
        for statement in block.ops(ir) {
            body.add(ir, statement, statement, None);
        }
        body
    }

    /// With only the accesses in one statement.
    pub(crate) fn within(mut self, statement: Op) -> Self {
        self.accesses.retain(|access| access.statement == statement);
        self
    }

    /// Adds what is in another loop, with its subscripts changed.
    pub(crate) fn append(&mut self, other: Self, change: impl Fn(&Linear) -> Linear) {
        for access in other.accesses {
            self.accesses.push(Access { subscripts: access.subscripts.iter().map(&change).collect(), ..access });
        }
        self.defined.extend(other.defined);
        self.counters.extend(other.counters);
    }

    fn add(&mut self, ir: &Ir, op: Op, statement: Op, mut inner_loop: Option<Op>) {
        self.defined.extend(op.results(ir));
        if let Some((memref, indices, stored)) = Self::operands_of(ir, op) {
            let subscripts = indices.map(|index| Linear::of(ir, index)).collect();
            self.accesses.push(Access { op, memref, subscripts, stored, statement, inner_loop });
        }
        if let Some(inner) = op.cast::<ForOp>(ir) {
            self.defined.extend(inner.body(ir).arguments(ir));
            self.counters.push(inner.counter(ir));
            inner_loop = inner_loop.or(Some(op));
        }
        for nested in op.regions(ir).flat_map(|region| region.ops(ir)) {
            self.add(ir, nested, statement, inner_loop);
        }
    }

    /// The memref, the indices and the stored value of a load or a store.
    pub(crate) fn operands_of(ir: &Ir, op: Op) -> Option<(Value, Values<'_>, Option<Value>)> {
        match op.cast::<StoreOp>(ir) {
            Some(store) => Some((store.memref(ir), store.indices(ir), Some(store.value(ir)))),
            None => op.cast::<LoadOp>(ir).map(|load| (load.memref(ir), load.indices(ir), None)),
        }
    }

    pub(crate) fn defines(&self, value: Value) -> bool {
        self.defined.contains(&value)
    }

    /// Whether the op is a load from a memref that nothing here writes.
    pub(crate) fn is_steady_load(&self, op: Op) -> bool {
        let own = self.accesses.iter().find(|access| access.op == op);
        own.is_some_and(|own| !self.accesses.iter().any(|other| own.competes_with(other)))
    }

    /// The first access of each place.
    pub(crate) fn distinct_accesses(&self) -> impl Iterator<Item = &Access> {
        let is_new = |&(at, own): &(usize, &Access)| !self.accesses[..at].iter().any(|other| other.has_place_of(own));
        self.accesses.iter().enumerate().filter(is_new).map(|each| each.1)
    }

    /// Each access with each that it competes with, in both orders. A store competes with itself.
    pub(crate) fn competing_pairs(&self) -> impl Iterator<Item = [(usize, &Access); 2]> {
        let numbered = || self.accesses.iter().enumerate();
        let pairs = numbered().flat_map(move |first| numbered().map(move |second| [first, second]));
        pairs.filter(|[first, second]| first.1.competes_with(second.1))
    }

    /// How an access moves as one counter goes up and the others stay.
    pub(crate) fn stride(&self, ir: &Ir, access: &Access, counter: Value) -> Stride {
        let is_obscure = |value: Value| self.defines(value) && !self.counters.contains(&value);
        let Some((last, others)) = access.subscripts.split_last() else { return Stride::Zero };
        if access.subscripts.iter().flat_map(Linear::terms).any(|term| is_obscure(term.0))
            || others.iter().any(|subscript| subscript.factor(counter) != 0)
        {
            return Stride::Other;
        }
        match last.factor(counter) {
            0 => Stride::Zero,
            1 if has_unit_stride(ir, access.memref) => Stride::One,
            _ => Stride::Other,
        }
    }
}
