//! The machines that code is made for. All that differs between them is decided in this folder.

mod aarch64;
mod convention;
mod library;
mod machine;
mod relocation;
mod stub;
mod x86_64;

use std::fmt;
use std::str::FromStr;

use stratir::analysis::{DataLayout, LayoutRules};
use stratir::builtin::{ModuleOp, StringAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::PointerType;

pub(crate) use self::convention::{Convention, Form, Operand, Parameter, Passing, Place, Placed, Placer};
pub(crate) use self::machine::{Features, Machine, WIDE_BITS};
pub(crate) use self::relocation::RelocationKind;
pub(crate) use self::stub::{Extended, Movable, Routine, Stored, Stub};
use crate::refusal;
use crate::spread::CHUNK_BITS;

const TRIPLE: &str = "llvm.target_triple";
const LAYOUT: &str = "llvm.data_layout";

/// The name of the processor that this process runs on.
const NATIVE: &str = "native";

/// A platform, and the processor whose instructions may be used.
///
/// ```
/// use stratir_jit::Target;
///
/// let target = Target::new("aarch64-linux-gnu")?.with_cpu("neoverse-n1")?;
/// assert_eq!(target.triple(), "aarch64-unknown-linux-gnu");
/// assert!(Target::new("riscv64-linux-gnu").is_err());
/// # Ok::<(), stratir_jit::TargetError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub(crate) platform: Platform,
    /// Without one, the code runs on every processor of the platform.
    cpu: Option<String>,
    allows_wide_vectors: bool,
}

/// A triple or a processor that there is no back end for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetError(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Platform {
    pub(crate) architecture: Architecture,
    pub(crate) system: System,
    /// Whether the linker and the C library are Microsoft's.
    pub(crate) is_msvc: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Architecture {
    X86_64,
    Aarch64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    Linux,
    MacOs,
    Windows,
}

impl Target {
    /// The platform that a triple names, with the instructions that all its processors have.
    ///
    /// # Errors
    ///
    /// Unless it is x86-64 or AArch64 with Linux or macOS, or x86-64 with Windows.
    pub fn new(triple: &str) -> Result<Self, TargetError> {
        let platform = Platform::of_triple(triple).ok_or_else(|| {
            TargetError(format!(
                "there is no back end for `{triple}`, only for x86_64 and aarch64 on Linux and macOS, and x86_64 on Windows"
            ))
        })?;
        Ok(Self { platform, cpu: None, allows_wide_vectors: true })
    }

    /// The platform of this process, with the instructions that all its processors have.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn host() -> Result<Self, TargetError> {
        let environment = if cfg!(target_env = "msvc") { "msvc" } else { "gnu" };
        let suffix = if cfg!(target_pointer_width = "64") && cfg!(target_endian = "little") { "" } else { "_ilp32" };
        Self::new(&format!("{}-{}-{environment}{suffix}", std::env::consts::ARCH, std::env::consts::OS))
    }

    /// The platform that a module names, or else the host.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn of(ir: &Ir, module: ModuleOp) -> Result<Self> {
        stated(ir, module, TRIPLE).map_or_else(Self::host, Self::new).map_err(|reason| refusal(ir, module, reason))
    }

    /// Allows the instructions of a processor, such as `x86-64-v3` or `apple-m1`. `native` is the one that runs this.
    ///
    /// # Errors
    ///
    /// If the name is not that of a processor of this architecture.
    pub fn with_cpu(self, name: &str) -> Result<Self, TargetError> {
        let target = Self { cpu: Some(name.into()), ..self };
        Machine::new(&target, false).map(|_| target).map_err(TargetError)
    }

    /// Whether loops of vectors may use registers of more than 128 bits, if the processor has them. It is on at first.
    /// The results are the same without them, but for which NaN they are.
    #[must_use]
    pub fn with_wide_vectors(self, allows_wide_vectors: bool) -> Self {
        Self { allows_wide_vectors, ..self }
    }

    /// Its triple, as LLVM spells it.
    pub fn triple(&self) -> &'static str {
        self.platform.triple()
    }

    /// The bits in the widest registers that loops of vectors get: 256 with AVX2 and FMA, and otherwise 128.
    ///
    /// ```
    /// let baseline = stratir_jit::Target::new("x86_64-linux-gnu")?;
    /// assert_eq!(baseline.vector_bits(), 128);
    /// assert_eq!(baseline.with_cpu("x86-64-v3")?.vector_bits(), 256);
    /// # Ok::<(), stratir_jit::TargetError>(())
    /// ```
    pub fn vector_bits(&self) -> u32 {
        Machine::new(self, false).map_or(CHUNK_BITS, |machine| machine.features.vector_bits())
    }

    /// Says that a module is for this target, unless it names one. Passes can then rely on every size and offset, and
    /// so do more. The results are the same without it.
    pub fn use_layout(&self, ir: &mut Ir, module: ModuleOp) {
        if stated(ir, module, TRIPLE).or(stated(ir, module, LAYOUT)).is_none() {
            let triple = StringAttr::new(ir, self.triple());
            Rewriter::new(ir).set_attribute(module, TRIPLE, triple);
        }
    }

    /// The host with all its features, or with those of a lesser processor.
    pub(crate) fn for_this_process(cpu: Option<&str>) -> Result<Self, TargetError> {
        Self::host().map(|host| Self { cpu: Some(cpu.unwrap_or(NATIVE).into()), ..host })
    }

    /// The layout of a module, which must be one for this platform.
    pub(crate) fn layout_rules(&self, ir: &Ir, module: ModuleOp) -> Result<LayoutRules> {
        // MinGW and Microsoft's compiler differ only in what their front ends have already spelled out.
        let is_same = |other: Platform| Platform { is_msvc: self.platform.is_msvc, ..other } == self.platform;
        if let Some(triple) =
            stated(ir, module, TRIPLE).filter(|triple| !Platform::of_triple(triple).is_some_and(is_same))
        {
            return Err(refusal(ir, module, format_args!("it is for `{triple}`, and not for `{}`", self.triple())));
        }
        let layout = DataLayout::of(ir, module);
        if layout.is_big_endian() || layout.size(ir, PointerType::new(ir, 0)) != Some(8) {
            return Err(refusal(ir, module, "its data layout must be little-endian, with 64-bit pointers"));
        }
        Ok(layout.rules().clone())
    }
}

/// Says that a module is for the host, unless it names a target. Passes can then rely on every size and offset, and so
/// do more. The results are the same without it.
pub fn use_host_layout(ir: &mut Ir, module: ModuleOp) {
    if let Ok(host) = Target::host() {
        host.use_layout(ir, module);
    }
}

fn stated<'a>(ir: &'a Ir, module: ModuleOp, name: &str) -> Option<&'a str> {
    module.attribute_as::<StringAttr>(ir, name).map(|text| text.as_str(ir)).filter(|text| !text.is_empty())
}

impl Platform {
    fn of_triple(triple: &str) -> Option<Self> {
        let (architecture, rest) = triple.split_once('-')?;
        let architecture = match architecture {
            "x86_64" | "x86_64h" | "amd64" => Architecture::X86_64,
            "aarch64" | "arm64" => Architecture::Aarch64,
            _ => return None,
        };
        // People leave out the vendor, so no word has a fixed place. A version may follow one.
        let has = |names: &[&str]| rest.split('-').any(|word| names.iter().any(|name| word.starts_with(name)));
        let has_another_abi = ["x32", "ilp32", "elf", "macho"].iter().any(|suffix| rest.ends_with(suffix));
        let system = match () {
            () if has_another_abi || has(&["android", "ohos", "cyg", "itanium", "pauth"]) => return None,
            () if has(&["linux"]) => System::Linux,
            () if has(&["darwin", "macos"]) => System::MacOs,
            () if has(&["windows", "win32", "mingw"]) && architecture == Architecture::X86_64 => System::Windows,
            () => return None,
        };
        Some(Self { architecture, system, is_msvc: system == System::Windows && !has(&["gnu", "mingw"]) })
    }

    pub(crate) fn triple(self) -> &'static str {
        match (self.architecture, self.system) {
            (Architecture::X86_64, System::Linux) => "x86_64-unknown-linux-gnu",
            (Architecture::X86_64, System::MacOs) => "x86_64-apple-darwin",
            (Architecture::Aarch64, System::Linux) => "aarch64-unknown-linux-gnu",
            (Architecture::Aarch64, System::MacOs) => "aarch64-apple-darwin",
            (_, System::Windows) if self.is_msvc => "x86_64-pc-windows-msvc",
            (_, System::Windows) => "x86_64-pc-windows-gnu",
        }
    }

    /// Whether an address in this space is the plain one. x86 keeps three for its segments.
    pub(crate) fn is_flat(self, address_space: u32) -> bool {
        self.architecture != Architecture::X86_64 || !(256..=258).contains(&address_space)
    }

    /// Whether each plain store has release semantics.
    pub(crate) fn orders_stores(self) -> bool {
        self.architecture == Architecture::X86_64
    }

    /// Whether it has the 80-bit floats of the x87 unit.
    pub(crate) fn has_extended_floats(self) -> bool {
        self.architecture == Architecture::X86_64
    }

    /// Whether only some of its processors can multiply and add with one rounding.
    pub(crate) fn has_optional_fma(self) -> bool {
        self.architecture == Architecture::X86_64
    }

    /// Whether a function can have landing pads. Cranelift has none in the convention of Windows.
    pub(crate) fn has_landing_pads(self) -> bool {
        self.system != System::Windows
    }

    /// The most that anything in an object file can be aligned to.
    pub(crate) fn greatest_alignment(self) -> u64 {
        match self.system {
            System::Linux => 1 << 28,
            System::MacOs => 1 << 15,
            System::Windows => 1 << 13,
        }
    }
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(triple: &str) -> Result<Self, TargetError> {
        Self::new(triple)
    }
}

impl fmt::Display for TargetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TargetError {}
