//! Calls of functions, of intrinsics and of inline assembly.

use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use hashbrown::HashMap;
use smallvec::SmallVec;
use stratir::builtin::{ArrayAttr, DictionaryAttr, IntegerAttr, NamedAttribute, StringAttr};
use stratir::define::{Enumeration, PropertyKind};
use stratir::{Attribute, Op, OpKind, OpState, Type, Value};
use stratir_dialects::llvm::*;

use super::attributes::FunctionAttributes;
use super::body::Body;
use super::constants::Constant;
use super::metadata::Item;
use super::outline::Symbol;
use super::scanner::{Name, Parsed, ascii, fault, shown};
use crate::intrinsics::{self, Extra, Intrinsic, OP_PREFIX};

/// The properties of a function that `llvm.call` has too.
const CALL_PROPERTIES: [&str; 7] =
    ["no_unwind", "will_return", "memory_effects", "convergent", "no_inline", "always_inline", "inline_hint"];

/// Each intrinsic that has an op, and that op's name, by the function's name.
static INTRINSICS: LazyLock<HashMap<&[u8], (Intrinsic, String)>> =
    LazyLock::new(|| intrinsics::all().map(|it| (it.name.as_bytes(), (it, format!("{OP_PREFIX}{}", it.op)))).collect());

enum Callee<'a> {
    Symbol(&'a Symbol),
    /// An intrinsic, which need not be declared.
    Intrinsic(StringAttr),
    Pointer(Value),
    Assembly(Assembly),
}

struct Assembly {
    has_side_effects: bool,
    aligns_stack: bool,
    dialect: AsmDialect,
    code: StringAttr,
    constraints: StringAttr,
}

/// An argument. Constants are not yet built, since those of an intrinsic may become properties.
#[derive(Clone)]
enum Argument {
    Typed(Type, Constant),
    Metadata(Item),
}

/// What `call` and `invoke` share.
struct Site<'a> {
    offset: usize,
    flags: FastMathFlags,
    convention: CallingConvention,
    result: Option<Type>,
    result_attributes: Option<DictionaryAttr>,
    /// Set if it is written in full.
    signature: Option<FunctionType>,
    pointer_type: Type,
    callee: Callee<'a>,
    arguments: SmallVec<[Argument; 6]>,
    argument_attributes: SmallVec<[Option<DictionaryAttr>; 6]>,
    attributes: FunctionAttributes,
    bundles: Vec<Vec<Value>>,
    bundle_tags: Option<ArrayAttr>,
}

/// The name without `llvm.` and without the types at its end.
fn intrinsic_stem(name: &[u8]) -> &[u8] {
    let starts_type = |rest: &[u8]| match rest {
        [b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..] | [b's', b'_', ..] | [b's', b'l', b'_', ..] => true,
        _ => [&b"nxv"[..], b"bf16", b"ppcf128", b"x86amx"].iter().any(|prefix| rest.starts_with(prefix)),
    };
    let name = &name["llvm.".len()..];
    &name[..memchr::memchr_iter(b'.', name).find(|&dot| starts_type(&name[dot + 1..])).unwrap_or(name.len())]
}

impl<'a> Body<'_, '_, 'a> {
    pub(super) fn call(&mut self, tail: TailCallKind) -> Parsed<Option<Op>> {
        let (mut site, context) = (self.call_head()?, self.context);
        if let Callee::Intrinsic(name) = site.callee
            && let Some(kind) = name.bytes(context).strip_prefix(b"llvm.dbg.")
        {
            return self.debug_call(kind).map(|()| None);
        }
        self.call_tail(&mut site)?;
        if let Callee::Intrinsic(name) = site.callee {
            return self.intrinsic(site, name).map(Some);
        }
        if let Callee::Assembly(assembly) = &site.callee {
            return self.assembly(&site, assembly, tail).map(Some);
        }
        let (name, operands) = self.callee_operands(&site)?;
        let mut state = self.state(
            CallOp::build(operands)
                .callee(name)
                .var_callee_type(site.signature.filter(|ty| ty.is_variadic(context)).map(Type::from))
                .fastmath_flags(site.flags)
                .calling_convention(site.convention)
                .tail_call_kind(tail)
                .arg_attrs(self.attribute_list(&site.argument_attributes))
                .res_attrs(self.attribute_list(&[site.result_attributes]))
                .op_bundle_operands(std::mem::take(&mut site.bundles))
                .op_bundle_tags(site.bundle_tags)
                .result_type(site.result),
        );
        for (name, value) in site.attributes.properties.extract_if(.., |(name, _)| CALL_PROPERTIES.contains(name)) {
            state = state.attribute(context, name, value);
        }
        self.lose_call_attributes(&site);
        Ok(Some(self.rewriter.create(state)))
    }

    pub(super) fn invoke(&mut self) -> Parsed<OpState> {
        let (mut site, context) = (self.call_head()?, self.context);
        self.call_tail(&mut site)?;
        // Only a function can be invoked, so an intrinsic's declaration must stay.
        if let Callee::Intrinsic(name) = site.callee {
            let symbol = self.outline.symbols.get(&Name::Text(name.bytes(context).into()));
            let symbol = symbol.ok_or_else(|| fault(site.offset, "an intrinsic must be declared to be invoked"))?;
            symbol.is_used.store(true, Ordering::Relaxed);
            site.callee = Callee::Symbol(symbol);
        }
        let (name, operands) = self.callee_operands(&site)?;
        let normal = self.expect_word("to").and_then(|()| self.successor())?;
        let unwind = self.expect_word("unwind").and_then(|()| self.successor())?;
        self.lose_call_attributes(&site);
        Ok(self.state(
            InvokeOp::build(operands, normal, unwind)
                .callee(name)
                .var_callee_type(site.signature.filter(|ty| ty.is_variadic(context)).map(Type::from))
                .calling_convention(site.convention)
                .arg_attrs(self.attribute_list(&site.argument_attributes))
                .res_attrs(self.attribute_list(&[site.result_attributes]))
                .op_bundle_operands(site.bundles)
                .op_bundle_tags(site.bundle_tags)
                .result_type(site.result),
        ))
    }

    fn lose_call_attributes(&mut self, site: &Site<'a>) {
        if !site.attributes.properties.is_empty() || !site.attributes.passthrough.is_empty() {
            self.lose(site.offset, "each attribute of a call that only a function can have, such as `cold`,", b"");
        }
    }

    /// Reads up to the arguments.
    fn call_head(&mut self) -> Parsed<Site<'a>> {
        let (context, flags, convention) = (self.context, self.fast_math_flags(), self.calling_convention()?);
        let extent = self.skip_parameter_attributes()?;
        let space = self.address_space()?.or(self.outline.program_space.get().copied()).filter(|&space| space != 0);
        let pointer_type = space.map_or(self.common.pointer, |space| PointerType::new(context, space).into());
        let written = self.ty()?;
        let signature = written.cast::<FunctionType>(context);
        let returned = signature.map_or(written, |signature| signature.result(context));
        let (result_attributes, offset) = (self.parameter_attributes(extent, returned)?, self.offset());
        let callee = match self.rest() {
            rest if rest.starts_with(b"@llvm.") || rest.starts_with(b"@\"llvm.") => match self.name(b'@')? {
                Name::Text(name) => Callee::Intrinsic(StringAttr::new(context, name)),
                Name::Number(_) => return Err(fault(offset, "expected the name of an intrinsic")),
            },
            [b'@', ..] => Callee::Symbol(self.symbol()?),
            _ if self.eat_word("asm") => Callee::Assembly(self.assembly_head()?),
            _ => Callee::Pointer(self.value(pointer_type)?),
        };
        Ok(Site {
            offset,
            flags,
            convention,
            result: Some(returned).filter(|&ty| ty != self.common.void),
            result_attributes,
            signature,
            pointer_type,
            callee,
            arguments: SmallVec::new(),
            argument_attributes: SmallVec::new(),
            attributes: FunctionAttributes::default(),
            bundles: Vec::new(),
            bundle_tags: None,
        })
    }

    /// Reads the arguments, attributes and bundles.
    fn call_tail(&mut self, site: &mut Site<'a>) -> Parsed<()> {
        let context = self.context;
        self.expect(b'(')?;
        // A `musttail` call writes `...` to pass its own variadic arguments on.
        while self.next_item(site.arguments.is_empty(), b')')? && !self.eat_ellipsis()? {
            if self.eat_word("metadata") {
                site.arguments.push(Argument::Metadata(Item(self.offset())));
                site.argument_attributes.push(None);
                self.skip_item()?;
                continue;
            }
            let ty = self.value_type()?;
            // Unlike a function, a call can hold the alignment of a vector of pointers, which gathers need.
            site.argument_attributes.push(self.next_parameter_attributes(ty.element_or_self(context))?);
            let is_number = matches!(self.peek(), b'0'..=b'9' | b'-' | b't' | b'f');
            let argument = if is_number { self.constant(ty)? } else { Constant::Built(self.value(ty)?) };
            site.arguments.push(Argument::Typed(ty, argument));
        }
        site.attributes = self.function_attributes()?;
        if self.eat(b'[') {
            let mut tags = Vec::new();
            while self.next_item(tags.is_empty(), b']')? {
                tags.push(self.string_attribute()?.into());
                let mut bundle = Vec::new();
                self.expect(b'(')?;
                while self.next_item(bundle.is_empty(), b')')? {
                    bundle.push(self.typed_value()?.1);
                }
                site.bundles.push(bundle);
            }
            site.bundle_tags = (!tags.is_empty()).then(|| ArrayAttr::new(context, tags));
        }
        Ok(())
    }

    fn operands<'s>(&mut self, site: &Site<'a>, arguments: impl Iterator<Item = &'s Argument>) -> Parsed<Vec<Value>> {
        let operand = |argument: &Argument| match argument {
            Argument::Typed(ty, constant) => Ok(self.materialize(*ty, constant.clone())),
            Argument::Metadata(item) => {
                let name =
                    if let Callee::Intrinsic(name) = site.callee { name.bytes(self.context) } else { b"this call" };
                Err(fault(item.0, format_args!("the llvm dialect cannot pass metadata to {}", shown(name))))
            }
        };
        arguments.map(operand).collect()
    }

    /// The callee's name, if the call is direct, and the operands.
    fn callee_operands(&mut self, site: &Site<'a>) -> Parsed<(Option<StringAttr>, Vec<Value>)> {
        let (context, mut operands) = (self.context, self.operands(site, site.arguments.iter())?);
        let types = || operands.iter().map(|operand| operand.ty(self.rewriter));
        let takes_these =
            |ty: FunctionType| !ty.is_variadic(context) && types().eq(ty.parameters(context).iter().copied());
        if site.signature.is_some_and(|ty| !ty.is_variadic(context) && !takes_these(ty)) {
            return Err(fault(site.offset, "the arguments do not suit the type of this call"));
        }
        let suits = |ty: FunctionType| match site.signature {
            Some(written) => written == ty,
            None => takes_these(ty) && ty.returned(context) == site.result,
        };
        let pointer = match site.callee {
            Callee::Symbol(symbol) if symbol.signature.get().is_some_and(|&ty| suits(ty)) => {
                return Ok((Some(symbol.name), operands));
            }
            // The dialect calls an alias, or a function as another type, through its address.
            Callee::Symbol(symbol) => self.materialize(site.pointer_type, Constant::Symbol(symbol.name)),
            Callee::Pointer(pointer) => pointer,
            _ => return Err(fault(site.offset, "the llvm dialect cannot invoke inline assembly")),
        };
        if let Some(name) = site.attributes.needed_by_call {
            return Err(fault(
                site.offset,
                format_args!("the llvm dialect cannot spell `{}` on an indirect call", shown(name.bytes(context))),
            ));
        }
        operands.insert(0, pointer);
        Ok((None, operands))
    }

    fn assembly_head(&mut self) -> Parsed<Assembly> {
        let (has_side_effects, aligns_stack) = (self.eat_word("sideeffect"), self.eat_word("alignstack"));
        let dialect = if self.eat_word("inteldialect") { AsmDialect::Intel } else { AsmDialect::Att };
        if self.at_word("unwind") {
            return Err(self.unspellable(b"unwind"));
        }
        let (code, constraints) = (self.string_attribute()?, self.expect(b',').and_then(|()| self.string_attribute())?);
        Ok(Assembly { has_side_effects, aligns_stack, dialect, code, constraints })
    }

    fn assembly(&mut self, site: &Site<'a>, assembly: &Assembly, tail: TailCallKind) -> Parsed<Op> {
        if site.bundle_tags.is_some() {
            return Err(fault(site.offset, "the llvm dialect has no operand bundles on inline assembly"));
        }
        let (context, operands) = (self.context, self.operands(site, site.arguments.iter())?);
        let element_type = |attributes: &Option<DictionaryAttr>| {
            let ty = attributes.as_ref()?.get(context, "llvm.elementtype")?;
            Some(DictionaryAttr::new(context, [NamedAttribute::new(StringAttr::new(context, "elementtype"), ty)]))
        };
        let element_types: Vec<_> = site.argument_attributes.iter().map(element_type).collect();
        self.lose_call_attributes(site);
        let op = InlineAsmOp::build(operands, assembly.code, assembly.constraints)
            .has_side_effects(assembly.has_side_effects)
            .is_align_stack(assembly.aligns_stack)
            .tail_call_kind(tail)
            .asm_dialect(assembly.dialect)
            .operand_attrs(self.attribute_list(&element_types))
            .res_type(site.result);
        Ok(self.rewriter.create(op).into())
    }

    fn intrinsic(&mut self, mut site: Site<'a>, name: StringAttr) -> Parsed<Op> {
        let stem = intrinsic_stem(name.bytes(self.context));
        if stem.starts_with(b"lifetime.") && site.arguments.len() == 2 {
            // Before LLVM 22 these took a size.
            site.arguments.remove(0);
            site.argument_attributes.remove(0);
        }
        let has_attributes = site.argument_attributes.iter().any(Option::is_some);
        let op_cannot_hold_it = match stem {
            b"assume" => {
                let [condition] = self.operands(&site, site.arguments.iter())?[..] else {
                    return Err(fault(site.offset, "`llvm.assume` takes one argument"));
                };
                let op = AssumeOp::build(condition).op_bundle_operands(site.bundles).op_bundle_tags(site.bundle_tags);
                return Ok(self.rewriter.create(op).into());
            }
            b"coro.end" => site.result.is_none(),
            // Without their `align`, these would assume more than the text does.
            _ if has_attributes
                && ["vp.", "experimental.vp.", "matrix."].iter().any(|it| stem.starts_with(it.as_bytes())) =>
            {
                true
            }
            _ => site.bundle_tags.is_some(),
        };
        if let Some((intrinsic, op_name)) = INTRINSICS.get(stem).filter(|_| !op_cannot_hold_it) {
            return self.intrinsic_op(&site, intrinsic, OpKind::named(self.context, op_name));
        }
        let op = CallIntrinsicOp::build(name, self.operands(&site, site.arguments.iter())?)
            .fastmath_flags(site.flags)
            .arg_attrs(self.attribute_list(&site.argument_attributes))
            .res_attrs(self.attribute_list(&[site.result_attributes]))
            .op_bundle_operands(site.bundles)
            .op_bundle_tags(site.bundle_tags)
            .result_type(site.result);
        Ok(self.rewriter.create(op).into())
    }

    fn intrinsic_op(&mut self, site: &Site<'a>, intrinsic: &Intrinsic, kind: OpKind) -> Parsed<Op> {
        let (context, family) = (self.context, intrinsic.family);
        let is_operand = |index: &usize| family.extras.iter().all(|(position, _)| position != index);
        let positions = || (0..site.arguments.len()).filter(is_operand);
        let operands = self.operands(site, positions().map(|index| &site.arguments[index]))?;
        let mut state = OpState::new(context, kind).operands(operands).result_types(site.result);
        for &(position, extra) in family.extras {
            let property = site.arguments.get(position).map(|argument| self.intrinsic_property(extra, argument));
            let wrong = || {
                fault(
                    site.offset,
                    format_args!("argument {} of this intrinsic is not a constant that it takes", position + 1),
                )
            };
            let (name, value) = property.transpose()?.flatten().ok_or_else(wrong)?;
            state = state.attribute(context, name, value);
        }
        if let Some(position) = family.aligned {
            let alignment =
                site.argument_attributes.get(position).and_then(|all| all.as_ref()?.get(context, "llvm.align"));
            let alignment = alignment.and_then(|bytes| bytes.cast::<IntegerAttr>(context)?.value(context).to_u64());
            state =
                state.attribute(context, "alignment", self.i32_attribute(alignment.unwrap_or(1).min(1 << 30) as u32));
        } else if intrinsic.op.starts_with("mem") || intrinsic.op.starts_with("masked.") {
            let attributes: Vec<_> = positions().map(|index| site.argument_attributes[index]).collect();
            if let Some(attributes) = self.attribute_list(&attributes) {
                state = state.attribute(context, "arg_attrs", attributes);
            }
        } else if site.result_attributes.is_some() || site.argument_attributes.iter().any(Option::is_some) {
            self.lose(site.offset, "each parameter attribute that an intrinsic's op has no place for", b"");
        }
        let op = self.rewriter.create(state);
        if !site.flags.is_empty() && op.attribute(self.rewriter, "fastmathFlags").is_some() {
            self.rewriter.set_attribute(op, "fastmathFlags", FastMathFlags::encode(site.flags, context));
        }
        Ok(op)
    }

    fn intrinsic_property(&mut self, extra: Extra, argument: &Argument) -> Parsed<Option<(&'static str, Attribute)>> {
        let context = self.context;
        let mode = |item: Item, prefix: &str| ascii(self.item_string(item)?.bytes(context)).strip_prefix(prefix);
        Ok(match (extra, argument) {
            (Extra::Immediate(name), Argument::Typed(ty, number @ Constant::Number(_))) => {
                number.to_attribute(context, *ty).map(|value| (name, value))
            }
            (Extra::Rounding, &Argument::Metadata(item)) => mode(item, "round.")
                .and_then(RoundingMode::from_keyword)
                .map(|mode| ("roundingmode", RoundingMode::encode(mode, context))),
            (Extra::Exceptions, &Argument::Metadata(item)) => mode(item, "fpexcept.")
                .and_then(FpExceptionBehavior::from_keyword)
                .map(|mode| ("fpExceptionBehavior", FpExceptionBehavior::encode(mode, context))),
            (Extra::Scope, &Argument::Metadata(item)) => {
                let scopes = self.scanner_at(item.0);
                let scopes = self.node_at(scopes).and_then(|list| self.alias_scopes(list))?;
                scopes.and_then(|scopes| Some(("scope", *scopes.cast::<ArrayAttr>(context)?.items(context).first()?)))
            }
            _ => None,
        })
    }
}
