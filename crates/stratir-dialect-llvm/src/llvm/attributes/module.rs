//! Facts about a whole module: its flags, its profile and the libraries that it needs.

use stratir::builtin::{FloatAttr, IntegerAttr, StringAttr, SymbolRefAttr};
use stratir::define::PropertyKind;
use stratir::prelude::*;

use super::check_flat;
use crate::llvm::{ModFlagBehavior, ProfileSummaryFormatKind};

/// `#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>`: a setting that the linker merges across modules.
#[attribute("llvm.mlir.module_flag", verify = verify_flag)]
pub struct ModuleFlagAttr {
    /// What the linker does when modules disagree.
    behavior: ModFlagBehavior,
    /// The setting's name.
    key: StringAttr,
    /// An integer or a string, except under the keys `CG Profile` and `ProfileSummary`.
    value: Attribute,
}

fn verify_flag(flag: ModuleFlagAttr, context: &Context) -> Result<(), String> {
    let (key, value) = (flag.key(context), flag.value(context));
    let (is_valid, wanted) = match key.bytes(context) {
        b"CG Profile" => {
            (ArrayOf::<ModuleFlagCgProfileEntryAttr>::accepts(value, context), "an array of `#llvm.cgprofile_entry`")
        }
        b"ProfileSummary" => (value.is::<ModuleFlagProfileSummaryAttr>(context), "a `#llvm.profile_summary`"),
        _ => (value.is::<IntegerAttr>(context) || value.is::<StringAttr>(context), "an integer or a string"),
    };
    if is_valid { Ok(()) } else { Err(format!("the module flag {} must be {wanted}", key.display(context))) }
}

/// An edge of the profiled call graph.
#[attribute("llvm.cgprofile_entry", format = "`<` struct(params) `>`", verify = verify_edge)]
pub struct ModuleFlagCgProfileEntryAttr {
    /// The caller, if it still exists.
    #[name = "from"]
    caller: Option<SymbolRefAttr>,
    /// The callee, if it still exists.
    #[name = "to"]
    callee: Option<SymbolRefAttr>,
    /// How often the call was made.
    count: u64,
}

fn verify_edge(edge: ModuleFlagCgProfileEntryAttr, context: &Context) -> Result<(), String> {
    edge.caller(context).into_iter().chain(edge.callee(context)).try_for_each(|symbol| check_flat(symbol, context))
}

/// One percentile of a profile's counters.
#[attribute("llvm.profile_summary_detailed", format = "`<` struct(params) `>`")]
pub struct ModuleFlagProfileSummaryDetailedAttr {
    /// The share of the total count, in millionths.
    cut_off: u32,
    /// The least of the hottest counters that make up that share.
    min_count: u64,
    /// How many counters those are.
    num_counts: u32,
}

/// Statistics of a profile's counters.
#[attribute("llvm.profile_summary", format = "`<` struct(params) `>`")]
pub struct ModuleFlagProfileSummaryAttr {
    /// How the profile was taken.
    format: ProfileSummaryFormatKind,
    /// The sum of the counters.
    total_count: u64,
    /// The greatest counter.
    max_count: u64,
    /// The greatest counter that is not at a function's entry.
    max_internal_count: u64,
    /// The greatest counter at a function's entry.
    max_function_count: u64,
    /// How many counters there are.
    num_counts: u64,
    /// How many functions have counters.
    num_functions: u64,
    /// 1 if the profile covers only part of the program.
    is_partial_profile: Option<u64>,
    /// How large that part is.
    partial_profile_ratio: Option<FloatAttr>,
    /// The percentiles.
    detailed_summary: Vec<ModuleFlagProfileSummaryDetailedAttr>,
}

/// `#llvm.dependent_libraries<"m", "z">`: libraries that the linker adds.
#[attribute("llvm.dependent_libraries")]
pub struct DependentLibrariesAttr {
    /// Their names.
    libs: Vec<StringAttr>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [ModuleFlagAttr, ModuleFlagCgProfileEntryAttr, DependentLibrariesAttr]);
    register!(registry, [ModuleFlagProfileSummaryDetailedAttr, ModuleFlagProfileSummaryAttr]);
}
