//! What each platform's C library calls its functions on floats.

use stratir::num::FloatFormat;

use super::{Architecture, Platform, System};
use crate::Lowered;

impl Platform {
    /// The name of libm's function for a format, given the one for `double`.
    pub(crate) fn math_function(self, name: &str, format: FloatFormat) -> Lowered<String> {
        let suffix = match (format, self.architecture, self.system) {
            (FloatFormat::F32, ..) => "f",
            (FloatFormat::F64, ..) => "",
            (FloatFormat::F80, Architecture::X86_64, System::Linux | System::MacOs) => "l",
            (FloatFormat::F128, Architecture::Aarch64, System::Linux) => "l",
            (FloatFormat::F128, Architecture::X86_64, System::Linux) => "f128",
            _ => return Err(format!("`{}` has no `{name}` for {}", self.triple(), format.keyword())),
        };
        let prefix = if name == "exp10" && self.system == System::MacOs { "__" } else { "" };
        Ok(format!("{prefix}{name}{suffix}"))
    }

    /// Whether libm has a function of this name. Windows has some only in its headers.
    pub(crate) fn has_math_function(self, name: &str) -> bool {
        self.system != System::Windows || !matches!(name, "exp10" | "ldexpf" | "frexpf")
    }

    /// Whether libm's `fma` rounds just once. MinGW's does not.
    pub(crate) fn has_exact_fma(self) -> bool {
        self.system != System::Windows
    }

    /// The function that makes the processor see code which was just written, if it needs one.
    pub(crate) fn cache_flusher(self) -> Option<&'static str> {
        (self.architecture == Architecture::Aarch64).then_some("__clear_cache")
    }

    /// What `fegetround` gives for rounding towards zero, to the nearest, upwards and downwards.
    pub(crate) fn rounding_modes(self) -> Option<[u64; 4]> {
        match (self.architecture, self.system) {
            // Its C libraries disagree.
            (_, System::Windows) => None,
            (Architecture::X86_64, _) => Some([0xc00, 0, 0x800, 0x400]),
            (Architecture::Aarch64, _) => Some([0xc0_0000, 0, 0x40_0000, 0x80_0000]),
        }
    }

    /// Refuses a format unless the compiler's support library has routines for it, such as `__addtf3`.
    pub(crate) fn check_support_for(self, format: FloatFormat) -> Lowered<()> {
        match (format, self.system) {
            (FloatFormat::F80, System::Linux | System::MacOs) if self.has_extended_floats() => Ok(()),
            (FloatFormat::F128, System::Linux) => Ok(()),
            _ => Err(format!("`{}` has no routine for this on {}", self.triple(), format.keyword())),
        }
    }
}
