//! The attributes of functions, parameters and calls.

use stratir::builtin::{ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr, TypeAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{
    CallingConvention, ConstantRangeAttr, FuncOp, MemoryEffectsAttr, ModRefInfo, UwTableKind,
};

use super::instructions::Bytes;
use super::writer::{Emit, Hole, Writer, push_quoted, when};
use crate::kept;

/// Each flag of `llvm.func`, and LLVM's attribute for it.
const FUNCTION_FLAGS: [(&str, &str); 15] = [
    ("convergent", "convergent"),
    ("no_inline", "noinline"),
    ("always_inline", "alwaysinline"),
    ("inline_hint", "inlinehint"),
    ("no_unwind", "nounwind"),
    ("will_return", "willreturn"),
    ("optimize_none", "optnone"),
    ("arm_streaming", "\"aarch64_pstate_sm_enabled\""),
    ("arm_locally_streaming", "\"aarch64_pstate_sm_body\""),
    ("arm_streaming_compatible", "\"aarch64_pstate_sm_compatible\""),
    ("arm_new_za", "\"aarch64_new_za\""),
    ("arm_in_za", "\"aarch64_in_za\""),
    ("arm_out_za", "\"aarch64_out_za\""),
    ("arm_inout_za", "\"aarch64_inout_za\""),
    ("arm_preserves_za", "\"aarch64_preserves_za\""),
];

/// The properties of `llvm.func` that are string attributes of LLVM, where each `_` is a `-`.
const FUNCTION_STRINGS: &str = "target_cpu tune_cpu reciprocal_estimates prefer_vector_width no_infs_fp_math \
    no_nans_fp_math no_signed_zeros_fp_math denormal_fp_math denormal_fp_math_f32 fp_contract \
    instrument_function_entry instrument_function_exit";

/// LLVM's attributes for functions that take no value. Any other name in `passthrough` is a string attribute.
const KEYWORDS: &str = "alwaysinline builtin cold convergent coro_elide_safe coro_only_destroy_when_complete \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inlinehint jumptable minsize \
    mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree \
    noimplicitfloat noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds \
    nosanitize_coverage nosync nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine \
    returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
    shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp uwtable \
    willreturn readnone readonly writeonly";

const WITH_NUMBER: [&str; 6] = ["alignstack", "allockind", "allocsize", "memory", "uwtable", "vscale_range"];

/// The attributes of the parameter or result of this index, each after a space.
pub(super) struct Parameter(pub(super) Option<ArrayAttr>, pub(super) usize);

impl Emit for Parameter {
    fn emit(self, writer: &mut Writer<'_>) {
        let ir = writer.ir;
        let Some(all) = self.0.and_then(|list| list.items(ir).get(self.1)?.cast::<DictionaryAttr>(ir)) else { return };
        for entry in all.entries(ir) {
            let name = entry.name().as_str(ir);
            if name == kept::PARAMETER_ATTRIBUTES {
                writer.kept_attributes(name, entry.value());
            } else if name == "nvvm.grid_constant" {
                emit!(writer, " ", entry.name());
            } else if let Some(name) = name.strip_prefix("llvm.")
                && writer.parameter_attribute(name, entry.value()).is_none()
            {
                writer.refuse(format_args!("`llvm.{name}` cannot have the value {}", entry.value().display(ir)));
            }
        }
    }
}

impl Emit for CallingConvention {
    fn emit(self, writer: &mut Writer<'_>) {
        match self {
            Self::C => {}
            Self::Fast | Self::Cold => emit!(writer, " ", self.keyword()),
            Self::PtxKernel | Self::PtxDevice | Self::SpirKernel | Self::SpirFunction | Self::AmdgpuKernel => {
                emit!(writer, " ", self.keyword().strip_suffix("cc"));
            }
            _ => emit!(writer, " cc ", self.bits()),
        }
    }
}

/// The access to arguments' memory, inaccessible memory, `errno`, other memory, and the two kinds of the target.
struct Memory([ModRefInfo; 6]);

impl Emit for Memory {
    fn emit(self, writer: &mut Writer<'_>) {
        let (names, other) = (["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"], self.0[3]);
        emit!(writer, " memory(", other.keyword());
        for (name, access) in names.into_iter().zip(self.0).filter(|&(_, access)| access != other) {
            emit!(writer, ", ", name, ": ", access.keyword());
        }
        emit!(writer, ")");
    }
}

impl Emit for MemoryEffectsAttr {
    fn emit(self, writer: &mut Writer<'_>) {
        let getters =
            [Self::arg_mem, Self::inaccessible_mem, Self::errno_mem, Self::other, Self::target_mem0, Self::target_mem1];
        emit!(writer, Memory(getters.map(|get| get(self, writer.ir))));
    }
}

impl Writer<'_> {
    /// Gives `None` if the value does not suit the name.
    fn parameter_attribute(&mut self, name: &str, value: Attribute) -> Option<()> {
        let ir = self.ir;
        let number = || value.cast::<IntegerAttr>(ir)?.value(ir).to_u64();
        match name {
            "noundef" | "nonnull" | "noalias" | "signext" | "zeroext" | "inreg" | "returned" | "nofree" | "nest"
            | "readnone" | "readonly" | "writeonly" | "allocalign" | "allocptr" | "noext" => emit!(self, " ", name),
            "nocapture" => emit!(self, " captures(none)"),
            "align" | "alignstack" | "dereferenceable" | "dereferenceable_or_null" if number()? == 0 => {}
            "align" => emit!(self, " align ", Bytes(number()?)),
            "alignstack" => emit!(self, " alignstack(", Bytes(number()?), ")"),
            "dereferenceable" | "dereferenceable_or_null" => emit!(self, " ", name, "(", number()?, ")"),
            "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret" => {
                emit!(self, " ", name, "(", value.cast::<TypeAttr>(ir)?.value(ir), ")");
            }
            "range" => {
                let range = value.cast::<ConstantRangeAttr>(ir)?;
                let (lower, upper) = (range.lower(ir), range.upper(ir));
                // Equal bounds that are not zero mean any value, which LLVM cannot spell and need not be told.
                if lower != upper || lower.is_zero() {
                    let (width, lower, upper) = (lower.width(), lower.display_signed(), upper.display_signed());
                    emit!(self, format_args!(" range(i{width} {lower}, {upper})"));
                }
            }
            _ => {}
        }
        Some(())
    }

    /// Refers to a group of the attributes that `write` writes, if it writes any.
    pub(super) fn group(&mut self, write: impl FnOnce(&mut Self)) {
        let attributes = self.capture(write);
        emit!(self, when(!attributes.is_empty(), Hole::Group(attributes)));
    }

    pub(super) fn function_attributes(&mut self, op: FuncOp) {
        let ir = self.ir;
        self.kernel_defaults(op);
        for (property, attribute) in FUNCTION_FLAGS {
            emit!(self, op.attribute(ir, property).map(|_| (" ", attribute)));
        }
        emit!(self, op.memory_effects(ir));
        if let Some(kind) = op.uwtable_kind(ir).filter(|&kind| kind != UwTableKind::None) {
            emit!(self, " uwtable(", kind.keyword(), ")");
        }
        if let Some(range) = op.vscale_range(ir) {
            emit!(self, " vscale_range(", range.min_range(ir).value(ir), ",", range.max_range(ir).value(ir), ")");
        }
        emit!(self, op.frame_pointer(ir).map(|kind| (" \"frame-pointer\"=\"", kind.keyword(), "\"")));
        if let Some(features) = op.target_features(ir) {
            let features: Vec<_> = features.features(ir).iter().map(|feature| feature.bytes(ir)).collect();
            emit!(self, " \"target-features\"=");
            push_quoted(&mut self.text, &features.join(&b','));
        }
        for property in FUNCTION_STRINGS.split(' ') {
            let Some(value) = op.attribute(ir, property) else { continue };
            let truth = value.cast::<IntegerAttr>(ir).map(|truth| ("\"", truth.value(ir), "\""));
            emit!(self, " \"", property.replace('_', "-"), "\"=", value.cast::<StringAttr>(ir), truth);
        }
        self.passthrough(op.passthrough(ir));
        self.kernel_attributes(op);
    }

    /// Writes the attributes of a call of any kind that its op has no property for. The call gets `implied`
    /// too, and `strictfp` if its function has that.
    pub(super) fn call_attributes(&mut self, call: Op, implied: Option<&str>) {
        let ir = self.ir;
        let own = call.discardable_attributes(ir).first().and_then(|_| call.attribute(ir, kept::CALL_ATTRIBUTES));
        let entries = own.and_then(|own| own.cast::<ArrayAttr>(ir)).map_or(&[][..], |list| list.items(ir));
        let strict = when(self.body.is_strict && implied != Some("strictfp"), "strictfp");
        for keyword in implied.into_iter().chain(strict) {
            emit!(self, when(!entries.contains(&StringAttr::new(ir, keyword).into()), (" ", keyword)));
        }
        if let Some(own) = own {
            let attributes = self.capture(|this| this.kept_attributes(kept::CALL_ATTRIBUTES, own));
            // This one is spelled for a group, and differs outside.
            if attributes.contains(" alignstack=") {
                emit!(self, Hole::Group(attributes));
            } else {
                emit!(self, attributes);
            }
        }
    }

    fn kept_attributes(&mut self, name: &str, list: Attribute) {
        match list.cast(self.ir) {
            None => self.refuse(format_args!("its `{name}` must be an array")),
            entries => self.passthrough(entries),
        }
    }

    /// Writes a list whose entries are names, or pairs of a name and a value.
    pub(super) fn passthrough(&mut self, entries: Option<ArrayAttr>) {
        let ir = self.ir;
        for entry in entries.map_or(&[][..], |entries| entries.items(ir)) {
            let parts = entry.cast::<ArrayAttr>(ir).map_or(std::slice::from_ref(entry), |pair| pair.items(ir));
            let written = match parts.iter().map(|part| part.cast(ir)).collect::<Option<Vec<StringAttr>>>().as_deref() {
                Some(&[name]) => self.passed_attribute(name, None),
                Some(&[name, value]) => self.passed_attribute(name, when(!value.bytes(ir).is_empty(), value)),
                _ => None,
            };
            if written.is_none() {
                self.refuse(format_args!("{} is no attribute of LLVM's", entry.display(ir)));
            }
        }
    }

    fn passed_attribute(&mut self, name: StringAttr, value: Option<StringAttr>) -> Option<()> {
        let text = name.as_str(self.ir);
        let is_keyword = !text.contains('-') && KEYWORDS.split(' ').any(|keyword| keyword == text);
        match value {
            None if is_keyword => emit!(self, " ", text),
            _ if WITH_NUMBER.contains(&text) => self.numeric_attribute(text, value?.as_str(self.ir).parse().ok()?)?,
            _ if is_keyword => return None,
            _ => emit!(self, " ", name, value.map(|value| ("=", value))),
        }
        Some(())
    }

    /// `bits` is how LLVM holds the attribute's value.
    fn numeric_attribute(&mut self, name: &str, bits: u64) -> Option<()> {
        let (high, low) = ((bits >> 32) as u32, bits as u32);
        match name {
            "alignstack" => emit!(self, " alignstack=", Bytes(bits)),
            "allocsize" => emit!(self, " allocsize(", high, when(low != u32::MAX, (",", low)), ")"),
            "vscale_range" => emit!(self, " vscale_range(", high, ",", low, ")"),
            "uwtable" => emit!(self, when(bits != 0, (" uwtable(", UwTableKind::from_bits(bits)?.keyword(), ")"))),
            "memory" => {
                let access = |index| ModRefInfo::from_bits(bits >> (2 * index) & 3).unwrap_or(ModRefInfo::ModRef);
                emit!(self, Memory(std::array::from_fn(access)));
            }
            _ => {
                let kinds = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"].into_iter().zip(0..);
                let kinds: Vec<_> = kinds.filter(|(_, bit)| bits >> bit & 1 != 0).map(|(kind, _)| kind).collect();
                emit!(self, when(!kinds.is_empty(), (" allockind(\"", kinds.join(","), "\")")));
            }
        }
        Some(())
    }
}
