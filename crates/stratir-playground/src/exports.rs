//! The functions that cross between WebAssembly and `playground/src/worker.ts`.
#![allow(unsafe_code)]

use std::cell::RefCell;

use crate::protocol::Event;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    /// Only reads the bytes, and does not call back.
    safe fn receive_event(start: *const u8, length: usize);
}

fn send(json: &str) {
    receive_event(json.as_ptr(), json.len());
}

/// Returns where the worker is to write a request of this length.
#[unsafe(no_mangle)]
extern "C" fn reserve_request(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        request.resize(length, 0);
        request.as_mut_ptr()
    })
}

/// Answers the request that was written. A panic sends its message, and then traps.
#[unsafe(no_mangle)]
extern "C" fn answer_request() {
    std::panic::set_hook(Box::new(|panic| send(&Event::Panic { message: panic.to_string() }.to_json())));
    crate::respond(&REQUEST.take(), &mut send);
}
