//! Machine code for AArch64 that does not come from Cranelift.

use super::stub::{Movable, Stub};

const RETURN: u32 = 0xd65f_03c0;

/// `ldr x16, [pc + 8]; br x16`, before the address to jump to.
pub(super) const JUMP: [u8; 8] = 0xd61f_0200_5800_0050u64.to_le_bytes();

/// Sets the `width` bits from `position` on, in the instruction that `code` starts with.
pub(super) fn set_bits(code: &mut [u8], position: u32, width: u32, value: i64) {
    let (word, mask) = (u32::from_le_bytes([code[0], code[1], code[2], code[3]]), ((1 << width) - 1) << position);
    code[..4].copy_from_slice(&(word & !mask | (value as u32) << position & mask).to_le_bytes());
}

/// Turns an `add` of an immediate into a load from the sum. Both name their registers in the lowest ten bits.
pub(super) fn make_load(code: &mut [u8]) {
    const LOAD: i64 = 0xf940_0000;
    set_bits(code, 10, 22, LOAD >> 10);
}

pub(super) fn stub(stub: &Stub, movable: Movable) -> Option<Vec<u8>> {
    let words: &[u32] = match stub {
        Stub::MoveFrame => &move_frame(movable),
        Stub::Pause => &[0xd503_3fdf, RETURN],         // isb
        Stub::CycleCount => &[0xd53b_e040, RETURN],    // mrs x0, cntvct_el0
        Stub::ThreadPointer => &[0xd53b_d040, RETURN], // mrs x0, tpidr_el0
        _ => return None,
    };
    Some(words.iter().flat_map(|word| word.to_le_bytes()).collect())
}

/// The stack pointer is never above what is still needed, since a signal may come at any time.
fn move_frame(Movable { size, copied }: Movable) -> [u32; 29] {
    [
        0x1800_0362, //        ldr w2, size
        0x1800_0365, //        ldr w5, copied
        0x8b22_63e1, //        add x1, sp, x2
        0xcb02_0003, //        sub x3, x0, x2
        0xaa00_03e6, //        mov x6, x0
        0xaa01_03e0, //        mov x0, x1
        0xeb01_00df, //        cmp x6, x1
        0x5400_01c2, //        b.hs up
        0xd140_07e4, // probe: sub x4, sp, 4096
        0xeb03_009f, //        cmp x4, x3
        0x5400_0083, //        b.lo down
        0x9100_009f, //        mov sp, x4
        0xf940_03ff, //        ldr xzr, [sp]
        0x17ff_fffb, //        b probe
        0x9100_007f, // down:  mov sp, x3
        0xcb05_03e5, //        neg x5, x5
        0x3ce5_6820, // 1:     ldr q0, [x1, x5]
        0x3ca5_68c0, //        str q0, [x6, x5]
        0xb100_40a5, //        adds x5, x5, 16
        0x54ff_ffab, //        b.lt 1
        RETURN,
        0x3cdf_0c20, // up:    ldr q0, [x1, -16]!
        0x3c9f_0cc0, //        str q0, [x6, -16]!
        0xf100_40a5, //        subs x5, x5, 16
        0x54ff_ffac, //        b.gt up
        0x9100_007f, //        mov sp, x3
        RETURN,
        size,
        copied,
    ]
}
