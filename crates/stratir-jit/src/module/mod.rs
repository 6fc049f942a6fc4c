//! From a module to an [`Image`].

pub(crate) mod data;
mod globals;
mod initializer;
mod symbols;

use hashbrown::HashMap;
use stratir::analysis::CallGraph;
use stratir::builtin::{ModuleOp, StringAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{AliasOp, FuncOp, GlobalOp};

pub(crate) use self::symbols::{dll_storage, listed_attribute};
use crate::function::{self, Code};
use crate::image::{Image, Output, Relocation, Role, SectionKind, Symbol};
use crate::spread::Spreads;
use crate::tables::Unwinding;
use crate::target::{Machine, RelocationKind, Target};
use crate::tuning::Compiler;
use crate::{Lowered, refusal};

/// Compiles a module. Of several errors, the same one is reported whatever the number of threads.
pub(crate) fn compile(ir: &Ir, module: ModuleOp, target: &Target, machine: &Machine, output: Output) -> Result<Image> {
    module.ensure_valid(ir)?;
    let (rules, mut image) = (target.layout_rules(ir, module)?, Image::new(target.platform, output, module.into()));
    let lists = symbols::declare(ir, module, &mut image)?;
    if output.is_checked() {
        let graph = CallGraph::new(ir, module);
        let may_recur = |&function: &Op| graph.is_recursive(function) || graph.is_address_taken(function);
        image.recursive = graph.functions().iter().map(|&function| function.into()).filter(may_recur).collect();
    }
    let defined = |is: fn(Op, &Ir) -> bool| -> Vec<usize> {
        (0..image.symbols.len()).filter(|&at| image.symbols[at].is_defined && is(image.symbols[at].op, ir)).collect()
    };
    let (variables, functions, aliases) =
        (defined(Op::is::<GlobalOp>), defined(Op::is::<FuncOp>), defined(Op::is::<AliasOp>));
    let new_spreads = || Spreads::new(ir, &rules, target.platform);

    // Globals come first, since code needs the offsets of those that are thread-local.
    let spreads = &mut new_spreads();
    variables.into_iter().try_for_each(|at| globals::define(ir, &mut image, spreads, at))?;
    globals::reserve_imported_thread_locals(ir, &mut image)?;
    lists.into_iter().try_for_each(|op| symbols::list_functions(ir, &mut image, op))?;

    // Functions are compiled side by side, and placed afterwards in source order.
    let compiled = ir.parallel_map(
        functions,
        || (new_spreads(), Compiler::new()),
        |(spreads, compiler), at| (at, function::compile(ir, &image, spreads, compiler, machine, at)),
    );
    let mut linker = Linker { ir, helpers: HashMap::new(), unwinding: Unwinding::default(), unusual: Vec::new() };
    for (at, code) in compiled {
        linker.add(&mut image, at, code?).map_err(|reason| refusal(ir, image.symbols[at].op, reason))?;
    }
    globals::place_aliases(ir, &mut image, spreads, &aliases)?;
    check_unusual(ir, &image, &linker.unusual)?;
    symbols::define_section_bounds(&mut image);
    linker.unwinding.finish(&mut image, machine).map_err(|reason| refusal(ir, module, reason))?;
    Ok(image)
}

/// Puts compiled functions into an image.
struct Linker<'a> {
    ir: &'a Ir,
    helpers: HashMap<String, usize>,
    unwinding: Unwinding,
    /// The functions that only our own code can call, and why.
    unusual: Vec<(usize, String)>,
}

impl Linker<'_> {
    fn add(&mut self, image: &mut Image, symbol: usize, code: Code) -> Lowered<()> {
        let (Code { mut piece, helpers, thread_locals, assertions, unusual, frames, frame_size, lines }, op) =
            (code, image.symbols[symbol].op);
        for (name, relocation) in helpers {
            let symbol = *self.helpers.entry(name).or_insert_with_key(|name| helper(self.ir, image, name, op));
            piece.relocations.push(Relocation { symbol, ..relocation });
        }
        // A linker rewrites some sequences of instructions, and expects their relocations side by side.
        piece.relocations.sort_by_key(|relocation| relocation.offset);
        thread_locals.into_iter().for_each(|used| image.symbols[used].is_used = true);
        let key = symbols::section_for(self.ir, image, symbol, SectionKind::Code)?;
        let place = image.append(key, piece)?;
        image.symbols[symbol].place = Some(place);
        image.assertions.extend(assertions);
        image.frames += frame_size;
        image.functions.push((symbol, lines));
        self.unusual.extend(unusual.map(|reason| (symbol, reason)));
        self.unwinding.add(image, place, frames)
    }
}

/// The symbol for a function of the system's that the generated code calls.
fn helper(ir: &Ir, image: &mut Image, name: &str, user: Op) -> usize {
    // An object file has one symbol of each name. In memory, a module may be denied what it declares, but not this.
    let is_shared = |own: &Symbol| !own.is_local() && (own.is_defined || image.output == Output::Object);
    let own = image.symbol(StringAttr::new(ir, name)).ok().filter(|&own| is_shared(&image.symbols[own]));
    own.unwrap_or_else(|| {
        image.symbols.push(Symbol::import(name, Role::Helper, user));
        image.symbols.len() - 1
    })
}

/// Refuses a function that does not follow its convention exactly, if other compilers' code could call it.
fn check_unusual(ir: &Ir, image: &Image, unusual: &[(usize, String)]) -> Result<()> {
    if unusual.is_empty() {
        return Ok(());
    }
    let mut is_taken = vec![false; image.symbols.len()];
    let relocations = image.sections.iter().flat_map(|section| &section.relocations);
    relocations.filter(|each| each.kind != RelocationKind::Call).for_each(|each| is_taken[each.symbol] = true);
    match unusual.iter().find(|(symbol, _)| is_taken[*symbol] || !image.is_final(*symbol)) {
        Some((symbol, reason)) => {
            let problem = format_args!("{reason}, so it must be internal, and its address must not be taken");
            Err(refusal(ir, image.symbols[*symbol].op, problem))
        }
        None => Ok(()),
    }
}
