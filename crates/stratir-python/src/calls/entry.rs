//! The function that Python will call.

use stratir::builtin::{ArrayAttr, DictionaryAttr, MemRefType, ModuleOp, NamedAttribute, StringAttr, UnitAttr};
use stratir::interfaces::{AnyView, EffectKind};
use stratir::prelude::*;
use stratir::{Visibility, did_you_mean};
use stratir_dialects::{func, memref};

const USUAL_NAME: &str = "main";

/// Finds it, readies it for the passes, and gives its name.
pub(super) fn prepare(ir: &mut Ir, module: ModuleOp, wanted: Option<&str>) -> Result<String> {
    let (entry, name) = find(ir, module, wanted)?;
    let rewriter = &mut Rewriter::new(ir);
    // No pass removes a public function.
    rewriter.remove_attribute(entry, "sym_visibility");
    mark_read_only_memrefs(rewriter, entry);
    Ok(name)
}

fn find(ir: &Ir, module: ModuleOp, wanted: Option<&str>) -> Result<(AnyFunction, String)> {
    let defined = |op: Op| {
        let function = op.interface::<AnyFunction>(ir).filter(|function| !function.body(ir).is_empty(ir))?;
        Some((function, op.symbol_name(ir)?.as_str(ir)))
    };
    let functions: Vec<_> = module.body(ir).ops(ir).filter_map(defined).collect();
    let public: Vec<_> = functions.iter().filter(|(op, _)| op.symbol_visibility(ir) == Visibility::Public).collect();
    let name = match (wanted, &public[..]) {
        (Some(name), _) => name,
        (None, [(_, only)]) => only,
        (None, _) => USUAL_NAME,
    };
    let found = functions.iter().find(|function| function.1 == name);
    found.map(|&(function, name)| (function, name.into())).ok_or_else(|| {
        let hint = match wanted {
            None if !functions.is_empty() => "; name one with `entry=`".into(),
            _ => did_you_mean(name, functions.iter().map(|function| function.1)),
        };
        module.error(ir, format_args!("defines no function `{name}`{hint}"))
    })
}

/// A call copies each memref that has no such mark, so as to change no input.
fn mark_read_only_memrefs(rewriter: &mut Rewriter<'_>, function: AnyFunction) {
    let ir: &Ir = rewriter;
    let arguments = function.body(ir).entry(ir).expect("it is defined").arguments(ir);
    let are_marked: Vec<_> = arguments.map(|each| each.ty(ir).is::<MemRefType>(ir) && is_only_read(ir, each)).collect();
    if !are_marked.contains(&true) {
        return;
    }
    let read_only = NamedAttribute::new(StringAttr::new(ir, "llvm.readonly"), UnitAttr::new(ir));
    let attributes = are_marked.into_iter().enumerate().map(|(index, is_marked)| {
        let own = function.argument_attributes(ir, index).map_or(&[][..], |own| own.entries(ir));
        let mark = (is_marked && !own.contains(&read_only)).then_some(read_only);
        Attribute::from(DictionaryAttr::new(ir, own.iter().copied().chain(mark)))
    });
    let attributes = ArrayAttr::new(ir, attributes.collect::<Vec<_>>());
    rewriter.set_attribute(function, "arg_attrs", attributes);
}

fn is_only_read(ir: &Ir, buffer: Value) -> bool {
    let mut views = vec![buffer];
    while let Some(view) = views.pop() {
        for user in view.users(ir) {
            if let Some(viewing) = user.interface::<AnyView>(ir).filter(|_| user.is_effect_free(ir)) {
                views.extend(user.results(ir).filter(|&result| viewing.view_source(ir, result) == Some(view)));
            } else if !user.is::<memref::DimOp>(ir) && !user.is::<func::ReturnOp>(ir) && !just_reads(ir, user, view) {
                return false;
            }
        }
    }
    true
}

/// Whether an op reads the buffer, and neither writes it nor gives another way to reach it.
fn just_reads(ir: &Ir, op: Op, buffer: Value) -> bool {
    let Some(effects) = op.effects(ir) else { return false };
    let mut own = effects.iter().filter(|effect| effect.target().is_none_or(|target| target == buffer)).peekable();
    let may_alias = |ty: Type| Either::<AnyMemRef, AnyTensor>::accepts(ty, ir);
    own.peek().is_some()
        && own.all(|effect| effect.kind() == EffectKind::Read)
        && !op.results(ir).types().any(may_alias)
}
