//! Closures for StableHLO's custom calls.
#![cfg(all(feature = "dialects", feature = "jit"))]
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use stratir::prelude::*;
use stratir_dialects::convert::{OptimizeForCpu, lower_to_llvm};
use stratir_jit::{Array, Callable, Element, Jit, Setting};

/// The module's `main`, without and with `-O`.
fn compiled(jit: &Jit, text: &str) -> [Callable; 2] {
    [false, true].map(|is_optimized| {
        let mut context = Context::new();
        stratir_dialects::register_all(&mut context);
        let ir = &mut Ir::new(context);
        let module = ir.parse(text).unwrap();
        stratir_dialects::stablehlo::allow_custom_calls(ir, module, jit.custom_call_targets());
        if is_optimized {
            OptimizeForCpu::new().kernels(true).apply(ir, module).unwrap();
        }
        lower_to_llvm(ir, module).unwrap();
        unsafe { jit.load(ir, module) }.unwrap().callable("main").unwrap()
    })
}

#[test]
fn layouts_aliases_and_settings_arrive() {
    let jit = Jit::new().custom_call("mix", |call| {
        let names: Vec<_> = call.settings().map(|setting| setting.0).collect();
        assert_eq!(names, ["index", "inner.flag", "list", "name", "offset"]);
        assert_eq!(
            ["index", "inner.flag", "offset", "list"].map(|name| call.integer(name)),
            [Some(7), Some(1), Some(-2), None]
        );
        assert!(matches!(call.setting("name"), Some(Setting::Text(b"a\0\"b"))));
        assert!(matches!(call.setting("list"), Some(Setting::Numbers(list)) if list.bytes() == [5, 5, 5]));
        let ([matrix, scalar], [same, kept, zeros]) = call.arrays() else { panic!("the counts differ") };
        assert_eq!((matrix.type_name().as_str(), matrix.bytes()), ("tensor<3x2xui8>", &[1, 4, 2, 5, 3, 6][..]));
        assert_eq!((scalar.element(), scalar.bytes(), zeros.sizes()), (Element::Bool, &[1][..], &[2][..]));
        same.bytes_mut().copy_from_slice(matrix.bytes());
        kept.bytes_mut()[0] = 9;
        Ok(())
    });
    let text = r#"func.func @main(%x: tensor<2x3xui8>) -> (tensor<2x3xui8>, tensor<2x3xui8>, tensor<2xi8>, tensor<2x3xui8>) {
        %true = stablehlo.constant dense<true> : tensor<i1>
        %r:3 = stablehlo.custom_call @mix(%x, %true) {backend_config = "",
          mhlo.backend_config = {index = 7 : ui64, inner = {flag = true}, list = dense<5> : tensor<3xi8>,
            name = "a\00\22b", offset = -2 : i16},
          operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>],
          result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[1, 0]> : tensor<2xindex>, dense<0> : tensor<1xindex>],
          output_operand_aliases = [
            #stablehlo.output_operand_alias<output_tuple_indices = [1], operand_index = 0, operand_tuple_indices = []>]}
          : (tensor<2x3xui8>, tensor<i1>) -> (tensor<2x3xui8>, tensor<2x3xui8>, tensor<2xi8>)
        return %r#0, %r#1, %r#2, %x : tensor<2x3xui8>, tensor<2x3xui8>, tensor<2xi8>, tensor<2x3xui8>
    }"#;
    for main in compiled(&jit, text) {
        let input = [1, 2, 3, 4, 5, 6];
        let results =
            unsafe { main.call_on_arrays(&[Array::new(Element::Unsigned(8), &[2, 3], &input).unwrap()]) }.unwrap();
        assert_eq!(
            results.iter().map(Array::bytes).collect::<Vec<_>>(),
            [&input[..], &[9, 2, 3, 4, 5, 6], &[0, 0], &input]
        );
    }
}

/// Notes each counter twice, and the limit once at the end.
const LOOP: &str = r#"func.func @main(%token: !stablehlo.token, %limit: tensor<i8>) -> (!stablehlo.token, tensor<999xi8>) {
    %zero = stablehlo.constant dense<0> : tensor<i8>
    %one = stablehlo.constant dense<1> : tensor<i8>
    %first = stablehlo.iota dim = 0 : tensor<999xi8>
    %r:3 = stablehlo.while(%t = %token, %i = %zero, %big = %first) : !stablehlo.token, tensor<i8>, tensor<999xi8>
    cond {
      %more = stablehlo.compare LT, %i, %limit : (tensor<i8>, tensor<i8>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %flipped = stablehlo.reverse %big, dims = [0] : tensor<999xi8>
      %u = stablehlo.custom_call @note(%t, %i, %flipped) {has_side_effect = true}
        : (!stablehlo.token, tensor<i8>, tensor<999xi8>) -> !stablehlo.token loc("step"("model.py":12:4))
      stablehlo.custom_call @note(%t, %i, %flipped) {has_side_effect = true}
        : (!stablehlo.token, tensor<i8>, tensor<999xi8>) -> ()
      %next = stablehlo.add %i, %one : tensor<i8>
      stablehlo.return %u, %next, %flipped : !stablehlo.token, tensor<i8>, tensor<999xi8>
    }
    %last = stablehlo.after_all %r#0, %token : !stablehlo.token
    stablehlo.custom_call @note(%last, %limit) {has_side_effect = true} : (!stablehlo.token, tensor<i8>) -> ()
    return %last, %r#2 : !stablehlo.token, tensor<999xi8>
}"#;

fn count_to(main: &Callable, limit: u8) -> Result<()> {
    let limit = [limit];
    let inputs = [Array::new(Element::Bool, &[0], &[]).unwrap(), Array::new(Element::Signed(8), &[], &limit).unwrap()];
    unsafe { main.call_on_arrays(&inputs) }.map(drop)
}

#[test]
fn effects_keep_their_number_and_order() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let notes = Arc::clone(&seen);
    let jit = Jit::new().custom_call("note", move |call| {
        notes.lock().unwrap().push(call.inputs()[1].bytes()[0]);
        Ok(())
    });
    for main in compiled(&jit, LOOP) {
        count_to(&main, 3).unwrap();
        assert_eq!(std::mem::take(&mut *seen.lock().unwrap()), [0, 0, 1, 1, 2, 2, 3]);
    }
}

#[test]
fn a_failure_has_its_place_and_leaks_nothing() {
    static LIVE: AtomicIsize = AtomicIsize::new(0);
    extern "C" fn malloc(size: usize) -> *mut c_void {
        LIVE.fetch_add(1, Relaxed);
        unsafe { libc::malloc(size.max(1)) }
    }
    extern "C" fn free(buffer: *mut c_void) {
        LIVE.fetch_sub(1, Relaxed);
        unsafe { libc::free(buffer) }
    }
    let jit = Jit::new()
        .function("malloc", malloc as extern "C" fn(usize) -> *mut c_void)
        .function("free", free as extern "C" fn(*mut c_void))
        .custom_call(
            "note",
            |call| if call.inputs()[1].bytes() == [2] { Err("two is too many".into()) } else { Ok(()) },
        );
    for main in compiled(&jit, LOOP) {
        for _ in 0..2 {
            let error = count_to(&main, 5).unwrap_err();
            assert_eq!(error.message(), "the custom call `note` failed: two is too many");
            assert_eq!(error.place(), Some(("model.py", 12, 4)));
            count_to(&main, 1).unwrap();
            assert_eq!(LIVE.load(Relaxed), 0);
        }
    }
}
