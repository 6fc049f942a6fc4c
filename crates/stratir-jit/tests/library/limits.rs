//! Calls that need more stack or memory than there is, and the memory that calls reuse.

use stratir::num::FloatFormat;
use stratir_jit::{Array, Callable, Element, Jit, Tensor};

use crate::lower_and_load;

fn checked(text: &str) -> Callable {
    lower_and_load(Jit::new().checked(true), text, false).unwrap().callable("main").unwrap()
}

#[test]
fn an_endless_recursion_is_an_error() {
    let main = checked(
        "func.func @main() { call @other() : () -> () return } func.func @other() { call @main() : () -> () return }",
    );
    // SAFETY: it touches no memory.
    let error = unsafe { main.call::<_, ()>(()) }.unwrap_err();
    assert_eq!(error.message(), "the recursion is too deep for the stack");
}

#[test]
fn a_large_frame_gets_a_stack_and_a_vast_alloca_is_an_error() {
    let main = checked(
        "func.func @main(%size: index, %at: index) -> index {
          %varying = memref.alloca(%size) : memref<?xindex>
          memref.store %size, %varying[%at] : memref<?xindex>
          %result = call @large(%at) : (index) -> index
          return %result : index
        }
        func.func @large(%at: index) -> index {
          %fixed = memref.alloca() : memref<4000000xindex>
          memref.store %at, %fixed[%at] : memref<4000000xindex>
          %result = memref.load %fixed[%at] : memref<4000000xindex>
          return %result : index
        }",
    );
    // SAFETY: the index is inside both.
    let call = |size: usize| unsafe { main.call::<_, usize>((size, 5usize)) };
    assert_eq!(call(6).ok(), Some(5));
    assert!(call(1 << 40).unwrap_err().message().contains("the stack has no room"));
}

#[test]
fn a_module_of_tensors_reuses_large_blocks() {
    let main = checked(
        "func.func @main(%size: index) -> memref<?xi8> attributes {source_type = (index) -> tensor<?xi8>} {
          %buffer = memref.alloc(%size) : memref<?xi8>
          return %buffer : memref<?xi8>
        }",
    );
    // SAFETY: only an element that is written here is read.
    let call = |size: usize| unsafe { main.call::<_, Tensor<u8, 1>>((size,)) };
    call(50 << 20).unwrap()[1 << 20] = 7;
    if cfg!(target_os = "linux") {
        // Fresh pages would hold zeros.
        assert_eq!(call(50 << 20).unwrap()[1 << 20], 7);
    }
    assert!(call(1 << 60).unwrap_err().message().contains("there is no memory"));
}

#[test]
fn only_a_memref_that_may_be_written_is_copied() {
    let main = checked(
        "func.func @main(%x: f32, %a: memref<?xui8>, %b: memref<2xui8> {llvm.readonly}) -> (index, index) {
          %first = memref.extract_aligned_pointer_as_index %a : memref<?xui8> -> index
          %second = memref.extract_aligned_pointer_as_index %b : memref<2xui8> -> index
          return %first, %second : index, index
        }",
    );
    let (parameters, _) = main.array_types().unwrap();
    assert_eq!([parameters[1].sizes(), parameters[2].sizes()], [[None], [Some(2)]]);
    let (bytes, number) = ([1, 2], Array::filled(Element::Float(FloatFormat::F32), &[], |_| ()).unwrap());
    let view = || Array::new(Element::Unsigned(8), &[2], &bytes).unwrap();
    // SAFETY: it touches no memory.
    let addresses = unsafe { main.call_on_arrays(&[number, view(), view()]) }.unwrap();
    let is_own = |address: &Array<'_>| address.bytes() == bytes.as_ptr().addr().to_ne_bytes();
    assert_eq!([is_own(&addresses[0]), is_own(&addresses[1])], [false, true]);
}
