//! Calls of the JIT's kernels for large real matrices. Each array is passed as a batch of matrices, column after column.

use stratir::Op;

use super::Routine;
use crate::lower::code::{Term, Terms};
use crate::lower::host::Setting;

/// With fewer multiplications, loops are done before a kernel has its buffers.
const LEAST_WORK: i64 = 6000;
/// With fewer rows or columns, Jacobi's method is the quicker.
const LEAST_ITERATED_SIZE: i64 = 12;

impl Routine {
    pub(super) fn is_worth_a_kernel(self, sizes: [i64; 2]) -> bool {
        match self {
            Self::SymmetricEigen { .. } | Self::Singular { .. } => sizes[0].min(sizes[1]) >= LEAST_ITERATED_SIZE,
            _ => self.work(sizes).is_some_and(|work| work >= LEAST_WORK),
        }
    }
}

pub(super) fn call<'e>(
    near: Op,
    routine: Routine,
    threads: usize,
    batch: &[i64],
    arrays: [&[Term<'e>]; 2],
) -> Terms<'e> {
    // A matrix that is not transposed first is seen as its transposition. That turns an upper triangle into a lower one.
    let (name, is_transposed, flags) = match routine {
        Routine::Lu => ("getrf", true, vec![]),
        Routine::Cholesky { is_lower } => ("potrf", is_lower, vec![]),
        Routine::Substitution(system) => {
            let flags = [system.is_forward(), system.has_unit_diagonal, !system.transposes_matrix(), system.is_left];
            ("trsm", false, flags.into())
        }
        Routine::Qr => ("geqrf", true, vec![]),
        Routine::ExpandReflections => ("orgqr", true, vec![]),
        Routine::SymmetricEigen { is_lower, has_vectors } => ("syevd", true, vec![is_lower, has_vectors]),
        Routine::Singular { has_vectors } => ("gesdd", true, vec![has_vectors]),
        _ => unreachable!("it has no kernel"),
    };
    let rank = batch.len();
    let swapped = |array: Term<'e>| match is_transposed && array.rank() == rank + 2 {
        true => array.transposed(&(0..rank).chain([rank + 1, rank]).collect::<Vec<_>>()),
        false => array,
    };
    let [inputs, outputs] = arrays.map(|list| list.iter().copied().map(swapped).collect::<Vec<_>>());
    // The kernel knows each of these by its place.
    let numbers = [rank as i64, threads as i64].into_iter().chain(flags.into_iter().map(i64::from));
    let settings = [Setting::integers(name, numbers)];
    let results = outputs[0].code.call_host(near, "stratir.lapack", [&inputs, &outputs], &settings, drop);
    results.into_iter().map(swapped).collect()
}
