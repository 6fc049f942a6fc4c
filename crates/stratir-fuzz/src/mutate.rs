//! Small changes to an input.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: &str = "0 1 2 3 7 8 31 32 63 64 65 127 128 255 256 4096 65536 2147483647 2147483648 4294967295 \
    4294967296 9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616 -1 -2 -128 \
    -2147483648 -9223372036854775808";
const TYPES: &str = "i0 i1 i3 i8 i16 i32 i64 i65 i128 si8 ui32 index f16 bf16 f32 f64 f80 f128 f8E4M3FN f4E2M1FN \
    vector<2xi32> vector<1xf32> vector<i1> vector<[2]xi64> vector<2x2xf32> tensor<2xi32> tensor<0xf32> tensor<?xi8> \
    !llvm.ptr half float double ptr void";
const STRINGS: [&str; 8] =
    [r#""""#, r#""\00""#, r#""a\0Ab""#, r#""\22\5C""#, r#""\FF""#, "\"名前\"", r#""0""#, r#""llvm.trap""#];
const SIGNS: &[u8] = b"(){}[]<>,:=?*-+!#@%^\"\\x.\n\0\xff";

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$%^@#!".contains(&byte)
}

/// The words, numbers and strings.
fn words(text: &[u8]) -> Vec<Range<usize>> {
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(&first) = text.get(at) {
        let rest = &text[at + 1..];
        let length = match first {
            b'"' => rest.iter().position(|&byte| byte == b'"').map_or(0, |inside| inside + 2),
            b'0'..=b'9' => 1 + rest.iter().take_while(|byte| byte.is_ascii_digit()).count(),
            b'x' if at > 0 && b"0123456789?]".contains(&text[at - 1]) => 0,
            _ if is_in_word(first) => 1 + rest.iter().take_while(|&&byte| is_in_word(byte)).count(),
            _ => 0,
        };
        words.extend((length > 0).then_some(at..at + length));
        at += length.max(1);
    }
    words
}

/// Words of one sort can often stand for each other: values, blocks, the ops of one dialect, and so on.
fn sort(word: &[u8]) -> &[u8] {
    match word[0] {
        b'0'..=b'9' => b"0",
        b'%' | b'^' | b'@' | b'#' | b'!' | b'"' => &word[..1],
        _ if TYPES.split_whitespace().any(|ty| ty.as_bytes() == word) => b"type",
        _ => &word[..word.iter().position(|&byte| byte == b'.').unwrap_or(0)],
    }
}

fn one_of<'a>(rng: &mut Rng, list: &'a str) -> &'a [u8] {
    rng.choice(list.split_whitespace().collect::<Vec<_>>()).unwrap_or_default().as_bytes()
}

fn line(rng: &mut Rng, text: &[u8]) -> Range<usize> {
    let at = rng.usize(..=text.len());
    let start = text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    start..text[at..].iter().position(|&byte| byte == b'\n').map_or(text.len(), |length| at + length + 1)
}

fn replace_word(rng: &mut Rng, input: &mut Vec<u8>, donor: &[u8]) -> Option<()> {
    let all = words(input);
    let place = rng.choice(&all)?.clone();
    let old = input[place.clone()].to_vec();
    let new = match sort(&old) {
        b"0" => one_of(rng, NUMBERS),
        b"type" => one_of(rng, TYPES),
        b"\"" if rng.bool() => rng.choice(STRINGS)?.as_bytes(),
        wanted => {
            let source = if b"%^@".contains(&old[0]) || rng.bool() { &input[..] } else { donor };
            let alike = words(source).into_iter().map(|word| &source[word]).filter(|word| sort(word) == wanted);
            rng.choice(alike.collect::<Vec<_>>())?
        }
    };
    // A type or a size must often be the same in many places.
    let (new, is_everywhere) = (new.to_vec(), !b"%^".contains(&old[0]) && rng.bool());
    for word in all.into_iter().rev() {
        if word == place || is_everywhere && input[word.clone()] == old {
            input.splice(word, new.iter().copied());
        }
    }
    Some(())
}

/// A change that has a good chance of leaving the text valid.
pub(crate) fn gently(rng: &mut Rng, input: &mut Vec<u8>, donor: &[u8]) {
    let (from, to) = (line(rng, input), line(rng, input).start);
    let copy = input[from.clone()].to_vec();
    match rng.u8(..12) {
        0 => drop(input.drain(from)),
        1 => drop(input.splice(to..to, copy)),
        2 => {
            input.drain(from);
            let to = line(rng, input).start;
            input.splice(to..to, copy);
        }
        3 => drop(input.splice(to..to, donor[line(rng, donor)].iter().copied())),
        // Most ops in the seeds work on arguments. With a constant, they fold.
        4 | 5 => _ = insert_constant(rng, input),
        _ => _ = replace_word(rng, input, donor),
    }
}

/// Makes a line that ends in a scalar type use a constant of that type in place of one value.
fn insert_constant(rng: &mut Rng, input: &mut Vec<u8>) -> Option<()> {
    let line = line(rng, input);
    let text = &input[line.clone()];
    let ty = rng.choice(
        words(text).into_iter().map(|word| &text[word]).filter(|word| sort(word) == b"type").collect::<Vec<_>>(),
    )?;
    let used =
        rng.choice(words(text).into_iter().skip(1).filter(|word| text[word.start] == b'%').collect::<Vec<_>>())?;
    let (name, ty) = (format!("%k{}", rng.u16(..)), String::from_utf8_lossy(ty));
    let number = String::from_utf8_lossy(one_of(rng, NUMBERS)) + if ty.contains('f') { ".0" } else { "" };
    let constant = format!("{name} = arith.constant {number} : {ty}\n");
    input.splice(line.start + used.start..line.start + used.end, name.into_bytes());
    input.splice(line.start..line.start, constant.into_bytes());
    Some(())
}

fn span(rng: &mut Rng, text: &[u8]) -> Range<usize> {
    let mut edges: Vec<_> = words(text).into_iter().flat_map(|word| [word.start, word.end]).collect();
    edges.push(text.len());
    let first = rng.usize(..edges.len());
    edges[first]..edges[(first + rng.usize(1..8)).min(edges.len() - 1)]
}

/// Any change to text.
pub(crate) fn text(rng: &mut Rng, input: &mut Vec<u8>, donor: &[u8]) {
    let (at, part) = (rng.usize(..=input.len()), span(rng, input));
    match rng.u8(..16) {
        0 => input.truncate(at),
        1 => input.insert(at, SIGNS[rng.usize(..SIGNS.len())]),
        2 => drop(input.drain(at..input.len().min(at + 1))),
        3 | 4 => drop(input.drain(part)),
        5 => drop(input.splice(part.end..part.end, input[part].to_vec())),
        6 => drop(input.splice(part.end..part.end, donor[span(rng, donor)].iter().copied())),
        7 => drop(input.splice(part, donor[span(rng, donor)].iter().copied())),
        _ => gently(rng, input, donor),
    }
}

/// A change to bytecode. Most keep its length, which the sections state.
pub(crate) fn binary(rng: &mut Rng, input: &mut Vec<u8>) {
    let Some(last) = input.len().checked_sub(1) else { return };
    let (at, other) = (rng.usize(..=last), rng.usize(..=last));
    match rng.u8(..24) {
        0 => input.truncate(at),
        1 => drop(input.remove(at)),
        2 => input.insert(at, rng.u8(..)),
        // A zero starts a number of 64 bits.
        3 => input[at..]
            .iter_mut()
            .zip([0, 255, 255, 255, 255, 255, 255, 255, rng.u8(..)])
            .for_each(|(to, from)| *to = from),
        4..8 => input[at] = rng.u8(..),
        8..12 => input[at] ^= 1 << rng.u8(..8),
        12..14 => input.swap(at, other),
        // A small number has its lowest bit set.
        14..20 => input[at] = input[at].wrapping_add_signed(2 * rng.i8(-3..=3)),
        _ => input[at] = rng.u8(..8) << 1 | 1,
    }
}
