//! Where a function should start, so that its small loops lie in as few lines of the instruction cache as they can.
//! A processor fetches from one line in a cycle, and Cranelift aligns no block.

use cranelift_codegen::CompiledCode;

use crate::target::Platform;

pub(crate) const LINE: u64 = 64;

/// One line more matters little to a longer loop.
const LONGEST_LOOP: u32 = 3 * LINE as u32;

/// The best offset in a line that is a multiple of `alignment`, unless all are as good.
pub(crate) fn best_start(code: &CompiledCode, platform: Platform, alignment: u64) -> Option<u64> {
    // Cranelift's own list of edges is wrong once it has moved a rare block.
    let loops = code.bb_starts.iter().filter_map(|&end| {
        let start = end.checked_add_signed(platform.last_branch(&code.buffer.data()[..end as usize])?)?;
        (start < end && code.bb_starts.binary_search(&start).is_ok()).then_some((start, end))
    });
    let loops: Vec<_> = loops.filter(|(start, end)| (1..=LONGEST_LOOP).contains(&(end - start))).collect();
    // The shorter a loop is, the greater the share of its time that a line takes.
    let cost = |offset: u64| {
        let line = |at: u32| (offset + u64::from(at)) / LINE;
        let each = |&(start, end): &(u32, u32)| (line(end - 1) - line(start)) * u64::from(LONGEST_LOOP / (end - start));
        loops.iter().map(each).sum::<u64>()
    };
    let offsets = || (0..LINE).step_by(alignment as usize);
    offsets().min_by_key(|&offset| cost(offset)).filter(|&best| offsets().any(|other| cost(other) > cost(best)))
}
