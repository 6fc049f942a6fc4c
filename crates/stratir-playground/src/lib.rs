//! The engine of the playground. It answers a request in JSON with a series of events, so that the page can show the
//! first passes while a slow one still runs. `playground/src/protocol.ts` has the same types.

#[cfg(target_family = "wasm")]
mod exports;
mod outputs;
mod pipeline;
mod problems;
mod protocol;
mod session;

use self::protocol::Event;

/// Gives `send` each event that answers `request`. The last is `done`.
///
/// # Panics
/// If the request is malformed.
pub fn respond(request: &[u8], send: &mut dyn FnMut(&str)) {
    let request = serde_json::from_slice(request).expect("the page sends a valid request");
    let mut send = |event: Event<'_>| send(&event.to_json());
    session::run(&request, &mut send);
    send(Event::Done);
}
