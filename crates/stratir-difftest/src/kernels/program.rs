//! What surrounds a random kernel: its probes' function, and the `@main` that runs it and prints its buffers.
//!
//! On the host, the threads of a block run one after another, and a barrier does nothing. Instead the block is run
//! again for each barrier. Each place in shared memory is written once, before a barrier, so each round gets one more
//! stretch right. Only the last round updates the counters.

pub(super) const BLOCK_SIZE: usize = 32;
const BLOCKS: usize = 2;
pub(super) const THREADS: usize = BLOCKS * BLOCK_SIZE;
pub(super) const COUNTERS: usize = 8;
/// How often the threads of a kernel may exchange values.
pub(super) const MOST_EXCHANGES: usize = 4;
pub(super) const MOST_RECORDS: usize = 1000;
/// A thread's count of records, the records, and room for one that is written when they are full.
pub(super) const TRACE_WORDS: usize = 1 + 3 * (MOST_RECORDS + 1);

pub(super) const PARAMETERS: &str =
    "%trace: !trace, %input: !input, %output: !output, %counters: !counters, %given: i32";
const PARAMETER_TYPES: &str = "!trace, !input, !output, !counters, i32";

fn aliases(shared_space: &str, private_space: &str) -> String {
    let words = THREADS * TRACE_WORDS;
    format!(
        "!trace = memref<{words}xi32>
!input = memref<256xi32>
!output = memref<{THREADS}xi32>
!counters = memref<{COUNTERS}xi32>
!board = memref<{MOST_EXCHANGES}x{BLOCK_SIZE}xi32{shared_space}>
!own = memref<4xi32{private_space}>
!buffer = memref<4xi32>
!variable = !memory.ptr<i32, local>
!array = !memory.ptr<!memory.array<4 x i32>, local>
!pair = !memory.ptr<!memory.struct<i32, i32>, local>
!row = !memory.ptr<!memory.array<{BLOCK_SIZE} x i32>, shared>
!entry = !memory.ptr<i32, shared>
"
    )
}

fn recorder() -> String {
    format!(
        "func.func private @record(%trace: !trace, %base: index, %site: i32, %instance: i32, %bits: i32)
    attributes {{no_inline}} {{
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %most = arith.constant {MOST_RECORDS} : i32
  %step = arith.constant 1 : index
  %count = memref.load %trace[%base] : !trace
  %more = arith.addi %count, %one : i32
  memref.store %more, %trace[%base] : !trace
  %place = arith.minui %count, %most : i32
  %words = arith.muli %place, %three : i32
  %offset = arith.index_cast %words : i32 to index
  %before = arith.addi %base, %offset : index
  %first = arith.addi %before, %step : index
  %second = arith.addi %first, %step : index
  %third = arith.addi %second, %step : index
  memref.store %site, %trace[%first] : !trace
  memref.store %instance, %trace[%second] : !trace
  memref.store %bits, %trace[%third] : !trace
  return
}}
"
    )
}

fn main(given: i32, run: &str) -> String {
    let (counter_bytes, trace_bytes) = (4 * COUNTERS, 4 * THREADS * TRACE_WORDS);
    format!(
        "func.func private @write(i32, index, index) -> index
memref.global \"private\" @trace : !trace = dense<0>
memref.global \"private\" @counters : !counters = dense<0>
func.func @main() {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %blocks = arith.constant {BLOCKS} : index
  %threads = arith.constant {BLOCK_SIZE} : index
  %inputs = arith.constant 256 : index
  %given = arith.constant {given} : i32
  %trace = memref.get_global @trace : !trace
  %counters = memref.get_global @counters : !counters
  %input = memref.alloc() : !input
  %output = memref.alloc() : !output
  %last = scf.for %i = %zero to %inputs step %one iter_args(%word = %given) -> i32 {{
    %factor = arith.constant 1664525 : i32
    %shift = arith.constant 13 : i32
    %product = arith.muli %word, %factor : i32
    %high = arith.shrui %product, %shift : i32
    %mixed = arith.xori %product, %high : i32
    %next = arith.addi %mixed, %factor : i32
    memref.store %next, %input[%i] : !input
    scf.yield %next : i32
  }}
{run}
  %stdout = arith.constant 1 : i32
  %counter_bytes = arith.constant {counter_bytes} : index
  %trace_bytes = arith.constant {trace_bytes} : index
  %counter_start = memref.extract_aligned_pointer_as_index %counters : !counters -> index
  %trace_start = memref.extract_aligned_pointer_as_index %trace : !trace -> index
  %written = func.call @write(%stdout, %counter_start, %counter_bytes) : (i32, index, index) -> index
  %rest = func.call @write(%stdout, %trace_start, %trace_bytes) : (i32, index, index) -> index
  return
}}
"
    )
}

pub(super) fn for_device(helpers: &str, body: &str, given: i32) -> String {
    let aliases = aliases(", #gpu.address_space<workgroup>", ", #gpu.address_space<private>");
    let launch = "  gpu.launch_func @kernels::@kernel blocks in (%blocks, %one, %one) threads in (%threads, %one, %one)
      args(%trace : !trace, %input : !input, %output : !output, %counters : !counters, %given : i32)";
    format!(
        "{aliases}module attributes {{gpu.container_module}} {{
gpu.module @kernels {{
{}{helpers}gpu.func @kernel({PARAMETERS}) workgroup(%board: !board) private(%own: !own) kernel {{
{body}  gpu.return
}}
}}
{}}}
",
        recorder(),
        main(given, launch)
    )
}

/// The kernel reads its ids from `@ids`: first its thread's, then its block's.
pub(super) fn for_host(helpers: &str, body: &str, given: i32, barriers: usize) -> String {
    let threads = format!(
        "  %ids = memref.get_global @ids : memref<2xindex>
  %scratch = memref.get_global @scratch : !counters
  %final = arith.constant {barriers} : index
  %rounds = arith.addi %final, %one : index
  scf.for %block = %zero to %blocks step %one {{
    scf.for %round = %zero to %rounds step %one {{
      %counts = arith.cmpi eq, %round, %final : index
      %updated = arith.select %counts, %counters, %scratch : !counters
      scf.for %thread = %zero to %threads step %one {{
        memref.store %thread, %ids[%zero] : memref<2xindex>
        memref.store %block, %ids[%one] : memref<2xindex>
        func.call @kernel(%trace, %input, %output, %updated, %given) : ({PARAMETER_TYPES}) -> ()
      }}
    }}
  }}"
    );
    format!(
        "{}memref.global \"private\" @ids : memref<2xindex> = dense<0>
memref.global \"private\" @scratch : !counters = dense<0>
memref.global \"private\" @board : !board = dense<0>
{}{helpers}func.func private @kernel({PARAMETERS}) {{
  %board = memref.get_global @board : !board
  %own = memref.alloca() : !own
{body}  return
}}
{}",
        aliases("", ""),
        recorder(),
        main(given, &threads)
    )
}
