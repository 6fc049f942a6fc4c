//! The Fourier transforms that Stratir's JIT calls for `stablehlo.fft`.
//!
//! They are a crate of their own so that the library's generic code is compiled once, and beside the JIT.

mod passes;

use std::cell::RefCell;

use bytemuck::{Pod, cast_slice_mut};
use num_complex::Complex;
use realfft::RealFftPlanner;
use rustfft::{FftDirection, FftNum, FftPlanner};

/// Calls a task with each number below a count, on any threads.
pub type Share<'a> = &'a dyn Fn(usize, &(dyn Fn(usize) + Sync));

/// The bytes of the arrays, which are aligned for their floats and have some element. All of them may be changed.
#[derive(Debug)]
pub enum Arrays<'a> {
    /// Complex numbers, which are transformed in place.
    Complex(&'a mut [u8]),
    /// Real numbers, and the first half of their spectrum along the last dimension.
    Real(&'a mut [u8], &'a mut [u8]),
}

/// Transforms along the last dimensions, which have these lengths. An inverse is divided by their product.
pub fn transform(arrays: Arrays<'_>, lengths: &[usize], is_inverse: bool, is_double: bool, share: Share<'_>) {
    thread_local! {
        // Each thread keeps its own plans. A lock could be held by a thread that a child of `fork` does not have.
        static SINGLE: RefCell<Plans<f32>> = RefCell::new(Plans::new());
        static DOUBLE: RefCell<Plans<f64>> = RefCell::new(Plans::new());
    }
    if is_double {
        DOUBLE.with_borrow_mut(|plans| plans.transform(arrays, lengths, is_inverse, share));
    } else {
        SINGLE.with_borrow_mut(|plans| plans.transform(arrays, lengths, is_inverse, share));
    }
}

struct Plans<T: FftNum> {
    complex: FftPlanner<T>,
    real: RealFftPlanner<T>,
}

impl<T: FftNum + Pod> Plans<T> {
    fn new() -> Self {
        Self { complex: FftPlanner::new(), real: RealFftPlanner::new() }
    }

    fn transform(&mut self, arrays: Arrays<'_>, lengths: &[usize], is_inverse: bool, share: Share<'_>) {
        let (&last, outer) = lengths.split_last().expect("a transform has a dimension");
        let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
        let scale = T::from_f64(1.0 / lengths.iter().product::<usize>() as f64).filter(|_| is_inverse);
        let mut along_outer = |numbers: &mut [Complex<T>], mut width: usize| {
            for &length in outer.iter().rev() {
                passes::columns(&*self.complex.plan_fft(length, direction), numbers, width, share);
                width *= length;
            }
        };
        match arrays {
            Arrays::Complex(numbers) => {
                let numbers = cast_slice_mut(numbers);
                along_outer(numbers, last);
                passes::rows(&*self.complex.plan_fft(last, direction), numbers, scale, share);
            }
            Arrays::Real(signal, spectrum) => {
                let (signal, spectrum) = (cast_slice_mut(signal), cast_slice_mut(spectrum));
                if is_inverse {
                    along_outer(spectrum, last / 2 + 1);
                    passes::to_real(&*self.real.plan_fft_inverse(last), spectrum, signal, scale, share);
                } else {
                    passes::from_real(&*self.real.plan_fft_forward(last), signal, spectrum, share);
                    along_outer(spectrum, last / 2 + 1);
                }
            }
        }
    }
}
