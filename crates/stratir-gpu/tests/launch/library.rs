//! Buffers and launches through the public API.

use stratir_gpu::{Argument, Buffer, Device, Kernel};

use crate::{device, parse, read_ints};

const KERNELS: &str = "gpu.module @kernels {
  gpu.func @add(%a: memref<?xi32>, %b: memref<?xi32>, %amount: i32) kernel {
    %i = gpu.global_id x
    %value = memref.load %a[%i] : memref<?xi32>
    %sum = arith.addi %value, %amount : i32
    memref.store %sum, %b[%i] : memref<?xi32>
    gpu.return
  }
  gpu.func @corner(%grid: memref<?x?xi32, strided<[?, ?], offset: ?>>, %i: index) kernel {
    %value = memref.load %grid[%i, %i] : memref<?x?xi32, strided<[?, ?], offset: ?>>
    %out = memory.declare_variable align 4 : !memory.ptr<i32, global<1>>
    memory.store %value, %out : !memory.ptr<i32, global<1>>
    gpu.return
  }
}";

fn kernels() -> Vec<Kernel> {
    let (ir, module) = parse(KERNELS);
    device().compile(&ir, module).unwrap()
}

fn ints(numbers: impl Iterator<Item = i32>) -> Buffer {
    device().buffer(&numbers.flat_map(i32::to_le_bytes).collect::<Vec<_>>()).unwrap()
}

#[test]
fn buffers_stay_on_the_device_between_launches() {
    let (add, a, b) = (kernels().remove(0), ints(0..6), ints(0..6));
    assert_eq!(add.name(), "add");
    add.launch([2, 1, 1], [3, 1, 1], &[(&a).into(), (&b).into(), 10.into()]).unwrap();
    add.launch([3, 1, 1], [2, 1, 1], &[(&b).into(), (&b).into(), 100.into()]).unwrap();
    add.launch([1, 1, 1], [3, 1, 1], &[Argument::memref(&b, &[3]), (&a).into(), 1000.into()]).unwrap();
    assert_eq!(read_ints(&a), [1110, 1111, 1112, 3, 4, 5]);
}

#[test]
fn a_view_is_passed_with_a_further_buffer_for_a_global() {
    let (grid, out) = (ints(0..40), ints(0..1));
    let arguments = [Argument::strided(&grid, 3, &[3, 3], &[10, 2]), Argument::index(2), (&out).into()];
    kernels()[1].launch([1; 3], [1; 3], &arguments).unwrap();
    assert_eq!(read_ints(&out), [27]);
}

#[test]
fn a_buffer_has_any_size() {
    for bytes in [&[][..], &[1], &[1, 2, 3, 4, 5, 6, 7]] {
        assert_eq!(device().buffer(bytes).unwrap().read().unwrap(), bytes);
    }
    assert!(ints(0..2).write(&[0; 7]).is_err());
}

#[test]
fn arguments_that_do_not_fit_are_refused() {
    let (kernels, a, foreign) = (kernels(), ints(0..4), Device::open_baseline().unwrap().zeroed_buffer(4).unwrap());
    let (whole, empty) = (|| Argument::from(&a), ints(0..0));
    let square = || Argument::memref(&a, &[2, 2]);
    let cases = [
        (0, vec![whole()], "it takes 3 arguments, but is given 1"),
        (0, vec![whole(), whole(), 1.0_f32.into()], "argument 2 is refused: it is not of the type"),
        (0, vec![whole(), 1.into(), 1.into()], "the kernel takes a buffer there"),
        (0, vec![whole(), Argument::memref(&a, &[5]), 1.into()], "it takes bytes 0 to 20 of a buffer of 16"),
        (0, vec![whole(), Argument::strided(&a, 0, &[2], &[2]), 1.into()], "its shape or layout is not"),
        (0, vec![whole(), (&foreign).into(), 1.into()], "a buffer belongs to another device"),
        (1, vec![whole(), Argument::index(0), whole()], "leaves several sizes open"),
        (
            1,
            vec![Argument::strided(&a, 0, &[1 << 31, 1], &[0, 0]), Argument::index(0), whole()],
            "size 2147483648 overflows",
        ),
        (1, vec![square(), Argument::index(0), (&empty).into()], "`global<1>` takes 4 bytes, but the buffer has 0"),
    ];
    for (kernel, arguments, expected) in cases {
        let message = kernels[kernel].launch([1; 3], [1; 3], &arguments).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_long_loop_runs_in_full_or_is_an_error() {
    let (ir, module) = parse(
        "gpu.module @kernels {
          gpu.func @count(%out: memref<i32>, %trips: i32) kernel {
            %c0 = arith.constant 0 : i32
            %c1 = arith.constant 1 : i32
            scf.for %i = %c0 to %trips step %c1 : i32 {
              memref.store %i, %out[] : memref<i32>
              gpu.barrier
            }
            gpu.return
          }
        }",
    );
    // Its error must not reach the other tests.
    let device = Device::open().unwrap();
    let (count, out) = (device.compile(&ir, module).unwrap().remove(0), device.zeroed_buffer(4).unwrap());
    for trips in [100_000, 60_000] {
        count.launch([1; 3], [1; 3], &[(&out).into(), trips.into()]).unwrap();
        match device.wait() {
            Ok(()) => assert_eq!(read_ints(&out), [trips - 1]),
            Err(error) => {
                assert!(trips > 65535 && error.to_string().contains("loops early"), "{error}");
                assert!(out.read().is_err(), "the buffer is wrong, though the fault is already reported");
            }
        }
    }
}

#[test]
fn a_long_loop_is_watched_even_if_the_kernel_takes_every_binding() {
    let device = Device::open_baseline().unwrap();
    let parameters: String = (0..8).map(|n| format!("%b{n}: memref<i32>, ")).collect();
    let stores: String = (0..8).map(|n| format!("memref.store %i, %b{n}[] : memref<i32>\n")).collect();
    let (ir, module) = parse(&format!(
        "gpu.module @kernels {{ gpu.func @count({parameters} %trips: i32) kernel {{
           %c0 = arith.constant 0 : i32
           %c1 = arith.constant 1 : i32
           scf.for %i = %c0 to %trips step %c1 : i32 {{ {stores} }}
           gpu.return
         }} }}"
    ));
    let buffers = [(); 8].map(|()| device.zeroed_buffer(4).unwrap());
    let arguments: Vec<_> = buffers.iter().map(Argument::from).chain([100_000.into()]).collect();
    device.compile(&ir, module).unwrap()[0].launch([1; 3], [1; 3], &arguments).unwrap();
    match device.wait() {
        Ok(()) => assert_eq!(read_ints(&buffers[7]), [99_999]),
        Err(error) => assert!(error.to_string().contains("loops early"), "{error}"),
    }
}
