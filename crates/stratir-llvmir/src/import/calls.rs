//! Calls of functions and of inline assembly, and what those of intrinsics share with them.

use std::sync::atomic::Ordering;

use smallvec::SmallVec;
use stratir::builtin::{ArrayAttr, DictionaryAttr, StringAttr};
use stratir::{Op, OpState, Type, Value};
use stratir_dialect_llvm::llvm::*;

use super::attributes::FunctionAttributes;
use super::body::Body;
use super::constants::Constant;
use super::metadata::{Item, dictionary, set_list};
use super::outline::Symbol;
use super::scanner::{Name, Parsed, fault, shown};
use crate::{intrinsics, kept};

/// The properties of a function that `llvm.call` has too.
const CALL_PROPERTIES: [&str; 7] =
    ["no_unwind", "will_return", "memory_effects", "convergent", "no_inline", "always_inline", "inline_hint"];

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
pub(super) enum Argument {
    Typed(Type, Constant),
    Metadata(Item),
}

/// What `call` and `invoke` share.
pub(super) struct Site<'a> {
    pub(super) offset: usize,
    pub(super) flags: FastMathFlags,
    convention: CallingConvention,
    pub(super) result: Option<Type>,
    pub(super) result_attributes: Option<DictionaryAttr>,
    /// Set if it is written in full.
    signature: Option<FunctionType>,
    pointer_type: Type,
    callee: Callee<'a>,
    pub(super) arguments: SmallVec<[Argument; 6]>,
    pub(super) argument_attributes: SmallVec<[Option<DictionaryAttr>; 6]>,
    pub(super) attributes: FunctionAttributes,
    pub(super) bundles: Vec<Vec<Value>>,
    pub(super) bundle_tags: Option<ArrayAttr>,
}

impl Site<'_> {
    pub(super) fn push_argument(&mut self, argument: Argument) {
        self.arguments.push(argument);
        self.argument_attributes.push(None);
    }

    pub(super) fn remove_argument(&mut self, position: usize) -> Argument {
        self.argument_attributes.remove(position);
        self.arguments.remove(position)
    }
}

impl<'a> Body<'_, '_, 'a> {
    pub(super) fn call(&mut self, tail: TailCallKind) -> Parsed<Option<Op>> {
        let (mut site, context) = (self.call_head()?, self.context);
        if let Callee::Intrinsic(name) = site.callee
            && let Some(kind) = name.bytes(context).strip_prefix(b"llvm.dbg.")
            && matches!(kind, b"declare" | b"value" | b"label" | b"assign" | b"addr" | b"declare_value")
        {
            return self.debug_call(kind).map(|()| None);
        }
        self.call_tail(&mut site)?;
        if let Callee::Intrinsic(name) = site.callee {
            // Only the call of a function can say these.
            let has_unknown_type = site.signature.is_some_and(|ty| ty.is_variadic(context))
                && intrinsics::fixed_argument_count(name.as_str(context)).is_none();
            let has_own_convention =
                site.convention != CallingConvention::C && intrinsics::takes_convention(name.as_str(context));
            if !has_unknown_type && !has_own_convention && tail != TailCallKind::MustTail {
                return self.intrinsic(site, name).map(Some);
            }
            site.callee = self.declared_intrinsic(site.offset, name)?;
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
        for property in site.attributes.properties.extract_if(.., |property| CALL_PROPERTIES.contains(&property.name)) {
            state = state.attribute(context, property.name, property.value);
        }
        Ok(Some(self.rewriter.create(self.with_attributes(state, &site.attributes))))
    }

    pub(super) fn invoke(&mut self) -> Parsed<OpState> {
        let (mut site, context) = (self.call_head()?, self.context);
        self.call_tail(&mut site)?;
        if let Callee::Intrinsic(name) = site.callee {
            site.callee = self.declared_intrinsic(site.offset, name)?;
        }
        let (name, operands) = self.callee_operands(&site)?;
        let normal = self.expect_word("to").and_then(|()| self.successor())?;
        let unwind = self.expect_word("unwind").and_then(|()| self.successor())?;
        let state = self.state(
            InvokeOp::build(operands, normal, unwind)
                .callee(name)
                .var_callee_type(site.signature.filter(|ty| ty.is_variadic(context)).map(Type::from))
                .calling_convention(site.convention)
                .arg_attrs(self.attribute_list(&site.argument_attributes))
                .res_attrs(self.attribute_list(&[site.result_attributes]))
                .op_bundle_operands(site.bundles)
                .op_bundle_tags(site.bundle_tags)
                .result_type(site.result),
        );
        Ok(self.with_attributes(state, &site.attributes))
    }

    /// An intrinsic as an ordinary function, whose declaration then stays.
    fn declared_intrinsic(&self, offset: usize, name: StringAttr) -> Parsed<Callee<'a>> {
        let symbol = self.outline.symbols.get(&Name::Text(name.bytes(self.context).into()));
        let symbol = symbol.ok_or_else(|| fault(offset, "an intrinsic must be declared to be called in this way"))?;
        symbol.is_used.store(true, Ordering::Relaxed);
        Ok(Callee::Symbol(symbol))
    }

    fn with_attributes(&self, state: OpState, attributes: &FunctionAttributes) -> OpState {
        if attributes.entries().next().is_none() {
            return state;
        }
        state.attribute(self.context, kept::CALL_ATTRIBUTES, ArrayAttr::new(self.context, attributes.entries()))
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
            _ if let Some(symbol) = self.eat_bitcast_symbol(pointer_type) => Callee::Symbol(symbol),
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
                site.push_argument(Argument::Metadata(Item(self.offset())));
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

    pub(super) fn operands<'s>(&mut self, arguments: impl Iterator<Item = &'s Argument>) -> Parsed<Vec<Value>> {
        let operand = |argument: &Argument| match argument {
            Argument::Typed(ty, constant) => Ok(self.materialize(*ty, constant.clone())),
            Argument::Metadata(item) => Err(fault(item.0, "the llvm dialect cannot pass metadata in this call")),
        };
        arguments.map(operand).collect()
    }

    /// The callee's name, if the call is direct, and the operands.
    fn callee_operands(&mut self, site: &Site<'a>) -> Parsed<(Option<StringAttr>, Vec<Value>)> {
        let (context, mut operands) = (self.context, self.operands(site.arguments.iter())?);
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
                let declared = symbol.attributes.get().and_then(|all| all.needed_by_call);
                if let Some(name) = site.attributes.needed_by_call.filter(|&name| declared != Some(name)) {
                    let name = shown(name.bytes(context));
                    let problem =
                        format_args!("the llvm dialect cannot spell `{name}` on a call whose callee lacks it");
                    return Err(fault(site.offset, problem));
                }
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
        let (context, operands) = (self.context, self.operands(site.arguments.iter())?);
        let element_type = |attributes: &Option<DictionaryAttr>| {
            let ty = attributes.as_ref()?.get(context, "llvm.elementtype")?;
            Some(dictionary(context, [("elementtype", ty)]))
        };
        let element_types: Vec<_> = site.argument_attributes.iter().map(element_type).collect();
        let op = InlineAsmOp::build(operands, assembly.code, assembly.constraints)
            .has_side_effects(assembly.has_side_effects)
            .is_align_stack(assembly.aligns_stack)
            .tail_call_kind(tail)
            .asm_dialect(assembly.dialect)
            .operand_attrs(self.attribute_list(&element_types))
            .res_type(site.result);
        let op = self.rewriter.create(op);
        set_list(self.rewriter, op, kept::CALL_ATTRIBUTES, site.attributes.entries().collect());
        Ok(op.into())
    }
}
