//! Panics that are caught, the drops that they run, and threads.

use std::cell::Cell;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

static DROPS: AtomicUsize = AtomicUsize::new(0);

thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });

struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {
        DROPS.fetch_add(1, Ordering::SeqCst);
        println!("drop {} while panicking: {}", self.0, thread::panicking());
    }
}

fn descend(level: u32, progress: &mut Vec<u32>) -> u32 {
    let _guard = Guard(level);
    DEPTH.set(DEPTH.get() + 1);
    progress.push(level);
    match level {
        0 => progress[black_box(10)],
        7 => panic::panic_any(level),
        9 => 100 / black_box(level - 9),
        20 => level,
        _ => descend(level - 1, progress) + 1,
    }
}

fn main() {
    panic::set_hook(Box::new(|_| println!("hook")));
    for start in [2, 8, 9, 22] {
        let mut progress = Vec::new();
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| descend(start, &mut progress)));
        let outcome = outcome.map_err(|cause| (cause.downcast_ref::<u32>().copied(), cause.downcast::<String>().ok()));
        println!("{outcome:?} after {progress:?}");
    }
    let (shared, (sender, receiver)) = (Arc::new(Mutex::new(0_u64)), mpsc::channel());
    thread::scope(|scope| {
        for id in 1..=4 {
            let (shared, sender) = (&shared, sender.clone());
            scope.spawn(move || {
                *shared.lock().unwrap() += id;
                sender.send(id * id + u64::from(DEPTH.get())).unwrap();
            });
        }
    });
    drop(sender);
    let poisoner = Arc::clone(&shared);
    let joined = thread::spawn(move || assert_eq!(*poisoner.lock().unwrap(), 0)).join();
    println!("{} {} {}", joined.is_err(), shared.is_poisoned(), receiver.iter().sum::<u64>());
    println!("{} drops at depth {}", DROPS.load(Ordering::SeqCst), DEPTH.get());
}
