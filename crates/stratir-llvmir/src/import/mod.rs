//! LLVM IR text to the `llvm` dialect.
//!
//! A quick pass outlines the file. Types, attributes, debug information, globals and the headers of functions are then
//! read in order, and the bodies of functions in parallel, straight into ops.

mod attributes;
mod body;
mod calls;
mod constants;
mod control_flow;
mod function_lists;
mod functions;
mod globals;
mod instructions;
mod intrinsic_calls;
mod metadata;
mod module;
mod old_intrinsics;
mod outline;
mod parameters;
mod reader;
mod scanner;
#[cfg(test)]
mod tests;
mod traps;
mod typed_pointers;
mod types;

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;
use stratir::builtin::{ArrayAttr, ModuleOp, StringAttr};
use stratir::rewrite::InsertPoint;
use stratir::{Context, Diagnostic, Dialect, Ir, Location, Op, Result, Rewriter, Severity};
use stratir_dialect_llvm::llvm::{FuncOp, Llvm};

use self::body::Body;
use self::functions::Definition;
use self::outline::{EntityKind, Outline};
use self::reader::{Loss, Reader};
use self::scanner::{Lines, Name, Parsed, shown};

/// Where the text for [`import`] comes from.
#[derive(Clone, Debug)]
pub struct ImportOptions {
    file_name: String,
    first_line: u32,
}

impl ImportOptions {
    /// Locations and messages will name this file.
    pub fn new(file_name: impl Into<String>) -> Self {
        Self { file_name: file_name.into(), first_line: 1 }
    }

    /// The line of the file at which the text starts. At first it is 1.
    pub fn first_line(self, first_line: u32) -> Self {
        Self { first_line, ..self }
    }
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self::new("<input>")
    }
}

/// Reads LLVM IR text into a new, verified module of the `llvm` dialect.
///
/// Each kind of hint that the dialect cannot hold is dropped, with one warning to the context's handler. All else is
/// kept, or is an error, after which the IR is as it was.
///
/// ```
/// use stratir::{Context, Ir};
/// use stratir_llvmir::{ImportOptions, import};
///
/// let mut context = Context::new();
/// context.register::<stratir_dialects::llvm::Llvm>();
/// let mut ir = Ir::new(context);
/// let text = "define i32 @twice(i32 %x) {\n  %y = add nsw i32 %x, %x\n  ret i32 %y\n}";
/// let module = import(&mut ir, text, &ImportOptions::new("twice.ll"))?;
/// assert!(module.display(&ir).to_string().contains("llvm.add %arg0, %arg0 overflow<nsw> : i32"));
/// # Ok::<(), stratir::Diagnostic>(())
/// ```
#[doc(alias = "translateLLVMIRToModule")]
pub fn import(ir: &mut Ir, text: impl AsRef<[u8]>, options: &ImportOptions) -> Result<ModuleOp> {
    let (context, text) = (Arc::clone(ir.context()), text.as_ref());
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let file = StringAttr::new(&context, &options.file_name);
    let importer = Importer { context: &context, text, file, lines: Lines::starting_at(options.first_line) };
    importer.check_format()?;
    let with_source = |error: Diagnostic| {
        error.with_source_from(&options.file_name, &String::from_utf8_lossy(text), options.first_line)
    };
    importer.run(ir).map_err(with_source)
}

struct Importer<'a> {
    context: &'a Context,
    text: &'a [u8],
    file: StringAttr,
    lines: Lines,
}

impl Importer<'_> {
    fn run(&self, ir: &mut Ir) -> Result<ModuleOp> {
        let (module, warnings) = self.read(ir, true)?;
        let Err(error) = module.verify(ir) else {
            warnings.into_iter().for_each(|warning| ir.emit(warning));
            return Ok(module);
        };
        Rewriter::new(ir).erase(module);
        // A debug location would point into a source file, but the fault is in this one.
        let (module, _) = self.read(ir, false)?;
        let error = module.verify(ir).err().unwrap_or(error);
        Rewriter::new(ir).erase(module);
        Err(if error.place().is_some() { error } else { self.diagnostic(Severity::Error, 0, error.message()) })
    }

    fn diagnostic(&self, severity: Severity, offset: usize, message: &str) -> Diagnostic {
        Diagnostic::new(self.context, severity, self.place(&mut { self.lines }, offset), message)
    }

    fn place(&self, lines: &mut Lines, offset: usize) -> Location {
        let (line, column) = lines.locate(self.text, offset);
        Location::place(self.context, self.file, line, column)
    }

    /// The module, which is not verified, and its warnings.
    fn read(&self, ir: &mut Ir, uses_debug_locations: bool) -> Result<(ModuleOp, Vec<Diagnostic>)> {
        let mut rewriter = Rewriter::new(ir);
        let module = ModuleOp::new(&mut rewriter, self.place(&mut { self.lines }, 0), None);
        let warnings = Outline::scan(self.context, self.text).and_then(|outline| {
            let new_reader = || Reader::new(self.context, &outline, self.file, uses_debug_locations);
            let mut reader = new_reader();
            let definitions = self.read_headers(&mut rewriter, module, &mut reader)?;
            let readers = read_bodies(&mut rewriter, &definitions, reader, new_reader)?;
            function_lists::wrap_undefined_entries(&mut rewriter, module, outline.program_space());
            if readers.iter().any(|reader| reader.has_trap_functions) {
                traps::call_trap_functions(&mut rewriter, module, outline.program_space());
            }
            erase_intrinsic_declarations(&mut rewriter, module, &outline);
            Ok(self.warnings(readers))
        });
        warnings.map(|warnings| (module, warnings)).map_err(|fault| {
            rewriter.erase(module);
            self.diagnostic(Severity::Error, fault.offset, &fault.message)
        })
    }

    fn check_format(&self) -> Result<()> {
        let problem = match self.text {
            _ if self.context.dialect(Llvm::NAME).is_none() => "the context must have the llvm dialect registered",
            [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
                "this is LLVM bitcode, not text; convert it with `llvm-dis`, or have the compiler write text \
                 (`clang -S -emit-llvm`, `rustc --emit=llvm-ir`)"
            }
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..] => {
                "this text is UTF-16, which PowerShell's `>` writes; convert it with `iconv -f UTF-16 -t UTF-8`"
            }
            _ => return Ok(()),
        };
        Err(self.diagnostic(Severity::Error, 0, problem))
    }

    /// Reads all but the bodies of functions.
    fn read_headers<'a>(
        &self,
        rewriter: &mut Rewriter<'_>,
        module: ModuleOp,
        reader: &mut Reader<'a>,
    ) -> Parsed<Vec<(Op, Definition<'a>)>> {
        let (entities, mut assembly) = (&reader.outline.entities, Vec::new());
        for entity in entities {
            let extent = entity.extent.clone();
            match entity.kind {
                EntityKind::Directive => {
                    reader.whole(extent, |reader| reader.directive(rewriter, module, &mut assembly))?
                }
                EntityKind::Type => reader.within(extent, Reader::named_type).map(drop)?,
                EntityKind::Attributes => {
                    reader.within(extent, |reader| {
                        reader.word();
                        reader.attribute_group()
                    })?;
                }
                _ => {}
            }
        }
        reader.pointees.clear();
        reader.outline.program_space.get_or_init(|| module::program_space(rewriter, module));
        if !assembly.is_empty() {
            rewriter.set_attribute(module, "llvm.module_asm", ArrayAttr::new(self.context, assembly));
        }
        reader.convert_debug_entries()?;
        let (mut lines, mut comdats, mut definitions) = (self.lines, None, Vec::new());
        // Named metadata comes last, since it may change the functions that it names.
        let (named, symbols): (Vec<_>, Vec<_>) = entities.iter().partition(|it| it.kind == EntityKind::NamedMetadata);
        for entity in symbols {
            let (extent, end) = (entity.extent.clone(), InsertPoint::End(module.body(rewriter)));
            rewriter.set_insertion_point(end).set_location(self.place(&mut lines, extent.start));
            match entity.kind {
                EntityKind::Comdat => reader.whole(extent, |reader| reader.comdat(rewriter, &mut comdats))?,
                EntityKind::Global => reader.whole(extent, |reader| reader.global(rewriter))?,
                EntityKind::Function => {
                    let (op, definition) = reader.whole(extent, |reader| reader.function_header(rewriter, lines))?;
                    definitions.extend(definition.map(|definition| (op, definition)));
                }
                _ => {}
            }
        }
        let mut lines = self.lines;
        for entity in named {
            let end = InsertPoint::End(module.body(rewriter));
            rewriter.set_insertion_point(end).set_location(self.place(&mut lines, entity.extent.start));
            reader.whole(entity.extent.clone(), |reader| reader.named_metadata(rewriter, module))?;
        }
        Ok(definitions)
    }

    fn warnings(&self, readers: Vec<Reader<'_>>) -> Vec<Diagnostic> {
        let mut first = HashMap::<Loss<'_>, usize>::new();
        for (loss, offset) in readers.into_iter().flat_map(|reader| reader.losses) {
            first.entry(loss).and_modify(|first| *first = offset.min(*first)).or_insert(offset);
        }
        let in_order: BTreeSet<_> = first.into_iter().map(|(loss, offset)| (offset, loss)).collect();
        let mut lines = self.lines;
        let warning = |(offset, (description, name)): (usize, Loss<'_>)| {
            let name = if name.is_empty() { String::new() } else { format!(" `{}`", shown(name)) };
            let message = format_args!("{description}{name} is dropped, here and elsewhere");
            Diagnostic::new(self.context, Severity::Warning, self.place(&mut lines, offset), message)
        };
        in_order.into_iter().map(warning).collect()
    }
}

/// Returns the readers that were used: `first`, and as many more as there were other threads.
fn read_bodies<'a>(
    rewriter: &mut Rewriter<'_>,
    definitions: &[(Op, Definition<'a>)],
    first: Reader<'a>,
    new_reader: impl Fn() -> Reader<'a> + Sync,
) -> Parsed<Vec<Reader<'a>>> {
    let functions: Vec<Op> = definitions.iter().map(|(op, _)| *op).collect();
    let by_op: HashMap<Op, &Definition<'a>> = definitions.iter().map(|(op, definition)| (*op, definition)).collect();
    let idle = Mutex::new(vec![first]);
    let lock = || idle.lock().unwrap_or_else(PoisonError::into_inner);
    let results = rewriter.edit_in_parallel(&functions, |rewriter, op| {
        let (reader, definition) = (lock().pop(), by_op[&op]);
        let (mut reader, region) = (reader.unwrap_or_else(&new_reader), definition.region);
        rewriter.set_location(if definition.has_debug_locations { Location::UNKNOWN } else { definition.location });
        let result =
            reader.whole(definition.body.clone(), |reader| Body::new(reader, rewriter, region).function(definition));
        lock().push(reader);
        result
    });
    results.into_iter().collect::<Parsed<()>>()?;
    Ok(idle.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// Calls of intrinsics name no symbol, so their declarations are needed only if another op names them.
fn erase_intrinsic_declarations(rewriter: &mut Rewriter<'_>, module: ModuleOp, outline: &Outline<'_>) {
    let ir = &**rewriter;
    let is_needless = |function: &FuncOp| {
        let name = function.sym_name(ir).bytes(ir);
        let symbol = || outline.symbols.get(&Name::Text(name.to_vec().into()));
        name.starts_with(b"llvm.") && symbol().is_some_and(|it| !it.has_body && !it.is_used.load(Ordering::Relaxed))
    };
    let needless: Vec<_> = module.body(ir).ops_of::<FuncOp>(ir).filter(is_needless).collect();
    needless.into_iter().for_each(|function| rewriter.erase(function));
}
