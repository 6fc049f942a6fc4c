//! The sizes past which input is refused.

/// How deep regions, types, attributes and locations can nest in any input, through aliases too. It is lower
/// in WebAssembly, where the engine's own stack cannot grow.
pub const MAX_NESTING: usize = if cfg!(target_family = "wasm") { 100 } else { 10_000 };

/// How deep the text of a pass pipeline can nest.
pub const MAX_PIPELINE_NESTING: usize = 100;

/// The width of the widest integer type.
pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// How many ops, values, blocks or regions one function can hold. All that is outside functions counts as one more.
pub const MAX_PER_FUNCTION: usize = crate::ir::MAX_INDEX;

/// How many function bodies one [`Ir`](crate::Ir) can hold.
pub const MAX_FUNCTIONS: usize = crate::ir::MAX_UNITS - 1;

/// How many operands, results, properties, regions and successors an op that is loaded can declare in all.
pub const MAX_FIELDS: usize = 250;
