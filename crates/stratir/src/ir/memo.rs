//! Facts about an op that are worked out once, and kept until the IR changes.

use std::any::{Any, TypeId};
use std::sync::{Arc, MutexGuard, OnceLock, PoisonError};

use hashbrown::HashMap;

use super::{Ir, Op, Revision};

type Entry = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

#[derive(Default)]
pub(super) struct Memos {
    /// That at which the facts hold.
    revision: Revision,
    entries: HashMap<(Op, TypeId), Entry>,
    verified: Option<Op>,
}

impl Ir {
    fn memos(&self) -> MutexGuard<'_, Memos> {
        let mut memos = self.memos.lock().unwrap_or_else(PoisonError::into_inner);
        if memos.revision != self.revision {
            *memos = Memos { revision: self.revision, ..Memos::default() };
        }
        memos
    }

    /// The last op to pass the verifier since the last edit.
    pub(crate) fn last_verified(&self) -> Option<Op> {
        self.memos().verified
    }

    pub(crate) fn note_verified(&self, op: Op) {
        self.memos().verified = Some(op);
    }
}

impl Op {
    /// What `compute` says of the op. It runs once for each op and type `T` until the IR is next edited, so that
    /// many verifiers can share one walk. Give each computation a type of its own.
    pub fn memoize<T: Any + Send + Sync>(self, ir: &Ir, compute: impl FnOnce() -> T) -> Arc<T> {
        let entry = Arc::clone(ir.memos().entries.entry((self, TypeId::of::<T>())).or_default());
        let value = Arc::clone(entry.get_or_init(|| Arc::new(compute())));
        value.downcast().expect("the entry's key names its type")
    }
}
