//! A thread's place in its launch, and what threads do together.

use naga::{Barrier, BuiltIn, Expression, GatherMode, Scalar, Statement, SubgroupOperation, TypeInner};
use stratir::prelude::*;
use stratir_dialects::gpu::{self, ShuffleMode};

use super::status::Fault;
use super::{Lowered, Rules, Translator, Val, one, ops};
use crate::code::{Expr, ExprHandle, Feature, Variable};
use crate::number::{Combine, Int, Kind, float};

/// No device has a larger subgroup.
const MAX_SUBGROUP_SIZE: u64 = 128;

/// What is kept of a `gpu.shuffle` until it is known whether the kernel heeds its `valid`.
pub(super) struct Shuffle<'t> {
    valid: ExprHandle,
    /// Whether it has named a thread that the block has, but that this device puts into another subgroup.
    has_missed: Variable<'t>,
}

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add(ops![gpu::ThreadIdOp], |this, op| one(this.thread_id(dimension(this.ir, op)?).small()));
    rules.add(ops![gpu::BlockIdOp], |this, op| {
        one(this.coordinate(BuiltIn::WorkGroupId, dimension(this.ir, op)?).small())
    });
    rules.add(ops![gpu::GridDimOp], |this, op| {
        one(this.coordinate(BuiltIn::NumWorkGroups, dimension(this.ir, op)?).small())
    });
    rules.add(ops![gpu::BlockDimOp], |this, op| one(this.block_size(dimension(this.ir, op)?).small()));
    rules.add(ops![gpu::GlobalIdOp], |this, op| {
        let dim = dimension(this.ir, op)?;
        one((this.coordinate(BuiltIn::WorkGroupId, dim) * this.block_size(dim) + this.thread_id(dim)).small())
    });
    rules.add(ops![gpu::LaneIdOp], |this, _| one(this.of_subgroup(BuiltIn::SubgroupInvocationId).small()));
    rules.add(ops![gpu::SubgroupIdOp], |this, _| one(this.of_subgroup(BuiltIn::SubgroupId).small()));
    rules.add(ops![gpu::SubgroupSizeOp], |this, _| one(this.of_subgroup(BuiltIn::SubgroupSize).small()));
    rules.add(ops![gpu::NumSubgroupsOp], |this, _| one(this.of_subgroup(BuiltIn::NumSubgroups).small()));
    rules.add(ops![gpu::BarrierOp], |this, _| {
        let number = this.survey.barrier();
        let orders_buffers = this.plan.is_some_and(|plan| plan.orders_buffers[number]);
        let buffers = if orders_buffers { Barrier::STORAGE } else { Barrier::empty() };
        this.code.push(Statement::ControlBarrier(Barrier::WORK_GROUP | buffers));
        Ok(Vec::new())
    });
    rules.add(ops![gpu::ShuffleOp], Translator::shuffle);
    rules.add(ops![gpu::SubgroupReduceOp], Translator::subgroup_reduce);
}

fn dimension(ir: &Ir, op: Op) -> Lowered<usize> {
    Ok(op.attribute_as::<gpu::DimensionAttr>(ir, "dimension").ok_or("it has no dimension")?.value(ir).bits() as usize)
}

impl<'t> Translator<'t> {
    fn builtin(&mut self, builtin: BuiltIn, ty: TypeInner) -> ExprHandle {
        let code = self.code;
        *self.builtins.entry(builtin).or_insert_with(|| {
            let (name, binding) = (Some(format!("{builtin:?}")), Some(naga::Binding::BuiltIn(builtin)));
            let argument = naga::FunctionArgument { name, ty: code.ty(ty), binding };
            let index = code.function.borrow().arguments.len() as u32;
            code.function.borrow_mut().arguments.push(argument);
            code.append(Expression::FunctionArgument(index))
        })
    }

    pub(super) fn coordinate(&mut self, builtin: BuiltIn, dim: usize) -> Expr<'t> {
        let base = self.builtin(builtin, TypeInner::Vector { size: naga::VectorSize::Tri, scalar: Scalar::U32 });
        self.code.value(Scalar::U32, Expression::AccessIndex { base, index: dim as u32 })
    }

    fn block_size(&self, dim: usize) -> Expr<'t> {
        match self.interface.known_block_size {
            Some(sizes) => self.code.word(sizes[dim] as u64),
            None => self.code.opaque(Scalar::U32, self.interface.block_size[dim]),
        }
    }

    fn thread_id(&mut self, dim: usize) -> Expr<'t> {
        if !self.plan.is_some_and(|plan| plan.is_flat) {
            return self.coordinate(BuiltIn::LocalInvocationId, dim);
        }
        let linear = self.coordinate(BuiltIn::LocalInvocationId, 0);
        (0..dim).fold(linear, |rest, inner| rest / self.block_size(inner)) % self.block_size(dim)
    }

    fn of_subgroup(&mut self, builtin: BuiltIn) -> Expr<'t> {
        self.use_subgroups();
        self.code.wrap(Scalar::U32, self.builtin(builtin, TypeInner::Scalar(Scalar::U32)))
    }

    /// The last subgroup of a block may have fewer threads than lanes.
    fn live_lanes(&mut self) -> Expr<'t> {
        let code = self.code;
        let count = || code.at_start(|| self.reduce_all(Combine::Add, Kind::Int(32), code.word(1)));
        let lanes = self.live_lanes.unwrap_or_else(count);
        *self.live_lanes.insert(lanes)
    }

    fn use_subgroups(&mut self) {
        self.code.require(Feature::Subgroups);
        self.survey.is_flat = true;
    }

    /// The result of the subgroup's statement about `value`, which is given the handles of both.
    fn collective(&self, value: Expr<'t>, statement: impl FnOnce(ExprHandle, ExprHandle) -> Statement) -> Expr<'t> {
        let (code, argument) = (self.code, value.handle());
        let result = code.append(Expression::SubgroupOperationResult { ty: code.scalar_type(value.scalar()) });
        code.push(statement(argument, result));
        code.wrap(value.scalar(), result)
    }

    /// Not every device can exchange more than a word.
    fn read_lane(&self, value: Expr<'t>, kind: Kind, lane: Expr<'t>) -> Expr<'t> {
        let mode = GatherMode::Shuffle(lane.handle());
        let read =
            |word| self.collective(word, |argument, result| Statement::SubgroupGather { mode, argument, result });
        if kind.width() <= 32 {
            return kind.decode(read(value.bits()));
        }
        let [low, high] = value.bits().words().map(read);
        kind.decode(low.join(high, Scalar::U64))
    }

    fn shuffle(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, code, shuffle) = (self.ir, self.code, op.expect_cast::<gpu::ShuffleOp>(self.ir));
        let (own, offset) = (self.of_subgroup(BuiltIn::SubgroupInvocationId), self.scalar(shuffle.offset(ir)));
        let other = match shuffle.mode(ir) {
            ShuffleMode::Xor => own ^ offset,
            ShuffleMode::Down => own + offset,
            ShuffleMode::Up => own - offset,
            ShuffleMode::Idx => offset,
            _ => return Err("shaders have no such shuffle".into()),
        };
        let is_within_width = other.lt(self.scalar(shuffle.width(ir)));
        let is_valid = is_within_width & other.lt(self.live_lanes());
        let is_beyond_subgroup = self.of_subgroup(BuiltIn::SubgroupSize).le(other);
        let is_block_split = self.of_subgroup(BuiltIn::NumSubgroups).gt(1);
        let has_missed = code.at_start(|| code.variable_with(code.truth(false)));
        has_missed.set(has_missed.get() | (is_within_width & is_beyond_subgroup & is_block_split));
        // The kernel gets a copy, so that its uses can be told from the one below.
        let valid = code.opaque(Scalar::BOOL, is_valid.handle());
        self.shuffles.push(Shuffle { valid: valid.handle(), has_missed });
        let (kind, source) = (self.kind(shuffle.value(ir))?, is_valid.select(other, own));
        let lanes = self.operand(op, 0).lanes.into_iter().map(|value| self.read_lane(value, kind, source));
        Ok(vec![lanes.collect::<Vec<_>>().into(), valid.into()])
    }

    /// At the end of a kernel, reports the misses of each shuffle whose `valid` has no effect on anything.
    pub(super) fn check_shuffles(&mut self) {
        if self.shuffles.is_empty() {
            return;
        }
        let is_needed = self.code.needed();
        for Shuffle { valid, has_missed } in std::mem::take(&mut self.shuffles) {
            if !is_needed[valid.index()] {
                self.fail_if(has_missed.get(), Fault::ShuffleBeyondSubgroup);
            }
        }
    }

    fn subgroup_reduce(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, reduce) = (self.ir, op.expect_cast::<gpu::SubgroupReduceOp>(self.ir));
        let (combine, kind) = (Combine::try_from(reduce.kind(ir))?, self.kind(reduce.value(ir))?);
        let mut lanes = self.operand(op, 0).lanes;
        self.use_subgroups();
        let Some(cluster_size) = reduce.cluster_size(ir) else {
            return one(lanes.into_iter().map(|value| self.reduce_all(combine, kind, value)).collect::<Vec<_>>());
        };
        let (own, size) = (self.of_subgroup(BuiltIn::SubgroupInvocationId), self.of_subgroup(BuiltIn::SubgroupSize));
        let distances = (0..cluster_size.ilog2()).map(|level| u64::from(reduce.cluster_stride(ir)) << level);
        if let Some(needed) = distances.clone().next_back().map(|farthest| 2 * farthest) {
            if needed > MAX_SUBGROUP_SIZE {
                return Err(
                    format!("its clusters span {needed} lanes, and no subgroup has over {MAX_SUBGROUP_SIZE}").into()
                );
            }
            self.fail_if(size.lt(needed), Fault::ClusterBeyondSubgroup);
        }
        // Each step joins two parts of a cluster. If any lane of a part has a thread, its first lane does.
        let (live_lanes, mut first) = (self.live_lanes(), own);
        for distance in distances {
            let other = first ^ distance;
            let exists = other.lt(live_lanes);
            let source = exists.select(other, own);
            for value in &mut lanes {
                *value = exists.select(combine.apply(kind, *value, self.read_lane(*value, kind, source)), *value);
            }
            first = first & !distance;
        }
        one(lanes)
    }

    fn reduce_all(&self, combine: Combine, kind: Kind, value: Expr<'t>) -> Expr<'t> {
        let op = match combine {
            Combine::Add => SubgroupOperation::Add,
            Combine::Mul => SubgroupOperation::Mul,
            Combine::And => SubgroupOperation::And,
            Combine::Or => SubgroupOperation::Or,
            Combine::Xor => SubgroupOperation::Xor,
            Combine::MinSigned | Combine::MinUnsigned | Combine::Minimum | Combine::MinNum => SubgroupOperation::Min,
            _ => SubgroupOperation::Max,
        };
        let collective_op = naga::CollectiveOperation::Reduce;
        let reduce = |value| {
            self.collective(value, |argument, result| Statement::SubgroupCollectiveOperation {
                op,
                collective_op,
                argument,
                result,
            })
        };
        match (kind, combine) {
            (Kind::Float(Scalar::F16), Combine::Add | Combine::Mul) => {
                reduce(value.convert(Scalar::F32)).convert(Scalar::F16)
            }
            (Kind::Float(_), Combine::Add | Combine::Mul) => reduce(value),
            (Kind::Float(_), _) => float::from_rank(
                reduce(float::rank(value, matches!(combine, Combine::Maximum | Combine::MinNum))),
                value,
            ),
            (_, Combine::MinSigned | Combine::MaxSigned) => kind.decode(reduce(Int::new(value, kind.width()).signed())),
            _ => kind.decode(reduce(value.bits())),
        }
    }
}
