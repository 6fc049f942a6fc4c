//! Calls of intrinsics.

use std::sync::LazyLock;

use hashbrown::HashMap;
use stratir::builtin::{ArrayAttr, IntegerAttr, StringAttr};
use stratir::define::{Enumeration, PropertyKind};
use stratir::{Attribute, Op, OpKind, OpState};
use stratir_dialect_llvm::llvm::*;

use super::attributes::{FunctionAttributes, entry_parts};
use super::body::Body;
use super::calls::{Argument, Site};
use super::constants::Constant;
use super::metadata::{Item, Plain, set_list};
use super::old_intrinsics::{is_old_lifetime, new_name};
use super::scanner::{Name, Parsed, ascii, fault, shown};
use super::traps::trap_function;
use crate::intrinsics::{self, Extra, Intrinsic, OP_PREFIX};
use crate::kept;

/// The attributes that only promise something of a call. LLVM knows them of an intrinsic without being told.
const PROMISES: &str = "nounwind willreturn memory nocallback nofree nosync speculatable mustprogress norecurse \
    nocreateundeforpoison nodivergencesource noreturn cold hot minsize optsize uwtable inlinehint alwaysinline noinline";

/// Each intrinsic that has an op, and that op's name, by the function's name.
static INTRINSICS: LazyLock<HashMap<&[u8], (Intrinsic, String)>> =
    LazyLock::new(|| intrinsics::all().map(|it| (it.name.as_bytes(), (it, format!("{OP_PREFIX}{}", it.op)))).collect());

/// What follows `llvm.` in a name, without the types at its end.
fn intrinsic_stem(name: &[u8]) -> &[u8] {
    let starts_type = |rest: &[u8]| match rest {
        [b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..] | [b's', b'_', ..] | [b's', b'l', b'_', ..] => true,
        _ => [&b"nxv"[..], b"bf16", b"ppcf128", b"x86amx"].iter().any(|prefix| rest.starts_with(prefix)),
    };
    &name[..memchr::memchr_iter(b'.', name).find(|&dot| starts_type(&name[dot + 1..])).unwrap_or(name.len())]
}

impl<'a> Body<'_, '_, 'a> {
    pub(super) fn intrinsic(&mut self, mut site: Site<'a>, name: StringAttr) -> Parsed<Op> {
        let written = &name.bytes(self.context)["llvm.".len()..];
        let renamed = new_name(written);
        let stem = intrinsic_stem(renamed.as_deref().unwrap_or(written));
        let is_old_marker = is_old_lifetime(stem, &site);
        self.upgrade_arguments(stem, &mut site);
        let has_attributes = site.argument_attributes.iter().any(Option::is_some);
        let op_cannot_hold_it = match stem {
            b"coro.end" => site.result.is_none() || site.arguments.len() != 3,
            // Without their `align`, these would assume more than the text does.
            _ if has_attributes
                && ["vp.", "experimental.vp.", "matrix."].iter().any(|it| stem.starts_with(it.as_bytes())) =>
            {
                true
            }
            _ => site.bundle_tags.is_some(),
        };
        let mut attributes = self.without_promises(&site.attributes);
        let op = if stem == b"assume" {
            self.assume(site)?
        } else if let Some((intrinsic, op_name)) = INTRINSICS.get(stem).filter(|_| !op_cannot_hold_it) {
            self.intrinsic_op(&site, intrinsic, OpKind::named(self.context, op_name))?
        } else {
            // The declaration goes, and LLVM cannot bring back the attributes of an intrinsic that it does not know.
            let symbol = self.outline.symbols.get(&Name::Text(name.bytes(self.context).into()));
            let declared = symbol.and_then(|symbol| symbol.attributes.get());
            let mut declared = declared.map_or(Vec::new(), |declared| self.without_promises(declared));
            declared.retain(|entry| !attributes.contains(entry));
            attributes.append(&mut declared);
            self.named_intrinsic(site, name)?
        };
        if is_old_marker {
            self.old_lifetimes.push(op);
        }
        if stem.ends_with(b"trap") && trap_function(self.context, &attributes).is_some() {
            self.has_trap_functions = true;
        }
        set_list(self.rewriter, op, kept::CALL_ATTRIBUTES, attributes);
        Ok(op)
    }

    fn without_promises(&self, attributes: &FunctionAttributes) -> Vec<Attribute> {
        let is_promise = |name: &[u8]| PROMISES.split_ascii_whitespace().any(|promise| promise.as_bytes() == name);
        let matters = |&entry: &Attribute| entry_parts(self.context, entry).is_some_and(|(name, _)| !is_promise(name));
        attributes.entries().filter(matters).collect()
    }

    fn assume(&mut self, site: Site<'a>) -> Parsed<Op> {
        let [condition] = self.operands(site.arguments.iter())?[..] else {
            return Err(fault(site.offset, "`llvm.assume` takes one argument"));
        };
        let op = AssumeOp::build(condition).op_bundle_operands(site.bundles).op_bundle_tags(site.bundle_tags);
        Ok(self.rewriter.create(op).into())
    }

    fn named_intrinsic(&mut self, site: Site<'a>, name: StringAttr) -> Parsed<Op> {
        let (context, mut values, mut attributes, mut metadata) = (self.context, Vec::new(), Vec::new(), Vec::new());
        for (position, (argument, &own)) in (0..).zip(site.arguments.iter().zip(&site.argument_attributes)) {
            let &Argument::Metadata(item) = argument else {
                values.push(argument);
                attributes.push(own);
                continue;
            };
            let Plain::Kept { attribute, .. } = self.plain_item(item)? else {
                let name = shown(name.bytes(context));
                return Err(fault(item.0, format_args!("the llvm dialect cannot pass this metadata to {name}")));
            };
            metadata.push(ArrayAttr::new(context, [u64::encode(position, context), attribute]).into());
        }
        let op = CallIntrinsicOp::build(name, self.operands(values.into_iter())?)
            .fastmath_flags(site.flags)
            .arg_attrs(self.attribute_list(&attributes))
            .res_attrs(self.attribute_list(&[site.result_attributes]))
            .op_bundle_operands(site.bundles)
            .op_bundle_tags(site.bundle_tags)
            .result_type(site.result);
        let op = self.rewriter.create(op);
        set_list(self.rewriter, op, kept::METADATA_ARGUMENTS, metadata);
        Ok(op.into())
    }

    fn intrinsic_op(&mut self, site: &Site<'a>, intrinsic: &Intrinsic, kind: OpKind) -> Parsed<Op> {
        let (context, family) = (self.context, intrinsic.family);
        let is_operand = |index: &usize| family.extras.iter().all(|(position, _)| position != index);
        let positions = || (0..site.arguments.len()).filter(is_operand);
        let operands = self.operands(positions().map(|index| &site.arguments[index]))?;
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
