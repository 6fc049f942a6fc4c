//! The kernel `stratir.lapack`, which takes its arrays as a custom call does.

use stratir_lapack::{Matrices, Routine};

use super::pool::share;
use crate::load::PassedArray;

const ROUTINES: [(&str, Routine); 7] = [
    ("getrf", Routine::Lu),
    ("potrf", Routine::Cholesky),
    ("trsm", Routine::Substitution),
    ("geqrf", Routine::Qr),
    ("orgqr", Routine::ExpandReflections),
    ("syevd", Routine::SymmetricEigen),
    ("gesdd", Routine::Singular),
];

/// The one setting has the routine's name. Its numbers are how many dimensions the batch has, the most threads, and then
/// the routine's flags.
pub(super) unsafe extern "C" fn lapack(
    inputs: usize,
    input_count: usize,
    outputs: usize,
    output_count: usize,
    settings: usize,
    _: usize,
) -> i32 {
    // SAFETY: the lowering passes these three lists.
    let [inputs, outputs, settings] = [(inputs, input_count), (outputs, output_count), (settings, 1)]
        .map(|(first, count)| unsafe { PassedArray::list(first, count) });
    let routine = ROUTINES.iter().find(|entry| entry.0 == settings[0].name()).expect("it names a routine").1;
    let numbers = settings[0].words();
    let (batch, threads) = (numbers[0], numbers[1]);
    let flags: Vec<_> = numbers[2..].iter().map(|&flag| flag != 0).collect();
    let matrices = |array: &PassedArray| {
        let [columns, rows] = [batch, batch + 1].map(|at| array.sizes().get(at).copied().unwrap_or(1));
        // SAFETY: each array has a buffer of its own, which is a copy.
        Matrices::new(unsafe { &mut *array.elements() }, rows, columns)
    };
    let (count, arrays) = (outputs[0].sizes()[..batch].iter().product(), inputs.iter().chain(outputs).map(matrices));
    stratir_lapack::run(routine, &flags, count, arrays.collect(), &|tasks, task| share(tasks, threads, task));
    0
}
