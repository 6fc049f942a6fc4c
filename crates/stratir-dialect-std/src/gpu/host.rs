//! What a host does besides launching: it allocates, copies and waits. None of these ops states its effects, so no pass
//! moves or removes one.

use stratir::builtin::{MemRefType, UnrankedMemRefType, have_compatible_shapes};
use stratir::prelude::*;

use super::AsyncTokenType;

/// Reads `async [%a, %b]`, of which both parts are optional: the type of the token, and the dependencies.
pub(super) fn parse_async(parser: &mut OpParser<'_, '_>) -> Result<(Option<Type>, Vec<OperandName>)> {
    let token = parser.eat("async").then(|| AsyncTokenType::new(parser.context()).into());
    Ok((token, if parser.at("[") { parser.list("[", "]", OpParser::operand)? } else { Vec::new() }))
}

pub(super) fn print_async(printer: &mut OpPrinter<'_>, token: Option<Type>, dependencies: Values<'_>) {
    printer.write(if token.is_some() { "async" } else { "" });
    if !dependencies.is_empty() {
        printer.list(if token.is_some() { " [" } else { "[" }, "]", dependencies, OpPrinter::value);
    }
}

/// Waits for some work of the device to end. If it gives a token, it only joins them into that.
#[op("gpu.wait", format = "custom<Async>(type($async_token), $async_dependencies) attr-dict")]
pub struct WaitOp {
    /// What it waits for.
    async_dependencies: Vec<Operand<AsyncTokenType>>,
    /// Stands for the end of them all.
    async_token: Option<OpResult<AsyncTokenType>>,
}

/// Allocates a buffer on the device.
#[op(
    "gpu.alloc",
    implements(Verify, ValueNames),
    camel_case,
    format = "custom<Async>(type($async_token), $async_dependencies) (` ` `host_shared` $host_shared^)? \
              ` ` `(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)"
)]
pub struct AllocOp {
    /// What must end first.
    #[default]
    async_dependencies: Vec<Operand<AsyncTokenType>>,
    /// The size of each dimension that the type leaves open.
    #[default]
    dynamic_sizes: Vec<Operand<Index>>,
    /// The value of each symbol in the layout.
    #[default]
    symbol_operands: Vec<Operand<Index>>,
    /// Whether the host can reach it too.
    host_shared: Property<Flag>,
    /// The buffer.
    memref: OpResult<MemRefType>,
    /// Stands for the end of the allocation.
    async_token: Option<OpResult<AsyncTokenType>>,
}

impl Verify for AllocOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let counts = [self.dynamic_sizes(ir).len(), self.symbol_operands(ir).len()];
        crate::memref::check_allocation(ir, self.memref(ir).ty_as(ir), counts)
            .map_err(|problem| self.error(ir, problem))
    }
}

impl ValueNames for AllocOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        self.results(ir).zip(["memref", "asyncToken"]).for_each(|(result, name)| hints.name(result, name));
    }
}

/// Frees a buffer on the device.
#[op(
    "gpu.dealloc",
    format = "custom<Async>(type($async_token), $async_dependencies) $memref attr-dict `:` type($memref)"
)]
pub struct DeallocOp {
    /// What must end first.
    #[default]
    async_dependencies: Vec<Operand<AsyncTokenType>>,
    /// The buffer.
    memref: Operand<MemRefType>,
    /// Stands for the end of it.
    async_token: Option<OpResult<AsyncTokenType>>,
}

/// Copies a buffer to, from or within the device.
#[op(
    "gpu.memcpy",
    implements(Verify),
    format = "custom<Async>(type($async_token), $async_dependencies) $target `,` $source \
              `:` type($target) `,` type($source) attr-dict"
)]
pub struct MemcpyOp {
    /// What must end first.
    #[default]
    async_dependencies: Vec<Operand<AsyncTokenType>>,
    /// The buffer that is written.
    target: Operand<MemRefType>,
    /// The buffer that is read.
    source: Operand<MemRefType>,
    /// Stands for the end of the copy.
    async_token: Option<OpResult<AsyncTokenType>>,
}

impl Verify for MemcpyOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (target, source) = (self.target(ir).ty(ir), self.source(ir).ty(ir));
        if target.element_or_self(ir) == source.element_or_self(ir) && have_compatible_shapes(target, source, ir) {
            return Ok(());
        }
        let types = super::type_list(ir, [target, source]);
        Err(self.error(ir, format_args!("needs two buffers of one shape and element type, not {types}")))
    }
}

/// Lets the device reach a buffer of the host.
#[op("gpu.host_register", format = "$value attr-dict `:` type($value)")]
pub struct HostRegisterOp {
    /// The buffer.
    value: Operand<UnrankedMemRefType>,
}

/// Undoes a `gpu.host_register`.
#[op("gpu.host_unregister", format = "$value attr-dict `:` type($value)")]
pub struct HostUnregisterOp {
    /// The buffer.
    value: Operand<UnrankedMemRefType>,
}
