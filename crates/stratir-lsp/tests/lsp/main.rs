//! The analysis of texts with the stock dialects, and the server as an editor uses it.

mod client;
mod corpus;
mod features;
mod recovery;
mod server;
mod updates;

use stratir::Context;

fn context() -> Context {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    context
}
