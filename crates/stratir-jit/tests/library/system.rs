//! What differs between systems: the stack, threads, variadic calls and unwinding.

use std::ffi::CStr;

use stratir_jit::Jit;

use crate::{load, lower_and_load};

#[test]
fn each_trap_returns_zero() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/traps")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    assert!(paths.len() > 30);
    for (path, optimizes) in paths.iter().flat_map(|path| [(path, false), (path, true)]) {
        let program = lower_and_load(Jit::new(), &std::fs::read_to_string(path).unwrap(), optimizes).unwrap();
        // SAFETY: no trap has undefined behaviour.
        assert_eq!(unsafe { program.function::<extern "C" fn() -> i32>("main").unwrap().call() }, 0, "{path:?}");
    }
}

#[test]
fn each_thread_has_its_own_variables() {
    let text = "llvm.mlir.global internal thread_local @count(5 : i64) : i64
        llvm.func @add(%n: i64) -> i64 {
          %0 = llvm.mlir.addressof @count : !llvm.ptr
          %1 = llvm.load %0 : !llvm.ptr -> i64
          %2 = llvm.add %1, %n : i64
          llvm.store %2, %0 : i64, !llvm.ptr
          llvm.return %2 : i64
        }";
    let program = load(Jit::new(), text).unwrap();
    let add = program.function::<extern "C" fn(i64) -> i64>("add").unwrap();
    // SAFETY: it is defined for every argument.
    let twice = |n| unsafe { [add.call(n), add.call(n)] };
    assert_eq!(twice(1), [6, 7]);
    for _ in 0..3 {
        assert_eq!(std::thread::scope(|scope| scope.spawn(|| twice(10)).join().unwrap()), [15, 25]);
    }
    assert_eq!(twice(1), [8, 9]);
}

#[test]
fn variadic_arguments_are_passed_and_read() {
    let text = r#"llvm.mlir.global internal constant @format("%d %.1f %s %.1f\00")
        llvm.func @sprintf(!llvm.ptr, !llvm.ptr, ...) -> i32
        llvm.func @second(%count: i32, ...) -> f64 {
          %list = llvm.alloca %count x !llvm.array<4 x i64> : (i32) -> !llvm.ptr
          llvm.intr.vastart %list : !llvm.ptr
          %0 = llvm.va_arg %list : (!llvm.ptr) -> i32
          %1 = llvm.va_arg %list : (!llvm.ptr) -> f64
          llvm.return %1 : f64
        }
        llvm.func @print(%to: !llvm.ptr, %n: i32, %x: f64, %word: !llvm.ptr) {
          %format = llvm.mlir.addressof @format : !llvm.ptr
          %y = llvm.call @second(%n, %n, %x) vararg(!llvm.func<f64 (i32, ...)>) : (i32, i32, f64) -> f64
          llvm.call @sprintf(%to, %format, %n, %x, %word, %y) vararg(!llvm.func<i32 (ptr, ptr, ...)>)
              : (!llvm.ptr, !llvm.ptr, i32, f64, !llvm.ptr, f64) -> i32
          llvm.return
        }"#;
    let (program, mut buffer) = (load(Jit::new(), text).unwrap(), [0u8; 32]);
    let print = program.function::<extern "C" fn(*mut u8, i32, f64, *const u8)>("print").unwrap();
    // SAFETY: the text fits.
    unsafe { print.call(buffer.as_mut_ptr(), 3, 1.5, c"two".as_ptr().cast()) };
    assert_eq!(CStr::from_bytes_until_nul(&buffer), Ok(c"3 1.5 two 1.5"));
}

/// The frame moves between the calls, and the values that are live across them move with it.
#[test]
fn a_panic_passes_through_a_frame_of_varying_size() {
    let text = "llvm.func @visit(!llvm.ptr, i64) -> i64
        llvm.func @f(%size: i64) -> i64 {
          %first = llvm.alloca %size x i8 {alignment = 64} : (i64) -> !llvm.ptr
          %a = llvm.call @visit(%first, %size) : (!llvm.ptr, i64) -> i64
          %second = llvm.alloca %a x i8 {alignment = 64} : (i64) -> !llvm.ptr
          %b = llvm.call @visit(%second, %a) : (!llvm.ptr, i64) -> i64
          %sum = llvm.add %a, %b : i64
          llvm.return %sum : i64
        }";
    let visit = |start: *mut u8, size: u64| {
        assert!(start.addr().is_multiple_of(64) && size != 40_000, "too large");
        // SAFETY: the module has made this much room.
        unsafe { start.write_bytes(0xff, size as usize) };
        2 * size
    };
    let function = load(Jit::new().closure("visit", visit), text).unwrap().callable("f").unwrap();
    // SAFETY: the stack has room.
    let call = |size: u64| unsafe { function.call::<_, u64>((size,)) }.map_err(|error| error.message().to_owned());
    assert_eq!(call(10_001), Ok(60_006));
    assert!(call(20_000).unwrap_err().ends_with("too large"));
    assert_eq!(call(1), Ok(6));
}

/// `__gcc_personality_v0` runs clean-ups, and catches nothing.
const CLEANS_UP: &str = "llvm.func @__gcc_personality_v0(...) -> i32
    llvm.func @fail()
    llvm.func @f(%flag: !llvm.ptr, %value: i32) attributes {personality = @__gcc_personality_v0} {
      llvm.invoke @fail() to ^done unwind ^pad : () -> ()
    ^pad:
      %exception = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
      llvm.store %value, %flag : i32, !llvm.ptr
      llvm.resume %exception : !llvm.struct<(ptr, i32)>
    ^done:
      llvm.return
    }";

#[test]
fn a_landing_pad_runs_as_a_panic_passes() {
    let loaded = load(Jit::new().closure("fail", || -> () { panic!("on purpose") }), CLEANS_UP);
    if cfg!(windows) {
        return assert!(loaded.unwrap_err().message().contains("cannot catch exceptions"));
    }
    let mut flag = 0i32;
    // SAFETY: the flag outlives the call.
    let error = unsafe { loaded.unwrap().callable("f").unwrap().call::<_, ()>((&raw mut flag, 9i32)) }.unwrap_err();
    assert_eq!((flag, error.place().map(|place| place.1)), (9, Some(4)), "{error}");
}
