//! What the threads of a kernel have in common.

use std::fmt;

use crate::{Ir, Op, Value, interface};

/// The largest group of threads that agree on something. A larger group compares as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Uniformity {
    /// Any two threads may differ.
    None,
    /// The threads of each subgroup agree.
    Subgroup,
    /// The threads of each workgroup agree.
    Workgroup,
    /// All the threads of a launch agree.
    Device,
}

impl Uniformity {
    /// `none`, `subgroup`, `workgroup` or `device`.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Subgroup => "subgroup",
            Self::Workgroup => "workgroup",
            Self::Device => "device",
        }
    }
}

impl fmt::Display for Uniformity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.keyword())
    }
}

/// Tells the uniformity analysis about the values that an op makes: its results,
/// and those arguments of its regions that nothing passes in, such as a loop's counter.
///
/// An op needs it only if the default is wrong or too weak. By default a constant is uniform across the device, the
/// results of an op that has operands and at most reads through them are as uniform as all that it is given, and any
/// other value is not uniform.
#[interface(op)]
pub trait UniformOpInterface {
    /// How uniform `value` is if the operands that it depends on are the same in all threads. For a pointer, that says
    /// which threads share the memory.
    fn uniformity(self, ir: &Ir, value: Value) -> Uniformity;

    /// Whether `value` is no more uniform than the operand at this index. At first, that holds for each.
    fn depends_on(self, ir: &Ir, value: Value, operand: usize) -> bool {
        let _ = (ir, value, operand);
        true
    }

    /// Whether `value` points to new memory of which each thread has its own. What that holds may be uniform, though
    /// its address is not. The same follows from [`Origin::Local`](super::Origin::Local).
    fn is_thread_private(self, ir: &Ir, value: Value) -> bool {
        let _ = (ir, value);
        false
    }

    /// Whether the op is a function in which the threads of a launch start. The other functions of its symbol table
    /// are then taken to be called from that table alone, unless their address is taken.
    fn starts_threads(self, ir: &Ir) -> bool {
        let _ = ir;
        false
    }

    /// Whether groups of threads run the code inside the op together. At first, that is so if threads start in it.
    fn holds_device_code(self, ir: &Ir) -> bool {
        self.starts_threads(ir)
    }
}

impl Op {
    /// Whether an op around this one [holds device code](UniformOpInterface::holds_device_code). There, a transform
    /// must not lead edges past a block in which several meet, since threads come together again in that block.
    #[track_caller]
    pub fn is_device_code(self, ir: &Ir) -> bool {
        self.ancestors(ir)
            .any(|op| op.interface::<AnyUniformOpInterface>(ir).is_some_and(|op| op.holds_device_code(ir)))
    }
}

/// An op that all the threads of a group must reach together, such as a barrier. It should also be
/// [`Convergent`](crate::traits::Convergent).
#[interface(op)]
pub trait Collective {
    /// The group.
    fn scope(self, ir: &Ir) -> Uniformity;

    /// Whether each thread of a workgroup then sees all that the others wrote before it.
    fn is_barrier(self, ir: &Ir) -> bool {
        let _ = ir;
        false
    }
}
