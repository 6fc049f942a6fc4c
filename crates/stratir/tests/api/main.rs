//! The core, used through its public API with dialects of its own.

mod bodies;
mod caches;
mod compile_errors;
mod conversion;
mod depth;
mod descriptor;
mod dominance;
mod dynamic;
mod every_op;
mod handles;
mod instrumentation;
mod macros;
mod matchers;
mod model;
mod module_op;
mod optional_groups;
mod options;
mod parts;
mod passes;
mod pattern_groups;
mod random_edits;
mod required_symbols;
mod rewriting;
mod threads;
mod toy;
