//! The shader's variable for each piece of memory.

use naga::Scalar;

use super::survey::{Node, Storage, Survey, Usage};
use super::{Lowered, Purpose, Resource};
use crate::layout::MAX_SIZE;
use crate::shared::Moment;

/// The most bytes of local variables in one thread. Drivers crash, rather than refuse, when there is too little.
const MAX_LOCAL_SIZE: u64 = 1 << 18;

/// One variable of the shader: an array of cells.
pub(super) struct Home {
    pub(super) storage: Storage,
    pub(super) size: u64,
    pub(super) cell: Scalar,
    pub(super) is_atomic: bool,
    pub(super) is_written: bool,
}

impl Home {
    fn new(storage: &Storage, size: u64, usage: Usage) -> Self {
        let (cell, is_atomic) = match storage {
            // No literal is a NaN or an infinity.
            Storage::Constant(_) => (Scalar::U32, false),
            Storage::Local { .. } => (usage.cell().0, false),
            _ => usage.cell(),
        };
        Self { storage: storage.clone(), size, cell, is_atomic, is_written: usage.is_written }
    }
}

pub(super) struct Plan {
    pub(super) homes: Vec<Home>,
    /// For each piece of memory, its home and its offset there.
    pub(super) places: Vec<(usize, u64)>,
    leaders: Vec<Node>,
    /// For each leader, the pieces of memory that follow it.
    followers: Vec<Vec<Node>>,
    /// Whether each barrier must order accesses to buffers too.
    pub(super) orders_buffers: Vec<bool>,
    pub(super) is_flat: bool,
    pub(super) purpose: Purpose,
}

impl Plan {
    pub(super) fn new(survey: &Survey, purpose: Purpose) -> Lowered<Self> {
        let count = survey.entries.len();
        let mut plan = Self {
            homes: Vec::new(),
            places: vec![(0, 0); count],
            leaders: survey.entries.iter().map(|entry| entry.leader).collect(),
            followers: vec![Vec::new(); count],
            orders_buffers: Vec::new(),
            is_flat: survey.is_flat,
            purpose,
        };
        let is_argument = |storage: &Storage| matches!(storage, Storage::Bound(Resource::Argument(_)));
        let arguments = survey.entries.iter().filter(|entry| entry.storage.as_ref().is_some_and(is_argument));
        let all_arguments = arguments.fold(Usage::default(), |all, entry| all.and(entry.usage));
        let (mut written, mut local_size) = (Vec::new(), 0);
        for (node, entry) in survey.entries.iter().enumerate() {
            let Some(storage) = &entry.storage else { continue };
            plan.followers[entry.leader].push(node);
            let usage =
                if purpose == Purpose::GeneralLaunch && is_argument(storage) { all_arguments } else { entry.usage };
            let size = match storage {
                Storage::Shared(_) => continue,
                Storage::Bound(_) => {
                    written.extend(usage.lifetime.filter(|_| usage.is_written));
                    0
                }
                Storage::Local { size } => {
                    local_size += size;
                    *size
                }
                Storage::Constant(bytes) => bytes.len() as u64,
            };
            plan.places[node] = (plan.homes.len(), 0);
            plan.homes.push(Home { is_written: entry.usage.is_written, ..Home::new(storage, size, usage) });
        }
        if local_size > MAX_LOCAL_SIZE {
            return Err(format!("it has {local_size} bytes of local memory, and the limit is {MAX_LOCAL_SIZE}").into());
        }
        let may_precede = |a: Moment, b: Moment| a.time < b.time || a.in_loop.is_some() && a.in_loop == b.in_loop;
        let is_inside =
            |moment| written.iter().any(|&(first, last)| may_precede(first, moment) && may_precede(moment, last));
        plan.orders_buffers = survey.barriers.iter().map(|barrier| is_inside(barrier.moment)).collect();
        plan.add_shared(survey)?;
        Ok(plan)
    }

    /// Variables that overlap share a home. The others keep their own types.
    fn add_shared(&mut self, survey: &Survey) -> Lowered {
        let layout = survey.shared_layout();
        if layout.total() > MAX_SIZE {
            return Err(format!("its {} bytes of shared memory are more than any device has", layout.total()).into());
        }
        let mut variables: Vec<_> = survey.shared_nodes().map(|(node, _)| node).zip(layout.variables()).collect();
        variables.sort_by_key(|(_, variable)| variable.offset());
        let mut rest = &variables[..];
        while let [(_, first), ..] = rest {
            let (mut end, mut count) = (first.end(), 1);
            while let Some((_, next)) = rest.get(count).filter(|(_, next)| next.offset() < end) {
                (end, count) = (end.max(next.end()), count + 1);
            }
            let (group, later) = rest.split_at(count);
            let unit = group.iter().map(|(_, variable)| variable.alignment().min(8)).max().unwrap_or(1);
            let (start, mut usage) = (first.offset() / unit * unit, Usage::default());
            for &(node, variable) in group {
                self.places[node] = (self.homes.len(), variable.offset() - start);
                usage = usage.and(survey.entries[node].usage);
            }
            self.homes.push(Home::new(&Storage::Shared(**first), end - start, usage));
            rest = later;
        }
        Ok(())
    }

    /// The pieces of memory that a pointer with this node may lead to.
    pub(super) fn candidates(&self, node: Node) -> &[Node] {
        &self.followers[self.leaders[node]]
    }
}
