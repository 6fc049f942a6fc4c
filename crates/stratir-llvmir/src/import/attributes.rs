//! The attributes of functions and calls, and calling conventions.

use std::borrow::Cow;

use stratir::builtin::{ArrayAttr, StringAttr, UnitAttr};
use stratir::define::{Enumeration, PropertyKind};
use stratir::{Attribute, Context};
use stratir_dialect_llvm::llvm::*;

use super::reader::Reader;
use super::scanner::{Parsed, Scanner, ascii, fault, shown};

/// The keywords that go into `passthrough` as they are.
const PASSED_THROUGH: &str = "builtin cold coro_elide_safe coro_only_destroy_when_complete \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable jumptable minsize mustprogress naked \
    nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat \
    nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync \
    null_pointer_is_valid optdebug optforfuzzing optsize presplitcoroutine returns_twice safestack sanitize_address \
    sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability \
    sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile \
    speculatable speculative_load_hardening ssp sspreq sspstrong strictfp";

/// The attributes that change how a call is made, and that the passes and back ends look for only on its callee.
const NEEDED_BY_CALLS: [&str; 2] = ["returns_twice", "no_callee_saved_registers"];

/// The kinds of memory, in the order of their bits in LLVM's number for `memory`. The one with no name is all others.
const MEMORY_KINDS: [&str; 6] = ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];

/// What `memory` replaced in LLVM 16, each with the bits of that number which it allows.
const OLD_MEMORY: [(&str, u64); 6] = [
    ("readnone", 0),
    ("readonly", 0b01_01_01_01_01_01),
    ("writeonly", 0b10_10_10_10_10_10),
    ("argmemonly", 0b11),
    ("inaccessiblememonly", 0b11_00),
    ("inaccessiblemem_or_argmemonly", 0b11_11),
];

/// An attribute for which `llvm.func` has a property.
#[derive(Clone, Copy)]
pub(super) struct Property {
    pub(super) name: &'static str,
    pub(super) value: Attribute,
    /// The same as an entry of `passthrough`, for a call that lacks the property.
    pub(super) entry: Attribute,
}

/// The attributes of a function, a call or a global, from groups and from those that are written in place.
#[derive(Clone, Default)]
pub(super) struct FunctionAttributes {
    pub(super) properties: Vec<Property>,
    pub(super) passthrough: Vec<Attribute>,
    /// One of [`NEEDED_BY_CALLS`] that is among them.
    pub(super) needed_by_call: Option<StringAttr>,
    /// What all of [`OLD_MEMORY`] that are among them allow.
    old_memory: Option<u64>,
}

impl Scanner<'_> {
    pub(super) fn calling_convention(&mut self) -> Parsed<CallingConvention> {
        let (before, word) = (*self, self.peek_word());
        let prefixes: [&[u8]; 7] = [b"amdgpu_", b"aarch64_", b"riscv_", b"ptx_", b"spir_", b"cheriot_", b"cc"];
        if !word.ends_with(b"cc") && !prefixes.iter().any(|prefix| word.starts_with(prefix)) {
            return Ok(CallingConvention::default());
        }
        let convention = match ascii(self.word()) {
            "cc" => CallingConvention::from_bits(self.number()?),
            "ghccc" => Some(CallingConvention::Ghc),
            "aarch64_vector_pcs" => Some(CallingConvention::Aarch64VectorCall),
            "aarch64_sve_vector_pcs" => Some(CallingConvention::Aarch64SveVectorCall),
            word if let Some(Ok(number)) = word.strip_prefix("cc").map(str::parse) => {
                CallingConvention::from_bits(number)
            }
            word => {
                CallingConvention::from_keyword(word).or_else(|| CallingConvention::from_keyword(&format!("{word}cc")))
            }
        };
        let name = self.since(before.offset()).trim_ascii_end();
        convention.ok_or_else(|| {
            before.error(format_args!("the llvm dialect lacks the calling convention `{}`", shown(name)))
        })
    }
}

impl<'a> Reader<'a> {
    /// Reads as many attributes, and names of groups, as follow.
    pub(super) fn function_attributes(&mut self) -> Parsed<FunctionAttributes> {
        let mut all = FunctionAttributes::default();
        loop {
            if let [b'#', b'0'..=b'9', ..] = self.rest() {
                self.attribute_group()?.into_iter().for_each(|group| all.add(group));
            } else if !self.function_attribute(&mut all)? {
                break;
            }
        }
        if let Some(bits) = all.old_memory.take() {
            all.properties.push(memory_property(self.context, bits));
        }
        Ok(all)
    }

    /// Reads `#number`, and that group's definition if this is its first use. As in LLVM, it need not have one.
    pub(super) fn attribute_group(&mut self) -> Parsed<Option<&'a FunctionAttributes>> {
        let number = self.expect(b'#').and_then(|()| self.number::<u32>())?;
        let Some(group) = self.outline.attribute_groups.get(&number) else { return Ok(None) };
        if let Some(known) = group.value.get() {
            return Ok(Some(known));
        }
        let mut all = FunctionAttributes::default();
        self.whole(group.extent.clone(), |reader| {
            reader.expect(b'{')?;
            while reader.function_attribute(&mut all)? {}
            if reader.eat(b'}') { Ok(()) } else { Err(reader.expected("an attribute of a function")) }
        })?;
        Ok(Some(group.value.get_or_init(|| all)))
    }

    /// Reads one attribute, if one is next.
    fn function_attribute(&mut self, all: &mut FunctionAttributes) -> Parsed<bool> {
        if self.peek() == b'"' {
            return self.string_attribute_pair(all).map(|()| true);
        }
        let (before, context) = (**self, self.context);
        let name = self.word();
        // `passthrough` has an attribute's value as the number in which LLVM keeps it.
        let numbered = |bits: u64| pair(context, name, bits.to_string().as_bytes());
        let flag = |property| Property {
            name: property,
            value: UnitAttr::new(context).into(),
            entry: StringAttr::new(context, name).into(),
        };
        let mut pass = |bits: u64| all.passthrough.push(numbered(bits));
        let property = match name {
            b"nounwind" => flag("no_unwind"),
            b"willreturn" => flag("will_return"),
            b"noinline" => flag("no_inline"),
            b"alwaysinline" => flag("always_inline"),
            b"inlinehint" => flag("inline_hint"),
            b"optnone" => flag("optimize_none"),
            b"convergent" => flag("convergent"),
            b"memory" => memory_property(context, self.memory_effects()?),
            b"align" => {
                self.eat(b'=');
                let bytes = self.alignment()?;
                Property { name: "alignment", value: u64::encode(bytes, context), entry: numbered(bytes) }
            }
            b"uwtable" => {
                let mut kind = UwTableKind::Async;
                if self.eat(b'(') {
                    kind = self.keyword("`sync` or `async`")?;
                    self.expect(b')')?;
                }
                Property {
                    name: "uwtable_kind",
                    value: UwTableKind::encode(kind, context),
                    entry: numbered(kind.bits()),
                }
            }
            b"vscale_range" => {
                let (least, most) = self.one_or_two_numbers()?;
                let most = most.unwrap_or(least);
                let value = VScaleRangeAttr::new(context, self.i32_attribute(least), self.i32_attribute(most)).into();
                Property { name: "vscale_range", value, entry: numbered(u64::from(least) << 32 | u64::from(most)) }
            }
            b"allocsize" => {
                let (size, count) = self.one_or_two_numbers()?;
                pass(u64::from(size) << 32 | u64::from(count.unwrap_or(u32::MAX)));
                return Ok(true);
            }
            b"allockind" => return self.allocation_kind().map(pass).map(|()| true),
            b"alignstack" => {
                self.eat(b'=');
                return self.alignment().map(pass).map(|()| true);
            }
            b"preallocated" => return Err(before.error("the llvm dialect cannot spell `preallocated` here")),
            // These start most of the lines that follow a call.
            b"" | b"store" | b"br" | b"call" | b"ret" | b"tail" => {
                **self = before;
                return Ok(false);
            }
            _ if let Some((_, bits)) = OLD_MEMORY.iter().find(|(old, _)| old.as_bytes() == name) => {
                all.restrict_memory(*bits);
                return Ok(true);
            }
            _ => {
                let is_known = PASSED_THROUGH.split_ascii_whitespace().any(|known| known.as_bytes() == name);
                if is_known {
                    all.note_need(context, StringAttr::new(context, name));
                    all.passthrough.push(StringAttr::new(context, name).into());
                } else {
                    **self = before;
                }
                return Ok(is_known);
            }
        };
        all.properties.push(property);
        Ok(true)
    }

    /// Reads `"key"` or `"key"="value"`.
    pub(super) fn key_and_value(&mut self) -> Parsed<(StringAttr, Cow<'a, [u8]>)> {
        let key = self.string_attribute()?;
        Ok((key, self.eat(b'=').then(|| self.string()).transpose()?.unwrap_or_default()))
    }

    fn string_attribute_pair(&mut self, all: &mut FunctionAttributes) -> Parsed<()> {
        let (context, (key, value)) = (self.context, self.key_and_value()?);
        let string = || Some(StringAttr::new(context, &value).into());
        let boolean = || ascii(&value).parse().ok().map(|value| bool::encode(value, context));
        let (name, property) = match key.bytes(context) {
            b"frame-pointer" => {
                let kind = FramePointerKind::from_keyword(ascii(&value));
                ("frame_pointer", kind.map(|kind| FramePointerKind::encode(kind, context)))
            }
            b"target-features" => {
                let features = value.split(|&byte| byte == b',').map(|feature| StringAttr::new(context, feature));
                ("target_features", TargetFeaturesAttr::try_new(context, features).ok().map(Attribute::from))
            }
            b"target-cpu" => ("target_cpu", string()),
            b"tune-cpu" => ("tune_cpu", string()),
            b"reciprocal-estimates" => ("reciprocal_estimates", string()),
            b"prefer-vector-width" => ("prefer_vector_width", string()),
            b"denormal-fp-math" => ("denormal_fp_math", string()),
            b"denormal-fp-math-f32" => ("denormal_fp_math_f32", string()),
            b"fp-contract" => ("fp_contract", string()),
            b"instrument-function-entry" => ("instrument_function_entry", string()),
            b"instrument-function-exit" => ("instrument_function_exit", string()),
            b"no-infs-fp-math" => ("no_infs_fp_math", boolean()),
            b"no-nans-fp-math" => ("no_nans_fp_math", boolean()),
            b"no-signed-zeros-fp-math" => ("no_signed_zeros_fp_math", boolean()),
            b"aarch64_pstate_sm_enabled" => ("arm_streaming", Some(self.unit())),
            b"aarch64_pstate_sm_body" => ("arm_locally_streaming", Some(self.unit())),
            b"aarch64_pstate_sm_compatible" => ("arm_streaming_compatible", Some(self.unit())),
            b"aarch64_new_za" => ("arm_new_za", Some(self.unit())),
            b"aarch64_in_za" => ("arm_in_za", Some(self.unit())),
            b"aarch64_out_za" => ("arm_out_za", Some(self.unit())),
            b"aarch64_inout_za" => ("arm_inout_za", Some(self.unit())),
            b"aarch64_preserves_za" => ("arm_preserves_za", Some(self.unit())),
            _ => ("", None),
        };
        all.note_need(context, key);
        let entry = entry(context, key.bytes(context), &value);
        match property {
            Some(value) => all.properties.push(Property { name, value, entry }),
            None => all.passthrough.push(entry),
        }
        Ok(())
    }

    fn one_or_two_numbers(&mut self) -> Parsed<(u32, Option<u32>)> {
        let first = self.expect(b'(').and_then(|()| self.number())?;
        let second = self.eat(b',').then(|| self.number()).transpose()?;
        self.expect(b')').map(|()| (first, second))
    }

    fn allocation_kind(&mut self) -> Parsed<u64> {
        const KINDS: [&[u8]; 6] = [b"alloc", b"realloc", b"free", b"uninitialized", b"zeroed", b"aligned"];
        let (start, kinds) = (self.offset(), self.expect(b'(').and_then(|()| self.string())?);
        self.expect(b')')?;
        let bit = |kind| KINDS.iter().position(|&known| known == kind).map(|index| 1 << index);
        let bits = kinds.split(|&byte| byte == b',').try_fold(0, |bits, kind| Some(bits | bit(kind)?));
        bits.ok_or_else(|| fault(start, "this is no kind of allocation"))
    }

    /// Reads what follows `memory`, and gives LLVM's number for it.
    fn memory_effects(&mut self) -> Parsed<u64> {
        let (mut other, mut effects, mut is_first) = (ModRefInfo::NoModRef, [None; 6], true);
        self.expect(b'(')?;
        while self.next_item(std::mem::take(&mut is_first), b')')? {
            let kind = MEMORY_KINDS.iter().position(|kind| !kind.is_empty() && self.eat_word(kind));
            kind.map(|_| self.expect(b':')).transpose()?;
            let effect = self.keyword("`none`, `read`, `write` or `readwrite`")?;
            match kind {
                Some(kind) => effects[kind] = Some(effect),
                None => other = effect,
            }
        }
        Ok(effects.iter().rev().fold(0, |bits, effect| bits << 2 | effect.unwrap_or(other).bits()))
    }
}

fn memory_property(context: &Context, bits: u64) -> Property {
    let [arguments, inaccessible, errno, other, target0, target1] =
        std::array::from_fn(|kind| ModRefInfo::from_bits(bits >> (2 * kind) & 3).unwrap_or(ModRefInfo::ModRef));
    let value = MemoryEffectsAttr::new(context, other, arguments, inaccessible, errno, target0, target1).into();
    Property { name: "memory_effects", value, entry: pair(context, b"memory", bits.to_string().as_bytes()) }
}

impl FunctionAttributes {
    pub(super) fn add(&mut self, more: &Self) {
        self.properties.extend(&more.properties);
        self.passthrough.extend(&more.passthrough);
        self.needed_by_call = self.needed_by_call.or(more.needed_by_call);
        more.old_memory.into_iter().for_each(|bits| self.restrict_memory(bits));
    }

    /// All of them, as entries of `passthrough`.
    pub(super) fn entries(&self) -> impl Iterator<Item = Attribute> {
        self.properties.iter().map(|property| property.entry).chain(self.passthrough.iter().copied())
    }

    fn restrict_memory(&mut self, bits: u64) {
        self.old_memory = Some(self.old_memory.map_or(bits, |allowed| allowed & bits));
    }

    fn note_need(&mut self, context: &Context, name: StringAttr) {
        if NEEDED_BY_CALLS.iter().any(|needed| name.bytes(context) == needed.as_bytes()) {
            self.needed_by_call = Some(name);
        }
    }
}

/// An entry of `passthrough` that has a value.
pub(super) fn pair(context: &Context, key: &[u8], value: &[u8]) -> Attribute {
    ArrayAttr::new(context, [key, value].map(|text| StringAttr::new(context, text).into())).into()
}

/// An entry of `passthrough`, whose value may be empty.
pub(super) fn entry(context: &Context, key: &[u8], value: &[u8]) -> Attribute {
    if value.is_empty() { StringAttr::new(context, key).into() } else { pair(context, key, value) }
}

/// The name and the value of an entry of `passthrough`.
pub(super) fn entry_parts(context: &Context, entry: Attribute) -> Option<(&[u8], Option<StringAttr>)> {
    let parts = entry.cast::<ArrayAttr>(context).map_or(std::slice::from_ref(&entry), |pair| pair.items(context));
    let mut strings = parts.iter().filter_map(|part| part.cast::<StringAttr>(context));
    Some((strings.next()?.bytes(context), strings.next()))
}
