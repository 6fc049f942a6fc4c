//! Reading a decimal literal, with one rounding.

use num_bigint::BigUint;

use super::round::Unrounded;
use super::{Float, FloatFormat};

/// No value of any format, and no midpoint between two, has this many significant digits. Of further digits it
/// matters only whether all are zero.
const MOST_DIGITS: usize = 12_000;
/// A number whose first digit is this many places from the point overflows or underflows in every format.
const MOST_PLACES: i64 = 5_000;

impl Float {
    /// Reads a decimal literal such as `-1.5e3` as the nearest value of `format`, with ties to even. Gives `None` if
    /// `text` is not one.
    pub fn from_decimal(format: FloatFormat, text: &str) -> Option<Float> {
        let (is_negative, magnitude) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        // The standard parser also takes `inf`, `nan`, `+1` and `.5`.
        if !magnitude.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        if format == FloatFormat::F32 {
            return Some(Float::from_bits(format, text.parse::<f32>().ok()?.to_bits().into()));
        }
        let double: f64 = text.parse().ok()?;
        // The literal lies between the neighbours of `double`. If those round alike, so does it.
        let is_decided = || Float::from_f64(format, double.next_down()) == Float::from_f64(format, double.next_up());
        if format == FloatFormat::F64 || format.width() < 64 && is_decided() {
            return Some(Float::from_f64(format, double));
        }
        Some(exact(is_negative, magnitude)?.nearest(format))
    }
}

/// The value of a well-formed literal with no sign.
fn exact(is_negative: bool, magnitude: &str) -> Option<Unrounded> {
    let (mantissa, exponent) = magnitude.split_once(['e', 'E']).unwrap_or((magnitude, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = [whole, fraction].concat();
    let from_first = all_digits.trim_start_matches('0');
    let significant = from_first.trim_end_matches('0');
    if significant.is_empty() {
        return Some(Unrounded::new(is_negative, 0, 0));
    }
    let out_of_range = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
    let exponent = exponent.parse().unwrap_or(out_of_range);
    let places = exponent.saturating_add(from_first.len() as i64 - fraction.len() as i64);
    let mut digits = significant.as_bytes()[..significant.len().min(MOST_DIGITS)].to_vec();
    if digits.len() < significant.len() {
        digits.push(b'1');
    }
    let power = places.clamp(-MOST_PLACES, MOST_PLACES) - digits.len() as i64;
    Some(Unrounded::from_decimal(is_negative, &BigUint::parse_bytes(&digits, 10)?, power as i32))
}
