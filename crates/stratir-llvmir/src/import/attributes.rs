//! The attributes of parameters, functions and calls, and calling conventions.

use stratir::builtin::{ArrayAttr, DictionaryAttr, NamedAttribute, StringAttr, TypeAttr};
use stratir::define::{Enumeration, PropertyKind};
use stratir::{Attribute, Context, Type};
use stratir_dialects::llvm::*;

use super::reader::Reader;
use super::scanner::{Parsed, Scanner, ascii, fault, shown};

/// What becomes of an attribute of a parameter, by what follows its name.
#[derive(Clone, Copy, PartialEq)]
enum Parameter {
    Flag,
    /// A flag that the dialect allows only on a pointer.
    PointerFlag,
    Bytes,
    Type,
    Range,
    Captures,
    /// A hint that the dialect lacks.
    Dropped,
    /// A part of the calling convention that the dialect lacks.
    Refused,
}

fn parameter_attribute(name: &[u8]) -> Option<Parameter> {
    Some(match name {
        b"noundef" | b"signext" | b"zeroext" | b"inreg" | b"returned" | b"allocalign" => Parameter::Flag,
        b"nonnull" | b"noalias" | b"nocapture" | b"nofree" | b"readnone" | b"readonly" | b"writeonly" | b"nest"
        | b"allocptr" => Parameter::PointerFlag,
        b"align" | b"dereferenceable" | b"dereferenceable_or_null" | b"alignstack" => Parameter::Bytes,
        b"byval" | b"byref" | b"sret" | b"inalloca" | b"preallocated" | b"elementtype" => Parameter::Type,
        b"range" => Parameter::Range,
        b"captures" => Parameter::Captures,
        b"initializes" | b"writable" | b"dead_on_unwind" | b"dead_on_return" | b"nofpclass" | b"noext" | b"immarg" => {
            Parameter::Dropped
        }
        b"swiftself" | b"swifterror" | b"swiftasync" => Parameter::Refused,
        _ => return None,
    })
}

/// The keywords that go into `passthrough` as they are.
const PASSED_THROUGH: &str = "builtin cold coro_elide_safe coro_only_destroy_when_complete \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable jumptable minsize mustprogress naked \
    nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate nofree noimplicitfloat \
    nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync \
    null_pointer_is_valid optdebug optforfuzzing optsize presplitcoroutine returns_twice safestack sanitize_address \
    sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability \
    sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile \
    speculatable speculative_load_hardening ssp sspreq sspstrong strictfp";

/// The attributes that change how a call is made. A call cannot hold them, so they must come from a known callee.
const NEEDED_BY_CALLS: [&str; 6] = [
    "returns_twice",
    "nocf_check",
    "aarch64_",
    "cmse_nonsecure_call",
    "no_caller_saved_registers",
    "no_callee_saved_registers",
];

/// The attributes of a function, a call or a global, from groups and from those that are written in place.
#[derive(Clone, Default)]
pub(super) struct FunctionAttributes {
    /// Properties of `llvm.func`, by name.
    pub(super) properties: Vec<(&'static str, Attribute)>,
    pub(super) passthrough: Vec<Attribute>,
    /// One of [`NEEDED_BY_CALLS`] that is among them.
    pub(super) needed_by_call: Option<StringAttr>,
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

    /// Moves over the attributes of a parameter, and returns their text.
    #[inline]
    pub(super) fn skip_parameter_attributes(&mut self) -> Parsed<std::ops::Range<usize>> {
        let start = self.offset();
        loop {
            if self.peek() == b'"' {
                self.string()?;
                self.eat(b'=').then(|| self.string()).transpose()?;
            } else if self.peek().is_ascii_lowercase() && parameter_attribute(self.peek_word()).is_some() {
                if self.word() == b"align" || self.peek() == b'(' {
                    self.skip_piece()?;
                }
            } else {
                return Ok(start..self.offset());
            }
        }
    }
}

impl<'a> Reader<'a> {
    /// Reads the attributes that follow the type `ty`.
    pub(super) fn next_parameter_attributes(&mut self, ty: Type) -> Parsed<Option<DictionaryAttr>> {
        let extent = self.skip_parameter_attributes()?;
        self.parameter_attributes(extent, ty)
    }

    pub(super) fn parameter_attributes(
        &mut self,
        extent: std::ops::Range<usize>,
        ty: Type,
    ) -> Parsed<Option<DictionaryAttr>> {
        if extent.is_empty() {
            return Ok(None);
        }
        let key = (&self.outline.text[extent.clone()], ty);
        if let Some(&known) = self.parameter_attributes.get(&key) {
            return Ok(known);
        }
        let (mut entries, mut is_whole) = (Vec::new(), true);
        self.within(extent, |reader| {
            while !reader.at_end() {
                let entry = reader.parameter_attribute(ty)?;
                is_whole &= entry.is_some();
                entries.extend(entry);
            }
            Ok(())
        })?;
        let dictionary = (!entries.is_empty()).then(|| DictionaryAttr::new(self.context, entries));
        // A loss must be seen at each place, or its first place would depend on which thread met it.
        if is_whole {
            self.parameter_attributes.insert(key, dictionary);
        }
        Ok(dictionary)
    }

    /// Reads one attribute, and gives nothing if it is dropped.
    fn parameter_attribute(&mut self, ty: Type) -> Parsed<Option<NamedAttribute>> {
        let (start, context) = (self.offset(), self.context);
        if self.peek() == b'"' {
            self.string()?;
            self.eat(b'=').then(|| self.string()).transpose()?;
            self.lose(start, "each string attribute of a parameter", b"");
            return Ok(None);
        }
        let (written, is_pointer) = (self.word(), ty.is::<PointerType>(context));
        let (mut name, kind) = (ascii(written), parameter_attribute(written));
        let value = match kind.ok_or_else(|| fault(start, "expected an attribute"))? {
            Parameter::Flag => Some(self.unit()),
            Parameter::PointerFlag => is_pointer.then(|| self.unit()),
            Parameter::Bytes => {
                let bytes = if name == "align" { self.alignment()? } else { self.number_in_parentheses()? };
                (is_pointer || name == "alignstack").then(|| u64::encode(bytes, context))
            }
            Parameter::Type => {
                let held = self.expect(b'(').and_then(|()| self.ty())?;
                self.expect(b')').map(|()| Some(TypeAttr::new(context, held).into()))?
            }
            Parameter::Range => {
                let bounds = self.expect(b'(').and_then(|()| self.ty())?;
                let width = bounds.int_width(context).ok_or_else(|| fault(start, "a range needs an integer type"))?;
                let (lower, upper) = (self.integer(width)?, self.expect(b',').and_then(|()| self.integer(width))?);
                self.expect(b')').map(|()| Some(ConstantRangeAttr::new(context, lower, upper).into()))?
            }
            Parameter::Captures => {
                let mut inside = **self;
                self.skip_piece()?;
                name = "nocapture";
                (is_pointer && inside.eat(b'(') && inside.eat_word("none") && inside.eat(b')')).then(|| self.unit())
            }
            Parameter::Dropped => (self.peek() == b'(').then(|| self.skip_piece()).transpose().map(|_| None)?,
            Parameter::Refused => {
                return Err(fault(
                    start,
                    format_args!("the llvm dialect cannot spell `{name}`, which is part of the ABI"),
                ));
            }
        };
        // `immarg` is only on intrinsics, where LLVM puts it back.
        if value.is_none() && written != b"immarg" {
            self.lose(start, "the parameter attribute", written);
        }
        Ok(value.map(|value| NamedAttribute::new(StringAttr::new(context, format!("llvm.{name}")), value)))
    }

    /// The `arg_attrs` or `res_attrs` of an op.
    pub(super) fn attribute_list(&self, each: &[Option<DictionaryAttr>]) -> Option<ArrayAttr> {
        let filled =
            |entry: &Option<DictionaryAttr>| entry.unwrap_or_else(|| DictionaryAttr::new(self.context, [])).into();
        each.iter().any(Option::is_some).then(|| ArrayAttr::new(self.context, each.iter().map(filled)))
    }

    /// Reads as many attributes, and names of groups, as follow.
    pub(super) fn function_attributes(&mut self) -> Parsed<FunctionAttributes> {
        let mut all = FunctionAttributes::default();
        loop {
            if let [b'#', b'0'..=b'9', ..] = self.rest() {
                let group = self.attribute_group()?;
                all.properties.extend(&group.properties);
                all.passthrough.extend(&group.passthrough);
                all.needed_by_call = all.needed_by_call.or(group.needed_by_call);
            } else if !self.function_attribute(&mut all)? {
                return Ok(all);
            }
        }
    }

    /// Reads `#number`, and that group's definition if this is its first use.
    pub(super) fn attribute_group(&mut self) -> Parsed<&'a FunctionAttributes> {
        let (start, number) = (self.offset(), self.expect(b'#').and_then(|()| self.number::<u32>())?);
        let group = self.outline.attribute_groups.get(&number);
        let group = group.ok_or_else(|| fault(start, format_args!("the attributes #{number} are not defined")))?;
        if let Some(known) = group.value.get() {
            return Ok(known);
        }
        let mut all = FunctionAttributes::default();
        self.whole(group.extent.clone(), |reader| {
            reader.expect(b'{')?;
            while reader.function_attribute(&mut all)? {}
            if reader.eat(b'}') { Ok(()) } else { Err(reader.expected("an attribute of a function")) }
        })?;
        Ok(group.value.get_or_init(|| all))
    }

    /// Reads one attribute, if one is next.
    fn function_attribute(&mut self, all: &mut FunctionAttributes) -> Parsed<bool> {
        if self.peek() == b'"' {
            return self.string_attribute_pair(all).map(|()| true);
        }
        let (before, context) = (**self, self.context);
        let name = self.word();
        let mut pass = |value: u64| all.passthrough.push(pair(context, name, value.to_string().as_bytes()));
        let property = match name {
            b"nounwind" => ("no_unwind", self.unit()),
            b"willreturn" => ("will_return", self.unit()),
            b"noinline" => ("no_inline", self.unit()),
            b"alwaysinline" => ("always_inline", self.unit()),
            b"inlinehint" => ("inline_hint", self.unit()),
            b"optnone" => ("optimize_none", self.unit()),
            b"convergent" => ("convergent", self.unit()),
            b"memory" => ("memory_effects", self.memory_effects()?.into()),
            b"align" => ("alignment", u64::encode((self.eat(b'='), self.alignment()?).1, context)),
            b"uwtable" => {
                let kind = if self.eat(b'(') {
                    (self.keyword("`sync` or `async`")?, self.expect(b')')?).0
                } else {
                    UwTableKind::Async
                };
                ("uwtable_kind", UwTableKind::encode(kind, context))
            }
            b"vscale_range" => {
                let (least, most) = self.one_or_two_numbers()?;
                let [least, most] = [least, most.unwrap_or(least)].map(|bound| self.i32_attribute(bound));
                ("vscale_range", VScaleRangeAttr::new(context, least, most).into())
            }
            // `passthrough` has these as the numbers in which LLVM keeps them.
            b"allocsize" => {
                let (size, count) = self.one_or_two_numbers()?;
                pass(u64::from(size) << 32 | u64::from(count.unwrap_or(u32::MAX)));
                return Ok(true);
            }
            b"allockind" => return self.allocation_kind().map(pass).map(|()| true),
            b"alignstack" => return (self.eat(b'='), self.alignment()).1.map(pass).map(|()| true),
            b"preallocated" => return Err(before.error("the llvm dialect cannot spell `preallocated` here")),
            // What `memory` replaced in LLVM 16.
            b"readnone"
            | b"readonly"
            | b"writeonly"
            | b"argmemonly"
            | b"inaccessiblememonly"
            | b"inaccessiblemem_or_argmemonly" => {
                self.lose(before.offset(), "the old function attribute", name);
                return Ok(true);
            }
            // These start most of the lines that follow a call.
            b"" | b"store" | b"br" | b"call" | b"ret" | b"tail" => {
                **self = before;
                return Ok(false);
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

    fn string_attribute_pair(&mut self, all: &mut FunctionAttributes) -> Parsed<()> {
        let (context, key) = (self.context, self.string_attribute()?);
        let value = self.eat(b'=').then(|| self.string()).transpose()?.unwrap_or_default();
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
        match property {
            Some(property) => all.properties.push((name, property)),
            None if value.is_empty() => all.passthrough.push(key.into()),
            None => all.passthrough.push(pair(context, key.bytes(context), &value)),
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

    fn memory_effects(&mut self) -> Parsed<MemoryEffectsAttr> {
        const KINDS: [&str; 5] = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];
        let (mut other, mut effects, mut is_first) = (ModRefInfo::NoModRef, [None; 5], true);
        self.expect(b'(')?;
        while self.next_item(std::mem::take(&mut is_first), b')')? {
            let kind = KINDS.iter().position(|kind| self.eat_word(kind));
            kind.map(|_| self.expect(b':')).transpose()?;
            let effect = self.keyword("`none`, `read`, `write` or `readwrite`")?;
            match kind {
                Some(kind) => effects[kind] = Some(effect),
                None => other = effect,
            }
        }
        let [arguments, inaccessible, errno, target0, target1] = effects.map(|effect| effect.unwrap_or(other));
        Ok(MemoryEffectsAttr::new(self.context, other, arguments, inaccessible, errno, target0, target1))
    }
}

impl FunctionAttributes {
    fn note_need(&mut self, context: &Context, name: StringAttr) {
        if NEEDED_BY_CALLS.iter().any(|needed| name.bytes(context).starts_with(needed.as_bytes())) {
            self.needed_by_call = Some(name);
        }
    }
}

fn pair(context: &Context, key: &[u8], value: &[u8]) -> Attribute {
    ArrayAttr::new(context, [key, value].map(|text| StringAttr::new(context, text).into())).into()
}
