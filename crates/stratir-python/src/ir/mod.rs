//! The module `stratir._ir`, on which `stratir.ir`, `.passmanager`, `.rewrite` and `.dialects` are built.
//!
//! Each module, and each op that is made with no place, has a [`store`] of its own, which lives as long as a [`handle`]
//! into it. MLIR's ops keep their identity wherever they go, and the core's do only within one function. So an op that
//! leaves is [drafted](draft) and built again ([`relocate`]), and its old handles are sent on ([`moves`]).
//!
//! Every call of the core goes through [`guard`]. No Python code runs while a store is locked, not even an allocation,
//! which may start the collector: the closures that get the IR return plain data.

mod attribute_map;
mod attributes;
mod block;
mod classes;
mod context;
mod create;
mod draft;
mod drivers;
mod fields;
mod guard;
mod handle;
mod insertion;
mod lists;
mod location;
mod module;
mod moves;
mod operation;
mod relocate;
mod scopes;
mod store;
mod text;
mod types;
mod uses;
mod value;
mod walk;

use pyo3::prelude::*;

const NAME: &str = "stratir._ir";

/// Makes `stratir._ir` importable.
pub(crate) fn register(native: &Bound<'_, PyModule>) -> PyResult<()> {
    guard::silence_panics();
    let module = PyModule::new(native.py(), NAME)?;
    macro_rules! add {
        (classes: $($class:ty),*; functions: $($function:path),*) => {
            $(module.add_class::<$class>()?;)*
            $(module.add_function(wrap_pyfunction!($function, &module)?)?;)*
        };
    }
    add! {
        classes: attribute_map::NamedAttribute, attribute_map::OpAttributeMap, attributes::Attribute,
            attributes::BufferAttribute, block::Block, block::Region, context::Context, insertion::InsertionPoint,
            lists::HandleList, location::Location, module::Module, operation::Operation, types::Type,
            value::BlockArgument, value::OpOperand, value::OpResult, value::Value, walk::WalkOrder, walk::WalkResult;
        functions: attributes::make_attribute, classes::register_class, drivers::apply_patterns,
            drivers::check_pipeline, drivers::pass_summaries, drivers::run_pipeline, fields::accepts_attribute,
            fields::describe_op, fields::op_names, types::make_type
    }
    native.py().import("sys")?.getattr("modules")?.set_item(NAME, module)
}
