//! The symbols of a module, and the section that each belongs in.

use hashbrown::HashMap;
use stratir::builtin::{ArrayAttr, IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, AliasOp, ComdatKind, FuncOp, GlobalOp, Linkage};

use crate::image::{Comdat, Image, LAST_PRIORITY, Location, Output, Piece, Role, SectionKey, SectionKind, Symbol};
use crate::target::System;
use crate::{Lowered, function, refusal};

/// A name that starts with this byte is the linker's as it stands.
const VERBATIM: u8 = 1;

/// Adds the module's symbols to the image. Gives the ops that list constructors and destructors.
pub(super) fn declare(ir: &Ir, module: ModuleOp, image: &mut Image) -> Result<Vec<Op>> {
    let assembly = module.attribute_as::<ArrayAttr>(ir, "llvm.module_asm").map_or(&[][..], |lines| lines.items(ir));
    if assembly
        .iter()
        .any(|line| line.cast::<StringAttr>(ir).is_none_or(|line| !line.bytes(ir).trim_ascii().is_empty()))
    {
        return Err(refusal(ir, module, "inline assembly is not supported"));
    }
    let (comdats, mut lists) = (declare_comdats(ir, module, image), Vec::new());
    for op in module.body(ir).ops(ir) {
        let (linkage, visibility, has_body, is_thread_local) = if let Some(function) = op.cast::<FuncOp>(ir) {
            (function.linkage(ir), function.visibility(ir), !function.body(ir).is_empty(ir), false)
        } else if let Some(global) = op.cast::<GlobalOp>(ir) {
            let is_import = matches!(global.linkage(ir), Linkage::External | Linkage::ExternWeak);
            let has_value = global.value(ir).is_some() || !global.initializer(ir).is_empty(ir);
            (global.linkage(ir), global.visibility(ir), has_value || !is_import, global.thread_local(ir))
        } else if let Some(alias) = op.cast::<AliasOp>(ir) {
            (alias.linkage(ir), alias.visibility(ir), true, alias.thread_local(ir))
        } else {
            let is_ignored =
                op.is::<llvm::ComdatOp>(ir) || op.is::<llvm::ModuleFlagsOp>(ir) || op.is::<llvm::LinkerOptionsOp>(ir);
            if op.is::<llvm::GlobalCtorsOp>(ir) || op.is::<llvm::GlobalDtorsOp>(ir) {
                lists.push(op);
            } else if !is_ignored {
                return Err(refusal(ir, op, function::unsupported(ir, op)));
            }
            continue;
        };
        let name = op.symbol_name(ir).ok_or_else(|| refusal(ir, op, "it has no name"))?;
        let is_metadata = section_name(ir, op) == Some(b"llvm.metadata");
        if is_metadata || matches!(name.bytes(ir), b"llvm.used" | b"llvm.compiler.used" | b"llvm.global.annotations") {
            continue;
        }
        if matches!(name.bytes(ir), b"llvm.global_ctors" | b"llvm.global_dtors") {
            return Err(refusal(ir, op, "as data, its functions would never run; list them in the op of its name"));
        }
        let plain = name.bytes(ir).strip_prefix(&[VERBATIM]);
        let comdat =
            op.attribute_as::<SymbolRefAttr>(ir, "comdat").and_then(|name| comdats.get(name.nested(ir).last()?));
        let mut symbol = Symbol {
            is_verbatim: plain.is_some(),
            linkage,
            visibility,
            comdat: comdat.copied(),
            is_defined: has_body && linkage != Linkage::AvailableExternally,
            is_thread_local,
            returns_twice: returns_twice(ir, op, name),
            ..Symbol::import(plain.unwrap_or(name.bytes(ir)), Role::Named, op)
        };
        // COFF merges definitions only by their comdats.
        let is_merged = symbol.is_defined && symbol.is_weak() && linkage != Linkage::Weak && !op.is::<AliasOp>(ir);
        if is_merged && comdat.is_none() && image.output == Output::Object && image.platform.system == System::Windows {
            symbol.comdat = Some(image.comdats.len());
            image.comdats.push(Comdat { name: symbol.name.clone(), kind: ComdatKind::Any });
        }
        image.by_name.insert(name, image.symbols.len());
        image.symbols.push(symbol);
    }
    Ok(lists)
}

/// Only the linkers of ELF and COFF have groups, and in ELF one that is never merged is no group.
fn declare_comdats(ir: &Ir, module: ModuleOp, image: &mut Image) -> HashMap<StringAttr, usize> {
    let (system, mut indices) = (image.platform.system, HashMap::new());
    if image.output != Output::Object || system == System::MacOs {
        return indices;
    }
    let holders = module.body(ir).ops_of::<llvm::ComdatOp>(ir);
    for selector in
        holders.flat_map(|holder| holder.body(ir).ops(ir)).filter_map(|op| op.cast::<llvm::ComdatSelectorOp>(ir))
    {
        let (name, kind) = (selector.sym_name(ir), selector.comdat(ir));
        if system == System::Windows || kind != ComdatKind::NoDeduplicate {
            indices.insert(name, image.comdats.len());
            image.comdats.push(Comdat { name: name.bytes(ir).into(), kind });
        }
    }
    indices
}

fn returns_twice(ir: &Ir, op: Op, name: StringAttr) -> bool {
    let name = name.bytes(ir);
    let bare = name.strip_prefix(b"__").or(name.strip_prefix(b"_")).unwrap_or(name);
    matches!(bare, b"setjmp" | b"sigsetjmp" | b"vfork" | b"getcontext")
        || llvm::passes_through(ir, op, &["returns_twice"])
}

/// The value of one of LLVM's attributes in a list such as `llvm.call_attrs`. It is empty if there is only a name.
pub(crate) fn listed_attribute<'a>(ir: &'a Ir, op: Op, list: &str, name: &str) -> Option<&'a str> {
    let text = |item: &Attribute| item.cast::<StringAttr>(ir).map(|text| text.as_str(ir));
    op.attribute_as::<ArrayAttr>(ir, list)?.items(ir).iter().find_map(|entry| {
        let pair = entry.cast::<ArrayAttr>(ir).map_or(std::slice::from_ref(entry), |pair| pair.items(ir));
        (text(pair.first()?)? == name).then(|| pair.get(1).and_then(text).unwrap_or(""))
    })
}

/// `dllimport` or `dllexport`.
pub(crate) fn dll_storage(ir: &Ir, op: Op) -> Option<&str> {
    op.attribute_as::<StringAttr>(ir, "llvm.dll_storage_class").map(|class| class.as_str(ir))
}

pub(super) fn section_name(ir: &Ir, op: Op) -> Option<&[u8]> {
    op.attribute_as::<StringAttr>(ir, "section").map(|name| name.bytes(ir)).filter(|name| !name.is_empty())
}

/// The section for a definition, which would be of this kind if it named none.
pub(super) fn section_for(ir: &Ir, image: &Image, symbol: usize, kind: SectionKind) -> Lowered<SectionKey> {
    use SectionKind::*;
    let (op, comdat) = (image.symbols[symbol].op, image.symbols[symbol].comdat);
    let is_object = image.output == Output::Object;
    let Some(name) = section_name(ir, op).filter(|_| is_object || !matches!(kind, ThreadVariables | ThreadZeros))
    else {
        // The loader copies one template for each thread, and COFF has no section of thread-local zeros.
        let is_one_template = !is_object || image.platform.system == System::Windows;
        return Ok(SectionKey {
            kind: if kind == ThreadZeros && is_one_template { ThreadVariables } else { kind },
            name: None,
            comdat,
        });
    };
    if let Some(kind) = list_kind(name, image.platform.system) {
        return Ok(SectionKey { kind, name: None, comdat });
    }
    // The system's loader gives these a meaning, and ours does not.
    let special: [&[u8]; 7] =
        [b".init", b".fini", b".preinit", b".ctors", b".dtors", b".CRT$", b"__DATA,__mod_term_func"];
    if !is_object && special.iter().any(|prefix| name.starts_with(prefix)) {
        return Err(format!("only an object file can have the section `{}`", name.escape_ascii()));
    }
    let kind = match kind {
        Code => Code,
        // All of one name must lie side by side, whether or not each is written.
        _ if !is_object => Variables,
        Zeros | Constants if name.starts_with(b".bss") && kind == Zeros => Zeros,
        Zeros => Variables,
        ThreadZeros if !name.starts_with(b".tbss") => ThreadVariables,
        other => other,
    };
    Ok(SectionKey { kind, name: Some(name.into()), comdat })
}

/// The kind of a section that holds constructors or destructors.
fn list_kind(name: &[u8], system: System) -> Option<SectionKind> {
    let priority = |rest: &[u8]| match rest {
        [] => Some(LAST_PRIORITY),
        rest => str::from_utf8(rest.strip_prefix(b".")?).ok()?.parse().ok(),
    };
    match system {
        System::Linux => (name.strip_prefix(b".init_array").and_then(priority).map(SectionKind::Constructors))
            .or(name.strip_prefix(b".fini_array").and_then(priority).map(SectionKind::Destructors)),
        System::MacOs => {
            name.starts_with(b"__DATA,__mod_init_func").then_some(SectionKind::Constructors(LAST_PRIORITY))
        }
        System::Windows => None,
    }
}

/// Adds the functions that `llvm.mlir.global_ctors` or `global_dtors` lists to the sections that hold such lists.
pub(super) fn list_functions(ir: &Ir, image: &mut Image, op: Op) -> Result<()> {
    let items = |name| op.attribute_as::<ArrayAttr>(ir, name).map_or(&[][..], |list| list.items(ir));
    let symbol = |name: &Attribute| image.symbol(name.cast::<SymbolRefAttr>(ir)?.root(ir)).ok();
    let entries = items("ctors").iter().chain(items("dtors")).zip(items("priorities")).zip(items("data"));
    let entries = entries.map(|((function, priority), data)| {
        let priority = priority.cast::<IntegerAttr>(ir)?.value(ir).to_i64()?.clamp(0, LAST_PRIORITY.into()) as u16;
        // The entry goes when the linker drops the data that it initialises, or the function itself.
        let function = symbol(function)?;
        let own = Some(function).filter(|&function| image.symbols[function].is_local());
        Some((priority, function, symbol(data).or(own).and_then(|owner| image.symbols[owner].comdat)))
    });
    let entries: Option<Vec<_>> = entries.collect();
    let mut entries = entries.ok_or_else(|| refusal(ir, op, "it lists something that is no function"))?;
    entries.sort_by_key(|entry| entry.0);
    let (is_object, platform, starts) =
        (image.output == Output::Object, image.platform, op.is::<llvm::GlobalCtorsOp>(ir));
    // Mach-O has one list, and no priorities.
    let is_one_list = is_object && platform.system == System::MacOs;
    if is_one_list && !starts && !entries.is_empty() {
        return Err(refusal(ir, op, "an object file for macOS cannot list destructors"));
    }
    if is_object && platform.system == System::Windows && !platform.is_msvc {
        // MinGW runs each list the other way round.
        entries.reverse();
    }
    entries.into_iter().try_for_each(|(priority, function, comdat)| {
        let priority = if is_one_list { LAST_PRIORITY } else { priority };
        let kind = if starts { SectionKind::Constructors(priority) } else { SectionKind::Destructors(priority) };
        let added = image.append(SectionKey { kind, name: None, comdat }, Piece::address(function));
        added.map(drop).map_err(|reason| refusal(ir, op, reason))
    })
}

/// In memory, defines `__start_NAME` and `__stop_NAME` for each named section, as the linker would.
pub(super) fn define_section_bounds(image: &mut Image) {
    let named = image.sections.iter().enumerate().filter(|_| image.output != Output::Object);
    let named: HashMap<_, _> =
        named.filter_map(|(index, section)| Some((section.key.name.as_deref()?, (index, section.size)))).collect();
    for symbol in image.symbols.iter_mut().filter(|symbol| !symbol.is_defined && !symbol.is_thread_local) {
        let start =
            symbol.name.strip_prefix(b"__start_").and_then(|name| named.get(name)).map(|&(section, _)| (section, 0));
        let stop = symbol.name.strip_prefix(b"__stop_").and_then(|name| named.get(name)).copied();
        if let Some((section, offset)) = start.or(stop) {
            (symbol.place, symbol.is_defined, symbol.linkage) =
                (Some(Location { section, offset, size: 0 }), true, Linkage::Private);
        }
    }
}
