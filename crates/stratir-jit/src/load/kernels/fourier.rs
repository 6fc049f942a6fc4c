//! The kernel `stratir.fft`, which takes its arrays as a custom call does.

use stratir::num::FloatFormat;
use stratir_fft::Arrays;

use super::pool::share;
use crate::Element;
use crate::load::PassedArray;

/// The one setting has the name of the kind of transform. Its numbers are the most threads, and then the lengths. A
/// transform of complex numbers has no input, and changes its output.
pub(super) unsafe extern "C" fn fft(
    inputs: usize,
    input_count: usize,
    outputs: usize,
    _: usize,
    settings: usize,
    _: usize,
) -> i32 {
    // SAFETY: the lowering passes these three lists.
    let [inputs, outputs, settings] = [(inputs, input_count), (outputs, 1), (settings, 1)]
        .map(|(first, count)| unsafe { PassedArray::list(first, count) });
    let (kind, numbers) = (settings[0].name(), settings[0].words());
    // SAFETY: each array has a buffer of its own, which is a copy.
    let bytes = |array: &PassedArray| unsafe { &mut *array.elements() };
    let arrays = match kind {
        "RFFT" => Arrays::Real(bytes(&inputs[0]), bytes(&outputs[0])),
        "IRFFT" => Arrays::Real(bytes(&outputs[0]), bytes(&inputs[0])),
        _ => Arrays::Complex(bytes(&outputs[0])),
    };
    let is_double =
        matches!(outputs[0].element(), Some(Element::Float(FloatFormat::F64) | Element::Complex(FloatFormat::F64)));
    let (threads, lengths, is_inverse) = (numbers[0], &numbers[1..], matches!(kind, "IFFT" | "IRFFT"));
    stratir_fft::transform(arrays, lengths, is_inverse, is_double, &|tasks, task| share(tasks, threads, task));
    0
}
