//! All the transforms along one dimension. How they are cut into tasks depends on the sizes alone.

use std::sync::Mutex;

use bytemuck::{Pod, cast_slice_mut};
use num_complex::Complex;
use realfft::{ComplexToReal, RealToComplex};
use rustfft::{Fft, FftNum};

use crate::Share;

/// A task has at least so many elements.
const LEAST_TASK: usize = 1 << 12;
const MOST_TASKS: usize = 32;
/// So many columns are copied into rows at a time, which takes whole lines of the cache.
const STRIP: usize = 8;

fn task_count(elements: usize) -> usize {
    (elements / LEAST_TASK).clamp(1, MOST_TASKS)
}

/// How many rows of this length a task takes.
fn rows_per_task(elements: usize, length: usize) -> usize {
    (elements / length).div_ceil(task_count(elements))
}

fn run<Task: Send>(tasks: impl Iterator<Item = Task>, share: Share<'_>, work: impl Fn(&mut Task) + Sync) {
    let tasks: Vec<_> = tasks.map(Mutex::new).collect();
    share(tasks.len(), &|number| work(&mut tasks[number].lock().expect("each is taken once")));
}

fn zeros<T: FftNum>(count: usize) -> Vec<Complex<T>> {
    vec![Complex::new(T::zero(), T::zero()); count]
}

fn multiply<T: FftNum>(numbers: &mut [T], scale: Option<T>) {
    if let Some(scale) = scale {
        numbers.iter_mut().for_each(|number| *number = *number * scale);
    }
}

pub(crate) fn rows<T: FftNum + Pod>(plan: &dyn Fft<T>, numbers: &mut [Complex<T>], scale: Option<T>, share: Share<'_>) {
    let count = rows_per_task(numbers.len(), plan.len());
    run(numbers.chunks_mut(count * plan.len()), share, |rows| {
        plan.process_with_scratch(rows, &mut zeros(plan.get_inplace_scratch_len()));
        multiply(cast_slice_mut(rows), scale);
    });
}

pub(crate) fn from_real<T: FftNum>(
    plan: &dyn RealToComplex<T>,
    signal: &mut [T],
    spectrum: &mut [Complex<T>],
    share: Share<'_>,
) {
    let (count, length, half) = (rows_per_task(signal.len(), plan.len()), plan.len(), plan.complex_len());
    run(signal.chunks_mut(count * length).zip(spectrum.chunks_mut(count * half)), share, |(signal, spectrum)| {
        let scratch = &mut plan.make_scratch_vec();
        for (signal, spectrum) in signal.chunks_mut(length).zip(spectrum.chunks_mut(half)) {
            plan.process_with_scratch(signal, spectrum, scratch).expect("the lengths fit");
        }
    });
}

pub(crate) fn to_real<T: FftNum>(
    plan: &dyn ComplexToReal<T>,
    spectrum: &mut [Complex<T>],
    signal: &mut [T],
    scale: Option<T>,
    share: Share<'_>,
) {
    let (count, length, half) = (rows_per_task(signal.len(), plan.len()), plan.len(), plan.complex_len());
    run(signal.chunks_mut(count * length).zip(spectrum.chunks_mut(count * half)), share, |(signal, spectrum)| {
        let scratch = &mut plan.make_scratch_vec();
        for (signal, spectrum) in signal.chunks_mut(length).zip(spectrum.chunks_mut(half)) {
            // These imaginary parts add nothing to a real signal, and the library takes them for a mistake.
            spectrum[0].im = T::zero();
            if length % 2 == 0 {
                spectrum[half - 1].im = T::zero();
            }
            plan.process_with_scratch(spectrum, signal, scratch).expect("the lengths fit");
            multiply(signal, scale);
        }
    });
}

/// Transforms the columns of matrices that have this width.
pub(crate) fn columns<T: FftNum>(plan: &dyn Fft<T>, numbers: &mut [Complex<T>], width: usize, share: Share<'_>) {
    let (height, elements) = (plan.len(), numbers.len());
    // A task has the same band of each row of some matrices.
    let band = width.div_ceil(task_count(elements).div_ceil(elements / height / width)).next_multiple_of(STRIP);
    let mut tasks = Vec::new();
    for matrices in numbers.chunks_mut(rows_per_task(elements, height * width) * height * width) {
        let (first, rows) = (tasks.len(), matrices.len() / width);
        tasks.resize_with(first + width.div_ceil(band), || Vec::with_capacity(rows));
        for row in matrices.chunks_mut(width) {
            tasks[first..].iter_mut().zip(row.chunks_mut(band)).for_each(|(task, piece)| task.push(piece));
        }
    }
    run(tasks.into_iter(), share, |rows| {
        let band = rows[0].len();
        let (mut room, mut scratch) = (zeros(height * band.min(STRIP)), zeros(plan.get_inplace_scratch_len()));
        for matrix in rows.chunks_mut(height) {
            for first in (0..band).step_by(STRIP) {
                let strip = first..band.min(first + STRIP);
                let room = &mut room[..height * strip.len()];
                for (at, row) in matrix.iter().enumerate() {
                    row[strip.clone()]
                        .iter()
                        .enumerate()
                        .for_each(|(column, number)| room[column * height + at] = *number);
                }
                plan.process_with_scratch(room, &mut scratch);
                for (at, row) in matrix.iter_mut().enumerate() {
                    row[strip.clone()]
                        .iter_mut()
                        .enumerate()
                        .for_each(|(column, number)| *number = room[column * height + at]);
                }
            }
        }
    });
}
