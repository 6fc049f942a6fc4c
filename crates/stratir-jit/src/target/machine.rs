//! Cranelift's settings for a target, and what its processor can do.

use std::sync::OnceLock;

use cranelift_codegen::isa::{self, OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use super::{Architecture, NATIVE, Platform, System, Target};
use crate::spread::CHUNK_BITS;

/// The bits in a register of AVX2.
pub(crate) const WIDE_BITS: u32 = 256;

/// Arm's processors by name, and whether each has the atomic instructions of Armv8.1. Cranelift uses no other
/// extension for what we give it.
const ARM_PROCESSORS: [(&str, bool); 16] = [
    ("generic", false),
    ("armv8-a", false),
    ("armv8.1-a", true),
    ("armv8.2-a", true),
    ("armv9-a", true),
    ("cortex-a53", false),
    ("cortex-a72", false),
    ("cortex-a76", true),
    ("neoverse-n1", true),
    ("neoverse-n2", true),
    ("neoverse-v1", true),
    ("neoverse-v2", true),
    ("apple-m1", true),
    ("apple-m2", true),
    ("apple-m3", true),
    ("apple-m4", true),
];

#[derive(Clone)]
pub(crate) struct Machine {
    pub(crate) platform: Platform,
    pub(crate) features: Features,
    optimizing: OwnedTargetIsa,
    plain: OwnedTargetIsa,
}

/// What is one instruction here, and must otherwise be done in another way.
#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub(crate) fuses_multiply_add: bool,
    pub(crate) rounds: bool,
    /// Any choice of bytes from two vectors.
    pub(crate) shuffles_bytes: bool,
    pub(crate) multiplies_bytes: bool,
    /// The comparisons of scalars that hold if an operand is NaN.
    pub(crate) compares_unordered: bool,
    /// A conversion of floats to integers that is quicker for not saturating.
    pub(crate) truncates_plainly: bool,
    /// A minimum and a maximum of floats that give a NaN, and order zeros.
    pub(crate) has_extremes: bool,
    /// AVX2 and FMA, for which we assemble loops of wide vectors ourselves.
    pub(crate) has_wide_vectors: bool,
}

impl Features {
    pub(crate) fn vector_bits(self) -> u32 {
        if self.has_wide_vectors { WIDE_BITS } else { CHUNK_BITS }
    }
}

impl Machine {
    /// `is_quick` leaves out the optimiser, and picks the register allocator that takes least time.
    pub(crate) fn new(target: &Target, is_quick: bool) -> Result<Self, String> {
        let (platform, builder) = (target.platform, instruction_set(target)?);
        let finish = |optimizes| -> Result<_, Box<dyn std::error::Error>> {
            Ok(builder.finish(shared_flags(platform, optimizes, is_quick)?)?)
        };
        let [optimizing, plain] =
            [!is_quick, false].map(|optimizes| finish(optimizes).map_err(|error| error.to_string()));
        let (optimizing, plain) = (optimizing?, plain?);
        let (enabled, is_arm) = (enabled_features(&*plain), platform.architecture == Architecture::Aarch64);
        let has = |name| is_arm || enabled.contains(&name);
        let features = Features {
            fuses_multiply_add: has("has_fma") && has("has_avx"),
            rounds: has("has_sse41"),
            shuffles_bytes: has("has_ssse3"),
            multiplies_bytes: is_arm,
            compares_unordered: !is_arm,
            truncates_plainly: !is_arm,
            has_extremes: is_arm,
            has_wide_vectors: target.allows_wide_vectors
                && !is_arm
                && !is_quick
                && ["has_avx", "has_avx2", "has_fma"].into_iter().all(has),
        };
        Ok(Self { platform, features, optimizing, plain })
    }

    /// As [`Self::new`], for code that this process will run.
    pub(crate) fn for_this_process(cpu: Option<&str>, is_quick: bool) -> Result<(Target, Self), String> {
        static HOST: [OnceLock<Result<(Target, Machine), String>>; 2] = [const { OnceLock::new() }; 2];
        let make = || {
            let target = Target::for_this_process(cpu).map_err(|error| error.0)?;
            Self::new(&target, is_quick).map(|machine| (target, machine))
        };
        let (target, machine) =
            if cpu.is_some() { make() } else { HOST[usize::from(is_quick)].get_or_init(make).clone() }?;
        if let Some(name) = cpu {
            let present = enabled_features(Self::for_this_process(None, true)?.1.isa(false));
            let mut wanted = enabled_features(machine.isa(false)).into_iter();
            if let Some(feature) = wanted.find(|feature| !present.contains(feature)) {
                return Err(format!("`{name}` has {}, which this processor lacks", feature.trim_start_matches("has_")));
            }
        }
        Ok((target, machine))
    }

    pub(crate) fn isa(&self, may_optimize: bool) -> &dyn TargetIsa {
        if may_optimize { &*self.optimizing } else { &*self.plain }
    }
}

fn enabled_features(isa: &dyn TargetIsa) -> Vec<&'static str> {
    let flags = isa.isa_flags().into_iter().filter(|flag| flag.name.starts_with("has_"));
    flags.filter(|flag| flag.as_bool() == Some(true)).map(|flag| flag.name).collect()
}

fn instruction_set(target: &Target) -> Result<isa::Builder, String> {
    let platform = target.platform;
    let mut builder = isa::lookup_by_name(platform.triple()).map_err(|error| error.to_string())?;
    let name = target.cpu.as_deref().unwrap_or(match (platform.architecture, platform.system) {
        (Architecture::X86_64, System::MacOs) => "core2",
        (Architecture::X86_64, _) => "x86-64",
        (Architecture::Aarch64, System::MacOs) => "apple-m1",
        (Architecture::Aarch64, _) => "generic",
    });
    let unknown = |known: Vec<&str>| {
        let hint = stratir::did_you_mean(name, known);
        format!("`{name}` is not a known processor for `{}`{hint}", platform.triple())
    };
    let mut features = Vec::new();
    match platform.architecture {
        _ if name == NATIVE => {
            if !Target::host().is_ok_and(|host| host.platform.architecture == platform.architecture) {
                return Err(format!("the `{NATIVE}` processor cannot run code for `{}`", platform.triple()));
            }
            cranelift_native::infer_native_flags(&mut builder)?;
            // A Mac would sign return addresses, which its unwinder then expects the frame tables to say.
            if platform.architecture == Architecture::Aarch64 {
                builder.set("sign_return_address", "false").map_err(|error| error.to_string())?;
            }
        }
        Architecture::X86_64 => {
            let presets = builder.iter().filter(|setting| setting.kind == settings::SettingKind::Preset);
            let known: Vec<_> = presets.map(|preset| preset.name).collect();
            features.push(*known.iter().find(|&&each| each == name).ok_or_else(|| unknown(known.clone()))?);
            // Cranelift's presets for these two levels name AVX2 without AVX, and then use neither.
            features.extend(matches!(name, "x86-64-v3" | "x86-64-v4").then_some("has_avx"));
        }
        Architecture::Aarch64 => {
            let found = ARM_PROCESSORS.iter().find(|processor| processor.0 == name);
            let &(_, has_atomics) = found.ok_or_else(|| unknown(ARM_PROCESSORS.map(|each| each.0).into()))?;
            features.extend(has_atomics.then_some("has_lse"));
        }
    }
    features.into_iter().try_for_each(|feature| builder.enable(feature)).map_err(|error| error.to_string())?;
    Ok(builder)
}

fn shared_flags(platform: Platform, optimizes: bool, is_quick: bool) -> settings::SetResult<settings::Flags> {
    let mut flags = settings::builder();
    flags.set("opt_level", if optimizes { "speed" } else { "none" })?;
    flags.set("regalloc_algorithm", if is_quick { "single_pass" } else { "backtracking" })?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
    flags.set("machine_code_cfg_info", if optimizes { "true" } else { "false" })?;
    flags.set("probestack_strategy", "inline")?;
    let thread_locals = match platform.system {
        System::Linux => "elf_gd",
        System::MacOs => "macho",
        System::Windows => "coff",
    };
    flags.set("tls_model", thread_locals)?;
    for flag in ["enable_probestack", "preserve_frame_pointers", "enable_llvm_abi_extensions", "use_colocated_libcalls"]
    {
        flags.enable(flag)?;
    }
    Ok(settings::Flags::new(flags))
}
