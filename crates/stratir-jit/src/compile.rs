//! From a module to an [`Image`].

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use hashbrown::HashMap;
use stratir::analysis::{DataLayout, LayoutRules};
use stratir::builtin::{ArrayAttr, IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, AliasOp, FuncOp, GlobalOp, Linkage, PointerType};

use crate::data::{Term, Writer};
use crate::function::{self, Code};
use crate::image::{Image, MAX_SIZE, Place, Relocation, RelocationKind, Section, SectionKind, Symbol};
use crate::initializer::Initializer;
use crate::refusal;
use crate::spread::Spreads;

const HOST_TRIPLE: &str = "x86_64-unknown-linux-gnu";
const HOST_LAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// Says that a module is for the host, unless it names a target. Passes can then rely on every size and offset, and so
/// do more. The results are the same without it.
pub fn use_host_layout(ir: &mut Ir, module: ModuleOp) {
    let is_empty = |value: &Attribute| value.cast::<StringAttr>(ir).is_some_and(|text| text.bytes(ir).is_empty());
    let has = |name| module.attribute(ir, name).is_some_and(|value| !is_empty(&value));
    if has("llvm.data_layout") || has("llvm.target_triple") {
        return;
    }
    // A `dlti.dl_spec` overrides the layout of a triple, but would be overridden by a string.
    let (name, value) =
        if has("dlti.dl_spec") { ("llvm.target_triple", HOST_TRIPLE) } else { ("llvm.data_layout", HOST_LAYOUT) };
    let value = StringAttr::new(ir, value);
    Rewriter::new(ir).set_attribute(module, name, value);
}

fn layout_rules(ir: &Ir, module: ModuleOp) -> Result<LayoutRules> {
    let layout = DataLayout::of(ir, module);
    if layout.is_big_endian() || layout.size(ir, PointerType::new(ir, 0)) != Some(8) {
        return Err(refusal(ir, module, "its data layout must be little-endian, with 64-bit pointers"));
    }
    Ok(layout.rules().clone())
}

/// `quick` picks the register allocator that takes least time, and makes slower code.
fn target(quick: bool) -> std::result::Result<OwnedTargetIsa, Box<dyn std::error::Error>> {
    if !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        return Err("only x86-64 Linux is supported".into());
    }
    let mut flags = settings::builder();
    // Volatile accesses and `setjmp` rely on this: Cranelift's optimizer knows of neither.
    flags.set("opt_level", "none")?;
    flags.set("regalloc_algorithm", if quick { "single_pass" } else { "backtracking" })?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
    flags.set("unwind_info", "false")?;
    flags.set("probestack_strategy", "inline")?;
    for flag in ["enable_probestack", "preserve_frame_pointers", "enable_llvm_abi_extensions"] {
        flags.enable(flag)?;
    }
    Ok(isa::lookup_by_name("x86_64-unknown-linux-gnu")?.finish(settings::Flags::new(flags))?)
}

/// Compiles a module. Of several errors, the same one is reported whatever the number of threads.
pub(crate) fn compile(ir: &Ir, module: ModuleOp, quick: bool) -> Result<Image> {
    module.ensure_valid(ir)?;
    let isa = target(quick).map_err(|reason| refusal(ir, module, reason))?;
    let (rules, mut image) = (layout_rules(ir, module)?, declare(ir, module)?);
    let defined = |is: fn(Op, &Ir) -> bool| -> Vec<usize> {
        (0..image.symbols.len()).filter(|&at| image.symbols[at].is_defined && is(image.symbols[at].op, ir)).collect()
    };
    let (globals, functions, aliases) =
        (defined(Op::is::<GlobalOp>), defined(Op::is::<FuncOp>), defined(Op::is::<AliasOp>));

    let spreads = &mut Spreads::new(ir, &rules);
    let data = globals.iter().map(|&at| global(ir, &image, spreads, at)).collect::<Result<Vec<_>>>()?;
    let targets = aliases.iter().map(|&at| Ok((at, alias(ir, &image, spreads, at)?))).collect::<Result<_>>()?;

    // Functions are compiled side by side, and placed afterwards in source order.
    let compiled = ir.parallel_map(
        functions,
        || (Spreads::new(ir, &rules), cranelift_codegen::Context::new()),
        |(spreads, context), at| (at, function::compile(ir, &image, spreads, context, &*isa, at)),
    );

    for (at, (kind, piece)) in globals.into_iter().zip(data) {
        define_global(ir, &mut image, at, kind, piece)?;
    }
    let mut helpers = HashMap::new();
    for (at, code) in compiled {
        let (Code { mut piece, helper_calls }, op) = (code?, image.symbols[at].op);
        for (offset, name) in helper_calls {
            let symbol = *helpers.entry(name).or_insert_with_key(|name| helper(ir, &mut image, name, op));
            // A call counts from the end of its displacement, which has four bytes.
            piece.relocations.push(Relocation { offset, kind: RelocationKind::Call, symbol, addend: -4 });
        }
        image.symbols[at].place = Some(append(ir, &mut image, op, SectionKind::Code, piece)?);
    }
    place_aliases(ir, &mut image, &aliases, &targets)?;
    Ok(image)
}

fn append(ir: &Ir, image: &mut Image, op: Op, kind: SectionKind, piece: Section) -> Result<Place> {
    image.append(kind, piece).map_err(|reason| refusal(ir, op, reason))
}

/// The symbol for a function of the C library that the generated code calls.
fn helper(ir: &Ir, image: &mut Image, name: &str, user: Op) -> usize {
    let own = image.symbol(StringAttr::new(ir, name)).ok().filter(|&own| !image.symbols[own].is_local());
    own.unwrap_or_else(|| {
        image.symbols.push(Symbol::import(name, user));
        image.symbols.len() - 1
    })
}

fn declare(ir: &Ir, module: ModuleOp) -> Result<Image> {
    let assembly = module.attribute_as::<ArrayAttr>(ir, "llvm.module_asm");
    if assembly.is_some_and(|lines| !lines.items(ir).is_empty()) {
        return Err(refusal(ir, module, "inline assembly is not supported"));
    }
    let (mut image, mut lists) = (Image::default(), Vec::new());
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
        if matches!(name.bytes(ir), b"llvm.used" | b"llvm.compiler.used" | b"llvm.global.annotations") {
            continue;
        }
        if matches!(name.bytes(ir), b"llvm.global_ctors" | b"llvm.global_dtors") {
            return Err(refusal(ir, op, "as data, its functions would never run; list them in the op of its name"));
        }
        let section = op.attribute_as::<StringAttr>(ir, "section").map_or("", |section| section.as_str(ir));
        if [".init", ".fini", ".preinit", ".ctors", ".dtors"].iter().any(|prefix| section.starts_with(prefix)) {
            return Err(refusal(ir, op, format_args!("the section `{section}` is not supported")));
        }
        let passthrough = op.attribute_as::<ArrayAttr>(ir, "passthrough").map_or(&[][..], |list| list.items(ir));
        let returns_twice =
            matches!(name.bytes(ir), b"setjmp" | b"_setjmp" | b"__sigsetjmp" | b"vfork" | b"getcontext")
                || passthrough
                    .iter()
                    .any(|item| item.cast(ir).is_some_and(|item: StringAttr| item.as_str(ir) == "returns_twice"));
        // The symbol of a thread-local variable is its control block, under the name that C compilers give that.
        let prefix: &[u8] = if is_thread_local { b"__emutls_v." } else { b"" };
        image.by_name.insert(name, image.symbols.len());
        image.symbols.push(Symbol {
            linkage,
            is_hidden: visibility == llvm::Visibility::Hidden,
            is_defined: has_body && linkage != Linkage::AvailableExternally,
            is_thread_local,
            returns_twice,
            ..Symbol::import([prefix, name.bytes(ir)].concat(), op)
        });
    }
    for op in lists {
        let items = |name| op.attribute_as::<ArrayAttr>(ir, name).map_or(&[][..], |list| list.items(ir));
        for (function, priority) in items("ctors").iter().chain(items("dtors")).zip(items("priorities")) {
            let symbol = function.cast::<SymbolRefAttr>(ir).and_then(|name| image.symbol(name.root(ir)).ok());
            let priority = priority.cast::<IntegerAttr>(ir).and_then(|priority| priority.value(ir).to_i64());
            let entry =
                priority.zip(symbol).ok_or_else(|| refusal(ir, op, "it lists something that is no function"))?;
            if op.is::<llvm::GlobalCtorsOp>(ir) { &mut image.constructors } else { &mut image.destructors }.push(entry);
        }
    }
    image.constructors.sort_by_key(|entry| entry.0);
    image.destructors.sort_by_key(|entry| entry.0);
    Ok(image)
}

fn global<'a>(
    ir: &'a Ir,
    image: &'a Image,
    spreads: &mut Spreads<'a>,
    symbol: usize,
) -> Result<(SectionKind, Section)> {
    let op = image.symbols[symbol].op;
    let refuse = |reason: String| refusal(ir, op, reason);
    let global = op.cast::<GlobalOp>(ir).ok_or_else(|| refuse("it is no global".into()))?;
    let ty = global.global_type(ir);
    let size = spreads.size(ty).map_err(refuse)?;
    if size > MAX_SIZE {
        return Err(refuse(format!("it takes more than {MAX_SIZE} bytes")));
    }
    let alignment = global.alignment(ir).map_or_else(|| spreads.alignment(ty), Ok).map_err(refuse)?;
    let mut writer = Writer::new(ir, image, spreads, Some(symbol));
    if let Some(value) = global.value(ir) {
        writer.attribute(value, ty, 0).map_err(refuse)?;
    } else if let Some(block) = global.initializer(ir).entry(ir) {
        let mut initializer = Initializer::new(ir, &mut writer);
        if let Some(value) = initializer.evaluate(block)? {
            initializer.write(value, 0).map_err(refuse)?;
        }
    }
    let kind = match (global.constant(ir), writer.relocations.is_empty() && writer.bytes.iter().all(|&byte| byte == 0))
    {
        (true, _) => SectionKind::Constants,
        (false, true) => SectionKind::Zeros,
        (false, false) => SectionKind::Variables,
    };
    Ok((
        kind,
        Section { bytes: writer.bytes, size, alignment, relocations: writer.relocations.into_values().collect() },
    ))
}

fn define_global(ir: &Ir, image: &mut Image, symbol: usize, kind: SectionKind, piece: Section) -> Result<()> {
    let (op, size, alignment) = (image.symbols[symbol].op, piece.size, piece.alignment);
    let mut place = append(ir, image, op, kind, piece)?;
    if image.symbols[symbol].is_thread_local {
        // libgcc gives each thread a copy of a template. Its control block is a size, an alignment, a word of its own,
        // and the template's address.
        let name = [&image.symbols[symbol].name[..], b".template"].concat();
        let template =
            Relocation { offset: 24, kind: RelocationKind::Absolute, symbol: image.symbols.len(), addend: 0 };
        let import = Symbol::import(name, op);
        image.symbols.push(Symbol { linkage: Linkage::Private, is_defined: true, place: Some(place), ..import });
        let bytes = [size.to_le_bytes(), alignment.to_le_bytes()].concat();
        let control = Section { bytes, size: 32, alignment: 8, relocations: vec![template] };
        place = append(ir, image, op, SectionKind::Variables, control)?;
    }
    image.symbols[symbol].place = Some(place);
    Ok(())
}

/// The symbol that an alias points into, and how far.
fn alias<'a>(ir: &'a Ir, image: &'a Image, spreads: &mut Spreads<'a>, symbol: usize) -> Result<(usize, u64)> {
    let (op, mut writer) = (image.symbols[symbol].op, Writer::new(ir, image, spreads, None));
    let mut initializer = Initializer::new(ir, &mut writer);
    let value = op.region_at(ir, 0).entry(ir).map_or(Ok(None), |block| initializer.evaluate(block))?;
    match value.map(|value| initializer.term(value)) {
        Some(Ok(Term { number, plus: Some(target), minus: None })) => Ok((target, number.to_u64().unwrap_or(0))),
        _ => Err(refusal(ir, op, "it must give an address inside a symbol")),
    }
}

fn place_aliases(ir: &Ir, image: &mut Image, aliases: &[usize], targets: &HashMap<usize, (usize, u64)>) -> Result<()> {
    for &alias in aliases {
        // Follow aliases of aliases to something that has a place. A chain longer than all aliases is a circle.
        let (mut chain, mut current) = (Vec::new(), alias);
        let mut place = loop {
            match (image.symbols[current].place, targets.get(&current)) {
                (Some(place), _) => break place,
                (None, Some(&(target, offset))) if chain.len() < aliases.len() => {
                    chain.push((std::mem::replace(&mut current, target), offset));
                }
                _ => return Err(refusal(ir, image.symbols[alias].op, "it must lead to a definition in this module")),
            }
        };
        // Placing every link keeps a long chain from being followed again.
        for (link, offset) in chain.into_iter().rev() {
            place =
                Place { offset: place.offset.wrapping_add(offset), size: place.size.saturating_sub(offset), ..place };
            image.symbols[link].place = Some(place);
        }
    }
    Ok(())
}
