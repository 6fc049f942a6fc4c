//! Which launches had a fault.
//!
//! A device has one status, which any thread may read and clear. So each buffer remembers the launch that last wrote
//! it, and cannot be read as if it were sound after another thread has taken the error.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Error;

/// Launches are numbered from 1.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    launches: u64,
    /// The first launch that may have written the status since it was read.
    first_unsettled: Option<u64>,
    /// In order: the launches that one reading of the status speaks of, and its fault.
    faults: Vec<(RangeInclusive<u64>, Error)>,
}

/// The number of the launch that last wrote a buffer, or 0.
#[derive(Debug, Default)]
pub(super) struct Writer(AtomicU64);

impl Writer {
    pub(super) fn forget(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

impl Ledger {
    pub(super) fn enter_launch<'a>(&mut self, has_status: bool, written: impl Iterator<Item = &'a Writer>) {
        self.launches += 1;
        written.for_each(|writer| writer.0.store(self.launches, Ordering::Relaxed));
        if has_status {
            self.first_unsettled.get_or_insert(self.launches);
        }
    }

    pub(super) fn needs_status(&self) -> bool {
        self.first_unsettled.is_some()
    }

    /// Notes what the status said. A fault also spoils the later launches, which may have read wrong values.
    pub(super) fn settle(&mut self, fault: Option<Error>) -> Result<(), Error> {
        let Some((first, error)) = self.first_unsettled.take().zip(fault) else { return Ok(()) };
        self.faults.push((first..=self.launches, error.clone()));
        Err(error)
    }

    pub(super) fn check(&self, writer: &Writer) -> Result<(), Error> {
        let launch = writer.0.load(Ordering::Relaxed);
        let next = self.faults.get(self.faults.partition_point(|(launches, _)| *launches.end() < launch));
        next.filter(|(launches, _)| launches.contains(&launch)).map_or(Ok(()), |(_, error)| Err(error.clone()))
    }
}
