//! A language server for MLIR text. `stratir lsp` is this with the stock dialects; for your own it is one call:
//!
//! ```no_run
//! fn main() -> std::io::Result<()> {
//!     stratir_lsp::serve(|| {
//!         let mut context = stratir::Context::new();
//!         stratir_dialects::register_all(&mut context);
//!         context
//!     })
//! }
//! ```
//!
//! All that it knows of a text comes from [`stratir::text::analyze`].

mod completion;
mod diagnostics;
mod document;
mod features;
mod highlighting;
mod hover;
mod mentions;
mod navigation;
mod outline;
mod preview;
mod protocol;
mod rename;
mod scopes;
mod server;
mod text;
mod transport;

use std::io::{self, Read, Write};

use stratir::Context;

/// Serves an editor on standard input and output, until it says to exit.
///
/// `new_context` makes a context with your dialects. It is called often, since dropping a context is how the types and
/// attributes of old texts are freed.
///
/// # Errors
/// If the streams fail, or the editor leaves without asking the server to shut down.
pub fn serve(new_context: impl Fn() -> Context) -> io::Result<()> {
    serve_on(io::stdin(), io::stdout(), new_context)
}

/// As [`serve`], on other streams. A thread of its own reads `input`.
pub fn serve_on(
    input: impl Read + Send + 'static,
    mut output: impl Write,
    new_context: impl Fn() -> Context,
) -> io::Result<()> {
    server::run(transport::Inbox::new(Box::new(input))?, &mut output, &new_context)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/editors.md")]
struct Guide;
