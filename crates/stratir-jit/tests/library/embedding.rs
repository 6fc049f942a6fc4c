//! Memrefs, closures, failures as errors, and programs that hold one another.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use stratir::Result;
use stratir_jit::{Jit, MemRef, Program, ReturnedMemRef};

use crate::lower_and_load;

fn load(jit: Jit, text: &str) -> Result<Program> {
    lower_and_load(jit, text, false)
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, part: &str) -> Option<u32> {
    let error = result.unwrap_err();
    assert!(error.message().contains(part), "{error}");
    error.place().map(|place| place.1)
}

const MEMREFS: &str = "
    func.func @corner(%m: memref<?x?xf32, strided<[?, ?], offset: ?>>) -> (f32, index, i1) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %yes = arith.constant true
      %value = memref.load %m[%c0, %c1] : memref<?x?xf32, strided<[?, ?], offset: ?>>
      %rows = memref.dim %m, %c0 : memref<?x?xf32, strided<[?, ?], offset: ?>>
      return %value, %rows, %yes : f32, index, i1
    }
    func.func @copy(%from: memref<?xi16>, %to: memref<3xi16>) {
      memref.copy %from, %to : memref<?xi16> to memref<3xi16>
      return
    }
    func.func @filled(%value: f64) -> memref<1x1xf64> {
      %c0 = arith.constant 0 : index
      %m = memref.alloc() : memref<1x1xf64>
      memref.store %value, %m[%c0, %c0] : memref<1x1xf64>
      return %m : memref<1x1xf64>
    }";

#[test]
fn slices_and_views_are_memrefs() {
    let program = load(Jit::new(), MEMREFS).unwrap();
    let [corner, copy, filled] = ["corner", "copy", "filled"].map(|name| program.callable(name).unwrap());
    let (data, mut to) = ([0f32, 1., 2., 3., 4., 5.], [0i16; 3]);
    let matrix = || MemRef::new(&data, [2, 3]).unwrap();
    // SAFETY: each function stays within its arguments.
    unsafe {
        assert_eq!(corner.call((matrix(),)).ok(), Some((1f32, 2usize, true)));
        assert_eq!(corner.call((matrix().view(1, [2, 2], [1, 3]).unwrap(),)).ok(), Some((4f32, 2usize, true)));
        assert_eq!(corner.call((matrix().view(5, [1, 6], [0, -1]).unwrap(),)).ok(), Some((4f32, 1usize, true)));
        let () = copy.call((&[7i16, 8, 9][..], &mut to[..])).unwrap();
        let returned: ReturnedMemRef<f64, 2> = filled.call((2.5f64,)).unwrap();
        assert_eq!((returned.sizes(), returned.to_vec(), to), ([1, 1], vec![2.5], [7, 8, 9]));
        returned.free();
    }
}

#[test]
fn arguments_that_do_not_fit_are_refused_before_the_call() {
    let (copy, data) = (load(Jit::new(), MEMREFS).unwrap().callable("copy").unwrap(), [0i16; 6]);
    let every_other = MemRef::new(&data, [6]).unwrap().view(0, [3], [2]).unwrap();
    // SAFETY: nothing runs.
    unsafe {
        assert_fails(copy.call::<_, ()>((&data[..3],)), "is given 1 arguments");
        assert_fails(copy.call::<_, ()>((&data[..3], &mut [0i16; 4][..])), "the sizes [4]");
        assert_fails(copy.call::<_, ()>((&[0i32; 3][..], &mut [0i16; 3][..])), "a memref of `i32`");
        assert_fails(copy.call::<_, ()>((every_other, &mut [0i16; 3][..])), "the strides [2]");
        assert_fails(copy.call::<_, i32>((&data[..3], &mut [0i16; 3][..])), "results are not `i32`");
    }
    assert!(MemRef::new(&data, [4, 2]).is_err());
}

const CHECKED: &str = r#"func.func private @host(i64, f32) -> i64
    func.func @checked(%n: i64) -> i64 {
      %zero = arith.constant 0 : i64
      %half = arith.constant 0.5 : f32
      %holds = arith.cmpi sge, %n, %zero : i64
      cf.assert %holds, "it is negative"
      %result = call @host(%n, %half) : (i64, f32) -> i64
      return %result : i64
    }"#;

#[test]
fn a_failed_assertion_or_a_panic_is_an_error_with_its_place() {
    for is_restricted in [false, true] {
        let total = Arc::new(AtomicI64::new(0));
        let held = Arc::clone(&total);
        let jit = Jit::new().closure("host", move |n: i64, part: f32| {
            assert!(n != 13, "unlucky");
            held.fetch_add((n as f32 * part) as i64, Ordering::Relaxed)
        });
        let jit = if is_restricted { jit.restrict_to([]) } else { jit };
        let checked = load(jit, CHECKED).unwrap().callable("checked").unwrap();
        // SAFETY: it is defined for every argument.
        let call = |n: i64| unsafe { checked.call::<_, i64>((n,)) };
        assert_eq!(call(10).ok(), Some(0));
        assert_eq!(assert_fails(call(-1), "it is negative"), Some(6));
        assert_eq!(assert_fails(call(13), "`host` panicked: unlucky"), Some(7));
        assert_eq!(call(2).ok(), Some(5));
        drop(checked);
        assert_eq!(Arc::into_inner(total).map(AtomicI64::into_inner), Some(6));
    }
}

#[test]
fn a_closure_must_have_the_declared_type() {
    assert_fails(load(Jit::new().closure("host", |n: i64| n), CHECKED), "which is not");
}

#[test]
fn a_restricted_module_gets_only_what_it_was_given() {
    let text = "func.func private @abs(i32) -> i32
        func.func @f(%n: i32) -> i32 {
          %0 = call @abs(%n) : (i32) -> i32
          return %0 : i32
        }";
    assert_eq!(assert_fails(load(Jit::new().restrict_to(["labs"]), text), "needs `abs`"), Some(1));
    let program = load(Jit::new().restrict_to(["abs"]), text).unwrap();
    // SAFETY: the argument has a magnitude.
    assert_eq!(unsafe { program.function::<extern "C" fn(i32) -> i32>("f").unwrap().call(-4) }, 4);
}

const COUNTER: &str = "llvm.mlir.global external @count(40 : i32) : i32
    llvm.func @add(%n: i32) -> i32 {
      %0 = llvm.mlir.addressof @count : !llvm.ptr
      %1 = llvm.atomicrmw add %0, %n seq_cst : !llvm.ptr, i32
      llvm.return %1 : i32
    }";

#[test]
fn a_function_keeps_its_program_and_those_linked_to_it() {
    let caller = "llvm.func @add(i32) -> i32
        llvm.func @twice(%n: i32) -> i32 {
          %0 = llvm.call @add(%n) : (i32) -> i32
          %1 = llvm.call @add(%n) : (i32) -> i32
          llvm.return %1 : i32
        }";
    let counter = load(Jit::new(), COUNTER).unwrap();
    let count = counter.global::<i32>("count").unwrap();
    assert_fails(counter.global::<i64>("count"), "has 4 bytes");
    assert_fails(load(Jit::new().link(&counter), &caller.replace("i32", "i64")), "a linked program defines it as");
    let twice = load(Jit::new().link(&counter), caller).unwrap().owned_function::<extern "C" fn(i32) -> i32>("twice");
    drop(counter);
    let twice = twice.unwrap();
    // SAFETY: the function keeps the global alive.
    unsafe {
        assert_eq!(std::thread::scope(|scope| scope.spawn(|| twice.call(1)).join().unwrap()), 41);
        assert_eq!(*count, 42);
    }
}

/// Buffers that stayed would push later ones far from the first.
#[test]
fn a_failed_call_frees_its_buffers_and_no_others() {
    let text = r#"func.func @make(%size: index, %holds: i1) -> memref<?xi8> {
          %c0 = arith.constant 0 : index
          %null = memref.alloc(%c0) : memref<?xi8>
          memref.dealloc %null : memref<?xi8>
          %m = memref.alloc(%size) : memref<?xi8>
          %seven = arith.constant 7 : i8
          memref.store %seven, %m[%c0] : memref<?xi8>
          cf.assert %holds, "on purpose"
          return %m : memref<?xi8>
        }"#;
    let make = load(Jit::new(), text).unwrap().callable("make").unwrap();
    // SAFETY: no buffer is empty.
    unsafe {
        let call = |size: usize, holds: bool| make.call::<_, ReturnedMemRef<i8, 1>>((size, holds));
        let (kept, first) = (call(1, true).unwrap(), call(4000, true).unwrap());
        let address = first.as_ptr();
        first.free();
        (0..100).for_each(|_| _ = assert_fails(call(4000, false), "on purpose"));
        let later: Vec<_> = (0..3).map(|_| call(4000, true).unwrap()).collect();
        assert!(later.iter().any(|each| each.as_ptr().addr().abs_diff(address.addr()) < 100_000));
        assert_eq!(kept.to_vec(), [7]);
    }
}

#[test]
fn a_failed_call_follows_each_buffer() {
    static LIVE: AtomicI64 = AtomicI64::new(0);
    extern "C" fn malloc(size: usize) -> *mut u8 {
        LIVE.fetch_add(1, Ordering::Relaxed);
        Box::leak(vec![0u64; size].into_boxed_slice()).as_mut_ptr().cast()
    }
    extern "C" fn free(_: *mut u8) {
        LIVE.fetch_sub(1, Ordering::Relaxed);
    }
    extern "C" fn look(_: *mut u8, _: *mut u8, _: usize) {}
    let allocator = || Jit::new().symbol("malloc", malloc as *mut u8).symbol("free", free as *mut u8);
    let maker = "func.func @make() -> memref<i8> {
          %m = memref.alloc() : memref<i8>
          return %m : memref<i8>
        }";
    let text = r#"func.func private @look(memref<i8>)
        func.func private @make() -> memref<i8>
        memref.global "private" @kept : memref<memref<i8>> = uninitialized
        func.func @fail(%keeps: i1, %holds: i1) {
          %lent = memref.alloc() : memref<i8>
          func.call @look(%lent) : (memref<i8>) -> ()
          %made = func.call @make() : () -> memref<i8>
          %box = memref.alloca() : memref<memref<i8>>
          memref.store %made, %box[] : memref<memref<i8>>
          scf.if %keeps {
            %kept = memref.get_global @kept : memref<memref<i8>>
            %same = memref.load %box[] : memref<memref<i8>>
            memref.store %same, %kept[] : memref<memref<i8>>
          }
          cf.assert %holds, "on purpose"
          memref.dealloc %lent : memref<i8>
          return
        }"#;
    let jit = allocator().symbol("look", look as *mut u8).link(&load(allocator(), maker).unwrap());
    let fail = load(jit, text).unwrap().callable("fail").unwrap();
    for (keeps, holds, left) in [(false, false, 0), (true, false, 1), (true, true, 1)] {
        // SAFETY: nothing is read.
        assert_eq!(unsafe { fail.call::<_, ()>((keeps, holds)) }.is_ok(), holds);
        assert_eq!(LIVE.swap(0, Ordering::Relaxed), left);
    }
}
