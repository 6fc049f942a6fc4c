//! Calls: of functions, of intrinsics and of inline assembly.

use smallvec::SmallVec;
use stratir::builtin::{ArrayAttr, DictionaryAttr, IntegerAttr, StringAttr, TypeAttr};
use stratir::define::PropertyKind;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{
    self, AsmDialect, CallIntrinsicOp, CallOp, FastMathFlags, FpExceptionBehavior, InlineAsmOp, InvokeOp, PointerType,
    RoundingMode, TailCallKind, VoidType,
};

use super::attributes::Parameter;
use super::body::{Target, Typed};
use super::instructions::{Aliasing, Bytes, Weights, aliasing, float_flags};
use super::types::{member_count, member_type};
use super::writer::{Emit, Hole, Writer, global, push_name, when};
use crate::intrinsics::{Extra, Intrinsic, Overload, fixed_argument_count};
use crate::kept;

/// What `call` and `invoke` share.
struct Site<'a> {
    op: Op,
    callee: Option<StringAttr>,
    variadic_type: Option<Type>,
    operands: Values<'a>,
    argument_attributes: Option<ArrayAttr>,
    result_attributes: Option<ArrayAttr>,
}

macro_rules! site {
    ($op:ident, $ir:ident) => {
        Site {
            op: $op.into(),
            callee: $op.callee($ir),
            variadic_type: $op.var_callee_type($ir),
            operands: $op.callee_operands($ir),
            argument_attributes: $op.arg_attrs($ir),
            result_attributes: $op.res_attrs($ir),
        }
    };
}

/// An argument of an intrinsic.
#[derive(Clone, Copy)]
enum Argument {
    Value(Value),
    Immediate(Attribute, Type),
    Poison(Type),
    /// A string of metadata, in two parts.
    Text(&'static str, &'static str),
    Scope(Attribute),
    /// Any other metadata.
    Plain(Attribute),
}

impl Argument {
    /// Absent for metadata.
    fn ty(self, ir: &Ir) -> Option<Type> {
        match self {
            Self::Value(value) => Some(value.ty(ir)),
            Self::Immediate(_, ty) | Self::Poison(ty) => Some(ty),
            Self::Text(..) | Self::Scope(_) | Self::Plain(_) => None,
        }
    }

    fn of(extra: Extra, op: Op, ir: &Ir) -> Option<Self> {
        Some(match extra {
            Extra::Immediate(name) => {
                op.attribute(ir, name).and_then(|value| Some(Self::Immediate(value, value.ty(ir)?)))?
            }
            Extra::Rounding => {
                Self::Text("round.", RoundingMode::decode(op.attribute(ir, "roundingmode")?, ir).keyword())
            }
            Extra::Exceptions => Self::Text(
                "fpexcept.",
                FpExceptionBehavior::decode(op.attribute(ir, "fpExceptionBehavior")?, ir).keyword(),
            ),
            Extra::Scope => Self::Scope(ArrayAttr::new(ir, [op.attribute(ir, "scope")?]).into()),
        })
    }
}

/// `llvm.intr.coro.end` has a result, but LLVM 22's intrinsic has none.
fn result_type(op: Op, ir: &Ir) -> Type {
    op.results(ir)
        .next()
        .filter(|_| !op.is::<llvm::CoroEndOp>(ir))
        .map_or_else(|| VoidType::new(ir).into(), |result| result.ty(ir))
}

impl Emit for TailCallKind {
    fn emit(self, writer: &mut Writer<'_>) {
        emit!(writer, when(self != Self::None, (self.keyword(), " ")));
    }
}

impl Writer<'_> {
    pub(super) fn call(&mut self, op: CallOp) {
        let (ir, tail) = (self.ir, op.tail_call_kind(self.ir));
        let flags = op.result(ir).and_then(|result| float_flags(op.fastmath_flags(ir), result.ty(ir), ir));
        emit!(self, tail, "call", flags, op.calling_convention(ir));
        self.site(site!(op, ir));
        // That is how LLVM spells passing on the caller's own variadic arguments.
        if tail == TailCallKind::MustTail && self.body.is_variadic {
            emit!(self, when(!self.text.ends_with('('), ", "), "...");
        }
        emit!(self, ")", when(op.convergent(ir), " convergent"), when(op.no_unwind(ir), " nounwind"));
        emit!(self, when(op.will_return(ir), " willreturn"), when(op.no_inline(ir), " noinline"));
        emit!(self, when(op.always_inline(ir), " alwaysinline"), when(op.inline_hint(ir), " inlinehint"));
        emit!(self, op.memory_effects(ir));
        self.call_attributes(op.into(), None);
        self.bundles(op.op_bundle_tags(ir), || op.op_bundle_operands(ir));
        emit!(self, aliasing!(op, ir));
    }

    pub(super) fn invoke(&mut self, op: InvokeOp) {
        let ir = self.ir;
        emit!(self, "invoke", op.calling_convention(ir));
        self.site(site!(op, ir));
        emit!(self, ")");
        self.call_attributes(op.into(), None);
        self.bundles(op.op_bundle_tags(ir), || op.op_bundle_operands(ir));
        emit!(self, " to ", Target(op.into(), 0), " unwind ", Target(op.into(), 1), op.branch_weights(ir).map(Weights));
    }

    /// Writes from the result's attributes to the last argument.
    fn site(&mut self, mut site: Site<'_>) {
        let ir = self.ir;
        let pointer = if site.callee.is_none() { site.operands.next() } else { None };
        let space = pointer.and_then(|pointer| pointer.ty(ir).cast::<PointerType>(ir)).map(|ty| ty.address_space(ir));
        emit!(self, Parameter(site.result_attributes, 0));
        emit!(self, space.filter(|&space| space != self.shared.program_space).map(|space| (" addrspace(", space, ")")));
        let ty = site.variadic_type.unwrap_or_else(|| result_type(site.op, ir));
        emit!(self, " ", ty, " ", site.callee.map(global), pointer, "(");
        self.arguments(site.operands, site.argument_attributes);
        self.body.needs_location = site.callee.is_some_and(|callee| self.shared.described.contains(&callee));
    }

    fn arguments(&mut self, values: Values<'_>, attributes: Option<ArrayAttr>) {
        self.list(values.enumerate(), |this, (index, value)| {
            emit!(this, value.ty(this.ir), Parameter(attributes, index), " ", value);
        });
    }

    fn bundles<'v>(&mut self, tags: Option<ArrayAttr>, operands: impl FnOnce() -> Vec<Values<'v>>) {
        let ir = self.ir;
        let Some(tags) = tags.map(|tags| tags.items(ir)).filter(|tags| !tags.is_empty()) else { return };
        emit!(self, " [ ");
        self.list(tags.iter().zip(operands()), |this, (tag, values)| {
            emit!(this, tag.cast::<StringAttr>(ir), "(");
            this.list(values, |this, value| emit!(this, Typed(value)));
            emit!(this, ")");
        });
        emit!(self, " ]");
    }

    pub(super) fn inline_asm(&mut self, op: InlineAsmOp) {
        let ir = self.ir;
        emit!(self, op.tail_call_kind(ir), "call ", result_type(op.into(), ir), " asm ");
        emit!(self, when(op.has_side_effects(ir), "sideeffect "), when(op.is_align_stack(ir), "alignstack "));
        emit!(self, when(op.asm_dialect(ir) == Some(AsmDialect::Intel), "inteldialect "));
        emit!(self, op.asm_string(ir), ", ", op.constraints(ir), "(");
        let attributes = op.operand_attrs(ir).map_or(&[][..], |list| list.items(ir));
        self.list(op.args(ir).enumerate(), |this, (index, value)| {
            let entry =
                attributes.get(index).and_then(|entry| entry.cast::<DictionaryAttr>(ir)?.get(ir, "elementtype"));
            let element = entry.and_then(|ty| ty.cast::<TypeAttr>(ir)).map(|ty| (" elementtype(", ty.value(ir), ")"));
            emit!(this, value.ty(ir), element, " ", value);
        });
        emit!(self, ")");
        self.call_attributes(op.into(), when(self.body.is_convergent, "convergent"));
    }

    /// Its name may lack the overloaded types, which LLVM's parser then adds.
    pub(super) fn named_intrinsic(&mut self, op: CallIntrinsicOp) {
        let (ir, name, ty) = (self.ir, op.intrin(self.ir), result_type(op.into(), self.ir));
        let mut arguments: Vec<_> = op.args(ir).map(Argument::Value).collect();
        for (position, metadata) in self.pairs::<IntegerAttr>(op.into(), kept::METADATA_ARGUMENTS) {
            match position.value(ir).to_u64().filter(|&position| position <= arguments.len() as u64) {
                Some(position) => arguments.insert(position as usize, Argument::Plain(metadata)),
                None => self.refuse(format_args!("its `{}` must list positions in order", kept::METADATA_ARGUMENTS)),
            }
        }
        let fixed = fixed_argument_count(name.as_str(ir));
        let parameters = self.capture(|this| {
            let named = &arguments[..fixed.unwrap_or(usize::MAX).min(arguments.len())];
            this.list(named.iter().copied(), Self::argument_type);
            emit!(this, fixed.map(|_| if named.is_empty() { "..." } else { ", ..." }));
        });
        if !self.has_symbol(name) {
            let declaration =
                self.capture(|this| emit!(this, "declare ", ty, " ", global(name), "(", &*parameters, ")\n"));
            if self.declared.insert(declaration.clone()) {
                self.declarations.push((String::from_utf8_lossy(name.bytes(ir)).into(), declaration));
            }
        }
        emit!(self, "call", float_flags(op.fastmath_flags(ir), ty, ir), Parameter(op.res_attrs(ir), 0), " ", ty);
        emit!(self, fixed.map(|_| (" (", &*parameters, ")")), " ", global(name), "(");
        let mut operands = 0..;
        self.list(arguments, |this, argument| {
            this.argument_type(argument);
            let operand = argument.ty(ir).and_then(|_| operands.next());
            emit!(this, operand.map(|index| Parameter(op.arg_attrs(ir), index)), " ");
            this.argument_value(argument);
        });
        emit!(self, ")");
        self.call_attributes(op.into(), None);
        self.bundles(op.op_bundle_tags(ir), || op.op_bundle_operands(ir));
    }

    pub(super) fn intrinsic(&mut self, op: Op, intrinsic: Intrinsic) {
        let (ir, family, ty) = (self.ir, intrinsic.family, result_type(op, self.ir));
        let assume = op.cast::<llvm::AssumeOp>(ir);
        let operands = op.operands(ir).take(if assume.is_some() { 1 } else { usize::MAX });
        let mut arguments: SmallVec<[_; 6]> = operands.map(Argument::Value).collect();
        for &(position, extra) in family.extras {
            let Some(argument) = Argument::of(extra, op, ir) else { return self.refuse("it lacks a property") };
            arguments.insert(position, argument);
        }
        if family.aligned == Some(0) && arguments.len() == 2 {
            arguments.push(Argument::Poison(ty));
        }
        let name = self.declare(intrinsic, ty, &arguments);
        let list = |name| op.attribute_as::<ArrayAttr>(ir, name);
        let flags =
            op.attribute(ir, "fastmathFlags").and_then(|flags| float_flags(FastMathFlags::decode(flags, ir), ty, ir));
        let alignment =
            op.attribute(ir, "alignment").filter(|_| family.aligned.is_some()).map(|value| u32::decode(value, ir));
        emit!(self, "call", flags, Parameter(list("res_attrs"), 0), " ", ty, " ");
        push_name(&mut self.text, "@", name.as_bytes());
        emit!(self, "(");
        let attributes = list("arg_attrs");
        self.list(arguments.into_iter().enumerate(), |this, (index, argument)| {
            let alignment = alignment.filter(|&bytes| bytes != 0 && family.aligned == Some(index));
            this.argument_type(argument);
            emit!(this, Parameter(attributes, index), alignment.map(|bytes| (" align ", Bytes(bytes.into()))), " ");
            this.argument_value(argument);
        });
        emit!(self, ")");
        self.call_attributes(op, when(intrinsic.name.starts_with("experimental.constrained."), "strictfp"));
        if let Some(assume) = assume {
            self.bundles(assume.op_bundle_tags(ir), || assume.op_bundle_operands(ir));
        } else if op.cast::<llvm::MaskedLoadOp>(ir).is_some_and(|load| load.nontemporal(ir)) {
            emit!(self, ", !nontemporal !{i32 1}");
        } else if intrinsic.name.starts_with("mem") {
            emit!(self, Aliasing(["tbaa", "alias_scopes", "noalias_scopes", "access_groups"].map(list)));
        }
    }

    fn argument_value(&mut self, argument: Argument) {
        match argument {
            Argument::Value(value) => emit!(self, value),
            Argument::Immediate(value, ty) => {
                let constant = self.constant_of(value, ty);
                self.constant(&constant);
            }
            Argument::Poison(_) => emit!(self, "poison"),
            Argument::Text(prefix, text) => emit!(self, "!\"", prefix, text, "\""),
            Argument::Scope(list) => emit!(self, Hole::Node(list)),
            Argument::Plain(metadata) => self.metadata_operand(metadata),
        }
    }

    fn argument_type(&mut self, argument: Argument) {
        match argument.ty(self.ir) {
            Some(ty) => emit!(self, ty),
            None => emit!(self, "metadata"),
        }
    }

    /// Returns the intrinsic's full name, and declares it unless the module does.
    fn declare(&mut self, intrinsic: Intrinsic, result: Type, arguments: &[Argument]) -> String {
        let ir = self.ir;
        let name = self.capture(|this| {
            emit!(this, "llvm.", intrinsic.name);
            for &overload in intrinsic.family.overloads {
                let ty = match overload {
                    Overload::Result => Some(result),
                    Overload::Field(index) => member_count(result, ir)
                        .filter(|&count| count > index as u64)
                        .map(|_| member_type(result, index as u64, ir)),
                    Overload::Argument(index) => arguments.get(index).and_then(|argument| argument.ty(ir)),
                };
                emit!(this, ".");
                match ty {
                    Some(ty) => this.mangle(ty),
                    None => this.refuse("its result must be a struct of two fields"),
                }
            }
        });
        if !self.declared.contains(&name) && !self.has_symbol(StringAttr::new(ir, &name)) {
            let declaration = self.capture(|this| {
                emit!(this, "declare ", result, " ");
                push_name(&mut this.text, "@", name.as_bytes());
                emit!(this, "(");
                this.list(arguments.iter().copied(), Self::argument_type);
                emit!(this, ")\n");
            });
            self.declared.insert(name.clone());
            self.declarations.push((name.clone(), declaration));
        }
        name
    }
}
