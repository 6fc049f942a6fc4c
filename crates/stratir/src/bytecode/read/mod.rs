//! Reading bytecode.
//!
//! One thread reads the tables and all that is outside functions. The length of each body is in the file, so bodies
//! are skipped at first, and then lent to threads to be filled.

mod builtin;
mod cursor;
mod decoder;
mod file;
mod ops;
mod properties;
mod resources;
mod use_order;

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;

pub use self::decoder::Decoder;
use self::file::File;
use self::ops::{Body, Reader, Scratch};
use crate::builtin::ModuleOp;
use crate::ir::unit::NONE;
use crate::{Ir, Op, OpHandle, OpKind, OpState, Result, Rewriter};

/// How to read bytecode.
#[derive(Clone, Debug)]
#[must_use]
pub struct ReadOptions {
    file_name: String,
    verify: bool,
}

impl ReadOptions {
    /// For a file of this name, which goes into errors.
    pub fn new(file_name: impl Into<String>) -> Self {
        Self { file_name: file_name.into(), verify: true }
    }

    /// Sets whether what is read is verified. At first it is.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new("<input>")
    }
}

impl Ir {
    /// Reads and verifies a module. A file that is not one `module` op is put into a new one. After an error, the IR
    /// is as it was.
    #[doc(alias = "readBytecodeFile")]
    pub fn read_bytecode(&mut self, bytes: &[u8], options: &ReadOptions) -> Result<ModuleOp> {
        let lazy = LazyModule::open_unchecked(self, bytes.into(), options)?;
        let module = lazy.module;
        lazy.finish(self).inspect_err(|_| discard(self, module))
    }
}

fn discard(ir: &mut Ir, module: ModuleOp) {
    let op = Op::from(module);
    ir.external_resources.remove(&op);
    ir.implicit_modules.remove(&op);
    ir.destroy(op.0.unit(), &[op.0.index()], &[]);
}

/// A module whose function bodies are read when they are asked for.
///
/// A *function* is an op that is isolated from above and holds no symbols. Until it is loaded its regions are empty,
/// so it looks like a declaration, and the module may not verify. To drop one, erase it.
///
/// ```
/// # use stratir::bytecode::{LazyModule, ReadOptions};
/// # fn example(ir: &mut stratir::Ir, bytes: Vec<u8>, wanted: fn(stratir::Op) -> bool) -> stratir::Result<()> {
/// let mut lazy = LazyModule::open(ir, bytes, &ReadOptions::new("library.mlirbc"))?;
/// for function in lazy.unloaded(ir).into_iter().filter(|&function| wanted(function)) {
///     lazy.load(ir, function)?;
/// }
/// # Ok(())
/// # }
/// ```
#[doc(alias = "BytecodeReader")]
pub struct LazyModule<'a> {
    file: File<'a>,
    module: ModuleOp,
    bodies: HashMap<Op, Body>,
    /// One for each thread that has read a body.
    scratches: Mutex<Vec<Scratch>>,
    verify: bool,
}

impl<'a> LazyModule<'a> {
    /// Reads all that is outside functions, and checks that each op there has the fields of its definition.
    ///
    /// A file that is older than version 2, or that a dialect must upgrade, is read whole.
    pub fn open(ir: &mut Ir, bytes: impl Into<Cow<'a, [u8]>>, options: &ReadOptions) -> Result<Self> {
        let lazy = Self::open_unchecked(ir, bytes.into(), options)?;
        // The check of a body relies on the headers that it names.
        let checked = match (lazy.verify, lazy.bodies.is_empty()) {
            (false, _) => Ok(()),
            (true, true) => lazy.module.verify(ir),
            (true, false) => lazy.module.walk(ir).try_for_each(|op| op.verify_fields(ir)),
        };
        checked.inspect_err(|_| discard(ir, lazy.module)).map(|()| lazy)
    }

    fn open_unchecked(ir: &mut Ir, bytes: Cow<'a, [u8]>, options: &ReadOptions) -> Result<Self> {
        let (file, external_resources) = File::open(ir, bytes, options)?;
        let (module, bodies) = read_module(&file, ir)?;
        if !external_resources.is_empty() {
            ir.external_resources.insert(module.into(), external_resources);
        }
        let bodies = bodies.into_iter().collect();
        let mut lazy = Self { file, module, bodies, scratches: Mutex::default(), verify: options.verify };
        lazy.upgrade(ir).inspect_err(|_| discard(ir, module)).map(|()| lazy)
    }

    fn upgrade(&mut self, ir: &mut Ir) -> Result<()> {
        for (dialect, version) in self.file.outdated_dialects() {
            self.read_bodies(ir, &self.unloaded(ir))?;
            let upgrade = dialect.info(ir).bytecode.upgrade;
            upgrade(&mut Rewriter::new(ir), self.module, version)?;
        }
        Ok(())
    }

    /// The module.
    pub fn module(&self) -> ModuleOp {
        self.module
    }

    /// Whether nothing of this op's own regions is left to read.
    #[doc(alias = "isMaterializable")]
    pub fn is_loaded(&self, function: impl Into<Op>) -> bool {
        !self.bodies.contains_key(&function.into())
    }

    /// The functions that are neither loaded nor erased, in the order of the file.
    pub fn unloaded(&self, ir: &Ir) -> Vec<Op> {
        let mut functions: Vec<_> = self.bodies.iter().filter(|(function, _)| function.is_live(ir)).collect();
        functions.sort_unstable_by_key(|(_, body)| body.bytes.start);
        functions.into_iter().map(|(&function, _)| function).collect()
    }

    /// Reads and verifies the body of a function, unless it is loaded. A body that cannot be read stays unloaded.
    ///
    /// If it does not verify, the reason may lie in another body, so all are then read before the error is given.
    #[doc(alias = "materialize")]
    #[track_caller]
    pub fn load(&mut self, ir: &mut Ir, function: impl Into<Op>) -> Result<()> {
        let function = function.into();
        if self.is_loaded(function) {
            return Ok(());
        }
        self.read_bodies(ir, &[function])?;
        if self.verify && function.verify(ir).is_err() {
            self.read_bodies(ir, &self.unloaded(ir))?;
            return self.module.verify(ir);
        }
        Ok(())
    }

    /// Reads the bodies that are left, in parallel, and verifies the whole module.
    #[doc(alias = "finalize")]
    pub fn finish(mut self, ir: &mut Ir) -> Result<ModuleOp> {
        self.read_bodies(ir, &self.unloaded(ir))?;
        let (module, verify) = (self.module, self.verify);
        drop(self);
        if verify { module.verify(ir).map(|()| module) } else { Ok(module) }
    }

    #[track_caller]
    fn read_bodies(&mut self, ir: &mut Ir, functions: &[Op]) -> Result<()> {
        if let Some(filled) = functions.iter().find(|function| function.regions(ir).any(|region| !region.is_empty(ir)))
        {
            return Err(filled.error(ir, "was given a body before its own was loaded"));
        }
        ir.note_control_flow_edit();
        // A damaged entry is read again by each body that names it, so those after the first error are skipped.
        let first_error = AtomicUsize::new(usize::MAX);
        let scratches = || self.scratches.lock().unwrap_or_else(PoisonError::into_inner);
        let read = |ir: &mut Ir, function: Op| {
            let body = &self.bodies[&function];
            if body.bytes.start > first_error.load(Ordering::Relaxed) {
                return Ok(false);
            }
            let mut scratch = scratches().pop().unwrap_or_else(|| Scratch::new(ir));
            let read = Reader::body(&self.file, ir, &mut scratch, function, body);
            scratches().push(scratch);
            read.map(|()| true).inspect_err(|_| _ = first_error.fetch_min(body.bytes.start, Ordering::Relaxed))
        };
        let results = if let [only] = *functions { vec![read(ir, only)] } else { ir.lend(functions, &read) };
        for (function, _) in functions.iter().zip(&results).filter(|(_, result)| matches!(result, Ok(true))) {
            self.bodies.remove(function);
        }
        results.into_iter().try_for_each(|result| result.map(drop))
    }
}

/// Gives the module, and the functions in it whose bodies were skipped.
fn read_module(file: &File<'_>, ir: &mut Ir) -> Result<(ModuleOp, Vec<(Op, Body)>)> {
    let (home, state) = (ir.home_unit(), OpState::new(ir, OpKind::of::<ModuleOp>()));
    let wrapper = ModuleOp::from_unchecked(ir.create_op(home, &state, file.origin.location, &[]));
    let (region, unit) = (wrapper.region(ir), ir.unit_mut(home));
    let block = unit.allocate_block();
    unit.link_block(block, region.0.index(), NONE);
    let block = unit.block(block);
    ir.note_control_flow_edit();
    let bodies = Reader::top_level(file, ir, block).inspect_err(|_| discard(ir, wrapper))?;
    let only = block.first_op(ir).filter(|first| first.next(ir).is_none());
    let Some(module) = only.and_then(|only| only.cast::<ModuleOp>(ir)) else {
        ir.implicit_modules.insert(wrapper.into());
        return Ok((wrapper, bodies));
    };
    let (context, unit) = ir.split_mut(home);
    unit.unlink_op(context, Op::from(module).0.index());
    discard(ir, wrapper);
    Ok((module, bodies))
}

impl std::fmt::Debug for LazyModule<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LazyModule").field("module", &self.module).finish_non_exhaustive()
    }
}
