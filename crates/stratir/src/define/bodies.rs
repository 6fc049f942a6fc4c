//! Building ops with regions from closures.

use smallvec::SmallVec;

use super::{Arity, OpHandle};
use crate::interfaces::{AnyRegionBranch, Flow};
use crate::rewrite::InsertPoint;
use crate::traits::flag;
use crate::{Build, Ir, Op, Region, Rewriter, Type, Value};

impl Rewriter<'_> {
    /// Creates an op with one region. `body` fills a block whose arguments have these types, and returns the builder of
    /// its terminator. The op's results are then [inferred](Self::infer_results), and new ops go after it.
    ///
    /// # Panics
    /// Unless the op has exactly one region.
    #[track_caller]
    pub fn create_with_body<B: Build, T: Build>(
        &mut self,
        builder: B,
        argument_types: impl IntoIterator<Item = Type>,
        body: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> T,
    ) -> B::Op {
        let state = builder.into_state(self);
        let (name, count) = (state.kind.name(self), state.region_count);
        assert!(count == 1, "'{name}' has {count} regions, so each needs `fill_region`");
        let op = self.create(state);
        self.fill_region(op.region_at(self, 0), argument_types, |rewriter, arguments| {
            let terminator = body(rewriter, arguments);
            rewriter.create(terminator);
        });
        B::wrap(self.add_inferred_results(op))
    }

    /// Adds a block to a region, and calls `body` with its arguments to fill it. Afterwards the insertion point and the
    /// location are what they were. It returns what `body` does, which may be an error.
    #[track_caller]
    pub fn fill_region<R>(
        &mut self,
        region: Region,
        argument_types: impl IntoIterator<Item = Type>,
        body: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> R,
    ) -> R {
        let (point, location) = (self.insertion_point(), self.location());
        let block = self.create_block(region, argument_types);
        let arguments: SmallVec<[Value; 4]> = block.arguments(self).collect();
        // A front end nests these calls as deeply as its input.
        let result = crate::with_stack(|| body(self, &arguments));
        self.restore(point, location);
        result
    }

    /// Gives an op, whose regions are filled, a result for each value that they pass out. Use the handle that it
    /// returns from then on.
    ///
    /// The values are those of the first [exit](Op::exit_range) that can lead out of the op or, if it has none, the
    /// operands of its first terminator without successors. They become the op's last field of results. If that is not a
    /// `Vec` or an `Option`, or was not left empty, the op stays as it is.
    #[must_use = "the op may have a new handle"]
    #[track_caller]
    pub fn infer_results<T: OpHandle>(&mut self, op: T) -> T {
        T::from_unchecked(self.add_inferred_results(op.into()))
    }

    #[track_caller]
    fn add_inferred_results(&mut self, op: Op) -> Op {
        let types = if has_open_results(self, op) { passed_out(self, op) } else { Vec::new() };
        if types.is_empty() {
            return op;
        }
        let (point, location) = (self.insertion_point(), self.location());
        let new = self.add_results(op, types);
        let was_at_op = point == Some(InsertPoint::Before(op));
        self.restore(if was_at_op { Some(InsertPoint::Before(new)) } else { point }, location);
        new
    }
}

/// Whether the op's last field of results can hold some, and holds none.
fn has_open_results(ir: &Ir, op: Op) -> bool {
    if op.has(ir, flag::UNREGISTERED) {
        return op.results(ir).is_empty();
    }
    let fields = &op.info(ir).definition.results;
    fields.last().is_some_and(|last| !matches!(last.arity, Arity::One))
        && super::expansion::result_field(op, ir, fields.len() - 1).is_empty()
}

/// The types of the values that the op's regions pass out.
fn passed_out(ir: &Ir, op: Op) -> Vec<Type> {
    let branch = op.interface::<AnyRegionBranch>(ir);
    let leads_out = |region: &Region| {
        branch.is_none_or(|branch| branch.all_targets(ir, Flow::Region(region.index(ir))).contains(&Flow::Parent))
    };
    let lasts =
        || op.regions(ir).filter(leads_out).flat_map(|region| region.blocks(ir)).filter_map(|block| block.last_op(ir));
    let ends_region = |last: &Op| last.has(ir, flag::TERMINATOR) && last.successors(ir).next().is_none();
    let of_exit = lasts().find_map(|last| Some(last.operands(ir).slice(last.exit_range(ir)?)));
    let values = of_exit.or_else(|| lasts().find(ends_region).map(|last| last.operands(ir)));
    values.map(|values| values.types().collect()).unwrap_or_default()
}
