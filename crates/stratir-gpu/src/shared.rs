//! The layout of a kernel's shared memory.

use stratir::prelude::*;

use crate::translate::{self, Indices};

/// Beyond this many variables, none shares its space, so that time stays linear.
const MAX_SHARERS: usize = 1024;

/// Where a kernel's shared variables and workgroup attributions lie.
///
/// Two of them overlap only if a barrier lies between every use of one and every use of the other.
#[derive(Clone, Debug)]
pub struct SharedLayout {
    variables: Vec<SharedVariable>,
}

/// One entry of a [`SharedLayout`].
#[derive(Clone, Copy, Debug)]
pub struct SharedVariable {
    location: Location,
    offset: u64,
    size: u64,
    alignment: u64,
}

impl SharedVariable {
    pub(crate) fn new(location: Location, size: u64, alignment: u64) -> Self {
        Self { location, offset: 0, size, alignment }
    }

    /// Where it is declared.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Its first byte.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many bytes it takes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// What its offset is a multiple of.
    pub fn alignment(&self) -> u64 {
        self.alignment
    }

    pub(crate) fn end(&self) -> u64 {
        self.offset.saturating_add(self.size)
    }
}

/// A point in the text of a kernel, with its calls inlined.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub(crate) time: usize,
    /// When the outermost loop around it starts.
    pub(crate) in_loop: Option<usize>,
}

/// A barrier, and the times of the region that it runs in without any further condition.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    pub(crate) moment: Moment,
    pub(crate) region: (usize, usize),
}

/// The first and the last access to a variable.
pub(crate) type Lifetime = (Moment, Moment);

/// A lifetime, with the nearest barriers that run whenever the variable is used.
struct Fenced {
    lifetime: Lifetime,
    before: Option<usize>,
    after: Option<usize>,
}

impl Fenced {
    fn new(lifetime @ (first, last): Lifetime, barriers: &[Barrier]) -> Self {
        let certain = barriers.iter().filter(|barrier| barrier.region.0 <= first.time && last.time <= barrier.region.1);
        let mut times = certain.map(|barrier| barrier.moment.time);
        Self {
            lifetime,
            before: times.clone().rfind(|&time| time < first.time),
            after: times.find(|&time| time > last.time),
        }
    }

    fn ends_before(&self, other: &Self) -> bool {
        let (last, first) = (self.lifetime.1, other.lifetime.0);
        let is_fenced =
            self.after.is_some_and(|time| time < first.time) || other.before.is_some_and(|time| time > last.time);
        is_fenced && (last.in_loop.is_none() || last.in_loop != first.in_loop)
    }
}

impl SharedLayout {
    /// Lays out the shared memory of a kernel, and of all that it calls.
    ///
    /// # Errors
    ///
    /// If the op is not a kernel that can become a shader.
    pub fn of(ir: &Ir, kernel: impl Into<Op>) -> Result<Self> {
        let op = kernel.into();
        crate::kernels::verify(ir, op)?;
        let kernel = translate::as_kernel(ir, op).ok_or_else(|| op.error(ir, "is not a kernel"))?;
        crate::with_room(|| Ok(translate::survey(ir, kernel, &Indices::of(ir, op)?.into())?.shared_layout()))
    }

    /// Gives each variable the lowest offset that is free. One that is never used keeps its space to itself.
    pub(crate) fn place(wanted: Vec<(SharedVariable, Option<Lifetime>)>, barriers: &[Barrier]) -> Self {
        let may_share = wanted.len() <= MAX_SHARERS;
        let fenced = |lifetime: Option<Lifetime>| Some(Fenced::new(lifetime.filter(|_| may_share)?, barriers));
        let (mut variables, lives): (Vec<_>, Vec<_>) =
            wanted.into_iter().map(|(variable, lifetime)| (variable, fenced(lifetime))).unzip();
        let are_apart = |a: usize, b: usize| match (&lives[a], &lives[b]) {
            (Some(a), Some(b)) => a.ends_before(b) || b.ends_before(a),
            _ => false,
        };
        let mut order: Vec<_> = (0..variables.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse((variables[index].alignment, variables[index].size)));
        // In the order of their offsets.
        let mut placed: Vec<usize> = Vec::new();
        for index in order {
            let mut variable = variables[index];
            let rivals = if may_share { &placed[..] } else { &placed[placed.len().saturating_sub(1)..] };
            for rival in rivals.iter().filter(|&&rival| !are_apart(index, rival)).map(|&rival| variables[rival]) {
                if !may_share || rival.offset < variable.end() && variable.offset < rival.end() {
                    variable.offset = rival.end().checked_next_multiple_of(variable.alignment).unwrap_or(u64::MAX);
                }
            }
            variables[index] = variable;
            placed.insert(placed.partition_point(|&other| variables[other].offset <= variable.offset), index);
        }
        Self { variables }
    }

    /// The attributions, and then the variables in the order in which the kernel comes to them.
    pub fn variables(&self) -> &[SharedVariable] {
        &self.variables
    }

    /// How many bytes each workgroup needs.
    pub fn total(&self) -> u64 {
        self.variables.iter().map(SharedVariable::end).max().unwrap_or(0)
    }
}
