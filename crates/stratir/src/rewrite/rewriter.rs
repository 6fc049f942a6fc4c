//! Creating, moving, replacing and erasing ops.

use std::ops::Deref;

use smallvec::SmallVec;

use crate::ir::unit::NONE;
use crate::ir::{Bodies, Cloner, Roots};
use crate::traits::flag;
use crate::{Block, Build, Ir, Location, Mapping, Op, OpState, Value};

/// A place for ops in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InsertPoint {
    /// Just before an op.
    Before(Op),
    /// Just after an op.
    After(Op),
    /// Before a block's first op.
    Start(Block),
    /// After a block's last op.
    End(Block),
}

/// Hears of each edit that a [`Rewriter`] makes.
#[allow(unused_variables)]
pub trait Listener {
    /// An op was put into a block: a new one, or one that moved.
    fn op_inserted(&mut self, ir: &Ir, op: Op) {}

    /// An op's operands, successors, attributes, result types or location changed.
    fn op_modified(&mut self, ir: &Ir, op: Op) {}

    /// The uses of an op's results are about to go to these values.
    fn op_replacing(&mut self, ir: &Ir, op: Op, values: &[Value]) {}

    /// An op is about to be erased. The ops inside it come first.
    fn op_erasing(&mut self, ir: &Ir, op: Op) {}

    /// A block was put into a region.
    fn block_inserted(&mut self, ir: &Ir, block: Block) {}

    /// A block is about to be erased.
    fn block_erasing(&mut self, ir: &Ir, block: Block) {}
}

/// The one way to change an [`Ir`], to which it dereferences. New ops go to its insertion point, and get its
/// location.
///
/// An edit that would break the IR's links, such as erasing a value that has uses, panics at the caller's line, and
/// leaves the IR as it was.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// use stratir::builtin::{IndexType, UnrealizedConversionCastOp};
///
/// let module = ir.parse(r#"%x = "toy.read"() : () -> i32  "toy.write"(%x) : (i32) -> ()"#)?;
/// let write = module.body(ir).last_op(ir).unwrap();
/// let (x, index) = (write.operand(ir, 0), IndexType::new(ir).into());
///
/// let rewriter = &mut Rewriter::new(ir);
/// let cast = rewriter.before(write).create(UnrealizedConversionCastOp::build([x], [index]));
/// rewriter.replace_uses_if(x, cast.result_at(rewriter, 0), |_, used| used.op() != *cast);
/// assert_eq!(write.operand(ir, 0).ty(ir), index);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "OpBuilder", alias = "PatternRewriter", alias = "IRRewriter")]
pub struct Rewriter<'a> {
    pub(crate) ir: &'a mut Ir,
    /// Only `Before` or `End`, so that ops are created in order.
    point: Option<InsertPoint>,
    location: Location,
    pub(super) listener: Option<&'a mut dyn Listener>,
    /// For the greedy driver: the ops that an edit may have made simpler or dead.
    pub(crate) journal: Option<Vec<Op>>,
    /// What [`Self::decline`] was last told.
    pub(super) reason: Option<String>,
}

impl<'a> Rewriter<'a> {
    /// A rewriter with no insertion point.
    pub fn new(ir: &'a mut Ir) -> Self {
        Self { ir, point: None, location: Location::UNKNOWN, listener: None, journal: None, reason: None }
    }

    /// A rewriter that tells `listener` of each edit.
    pub fn with_listener(ir: &'a mut Ir, listener: &'a mut dyn Listener) -> Self {
        Self { listener: Some(listener), ..Self::new(ir) }
    }

    /// Where new ops go.
    pub fn insertion_point(&self) -> Option<InsertPoint> {
        self.point
    }

    /// Sets where new ops go. They appear there in the order of their creation.
    #[inline]
    #[track_caller]
    pub fn set_insertion_point(&mut self, point: InsertPoint) -> &mut Self {
        let (block, next) = self.locate(point);
        self.point = Some(next.map_or(InsertPoint::End(block), InsertPoint::Before));
        self
    }

    /// The location that new ops get.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Sets the location that new ops get.
    #[inline]
    #[track_caller]
    pub fn set_location(&mut self, location: Location) -> &mut Self {
        location.check(self.ir);
        self.location = location;
        self
    }

    /// Makes new ops go before `op`, with its location.
    #[inline]
    #[track_caller]
    pub fn before(&mut self, op: impl Into<Op>) -> &mut Self {
        let op = op.into();
        self.location = op.location(self.ir);
        self.set_insertion_point(InsertPoint::Before(op))
    }

    #[inline]
    pub(crate) fn restore(&mut self, point: Option<InsertPoint>, location: Location) {
        (self.point, self.location) = (point, location);
    }

    /// The block of a point, and the op that follows it.
    #[inline]
    #[track_caller]
    pub(super) fn locate(&self, point: InsertPoint) -> (Block, Option<Op>) {
        let (op, next) = match point {
            InsertPoint::Before(op) => (op, Some(op)),
            InsertPoint::After(op) => (op, op.next(self.ir)),
            InsertPoint::Start(block) => return (block, block.first_op(self.ir)),
            InsertPoint::End(block) => return (self.ir.block_record(block).0.block(block.0.index()), None),
        };
        (op.block(self.ir).expect("there is no place beside a detached op"), next)
    }

    #[inline]
    #[track_caller]
    fn place(&self) -> (Block, Option<Op>) {
        self.locate(self.point.expect("the rewriter has no insertion point: set one, or use `create_detached`"))
    }

    /// Keeps the insertion point where it is while `op` leaves.
    #[inline]
    pub(super) fn step_past(&mut self, op: Op) {
        if self.point == Some(InsertPoint::Before(op)) {
            self.set_insertion_point(InsertPoint::After(op));
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn link(&mut self, op: Op, (block, next): (Block, Option<Op>)) {
        let (context, unit) = self.ir.split_mut(block.0.unit());
        unit.link_op(context, op.0.index(), block.0.index(), next.map_or(NONE, |next| next.0.index()));
        let shapes_flow = unit.ops[op.0.index() as usize].shapes_control_flow();
        self.note_edit(shapes_flow);
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
        if let Some(listener) = &mut self.listener {
            listener.op_inserted(self.ir, op);
        }
    }

    #[inline]
    #[track_caller]
    fn note_edit_of(&mut self, op: Op) {
        self.note_edit(self.ir.op_record(op).1.shapes_control_flow());
    }

    #[inline]
    pub(super) fn note_edit(&mut self, is_to_control_flow: bool) {
        if is_to_control_flow { self.ir.note_control_flow_edit() } else { self.ir.note_edit() }
    }

    /// Creates an op at the insertion point.
    #[inline]
    #[track_caller]
    pub fn create<B: Build>(&mut self, builder: B) -> B::Op {
        let mut state = OpState::empty();
        builder.store_in(self.ir, &mut state);
        B::wrap(self.create_from(&state))
    }

    #[track_caller]
    pub(crate) fn create_from(&mut self, state: &OpState) -> Op {
        let (block, next) = self.place();
        let op = self.ir.create_op(block.0.unit(), state, self.location, &[]);
        self.link(op, (block, next));
        op
    }

    /// Runs `work` on each of `ops`, none of which is inside another, and returns what it gave for each. Function-like
    /// ops are lent to threads, as for a pass: `work` can change only the op that it is given and what is inside that,
    /// and no listener hears of it.
    #[track_caller]
    pub fn edit_in_parallel<R: Send>(
        &mut self,
        ops: &[Op],
        work: impl Fn(&mut Rewriter<'_>, Op) -> R + Sync,
    ) -> Vec<R> {
        self.ir.check_lendable(ops);
        let results = self.ir.lend(ops, &|ir, op| crate::with_stack(|| work(&mut Rewriter::new(ir), op)));
        self.drop_stale_point();
        results
    }

    /// Creates an op that is in no block. It belongs to the function of its operands or else, unless it is
    /// isolated, to that of the insertion point.
    #[track_caller]
    pub fn create_detached<B: Build>(&mut self, builder: B) -> B::Op {
        let state = builder.into_state(self.ir);
        let used = state.operands.first().map(|value| value.0).or(state.successors.first().map(|block| block.0));
        let point = self.point.filter(|_| !state.kind.info(self.ir).has(flag::ISOLATED));
        let home =
            used.or(point.map(|point| self.locate(point).0.0)).map_or(self.ir.home_unit(), |handle| handle.unit());
        B::wrap(self.ir.create_op(home, &state, self.location, &[]))
    }

    /// Copies an op, with all that is inside it, to the insertion point or, if there is none, to no block.
    #[doc(alias = "clone")]
    #[track_caller]
    pub fn clone_op(&mut self, op: impl Into<Op>, mapping: &mut Mapping) -> Op {
        self.copy(op.into(), mapping, Bodies::Copied, self.point)
    }

    /// As [`Self::clone_op`], but the copy's regions are empty.
    #[doc(alias = "cloneWithoutRegions")]
    #[track_caller]
    pub fn clone_without_regions(&mut self, op: impl Into<Op>, mapping: &mut Mapping) -> Op {
        self.copy(op.into(), mapping, Bodies::Empty, self.point)
    }

    #[track_caller]
    fn copy(&mut self, op: Op, mapping: &mut Mapping, bodies: Bodies, point: Option<InsertPoint>) -> Op {
        let place = point.map(|point| self.locate(point));
        let mut cloner = Cloner::new(self.ir, mapping, bodies, place.map_or(op.0.unit(), |(block, _)| block.0.unit()));
        let copy = cloner.op(op);
        cloner.finish(Roots::Ops(&[copy]));
        if let Some(place) = place {
            self.link(copy, place);
            for region in copy.regions(self.ir).collect::<SmallVec<[_; 2]>>() {
                self.announce_blocks(&region.blocks(self.ir).collect::<Vec<_>>());
            }
        }
        copy
    }

    /// Moves an op within its function, or gives a detached one its place.
    ///
    /// # Panics
    /// If `to` is in another function, where only [`Self::transfer`] can take it, or is inside the op.
    #[doc(alias = "moveBefore", alias = "moveAfter", alias = "insert")]
    #[track_caller]
    pub fn move_op(&mut self, op: impl Into<Op>, to: InsertPoint) {
        let (op, (block, next)) = (op.into(), self.locate(to));
        self.ir.block_in(op.0.unit(), block);
        let into_itself = op.region_count(self.ir) > 0 && op.contains(self.ir, block.parent_op(self.ir));
        assert!(!into_itself, "an op cannot move into itself");
        if next != Some(op) {
            self.detach(op);
            self.link(op, (block, next));
        }
    }

    /// Takes an op out of its block, without erasing it.
    #[doc(alias = "remove")]
    #[track_caller]
    pub fn detach(&mut self, op: impl Into<Op>) {
        let op = op.into();
        self.note_edit_of(op);
        self.step_past(op);
        let (context, unit) = self.ir.split_mut(op.0.unit());
        unit.unlink_op(context, op.0.index());
    }

    /// Moves an op to anywhere, and returns its handle there. Between two functions the op and those inside it get
    /// new handles, which `mapping` records; its operands must be in `mapping`, and its results unused. The body of
    /// a function that moves keeps its handles.
    #[track_caller]
    pub fn transfer(&mut self, op: impl Into<Op>, to: InsertPoint, mapping: &mut Mapping) -> Op {
        let op = op.into();
        if self.locate(to).0.0.unit() == op.0.unit() {
            self.move_op(op, to);
            return op;
        }
        assert!(!op.contains(self.ir, self.locate(to).0.parent_op(self.ir)), "an op cannot move into itself");
        assert!(!self.is_used_elsewhere(op), "'{}' left its function while it still had uses", op.name(self.ir));
        self.ir.check_erasure(op.0.unit(), &[op.0.index()], &[], None);
        mapping.check_outside_uses(self.ir, op, self.locate(to).0.0.unit());
        let moved = self.copy(op, mapping, Bodies::Stolen, Some(to));
        self.erase(op);
        moved
    }

    #[inline]
    #[track_caller]
    fn is_used_elsewhere(&self, op: Op) -> bool {
        !op.is_unused(self.ir)
            && op.results(self.ir).any(|result| result.users(self.ir).any(|user| !op.contains(self.ir, user)))
    }

    /// Erases an op with all that is inside it.
    ///
    /// # Panics
    /// If something else still uses one of its results, or a value or block inside it.
    #[track_caller]
    pub fn erase(&mut self, op: impl Into<Op>) {
        let op = op.into();
        assert!(!self.is_used_elsewhere(op), "'{}' was erased while it still had uses", op.name(self.ir));
        self.check_contents(op, None);
        self.erase_checked(op);
    }

    /// Panics unless what is inside `op` can be erased, once the uses of its results have gone to `replacements`.
    #[inline]
    #[track_caller]
    pub(super) fn check_contents(&mut self, op: Op, replacements: Option<&[Value]>) {
        if op.region_count(self.ir) > 0 {
            self.ir.check_erasure(op.0.unit(), &[op.0.index()], &[], replacements);
        } else {
            self.ir.unit_mut(op.0.unit());
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn erase_checked(&mut self, op: Op) {
        self.prepare_to_erase(op);
        self.ir.destroy(op.0.unit(), &[op.0.index()], &[]);
        self.drop_stale_point();
    }

    /// Erases ops of one function that may use each other, even in a cycle.
    ///
    /// # Panics
    /// If something else still uses one of them, or if one is listed twice or is inside another.
    #[track_caller]
    pub fn erase_all(&mut self, ops: &[Op]) {
        let Some(first) = ops.first() else { return };
        let mut indices = Vec::with_capacity(ops.len());
        for &op in ops {
            self.ir.op_record(op);
            assert!(op.0.unit() == first.0.unit(), "ops that are erased together must be in one function");
            indices.push(op.0.index());
        }
        self.ir.check_erasure(first.0.unit(), &indices, &[], None);
        for &op in ops {
            self.prepare_to_erase(op);
            self.detach(op);
        }
        self.ir.destroy(first.0.unit(), &indices, &[]);
        self.drop_stale_point();
    }

    #[inline]
    #[track_caller]
    pub(super) fn prepare_to_erase(&mut self, op: Op) {
        self.note_edit_of(op);
        self.step_past(op);
        if let Some(listener) = &mut self.listener {
            op.post_order(self.ir).into_iter().for_each(|op| listener.op_erasing(self.ir, op));
        }
        if let Some(journal) = &mut self.journal {
            let ir = &*self.ir;
            let mut release = |op: Op| journal.extend(op.operands(ir).filter_map(|used| released_definer(ir, used)));
            if op.region_count(ir) == 0 { release(op) } else { op.walk(ir).for_each(release) }
        }
    }

    #[inline]
    pub(super) fn drop_stale_point(&mut self) {
        self.point = self.point.filter(|point| match *point {
            InsertPoint::Before(op) | InsertPoint::After(op) => op.is_live(self.ir),
            InsertPoint::Start(block) | InsertPoint::End(block) => block.is_live(self.ir),
        });
    }
}

/// The op that defines a value which is about to lose a use, if that may leave it with one use or none.
#[inline]
pub(super) fn released_definer(ir: &Ir, value: Value) -> Option<Op> {
    let (definer, (unit, record)) = (value.defining_op(ir)?, ir.value_record(value));
    let (mut at, mut users) = (record.first_use, [NONE; 2]);
    for _ in 0..8 {
        let Some(used) = unit.uses.get(at as usize) else { break };
        *users.iter_mut().find(|user| **user == used.owner || **user == NONE)? = used.owner;
        at = used.next;
    }
    Some(definer)
}

impl Deref for Rewriter<'_> {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl std::fmt::Debug for Rewriter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rewriter").field("point", &self.point).finish_non_exhaustive()
    }
}
