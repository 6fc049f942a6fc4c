//! An `index` is what it is on the host, on a device that has no 64-bit integers.

use stratir_gpu::{Argument, Buffer, Device};

use crate::parse;

/// An op on `%a` and `%b` of type `index`, and its result where that is defined.
type Case = (&'static str, fn(i64, i64) -> Option<i64>);

fn unsigned(a: i64, b: i64, compute: fn(u64, u64) -> Option<u64>) -> Option<i64> {
    compute(a.cast_unsigned(), b.cast_unsigned()).map(u64::cast_signed)
}

fn rounded(a: i64, b: i64, is_up: bool) -> Option<i64> {
    let (quotient, rest) = (a.checked_div(b)?, a % b);
    let step = if rest == 0 || ((rest < 0) == (b < 0)) != is_up { 0 } else { 2 * i64::from(is_up) - 1 };
    Some(quotient + step)
}

const CASES: [Case; 32] = [
    ("arith.addi %a, %b : index", |a, b| Some(a.wrapping_add(b))),
    ("arith.subi %a, %b : index", |a, b| Some(a.wrapping_sub(b))),
    ("arith.muli %a, %b : index", |a, b| Some(a.wrapping_mul(b))),
    ("index.and %a, %b", |a, b| Some(a & b)),
    ("index.or %a, %b", |a, b| Some(a | b)),
    ("index.xor %a, %b", |a, b| Some(a ^ b)),
    ("index.divu %a, %b", |a, b| unsigned(a, b, u64::checked_div)),
    ("index.remu %a, %b", |a, b| unsigned(a, b, u64::checked_rem)),
    ("index.ceildivu %a, %b", |a, b| unsigned(a, b, |a, b| (b > 0).then(|| a.div_ceil(b)))),
    ("index.divs %a, %b", i64::checked_div),
    ("index.rems %a, %b", i64::checked_rem),
    ("index.ceildivs %a, %b", |a, b| rounded(a, b, true)),
    ("index.floordivs %a, %b", |a, b| rounded(a, b, false)),
    ("index.shl %a, %amount", |a, b| Some(a << (b & 63))),
    ("index.shrs %a, %amount", |a, b| Some(a >> (b & 63))),
    ("index.shru %a, %amount", |a, b| unsigned(a, b, |a, b| Some(a >> (b & 63)))),
    ("index.mins %a, %b", |a, b| Some(a.min(b))),
    ("index.maxs %a, %b", |a, b| Some(a.max(b))),
    ("index.minu %a, %b", |a, b| unsigned(a, b, |a, b| Some(a.min(b)))),
    ("index.maxu %a, %b", |a, b| unsigned(a, b, |a, b| Some(a.max(b)))),
    ("arith.index_castui %equal : i1 to index", |a, b| Some((a == b).into())),
    ("arith.index_cast %unequal : i1 to index", |a, b| Some(-i64::from(a != b))),
    ("arith.index_cast %word : i32 to index", |a, _| Some((a as i32).into())),
    ("arith.index_castui %word : i32 to index", |a, _| Some((a as u32).into())),
    ("index.add %signed#1, %c0", |a, b| Some(((i128::from(a) * i128::from(b)) >> 64) as i64)),
    ("index.add %unsigned#1, %c0", |a, b| unsigned(a, b, |a, b| Some(((u128::from(a) * u128::from(b)) >> 64) as u64))),
    ("math.absi %a : index", |a, _| Some(a.wrapping_abs())),
    ("math.ctlz %a : index", |a, _| Some(a.leading_zeros().into())),
    ("math.cttz %a : index", |a, _| Some(a.trailing_zeros().into())),
    ("math.ctpop %a : index", |a, _| Some(a.count_ones().into())),
    ("math.ipowi %a, %amount : index", |a, b| Some(a.wrapping_pow(b as u32 & 63))),
    ("index.sizeof", |_, _| Some(64)),
];

/// What the translation can know of an operand: an op that makes it from `%x`, and the same on the host.
type Operand = (&'static str, fn(i64) -> i64);

const OPERANDS: [Operand; 4] = [
    ("index.add %x, %c0", |x| x),
    ("arith.index_cast %x_word : i32 to index", |x| (x as i32).into()),
    ("arith.index_castui %x_word : i32 to index", |x| (x as u32).into()),
    ("index.and %x, %small", |x| x & 0x7fff_ffff),
];

fn kernel(lhs: &str, rhs: &str) -> String {
    let store = |(number, (op, _)): (usize, &Case)| {
        format!(
            "%r{number} = {op}\n%n{number} = index.constant {number}\nmemref.store %r{number}, %out[%i, %n{number}] : !out\n"
        )
    };
    let (stores, rhs): (String, _) = (CASES.iter().enumerate().map(store).collect(), rhs.replace("%x", "%y"));
    format!(
        "!out = memref<?x{}xindex>
         gpu.module @m {{ gpu.func @k(%in: memref<?x2xindex>, %out: !out) kernel {{
           %c0 = index.constant 0
           %c1 = index.constant 1
           %c63 = index.constant 63
           %small = index.constant 0x7fffffff
           %i = gpu.global_id x
           %x = memref.load %in[%i, %c0] : memref<?x2xindex>
           %y = memref.load %in[%i, %c1] : memref<?x2xindex>
           %x_word = arith.index_cast %x : index to i32
           %y_word = arith.index_cast %y : index to i32
           %a = {lhs}
           %b = {rhs}
           %amount = index.and %b, %c63
           %word = arith.index_cast %a : index to i32
           %equal = index.cmp eq(%a, %b)
           %unequal = index.cmp ne(%a, %b)
           %signed:2 = arith.mulsi_extended %a, %b : index
           %unsigned:2 = arith.mului_extended %a, %b : index
           {stores}
           gpu.return
         }} }}",
        CASES.len()
    )
}

/// Each pair of awkward numbers, and then random ones of every length, many with runs of equal bits.
fn samples() -> Vec<[i64; 2]> {
    let around = [0, 15, 16, 31, 32, 33, 48, 63].map(|bit| 1_i64 << bit).into_iter();
    let awkward: Vec<_> = around.flat_map(|n| [n.wrapping_sub(1), n, n + 1, n.wrapping_neg()]).collect();
    let mut pairs: Vec<_> = awkward.iter().flat_map(|&a| awkward.iter().map(move |&b| [a, b])).collect();
    let mut state = 7_u64;
    let mut bits = || {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
        state ^ (state >> 29)
    };
    for _ in 0..4096 {
        pairs.push([(); 2].map(|()| (bits() >> (bits() % 64)).cast_signed()));
        pairs.push([(); 2].map(|()| (0..3).fold(0, |runs, _| runs ^ (u64::MAX >> (bits() % 64))).cast_signed()));
    }
    pairs
}

fn indices(buffer: &Buffer) -> Vec<i64> {
    buffer.read().unwrap().as_chunks().0.iter().copied().map(i64::from_le_bytes).collect()
}

#[test]
fn arithmetic_has_64_bits_whatever_is_known_of_the_operands() {
    let (device, pairs) = (Device::open_baseline().unwrap(), samples());
    let input =
        device.buffer(&pairs.iter().flatten().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    let out = device.zeroed_buffer((8 * CASES.len() * pairs.len()) as u64).unwrap();
    let constants: [Operand; 3] = [
        ("index.constant 16", |_| 16),
        ("index.constant -37", |_| -37),
        ("index.constant 5000000001", |_| 5_000_000_001),
    ];
    let all = OPERANDS.iter().flat_map(|lhs| OPERANDS.iter().map(move |rhs| (lhs, rhs)));
    for (lhs, rhs) in all.chain(constants.iter().flat_map(|known| [(&OPERANDS[0], known), (known, &OPERANDS[1])])) {
        let (ir, module) = parse(&kernel(lhs.0, rhs.0));
        let compiled = device.compile(&ir, module).unwrap().remove(0);
        compiled.launch([pairs.len() as u32 / 64, 1, 1], [64, 1, 1], &[(&input).into(), (&out).into()]).unwrap();
        for (&[x, y], row) in pairs.iter().zip(indices(&out).chunks(CASES.len())) {
            let (a, b) = (lhs.1(x), rhs.1(y));
            for ((op, compute), &found) in CASES.iter().zip(row) {
                assert_eq!(found, compute(a, b).unwrap_or(found), "{op} of {a} by `{}` and {b} by `{}`", lhs.0, rhs.0);
            }
        }
    }
}

/// Runs a loop over the bounds as `ty` holds them. Gives its trips and its last counter, which `cast` extends.
fn on_device(device: &Device, (ty, cast, keyword): (&str, &str, &str), all: &[[i64; 3]]) -> Vec<Vec<i64>> {
    let convert = |name: &str, op: &str, value: &str, from: &str, to: &str| match ty {
        "index" => format!("{name} = index.add {value}, %c0\n"),
        _ => format!("{name} = arith.{op} {value} : {from} to {to}\n"),
    };
    let bounds =
        ["%lower", "%upper", "%step"].map(|name| convert(name, cast, &format!("{name}_given"), "index", ty)).concat();
    let (ir, module) = parse(&format!(
        "gpu.module @m {{ gpu.func @k(%lower_given: index, %upper_given: index, %step_given: index, %out: memref<2xindex>) kernel {{
           %c0 = index.constant 0
           %c1 = index.constant 1
           {bounds}
           %trips, %last = scf.for {keyword} %i = %lower to %upper step %step iter_args(%n = %c0, %before = %c0) -> (index, index) : {ty} {{
             %more = index.add %n, %c1
             {}
             scf.yield %more, %now : index, index
           }}
           memref.store %trips, %out[%c0] : memref<2xindex>
           memref.store %last, %out[%c1] : memref<2xindex>
           gpu.return
         }} }}",
        convert("%now", cast, "%i", ty, "index")
    ));
    let (kernel, out) = (device.compile(&ir, module).unwrap().remove(0), device.zeroed_buffer(16).unwrap());
    let run = |bounds: &[i64; 3]| {
        let arguments: Vec<_> = bounds.map(Argument::index).into_iter().chain([(&out).into()]).collect();
        kernel.launch([1; 3], [1; 3], &arguments).unwrap();
        indices(&out)
    };
    all.iter().map(run).collect()
}

#[test]
fn a_counter_of_any_type_stops_where_it_would_overflow() {
    for (ty, width) in [("i8", 8), ("i13", 13), ("i32", 32), ("i47", 47), ("i64", 64), ("index", 32), ("index", 64)] {
        for (cast, keyword) in [("index_cast", ""), ("index_castui", "unsigned")] {
            let (size, half) = (1_i128 << width, 1_i128 << (width - 1));
            let (min, max) = if keyword.is_empty() { (-half, half - 1) } else { (0, size - 1) };
            let all = [
                [min, max, half - 1],
                [0, max, max / 4 * 3],
                [max - 7, max, 5],
                [min, max, size / 5],
                [3, 3, 1],
                [max, min, 1],
            ];
            let found =
                on_device(&crate::device(), (ty, cast, keyword), &all.map(|bounds| bounds.map(|bound| bound as i64)));
            for ([lower, upper, step], found) in all.into_iter().zip(found) {
                let counters: Vec<_> =
                    (0..).map(|trip| lower + trip * step).take_while(|&counter| counter < upper).collect();
                let expected = [counters.len() as i64, counters.last().map_or(0, |&last| last as i64)];
                assert_eq!(found, expected, "{keyword} {ty} from {lower} to {upper} by {step}");
            }
        }
    }
}
