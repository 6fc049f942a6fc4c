//! Random bits, from the generators of Salmon and others in "Parallel random numbers: as easy as 1, 2, 3". The
//! specification leaves open which counter each element gets; here it is the one that XLA gives it on a CPU.

use super::code::{Term, Terms};
use crate::node::Node;
use crate::types::{ArrayType, Element};

const WORD: Element = Element::Unsigned(32);
const DOUBLE_WORD: Element = Element::Unsigned(64);

const THREEFRY_ROTATIONS: [[i64; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
const THREEFRY_PARITY: i64 = 0x1BD1_1BDA;
const THREEFRY_INJECTIONS: usize = 5;
const PHILOX_MULTIPLIERS: [i64; 2] = [0xD251_1F53, 0xCD9E_8D57];
const PHILOX_KEY_STEPS: [i64; 2] = [0x9E37_79B9, 0xBB67_AE85];
const PHILOX_ROUNDS: usize = 10;

/// The low word, and the high one.
fn split(number: Term<'_>) -> [Term<'_>; 2] {
    [number, number >> 32].map(|part| part.converted(WORD))
}

fn join<'e>(low: Term<'e>, high: Term<'e>) -> Term<'e> {
    low.converted(DOUBLE_WORD) | high.converted(DOUBLE_WORD) << 32
}

fn threefry<'e>(key: Term<'e>, counter: Term<'e>) -> [Term<'e>; 2] {
    let ([low, high], [mut x, mut y]) = (split(key), split(counter));
    let keys = [low, high, low ^ high ^ THREEFRY_PARITY];
    (x, y) = (x + low, y + high);
    for injection in 1..=THREEFRY_INJECTIONS {
        for rotation in THREEFRY_ROTATIONS[(injection - 1) % 2] {
            x = x + y;
            y = (y << rotation | y >> (32 - rotation)) ^ x;
        }
        (x, y) = (x + keys[injection % 3], y + keys[(injection + 1) % 3] + injection as i64);
    }
    [x, y]
}

fn philox<'e>(key: Term<'e>, [low, high]: [Term<'e>; 2]) -> [Term<'e>; 4] {
    let (mut key, [a, b], [c, d]) = (split(key), split(low), split(high));
    let mut words = [a, b, c, d];
    for _ in 0..PHILOX_ROUNDS {
        let [first, second] = [0, 1].map(|at| split(words[2 * at].converted(DOUBLE_WORD) * PHILOX_MULTIPLIERS[at]));
        words = [second[1] ^ words[1] ^ key[0], second[0], first[1] ^ words[3] ^ key[1], first[0]];
        key = [0, 1].map(|at| key[at] + PHILOX_KEY_STEPS[at]);
    }
    words
}

/// Adds to a number of 128 bits.
fn advanced<'e>([low, high]: [Term<'e>; 2], steps: Term<'e>) -> [Term<'e>; 2] {
    let sum = low + steps;
    [sum, high + sum.below(low).converted(DOUBLE_WORD)]
}

/// How many elements come before a place in a shape.
fn ordinal<'e>(zero: Term<'e>, place: &[Term<'e>], shape: &[i64]) -> Term<'e> {
    place.iter().zip(shape).fold(zero, |before, (index, &size)| before * size + index.converted(DOUBLE_WORD))
}

pub(super) fn bits<'e>(node: &Node, state: Term<'e>) -> Terms<'e> {
    let (code, ty) = (state.code, &node.results[1]);
    let old: Vec<_> = (0..node.operands[0].shape[0]).map(|at| state.at(&[code.index(at)])).collect();
    let (counter, bits) = match node.keyword("rng_algorithm") {
        _ if ty.is_empty() => (Vec::new(), code.empty(ty)),
        "THREE_FRY" => threefry_bits(old[0], old[1], ty),
        // With only two numbers in the state, the key is also the high half of the counter.
        _ => philox_bits(old[0], [old[1], old[2 % old.len()]], ty),
    };
    let places = (1..old.len() as i64).zip(counter);
    vec![places.fold(state, |state, (at, number)| state.with(&[code.index(at)], number)), bits]
}

/// Gives the next counter, and the bits.
fn threefry_bits<'e>(key: Term<'e>, counter: Term<'e>, ty: &ArrayType) -> (Terms<'e>, Term<'e>) {
    // Two narrow elements share a counter: neighbours along the first dimension of even size, or else the longest.
    let longest = (0..ty.rank()).rev().max_by_key(|&at| ty.shape[at]);
    let paired = ty.shape.iter().position(|size| size % 2 == 0).or(longest).filter(|_| ty.element.width() < 64);
    let mut counted = ty.shape.clone();
    if let Some(at) = paired {
        counted[at] = (counted[at] + 1) / 2;
    }
    let bits = key.code.generate(ty, |position| {
        let mut place = position.to_vec();
        if let Some(at) = paired {
            place[at] = place[at] >> 1;
        }
        let [low, high] = threefry(key, counter + ordinal(key.like(0), &place, &counted));
        paired
            .map_or_else(|| join(low, high), |at| (position[at] & 1).equals(0).select(low, high))
            .converted(ty.element)
    });
    (vec![counter + counted.iter().product::<i64>()], bits)
}

pub(super) fn philox_bits<'e>(key: Term<'e>, counter: [Term<'e>; 2], ty: &ArrayType) -> (Terms<'e>, Term<'e>) {
    let is_wide = ty.element.width() == 64;
    let per_counter = if is_wide { 2 } else { 4 };
    let bits = key.code.generate(ty, |position| {
        let at = ordinal(key.like(0), position, &ty.shape);
        let [a, b, c, d] = philox(key, advanced(counter, at / per_counter));
        let by_bit = |bit: i64, clear, set| (at & bit).equals(0).select(clear, set);
        let chosen =
            if is_wide { by_bit(1, join(a, b), join(c, d)) } else { by_bit(2, by_bit(1, a, b), by_bit(1, c, d)) };
        chosen.converted(ty.element)
    });
    let used = (ty.shape.iter().product::<i64>() + per_counter - 1) / per_counter;
    (advanced(counter, key.like(used)).to_vec(), bits)
}
