//! The vectors of each kind of processor, and the choice among them at run time.

use std::ops::{Add, Mul};

use super::registers::Routines;

/// An element of a product.
pub(super) trait Number: Copy + Default + Send + Add<Output = Self> + Mul<Output = Self> + 'static {
    /// Adding this changes nothing, not even the sign of a zero.
    const NOTHING: Self;

    /// The routines that this processor can run. The fastest are first.
    fn routines() -> impl Iterator<Item = &'static Routines<Self>>;
}

/// What a register holds. Each function needs a processor that has the register, and no address need be aligned.
pub(super) trait Vector: Copy {
    type Lane: Number;
    const LANES: usize = size_of::<Self>() / size_of::<Self::Lane>();

    unsafe fn splat(number: Self::Lane) -> Self;
    unsafe fn add(self, other: Self) -> Self;
    /// `self + a * b`.
    unsafe fn add_product(self, a: Self, b: Self) -> Self;

    #[inline(always)]
    unsafe fn load(from: *const Self::Lane) -> Self {
        // SAFETY: the caller vouches for the address.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut Self::Lane) {
        // SAFETY: likewise.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }
}

/// For any processor. The compiler makes of it what it can.
impl<T: Number, const LANES: usize> Vector for [T; LANES] {
    type Lane = T;

    #[inline(always)]
    unsafe fn splat(number: T) -> Self {
        [number; LANES]
    }

    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        std::array::from_fn(|lane| self[lane] + other[lane])
    }

    #[inline(always)]
    unsafe fn add_product(self, a: Self, b: Self) -> Self {
        std::array::from_fn(|lane| self[lane] + a[lane] * b[lane])
    }
}

/// Implements [`Vector`] with a processor's instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! vectors {
    ($($vector:ty, $lane:ty: $splat:ident, $add:ident, |$sum:ident, $a:ident, $b:ident| $add_product:expr;)*) => {$(
        // SAFETY: in each function, the caller vouches for the processor.
        impl super::Vector for $vector {
            type Lane = $lane;

            #[inline(always)]
            unsafe fn splat(number: $lane) -> Self {
                unsafe { $splat(number) }
            }

            #[inline(always)]
            unsafe fn add(self, other: Self) -> Self {
                unsafe { $add(self, other) }
            }

            #[inline(always)]
            unsafe fn add_product(self, $a: Self, $b: Self) -> Self {
                let $sum = self;
                unsafe { $add_product }
            }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    pub(super) use std::arch::x86_64::*;

    vectors! {
        __m256, f32: _mm256_set1_ps, _mm256_add_ps, |sum, a, b| _mm256_fmadd_ps(a, b, sum);
        __m256d, f64: _mm256_set1_pd, _mm256_add_pd, |sum, a, b| _mm256_fmadd_pd(a, b, sum);
        __m512, f32: _mm512_set1_ps, _mm512_add_ps, |sum, a, b| _mm512_fmadd_ps(a, b, sum);
        __m512d, f64: _mm512_set1_pd, _mm512_add_pd, |sum, a, b| _mm512_fmadd_pd(a, b, sum);
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    pub(super) use std::arch::aarch64::*;

    vectors! {
        float32x4_t, f32: vdupq_n_f32, vaddq_f32, |sum, a, b| vfmaq_f32(sum, a, b);
        float64x2_t, f64: vdupq_n_f64, vaddq_f64, |sum, a, b| vfmaq_f64(sum, a, b);
    }
}

/// The [`Routines`] for a vector, compiled with these features. A row of a full block has so many vectors.
macro_rules! routines {
    ($vector:ty, $widest:literal $(, $feature:tt)*) => {{
        use super::registers::{self, Block, Dots, Lines};
        type Lane = <$vector as Vector>::Lane;

        // SAFETY: each of the three asks of its caller what the function that it calls does.
        $(#[target_feature(enable = $feature)])*
        unsafe fn multiply<const ROWS: usize, const VECTORS: usize>(block: &Block<'_, Lane>) {
            unsafe { registers::multiply::<$vector, ROWS, VECTORS>(block) }
        }
        $(#[target_feature(enable = $feature)])*
        unsafe fn copy(lines: &Lines<'_, Lane>) {
            unsafe { registers::copy::<$vector, $widest>(lines) }
        }
        $(#[target_feature(enable = $feature)])*
        unsafe fn dots(dots: &Dots<Lane>) -> [Lane; registers::DOTS] {
            unsafe { registers::dots::<$vector>(dots) }
        }
        &Routines {
            lanes: <$vector as Vector>::LANES,
            widest: $widest,
            blocks: [
                [multiply::<2, 1>, multiply::<2, 2>, multiply::<2, $widest>],
                [multiply::<4, 1>, multiply::<4, 2>, multiply::<4, $widest>],
                [multiply::<6, 1>, multiply::<6, 2>, multiply::<6, $widest>],
            ],
            long_row: multiply::<1, { registers::LONG_ROW }>,
            copy,
            dots,
        }
    }};
}

#[cfg(target_arch = "x86_64")]
pub(super) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

/// Six rows of two vectors fit in 16 registers, and of four in 32.
macro_rules! number {
    ($number:ty, $avx2:ident, $avx512:ident, $neon:ident) => {
        impl Number for $number {
            const NOTHING: Self = -0.0;

            fn routines() -> impl Iterator<Item = &'static Routines<Self>> {
                let all: [Option<&'static Routines<Self>>; _] = [
                    #[cfg(target_arch = "aarch64")]
                    Some(routines!(arm::$neon, 4)),
                    #[cfg(target_arch = "x86_64")]
                    is_x86_feature_detected!("avx512f").then_some(routines!(x86::$avx512, 4, "avx512f")),
                    #[cfg(target_arch = "x86_64")]
                    has_avx2().then_some(routines!(x86::$avx2, 2, "avx2", "fma")),
                    Some(routines!([$number; 16 / size_of::<$number>()], 2)),
                ];
                all.into_iter().flatten()
            }
        }
    };
}

number!(f32, __m256, __m512, float32x4_t);
number!(f64, __m256d, __m512d, float64x2_t);

/// Asks for the line of the cache at any address.
#[inline(always)]
pub(super) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it reads nothing, and each such processor has it.
    unsafe {
        x86::_mm_prefetch::<{ x86::_MM_HINT_T0 }>(_address.cast());
    }
}

/// The side of the squares that [`transposed`] takes.
pub(super) const SQUARE: usize = 4;

#[inline(always)]
pub(super) fn transposed<T: Number>(square: [[T; SQUARE]; SQUARE]) -> [[T; SQUARE]; SQUARE] {
    #[cfg(target_arch = "x86_64")]
    if size_of::<T>() == size_of::<f32>() {
        // SAFETY: the sizes agree, any bits are a number, and each such processor has these instructions.
        unsafe {
            let [mut a, mut b, mut c, mut d]: [x86::__m128; SQUARE] = std::mem::transmute_copy(&square);
            x86::_MM_TRANSPOSE4_PS(&mut a, &mut b, &mut c, &mut d);
            return std::mem::transmute_copy(&[a, b, c, d]);
        }
    }
    std::array::from_fn(|row| std::array::from_fn(|column| square[column][row]))
}
