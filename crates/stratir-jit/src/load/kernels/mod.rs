//! What optimised code calls in the host: products and factorisations of matrices, Fourier transforms, functions of
//! floats, and the threads that share a loop.

mod axes;
mod fourier;
mod functions;
mod lapack;
mod panels;
mod plain;
mod pool;
mod product;
mod registers;
mod tile;
mod vectors;

use self::pool::share;

/// A loop with less work than this, in about instructions, is done before other threads would have joined.
const LEAST_SHARED_WORK: u64 = 1 << 14;
/// A thread takes this many pieces of a loop, so that the others can relieve one that is held up.
const PIECES_PER_THREAD: usize = 4;

/// The address of the kernel of this name.
pub(crate) fn find_kernel(name: &[u8]) -> Option<usize> {
    match name {
        b"stratir.product.f32" => Some(product::product::<f32> as *const ()),
        b"stratir.product.f64" => Some(product::product::<f64> as *const ()),
        b"stratir.fft" => Some(fourier::fft as *const ()),
        b"stratir.lapack" => Some(lapack::lapack as *const ()),
        b"stratir.threads.run" => Some(run_loop as *const ()),
        _ => functions::find(name),
    }
    .map(<*const ()>::expose_provenance)
}

/// Runs a loop's trips from one value of its counter up to another, given what it uses from outside.
type Trips = unsafe extern "C" fn(record: usize, first: i64, end: i64);

/// Runs a loop whose trips are independent. `work` is that of one trip.
unsafe extern "C" fn run_loop(trips: Trips, record: usize, first: i64, end: i64, step: i64, work: u64, threads: usize) {
    let count = if first < end { end.abs_diff(first).div_ceil(step.unsigned_abs()) } else { 0 };
    let worthwhile = (count.saturating_mul(work) / (LEAST_SHARED_WORK / 2)).min(count);
    if worthwhile < 2 || threads == 1 {
        // SAFETY: the module vouches for its loop.
        return unsafe { trips(record, first, end) };
    }
    let pieces = worthwhile.min((pool::thread_count(threads) * PIECES_PER_THREAD) as u64) as usize;
    let start_of = |piece: usize| {
        let trip = u128::from(count) * piece as u128 / pieces as u128;
        if piece == pieces { end } else { first.wrapping_add(step.wrapping_mul(trip as i64)) }
    };
    // SAFETY: likewise, and each trip is in one piece.
    share(pieces, threads, &|piece| unsafe { trips(record, start_of(piece), start_of(piece + 1)) });
}
