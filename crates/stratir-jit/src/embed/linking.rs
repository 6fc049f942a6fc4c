//! Compiling a module for this process, and binding the symbols that it needs.

use std::sync::Arc;

use stratir::builtin::ModuleOp;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{FuncOp, Linkage};

use super::adapters;
use super::closure::Bound;
use super::jit::{Jit, Offered};
use super::program::{Export, Kept, Loaded, Program};
use super::signature::{IrType, source_type};
use crate::image::{Image, Location, Output, Role, SectionKind, Symbol};
use crate::load::{
    Announcement, Free, Memory, Registration, ThreadLocals, find_allocator, find_in, find_in_system, open_all,
    write_perf_map,
};
use crate::module::compile;
use crate::{Lowered, refusal};

/// Binds the imports of one module.
struct Binder<'a> {
    jit: &'a Jit,
    ir: &'a Ir,
    image: &'a Image,
    kept: Kept,
    has_tensors: bool,
}

impl Jit {
    /// Loads a module. Only the libraries' code runs.
    pub(super) unsafe fn bind(&self, ir: &Ir, module: ModuleOp) -> Result<Loaded> {
        let (target, machine) = self.machine().map_err(|reason| refusal(ir, module, reason))?;
        let may_replace_math = !self.libraries.is_empty()
            || !self.programs.is_empty()
            || self.symbols.keys().any(|name| name.starts_with(b"sqrt"));
        let output =
            Output::Memory { is_restricted: self.allowed.is_some(), may_replace_math, is_checked: self.is_checked };
        let image = compile(ir, module, &target, &machine, output)?;
        let cannot_load = |reason: String| module.error(ir, format_args!("cannot be loaded: {reason}"));
        // SAFETY: the caller vouches for the libraries.
        let libraries = unsafe { open_all(&self.libraries) }.map_err(cannot_load)?.into();
        let kept = Kept::new(libraries, self.programs.clone());
        let mut binder = Binder { jit: self, ir, image: &image, kept, has_tensors: has_tensors(ir, &image) };
        let is_needed = |symbol: &Symbol| symbol.is_used && !symbol.is_defined;
        let addresses =
            image.symbols.iter().map(|symbol| if is_needed(symbol) { binder.resolve(symbol) } else { Ok(0) });
        let mut addresses = addresses.collect::<Result<Vec<_>>>()?;
        binder.kept.may_fail =
            !image.assertions.is_empty() || !binder.kept.closures.is_empty() || !self.programs.is_empty();
        let memory = Memory::load(&image, &mut addresses).map_err(cannot_load)?;
        (binder.kept.runtime_mut().free, binder.kept.has_own_allocator) = self.free_for(&image, &addresses);
        self.finish(ir, &image, memory, binder.kept).map_err(cannot_load)
    }

    /// The `free` that goes with a module's `malloc`, and whether it can be called only while the module is loaded.
    fn free_for(&self, image: &Image, addresses: &[usize]) -> (Option<Free>, bool) {
        let bound = |name: &[u8]| {
            let index = image.symbols.iter().position(|symbol| symbol.is_used && symbol.name == name);
            index.map(|index| addresses[index]).or(match self.symbols.get(name) {
                Some(Offered::Function(_, address) | Offered::Address(address)) => Some(*address),
                _ => None,
            })
        };
        let Some(malloc) = bound(b"malloc") else { return (None, false) };
        let finders = [find_allocator, find_in_system];
        let lasting = finders.into_iter().find(|find| find(b"malloc") == Some(malloc)).and_then(|find| find(b"free"));
        let address = std::ptr::with_exposed_provenance(lasting.or_else(|| bound(b"free")).unwrap_or(0));
        // SAFETY: a function of this name has this type, and null is `None`.
        (unsafe { std::mem::transmute::<*const (), Option<Free>>(address) }, lasting.is_none())
    }

    fn finish(&self, ir: &Ir, image: &Image, memory: Memory, mut kept: Kept) -> Lowered<Loaded> {
        let address = |symbol: usize| image.symbols[symbol].place.map_or(0, |place| memory.address(place));
        let thread_locals = thread_locals(image, &memory, &kept)?;
        let runtime = kept.runtime_mut();
        (runtime.thread_locals, runtime.is_restricted) = (thread_locals, self.allowed.is_some());
        runtime.frames = image.frames;
        runtime.assertions = image.assertions.iter().map(|&(message, location)| (address(message), location)).collect();
        let exports = image
            .symbols
            .iter()
            .filter(|symbol| symbol.role == Role::Named && symbol.is_defined && !symbol.is_thread_local);
        let exports = exports.filter_map(|symbol| {
            let (place, function) =
                (symbol.place?, symbol.op.cast(ir).map(|function| IrType::of(ir, function, image.platform)));
            let export =
                Export { address: memory.address(place), size: place.size, is_local: symbol.is_local(), function };
            Some((symbol.name.clone(), export))
        });
        // Only a closure that panics needs to know which op called it.
        let functions = image.functions.iter().filter(|_| !kept.closures.is_empty());
        let places = functions.flat_map(|(symbol, lines)| {
            lines.locations().map(|(offset, location)| (address(*symbol) + offset as usize, location))
        });
        if self.writes_perf_map {
            write_perf_map(image, &memory)?;
        }
        Ok(Loaded {
            context: Arc::clone(ir.context()),
            location: image.op.location(ir),
            exports: exports.collect(),
            places: places.collect(),
            constructors: listed(image, &memory, |kind| {
                if let SectionKind::Constructors(priority) = kind { Some(priority) } else { None }
            }),
            destructors: listed(image, &memory, |kind| {
                if let SectionKind::Destructors(priority) = kind { Some(priority) } else { None }
            }),
            arguments: None,
            _announcement: (!self.hides_from_debuggers).then(|| Announcement::new(ir, image, &memory)).transpose()?,
            _frames: Registration::new(image, &memory),
            kept,
            memory,
        })
    }
}

/// Whether a function took or gave a tensor before it was lowered.
fn has_tensors(ir: &Ir, image: &Image) -> bool {
    let sources = image.functions.iter().filter_map(|&(symbol, _)| source_type(ir, image.symbols[symbol].op));
    sources.flat_map(|ty| ty.inputs(ir).iter().chain(ty.results(ir))).any(|&ty| AnyTensor::accepts(ty, ir))
}

fn thread_locals(image: &Image, memory: &Memory, kept: &Kept) -> Lowered<Option<ThreadLocals>> {
    let Some(section) = image.sections.iter().position(|section| section.key.kind == SectionKind::ThreadVariables)
    else {
        return Ok(None);
    };
    let imports = image.symbols.iter().filter(|symbol| symbol.is_thread_local && symbol.is_used && !symbol.is_defined);
    let imports = imports.filter_map(|symbol| Some((symbol.place?.offset as usize, symbol.name.clone()))).collect();
    let (template, own) = (memory.address(Location { section, offset: 0, size: 0 }), &image.sections[section]);
    ThreadLocals::new(template, own.size, own.alignment, imports, Arc::clone(&kept.libraries)).map(Some)
}

/// The functions in the sections that have a priority, from the lowest.
fn listed(image: &Image, memory: &Memory, priority: fn(SectionKind) -> Option<u16>) -> Vec<usize> {
    let mut sections: Vec<_> =
        image.sections.iter().enumerate().filter_map(|(index, each)| Some((priority(each.key.kind)?, index))).collect();
    sections.sort_unstable();
    let words = sections.into_iter().flat_map(|(_, section)| {
        (0..image.sections[section].size / 8).map(move |at| Location { section, offset: 8 * at, size: 8 })
    });
    // SAFETY: the word is loaded and readable.
    let read = |word| unsafe { std::ptr::with_exposed_provenance::<usize>(memory.address(word)).read_unaligned() };
    words.map(read).filter(|&address| address != 0).collect()
}

impl Binder<'_> {
    fn resolve(&mut self, symbol: &Symbol) -> Result<usize> {
        let (ir, name, text) = (self.ir, &symbol.name[..], String::from_utf8_lossy(&symbol.name));
        let missing = |why| symbol.op.error(ir, format_args!("needs `{text}`, which {why}"));
        if symbol.role == Role::Helper {
            let found = self
                .kept
                .runtime()
                .find(name)
                .or_else(|| find_in(&*self.kept.libraries, name))
                .or_else(|| find_in_system(name));
            #[cfg(feature = "kernels")]
            let found = found.or_else(|| crate::load::find_kernel(name));
            return found.ok_or_else(|| missing("the system lacks"));
        } else if symbol.is_thread_local && (!cfg!(target_os = "linux") || self.jit.symbols.contains_key(name)) {
            return Err(missing("is thread-local, and so can come only from a shared library on Linux"));
        } else if let Some(offered) = self.jit.symbols.get(name) {
            return self.take_offer(symbol, offered);
        } else if let Some(address) =
            self.in_programs(symbol)?.or_else(|| self.of_linker(name)).or_else(|| find_in(&*self.kept.libraries, name))
        {
            return Ok(address);
        }
        #[cfg(feature = "kernels")]
        if let Some(address) = crate::load::find_kernel(name) {
            return Ok(address);
        }
        let is_allowed = self.jit.allowed.as_ref().is_none_or(|allowed| allowed.contains(name));
        let found = if is_allowed { self.in_system(name)? } else { None };
        let found = found.or((symbol.linkage == Linkage::ExternWeak).then_some(0));
        found.ok_or_else(|| missing(if is_allowed { "no library and no host defines" } else { "it was not given" }))
    }

    fn take_offer(&mut self, symbol: &Symbol, offered: &Offered) -> Result<usize> {
        let ir = self.ir;
        let declared = || {
            let problem = || {
                symbol.op.error(
                    ir,
                    format_args!("declares `{}`, which is a function in the host", symbol.name.escape_ascii()),
                )
            };
            symbol.op.cast(ir).map(|function| IrType::of(ir, function, self.image.platform)).ok_or_else(problem)
        };
        match offered {
            Offered::Address(address) => Ok(*address),
            Offered::Function(ty, address) => declared()?.check_host(ir, *ty).map(|()| *address),
            Offered::Closure(closure) => {
                declared()?.check(ir, closure.ty)?;
                let bound =
                    Arc::new(Bound { name: String::from_utf8_lossy(&symbol.name).into(), closure: closure.clone() });
                let adapter = adapters::for_closure(ir.context(), &bound)?;
                self.kept.closures.push(bound);
                Ok(self.keep(adapter))
            }
        }
    }

    fn keep(&mut self, (adapter, address): (Program, usize)) -> usize {
        self.kept.programs.push(adapter);
        address
    }

    fn in_programs(&self, symbol: &Symbol) -> Result<Option<usize>> {
        let ir = self.ir;
        let mut found =
            self.jit.programs.iter().filter_map(|program| Some((program, program.0.exports.get(&symbol.name)?)));
        let Some((program, export)) = found.find(|(_, export)| !export.is_local) else { return Ok(None) };
        // The two may have different contexts.
        let own =
            symbol.op.cast::<FuncOp>(ir).map(|function| IrType::of(ir, function, self.image.platform).describe(ir));
        let other = export.function.as_ref().map(|function| function.describe(&program.0.context));
        if own == other && !symbol.is_thread_local {
            return Ok(Some(export.address));
        }
        let [own, other] = [own, other].map(|each| each.unwrap_or("a global".into()));
        Err(symbol.op.error(
            ir,
            format_args!(
                "declares `{}` as {own}, but a linked program defines it as {other}",
                symbol.name.escape_ascii()
            ),
        ))
    }

    /// What a linker defines by itself.
    fn of_linker(&mut self, name: &[u8]) -> Option<usize> {
        (name == b"__dso_handle").then(|| self.kept.take_handle())
    }

    /// The C library ties some functions to the module that calls them, and so has those only in its static part.
    fn in_system(&mut self, name: &[u8]) -> Result<Option<usize>> {
        if let Some(address) = find_allocator(name).filter(|_| self.has_tensors) {
            return Ok(Some(address));
        }
        let Some(forwarding) = adapters::forwarding(name) else { return Ok(find_in_system(name)) };
        let adapter = adapters::for_static_function(self.ir.context(), forwarding, self.kept.take_handle())?;
        Ok(Some(self.keep(adapter)))
    }
}
