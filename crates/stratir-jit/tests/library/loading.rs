//! Host functions, buffers, signatures and refusals.

use std::sync::atomic::{AtomicI32, Ordering};

use stratir::Ir;
use stratir_jit::Jit;

use crate::{context, load};

const USES_HOST: &str = r#"
    llvm.func @note(i32)
    llvm.mlir.global external @stratir.buffer.3() : i32
    llvm.mlir.global_dtors dtors = [@report], priorities = [0 : i32], data = [#llvm.zero]
    llvm.func @report() {
      %0 = llvm.mlir.addressof @stratir.buffer.3 : !llvm.ptr
      %1 = llvm.load %0 : !llvm.ptr -> i32
      llvm.call @note(%1) : (i32) -> ()
      llvm.return
    }
    llvm.func @set(%value: i32) {
      %0 = llvm.mlir.addressof @stratir.buffer.3 : !llvm.ptr
      llvm.store %value, %0 : i32, !llvm.ptr
      llvm.return
    }"#;

static NOTED: AtomicI32 = AtomicI32::new(0);

extern "C" fn note(value: i32) {
    NOTED.store(value, Ordering::Relaxed);
}

#[test]
fn host_functions_buffers_and_destructors() {
    let mut buffer = 0;
    let jit = Jit::new().function("note", note as extern "C" fn(i32)).buffer(3, &raw mut buffer);
    let program = load(jit, USES_HOST).unwrap();
    // SAFETY: the buffer outlives the program.
    unsafe { program.function::<extern "C" fn(i32)>("set").unwrap().call(42) };
    assert!(program.function::<extern "C" fn(i64)>("set").is_err());
    assert!(program.function::<extern "C" fn(i32) -> i32>("set").is_err());
    assert!(program.function::<extern "C" fn()>("set").is_err());
    assert!(program.function::<extern "C" fn(i32)>("note").is_err());
    assert_eq!(NOTED.load(Ordering::Relaxed), 0);
    drop(program);
    assert_eq!((buffer, NOTED.load(Ordering::Relaxed)), (42, 42));
}

#[test]
fn memory_variables_in_every_space() {
    let text = "
        !ints = !memory.array<2 x i32>
        func.func @copy(%i: index) {
          %local = memory.declare_variable align 4 init([5 : i32, 6 : i32]) : !memory.ptr<!ints, local>
          %shared = memory.declare_variable align 4 : !memory.ptr<!ints, shared>
          %global = memory.declare_variable align 4 : !memory.ptr<!ints, global<1>>
          memory.copy %local to %shared : !memory.ptr<!ints, local>, !memory.ptr<!ints, shared>
          %from = memory.index %shared[%i] : !memory.ptr<!ints, shared>
          %to = memory.index %global[%i] : !memory.ptr<!ints, global<1>>
          %value = memory.load %from : !memory.ptr<i32, shared>
          memory.store %value, %to : !memory.ptr<i32, global<1>>
          return
        }";
    let mut ir = Ir::new(context());
    let (module, mut buffer) = (ir.parse(text).unwrap(), [0i32; 2]);
    stratir_dialects::convert::lower_to_llvm(&mut ir, module).unwrap();
    // SAFETY: the index is in bounds, and the buffer outlives the program.
    unsafe {
        let program = Jit::new().buffer(1, buffer.as_mut_ptr()).load(&ir, module).unwrap();
        program.function::<extern "C" fn(usize)>("copy").unwrap().call(1);
    }
    assert_eq!(buffer, [0, 6]);
}

#[test]
fn missing_and_mistyped_host_symbols() {
    extern "C" fn wrong(_: f32) {}
    let message = |jit| load(jit, USES_HOST).unwrap_err().message().to_owned();
    assert!(message(Jit::new()).contains("needs `note`"));
    assert!(message(Jit::new().function("note", wrong as extern "C" fn(f32))).contains("fn(f32)"));
    assert!(message(Jit::new().function("note", note as extern "C" fn(i32))).contains("needs `stratir.buffer.3`"));
}

#[test]
fn refusals_name_the_op_and_its_line() {
    for (op, name, reason) in [
        (r#"llvm.inline_asm "nop", "" : () -> ()"#, "llvm.inline_asm", "inline assembly"),
        ("%1 = llvm.mlir.zero : i5000", "llvm.mlir.zero", "at most 4096 bits"),
        ("%1 = llvm.mlir.zero : vector<[4]xi32>", "llvm.mlir.zero", "not supported"),
        ("%1 = llvm.mlir.zero : !llvm.array<99999999999 x i8>", "llvm.mlir.zero", "stay in memory"),
        ("%1 = arith.constant 1 : i32", "arith.constant", "lowered"),
    ] {
        let text = format!("llvm.func @f() {{\n%0 = llvm.mlir.zero : f80\n{op}\nllvm.return\n}}");
        let error = load(Jit::new(), &text).unwrap_err();
        assert!(error.message().contains(name) && error.message().contains(reason), "{error}");
        assert_eq!(error.place().map(|place| place.1), Some(3));
    }
}

#[test]
fn an_invalid_module_is_refused() {
    let mut ir = Ir::new(context());
    let module = ir.parse("llvm.func @f() { llvm.return }").unwrap();
    let exit = module.walk(&ir).last().unwrap();
    stratir::Rewriter::new(&mut ir).erase(exit);
    // SAFETY: nothing runs.
    let errors = [unsafe { Jit::new().load(&ir, module) }.map(drop), stratir_jit::object_file(&ir, module).map(drop)];
    errors.map(Result::unwrap_err).iter().for_each(|error| assert!(error.message().contains("terminator"), "{error}"));
}

/// The way of the README's example, which never mentions a layout.
#[test]
fn passes_and_the_jit_agree_on_offsets() {
    let text = r#"func.func @f(%x: i64) -> i64 {
        %one = llvm.mlir.constant(1 : i32) : i32
        %low = llvm.mlir.constant(-1 : i32) : i32
        %pair = llvm.alloca %one x !llvm.struct<(i32, i64)> : (i32) -> !llvm.ptr
        %field = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
        llvm.store %x, %field : i64, !llvm.ptr
        %padding = llvm.getelementptr %pair[4] : (!llvm.ptr) -> !llvm.ptr, i8
        llvm.store %low, %padding : i32, !llvm.ptr
        %bytes = llvm.getelementptr %pair[8] : (!llvm.ptr) -> !llvm.ptr, i8
        %read = llvm.load %bytes : !llvm.ptr -> i64
        return %read : i64
    }"#;
    let ir = &mut Ir::new(context());
    let module = ir.parse(text).unwrap();
    stratir::transforms::optimize(ir, module).unwrap();
    stratir_dialects::convert::lower_to_llvm(ir, module).unwrap();
    // SAFETY: the function stays within its struct.
    let program = unsafe { Jit::new().load(ir, module) }.unwrap();
    assert_eq!(unsafe { program.function::<extern "C" fn(i64) -> i64>("f").unwrap().call(7) }, 7);
}
