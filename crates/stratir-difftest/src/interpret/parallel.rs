//! `scf.parallel` and `scf.forall`, whose trips run in order here, and must not race.

use stratir::Op;

use super::views::{mixed, numbers};
use super::{Datum, Frame, Machine, Run, Stop, unsupported};

impl Machine<'_> {
    pub(super) fn parallel_loop(&mut self, op: Op, inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        let (ir, body) = (self.ir, op.region_at(self.ir, 0));
        let (bounds, totals) = inputs.split_at(inputs.len() - op.results(ir).len());
        let (mut bounds, mut totals) = (numbers(bounds)?, totals.to_vec());
        if op.name(ir) == "scf.forall" {
            let operands = &mut bounds.into_iter();
            let lists =
                ["staticLowerBound", "staticUpperBound", "staticStep"].map(|name| mixed(op, ir, name, operands));
            bounds = lists.into_iter().collect::<Option<Vec<_>>>().ok_or_else(|| unsupported(op, ir))?.concat();
        }
        let rank = bounds.len() / 3;
        let (lower, upper, steps) = (&bounds[..rank], &bounds[rank..2 * rank], &bounds[2 * rank..]);
        if steps.iter().any(|&step| step <= 0) {
            return Err(Stop::Undefined("a loop's step is not positive"));
        }
        let terminator = body.entry(ir).and_then(|block| block.last_op(ir)).ok_or_else(|| unsupported(op, ir))?;
        let mut next = lower.iter().zip(upper).all(|(lower, upper)| lower < upper).then(|| lower.to_vec());
        self.memory.races.enter_loop();
        while let Some(mut counters) = next {
            self.memory.races.start_trip();
            let arguments = counters.iter().map(|&counter| Datum::int(counter.into(), 64)).collect();
            for (index, value) in self.scope(body, arguments, frame)?.into_iter().enumerate() {
                let pair = vec![totals[index].clone(), value];
                totals[index] = self.region(terminator.region_at(ir, index), pair, frame)?.remove(0);
            }
            let goes_on = |&dimension: &usize| counters[dimension].saturating_add(steps[dimension]) < upper[dimension];
            next = (0..rank).rfind(goes_on).map(|dimension| {
                counters[dimension] += steps[dimension];
                counters[dimension + 1..].copy_from_slice(&lower[dimension + 1..]);
                counters
            });
        }
        self.memory.races.leave_loop();
        Ok(totals)
    }
}
