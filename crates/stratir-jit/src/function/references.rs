//! What a function's code refers to: symbols, thread-local variables, helpers and stubs.

use cranelift_codegen::ir::{self as cl, InstBuilder, types};
use hashbrown::HashMap;
use stratir::Location;

use super::Translator;
use super::memory::Access;
use crate::image::Output;
use crate::target::{Routine, Stub};

/// The loader defines these three. This is what it keeps for a module, and the first argument of the other two.
pub(crate) const RUNTIME: &str = "stratir.runtime";
/// Gives the current thread's copy of the module's thread-local variables.
pub(crate) const THREAD_BLOCK_HOOK: &str = "stratir.thread_block";
/// Is told the address and the size of a buffer that the running call now owns.
pub(crate) const TRACK_HOOK: &str = "stratir.track";
/// Is told an address in a buffer that is freed or handed on.
pub(crate) const UNTRACK_HOOK: &str = "stratir.untrack";
/// Is told of a failed assertion, by the address of its message.
pub(crate) const ASSERTION_HOOK: &str = "stratir.assertion";
/// Is told how many bytes a frame is about to grow by, or 0 at the start of a recursive function.
pub(crate) const STACK_HOOK: &str = "stratir.stack";
/// Is told that a trap is next.
pub(crate) const TRAP_HOOK: &str = "stratir.trap";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Referent {
    Symbol(usize),
    /// Something of the system's or the loader's.
    Helper(String),
    Stub(Stub),
    /// The function's routine with this index.
    Routine(usize),
}

#[derive(Default)]
pub(super) struct References {
    /// Each with whether it is called. A name in Cranelift is an index into these.
    pub(super) all: Vec<(Referent, bool)>,
    names: HashMap<(Referent, bool), cl::UserExternalNameRef>,
    addresses: HashMap<Referent, cl::GlobalValue>,
    pub(super) routines: Vec<Routine>,
    /// In memory, no relocation shows that one of these is used.
    pub(super) thread_locals: Vec<usize>,
    /// The message and the location of each assertion.
    pub(super) assertions: Vec<(usize, Location)>,
}

impl Translator<'_, '_> {
    pub(super) fn name(&mut self, referent: Referent, is_call: bool) -> cl::ExternalName {
        let References { all, names, .. } = &mut self.references;
        cl::ExternalName::User(*names.entry((referent, is_call)).or_insert_with_key(|key| {
            all.push(key.clone());
            self.cursor.func.declare_imported_user_function(cl::UserExternalName::new(0, all.len() as u32 - 1))
        }))
    }

    /// There is one for each referent, so that the optimiser sees equal addresses as equal.
    fn global_value(&mut self, referent: Referent, tls: bool) -> cl::GlobalValue {
        if let Some(&global) = self.references.addresses.get(&referent) {
            return global;
        }
        let name = self.name(referent.clone(), false);
        let data = cl::GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls };
        let global = self.cursor.func.create_global_value(data);
        self.references.addresses.insert(referent, global);
        global
    }

    pub(super) fn address(&mut self, referent: Referent) -> cl::Value {
        let global = self.global_value(referent, false);
        self.cursor.ins().symbol_value(types::I64, global)
    }

    pub(super) fn symbol_address(&mut self, index: usize) -> cl::Value {
        let symbol = &self.image.symbols[index];
        match (symbol.is_thread_local, symbol.place.filter(|_| self.image.output != Output::Object)) {
            (false, _) => self.address(Referent::Symbol(index)),
            (true, None) => {
                let global = self.global_value(Referent::Symbol(index), true);
                self.cursor.ins().tls_value(types::I64, global)
            }
            // The system lays out thread-local variables only for what its own loader loads.
            (true, Some(place)) => {
                self.references.thread_locals.push(index);
                let runtime = self.address(Referent::Helper(RUNTIME.into()));
                let block = self.call_helper(THREAD_BLOCK_HOOK, &[runtime], types::I64);
                let address = self.offset(block, place.offset);
                if symbol.is_defined { address } else { self.load_part(types::I64, Access::new(address)) }
            }
        }
    }
}
