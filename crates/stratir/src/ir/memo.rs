//! Facts about an op that are worked out once, and kept until the IR changes.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hashbrown::HashMap;

use super::{Ir, Op, Revision};

type Entry = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;
type Entries = HashMap<(Op, TypeId), Entry>;

/// The facts, and the revision at which they hold.
#[derive(Default)]
pub(super) struct Memos(Mutex<(Revision, Entries)>);

impl Op {
    /// What `compute` says of the op. It runs once for each op and type `T` until the IR is next edited, so that
    /// many verifiers can share one walk. Give each computation a type of its own.
    pub fn memoize<T: Any + Send + Sync>(self, ir: &Ir, compute: impl FnOnce() -> T) -> Arc<T> {
        let entry = {
            let mut memos = ir.memos.0.lock().unwrap_or_else(PoisonError::into_inner);
            if memos.0 != ir.revision {
                *memos = (ir.revision, HashMap::new());
            }
            Arc::clone(memos.1.entry((self, TypeId::of::<T>())).or_default())
        };
        let value = Arc::clone(entry.get_or_init(|| Arc::new(compute())));
        value.downcast().expect("the entry's key names its type")
    }
}
