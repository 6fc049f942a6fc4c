//! The floating-point formats and their bit layouts.

/// Which encodings a format sets aside for values that are not finite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specials {
    /// The top exponent holds the infinities and the NaNs.
    Ieee,
    /// The largest magnitude is NaN.
    NanIsAllOnes,
    /// The sign bit alone is NaN.
    NanIsNegativeZero,
    None,
}

struct Layout {
    keyword: &'static str,
    width: u32,
    precision: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! formats {
    ($(
        #[$doc:meta]
        $name:ident = ($keyword:literal, $width:literal, $precision:literal, $bias:literal, $specials:ident),
    )*) => {
        /// A binary floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatFormat {
            $(#[$doc] $name,)*
        }

        impl FloatFormat {
            /// Every format.
            pub const ALL: &'static [FloatFormat] = &[$(FloatFormat::$name),*];

            /// The format that `keyword` names in IR text.
            pub fn from_keyword(keyword: &str) -> Option<FloatFormat> {
                match keyword {
                    $($keyword => Some(FloatFormat::$name),)*
                    _ => None,
                }
            }

            #[inline]
            const fn layout(self) -> &'static Layout {
                match self {
                    $(FloatFormat::$name => &Layout {
                        keyword: $keyword,
                        width: $width,
                        precision: $precision,
                        bias: $bias,
                        specials: Specials::$specials,
                    },)*
                }
            }
        }
    };
}

formats! {
    // Keyword, width, precision, exponent bias, special encodings.
    /// IEEE 754 binary16.
    F16 = ("f16", 16, 11, 15, Ieee),
    /// The upper half of binary32.
    Bf16 = ("bf16", 16, 8, 127, Ieee),
    /// The range of binary32 with the precision of binary16, in 19 bits.
    Tf32 = ("tf32", 19, 11, 127, Ieee),
    /// IEEE 754 binary32.
    F32 = ("f32", 32, 24, 127, Ieee),
    /// IEEE 754 binary64.
    F64 = ("f64", 64, 53, 1023, Ieee),
    /// The x87 extended format, which stores its leading significand bit.
    F80 = ("f80", 80, 64, 16383, Ieee),
    /// IEEE 754 binary128.
    F128 = ("f128", 128, 113, 16383, Ieee),
    /// 5 exponent bits and 2 of fraction, with infinities and NaNs.
    F8E5M2 = ("f8E5M2", 8, 3, 15, Ieee),
    /// 4 exponent bits and 3 of fraction, with infinities and NaNs.
    F8E4M3 = ("f8E4M3", 8, 4, 7, Ieee),
    /// 4 exponent bits and 3 of fraction, with NaNs but no infinity.
    F8E4M3Fn = ("f8E4M3FN", 8, 4, 7, NanIsAllOnes),
    /// 5 exponent bits and 2 of fraction, with one NaN and no infinity or negative zero.
    F8E5M2Fnuz = ("f8E5M2FNUZ", 8, 3, 16, NanIsNegativeZero),
    /// 4 exponent bits and 3 of fraction, with one NaN and no infinity or negative zero.
    F8E4M3Fnuz = ("f8E4M3FNUZ", 8, 4, 8, NanIsNegativeZero),
    /// As [`FloatFormat::F8E4M3Fnuz`], with an exponent bias of 11.
    F8E4M3B11Fnuz = ("f8E4M3B11FNUZ", 8, 4, 11, NanIsNegativeZero),
    /// 3 exponent bits and 4 of fraction, with infinities and NaNs.
    F8E3M4 = ("f8E3M4", 8, 5, 3, Ieee),
    /// A power of two or NaN, with no sign, zero or infinity.
    F8E8M0Fnu = ("f8E8M0FNU", 8, 1, 127, NanIsAllOnes),
    /// 2 exponent bits and 3 of fraction, with finite values only.
    F6E2M3Fn = ("f6E2M3FN", 6, 4, 1, None),
    /// 3 exponent bits and 2 of fraction, with finite values only.
    F6E3M2Fn = ("f6E3M2FN", 6, 3, 3, None),
    /// 2 exponent bits and 1 of fraction, with finite values only.
    F4E2M1Fn = ("f4E2M1FN", 4, 2, 1, None),
}

impl FloatFormat {
    /// The name of the type in IR text.
    pub const fn keyword(self) -> &'static str {
        self.layout().keyword
    }

    /// The number of bits in a value.
    #[inline]
    pub const fn width(self) -> u32 {
        self.layout().width
    }

    /// The number of significand bits, counting the leading one.
    #[inline]
    pub const fn precision(self) -> u32 {
        self.layout().precision
    }

    /// Whether some value is infinite.
    pub fn has_infinity(self) -> bool {
        self.specials() == Specials::Ieee
    }

    /// Whether some value is NaN.
    pub fn has_nan(self) -> bool {
        self.specials() != Specials::None
    }

    /// Whether some value is zero.
    pub fn has_zero(self) -> bool {
        self != FloatFormat::F8E8M0Fnu
    }

    /// Whether values have a sign bit.
    pub fn has_sign(self) -> bool {
        self != FloatFormat::F8E8M0Fnu
    }

    pub(super) fn specials(self) -> Specials {
        self.layout().specials
    }

    pub(super) fn bias(self) -> i32 {
        self.layout().bias
    }

    /// The exponent of the smallest normal value.
    pub(super) fn min_exponent(self) -> i32 {
        i32::from(self.has_zero()) - self.bias()
    }

    /// The number of bits below the exponent field.
    pub(super) fn stored_precision(self) -> u32 {
        self.precision() - u32::from(self != FloatFormat::F80)
    }

    pub(super) fn sign_mask(self) -> u128 {
        u128::from(self.has_sign()) << (self.width() - 1)
    }

    /// Every bit but the sign.
    pub(super) fn magnitude_mask(self) -> u128 {
        low_bits(self.width() - u32::from(self.has_sign()))
    }

    /// The exponent field with every bit set.
    pub(super) fn top_exponent(self) -> u128 {
        self.magnitude_mask() >> self.stored_precision()
    }
}

/// A mask of the `count` lowest bits, up to all 128.
#[inline]
pub(super) fn low_bits(count: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - count)
}
