//! Machine code for x86-64 that does not come from Cranelift.

use cranelift_codegen::ir::{self as cl, types};
use gimli::X86_64;
use gimli::write::CallFrameInstruction;

use super::stub::{Extended, Movable, Stored, Stub};
use super::{Place, System};

const RETURN: u8 = 0xc3;
const OPCODE_OF_LOAD: u8 = 0x8b;

/// `jmp [rip + 2]` and padding, before the address to jump to.
pub(super) const JUMP: [u8; 8] = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc];

/// Turns the `lea` whose displacement is at `offset` into a load from the same address.
pub(super) fn make_load(code: &mut [u8], offset: usize) {
    code[offset - 2] = OPCODE_OF_LOAD;
}

pub(super) fn stub(stub: &Stub, system: System, movable: Movable) -> Vec<u8> {
    let mut code = Vec::new();
    match stub {
        Stub::MoveFrame => return move_frame(movable),
        Stub::Realign { callee, alignment } => return realign(*callee, *alignment),
        // mov al, 8; jmp [rsp + 8 + callee]
        Stub::CountVectors { callee } => {
            return [&[0xb0, 8, 0xff, 0xa4, 0x24][..], &(8 + callee).to_le_bytes()].concat();
        }
        // What is pushed last ends up on top.
        Stub::LoadResults(results) => {
            results
                .iter()
                .enumerate()
                .rev()
                .for_each(|(index, &(place, ty))| code.extend(transfer(index, place, ty, true)));
        }
        Stub::StoreResults(results) => {
            results.iter().for_each(|&(index, place, ty)| code.extend(transfer(index, place, ty, false)));
        }
        Stub::Extended(operation) if system == System::Windows => code = at_full_precision(&extended(*operation)),
        Stub::Extended(operation) => code = extended(*operation),
        Stub::Pause => code.extend([0xf3, 0x90]),
        // rdtsc; shl rdx, 32; or rax, rdx
        Stub::CycleCount => code.extend([0x0f, 0x31, 0x48, 0xc1, 0xe2, 0x20, 0x48, 0x09, 0xd0]),
        // mov rax, fs:[0]
        Stub::ThreadPointer => code.extend([0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0]),
    }
    code.push(RETURN);
    code
}

/// An instruction on the memory at `rdi + 16 * index`. `register` also extends some opcodes.
fn on_memory(opcode: &[u8], register: u8, index: usize) -> Vec<u8> {
    const RDI_WITH_DISPLACEMENT: u8 = 0x87;
    [opcode, &[RDI_WITH_DISPLACEMENT | register << 3], &(16 * index as u32).to_le_bytes()].concat()
}

/// `fld` or `fild`, or the `fstp` or `fistp` that undoes it.
fn push_or_pop(format: Stored, index: usize, pushes: bool) -> Vec<u8> {
    let (opcode, push, pop) = match format {
        Stored::F32 => (0xd9, 0, 3),
        Stored::F64 => (0xdd, 0, 3),
        Stored::F80 => (0xdb, 5, 7),
        Stored::I64 => (0xdf, 5, 7),
    };
    on_memory(&[opcode], if pushes { push } else { pop }, index)
}

fn transfer(index: usize, place: Place, ty: cl::Type, loads: bool) -> Vec<u8> {
    match (place, ty) {
        // mov, with rax, rdx or rcx
        (Place::Integer(at), _) => {
            on_memory(&[0x48, if loads { 0x8b } else { 0x89 }], [0, 2, 1][usize::from(at)], index)
        }
        // movups
        (Place::Float(at), _) => on_memory(&[0x0f, if loads { 0x10 } else { 0x11 }], at, index),
        (_, types::F32) => push_or_pop(Stored::F32, index, loads),
        (_, types::F64) => push_or_pop(Stored::F64, index, loads),
        _ => push_or_pop(Stored::F80, index, loads),
    }
}

fn extended(operation: Extended) -> Vec<u8> {
    let [first, second] = [0, 1].map(|index| push_or_pop(Stored::F80, index, true));
    let result = push_or_pop(Stored::F80, 0, false);
    let binary = |opcode: u8| [&first[..], &second, &[0xde, opcode], &result].concat();
    match operation {
        Extended::Add => binary(0xc1),
        Extended::Subtract => binary(0xe9),
        Extended::Multiply => binary(0xc9),
        Extended::Divide => binary(0xf9),
        Extended::SquareRoot => [&first[..], &[0xd9, 0xfa], &result].concat(),
        Extended::Convert { from, to: Stored::I64 } => [
            &push_or_pop(from, 0, true)[..],
            &[0xd9, 0x7f, 0x10],       // fnstcw [rdi + 16]
            &[0x0f, 0xb7, 0x47, 0x10], // movzx eax, word [rdi + 16]
            &[0x80, 0xcc, 0x0c],       // or ah, 12: round towards zero
            &[0x66, 0x89, 0x47, 0x12], // mov [rdi + 18], ax
            &[0xd9, 0x6f, 0x12],       // fldcw [rdi + 18]
            &push_or_pop(Stored::I64, 0, false),
            &[0xd9, 0x6f, 0x10], // fldcw [rdi + 16]
        ]
        .concat(),
        Extended::Convert { from, to } => [push_or_pop(from, 0, true), push_or_pop(to, 0, false)].concat(),
    }
}

/// Windows starts each thread with the x87 unit rounding to the 53 bits of an `f64`.
fn at_full_precision(code: &[u8]) -> Vec<u8> {
    [
        &[0xd9, 0x7f, 0x20][..],   // fnstcw [rdi + 32]
        &[0x0f, 0xb7, 0x47, 0x20], // movzx eax, word [rdi + 32]
        &[0x80, 0xcc, 0x03],       // or ah, 3
        &[0x66, 0x89, 0x47, 0x22], // mov [rdi + 34], ax
        &[0xd9, 0x6f, 0x22],       // fldcw [rdi + 34]
        code,
        &[0xd9, 0x6f, 0x20], // fldcw [rdi + 32]
    ]
    .concat()
}

/// The stack pointer is never above what is still needed, since a signal may come at any time. It leaves alone the
/// registers that only [`Stub::LoadResults`] can reach.
fn move_frame(Movable { size, copied }: Movable) -> Vec<u8> {
    const COPY: [u8; 8] = [0x0f, 0x10, 0x04, 0x06, 0x0f, 0x11, 0x04, 0x07];
    let start = copied.wrapping_neg().to_le_bytes();
    [
        &[0x41, 0x5b, 0x48, 0x8d, 0xb4, 0x24][..], // pop r11; lea rsi, [rsp + size]
        &size.to_le_bytes(),
        &[0x4c, 0x8d, 0x87], // lea r8, [rdi - size]
        &size.wrapping_neg().to_le_bytes(),
        &[0x48, 0x39, 0xf7, 0x73, 0x38],              //        cmp rdi, rsi; jae up
        &[0x48, 0x8d, 0x84, 0x24, 0, 0xf0, 255, 255], // probe: lea rax, [rsp - 4096]
        &[0x4c, 0x39, 0xc0, 0x72, 0x08],              //        cmp rax, r8; jb down
        &[0x48, 0x89, 0xc4],                          //        mov rsp, rax
        &[0x85, 0x04, 0x24, 0xeb, 0xeb],              //        test [rsp], eax; jmp probe
        &[0x4c, 0x89, 0xc4, 0x48, 0xc7, 0xc0],        // down:  mov rsp, r8; mov rax, start
        &start,
        &[0xeb, 0x0c],                           //       jmp 2
        &COPY,                                   // 1:    movups xmm0, [rsi + rax]; movups [rdi + rax], xmm0
        &[0x48, 0x83, 0xc0, 0x10],               //       add rax, 16
        &[0x48, 0x85, 0xc0, 0x78, 0xef],         // 2:    test rax, rax; js 1
        &[0x48, 0x89, 0xf0, 0x41, 0x53, RETURN], // done: mov rax, rsi; push r11; ret
        &[0x31, 0xc0, 0xeb, 0x08],               // up:   xor eax, eax; jmp 4
        &COPY,                                   // 3:
        &[0x48, 0x83, 0xe8, 0x10, 0x48, 0x3d],   // 4:    sub rax, 16; cmp rax, start
        &start,
        &[0x7d, 0xec, 0x4c, 0x89, 0xc4, 0xeb, 0xdd], // jge 3; mov rsp, r8; jmp done
    ]
    .concat()
}

fn realign(callee: u32, alignment: u32) -> Vec<u8> {
    [
        &[0x55, 0x48, 0x89, 0xe5][..], // push rbp; mov rbp, rsp
        &[0x41, 0xba],                 // mov r10d, callee
        &callee.to_le_bytes(),
        &[0x4e, 0x8b, 0x5c, 0x15, 0x10], // mov r11, [rbp + r10 + 16]
        &[0x4c, 0x29, 0xd4],             // sub rsp, r10
        &[0x48, 0x81, 0xe4],             // and rsp, -alignment
        &alignment.wrapping_neg().to_le_bytes(),
        &[0xeb, 0x09],                         //    jmp 2
        &[0x4a, 0x8b, 0x44, 0x15, 0x10],       // 1: mov rax, [rbp + r10 + 16]
        &[0x4a, 0x89, 0x04, 0x14],             //    mov [rsp + r10], rax
        &[0x49, 0x83, 0xea, 0x08, 0x73, 0xf1], // 2: sub r10, 8; jae 1
        &[0xb0, 8, 0x41, 0xff, 0xd3],          //    mov al, 8; call r11
        &[0xc9, RETURN],                       //    leave; ret
    ]
    .concat()
}

/// What the first two instructions of [`realign`] do to the frame.
pub(super) fn realigning_frame() -> Vec<(u32, CallFrameInstruction)> {
    vec![
        (1, CallFrameInstruction::CfaOffset(16)),
        (1, CallFrameInstruction::Offset(X86_64::RBP, -16)),
        (4, CallFrameInstruction::CfaRegister(X86_64::RBP)),
    ]
}
