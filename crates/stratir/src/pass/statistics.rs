//! What passes count.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Counts = BTreeMap<String, BTreeMap<&'static str, u64>>;

/// The totals of what passes [count](super::PassContext::count), by the pass's name. Every pass also has `runs` and
/// `runs-with-changes`. Clones share the totals, and it displays as a table.
///
/// ```
/// use stratir::pass::{PassManager, Statistics};
/// use stratir::{Context, Ir, transforms::Cse};
///
/// let (mut ir, statistics) = (Ir::new(Context::new()), Statistics::new());
/// let module = ir.parse("%unused = unrealized_conversion_cast to i32")?;
/// PassManager::new("any").add(Cse::new()).count_into(&statistics).run(&mut ir, module)?;
/// assert_eq!(statistics.get("cse", "dead-ops-erased"), 1);
/// # Ok::<(), stratir::Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Statistics(Arc<Mutex<Counts>>);

impl Statistics {
    /// With nothing counted.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many of `what` the pass of this name has counted.
    pub fn get(&self, pass: &str, what: &str) -> u64 {
        self.lock().get(pass).and_then(|counts| counts.get(what)).copied().unwrap_or_default()
    }

    #[cold]
    pub(super) fn add(&self, pass: &str, what: &'static str, amount: usize) {
        *self.lock().entry(pass.into()).or_default().entry(what).or_default() += amount as u64;
    }

    fn lock(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lock().iter().try_for_each(|(pass, counts)| {
            writeln!(f, "{pass}")?;
            counts.iter().try_for_each(|(what, count)| writeln!(f, "  (S) {count:>8} {what}"))
        })
    }
}
