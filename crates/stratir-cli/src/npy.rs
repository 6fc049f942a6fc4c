//! NumPy's `.npy` files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriterBuilder};
use stratir::num::FloatFormat;
use stratir_jit::{Array, Element};

/// The most brackets and signs that the header of a plain array has. The library parses more by recursion.
const MAX_NESTING: usize = 8;
/// The bytes before the length of the header: a signature and a version.
const PREAMBLE: usize = 8;
/// The longest header that NumPy itself reads.
const MAX_HEADER: usize = 10_000;

fn element_of(dtype: &DType) -> Option<(Element, Endianness)> {
    let DType::Plain(ty) = dtype else { return None };
    let format = |bytes| {
        [FloatFormat::F16, FloatFormat::F32, FloatFormat::F64]
            .into_iter()
            .find(|each| u64::from(each.width()) == 8 * bytes)
    };
    let element = match (ty.type_char(), ty.size_field()) {
        (TypeChar::Bool, 1) => Element::Bool,
        (TypeChar::Int, bytes @ (1 | 2 | 4 | 8)) => Element::Signed(8 * bytes as u32),
        (TypeChar::Uint, bytes @ (1 | 2 | 4 | 8)) => Element::Unsigned(8 * bytes as u32),
        (TypeChar::Float, bytes) => Element::Float(format(bytes)?),
        (TypeChar::Complex, bytes) => Element::Complex(format(bytes / 2)?),
        _ => return None,
    };
    Some((element, ty.endianness()))
}

fn is_plain_header(file: &[u8]) -> bool {
    let text = file.get(PREAMBLE..).unwrap_or_default().iter().take(MAX_HEADER + 1).skip_while(|&&byte| byte != b'{');
    let text: Vec<_> = text.take_while(|&&byte| byte != b'\n').collect();
    text.iter().filter(|byte| b"([{+-".contains(byte)).count() <= MAX_NESTING
}

/// Gives the bytes that hold the header, and the rest with its length. A pipe has no length, and is read whole.
fn open(path: &Path) -> io::Result<(Vec<u8>, File, u64)> {
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    let length = Some(file.metadata()?).filter(|facts| facts.is_file()).map(|facts| facts.len());
    Read::take(&mut file, length.map_or(u64::MAX, |_| 2 * MAX_HEADER as u64)).read_to_end(&mut start)?;
    let rest = length.unwrap_or(0).saturating_sub(start.len() as u64);
    Ok((start, file, rest))
}

pub(crate) fn read(path: &Path) -> Result<Array<'static>, String> {
    let (start, rest, rest_length) = open(path).map_err(|error| error.to_string())?;
    if start.starts_with(b"\x93NUMPY") && !is_plain_header(&start) {
        return Err("it is not an array of plain numbers".into());
    }
    let mut data = &start[..];
    let header = NpyHeader::from_reader(&mut data).map_err(|error| format!("it is no .npy file: {error}"))?;
    let dtype = header.dtype();
    let (element, endianness) = element_of(&dtype)
        .ok_or_else(|| format!("its elements are {}, and not numbers that the IR has", dtype.descr()))?;
    let sizes: Vec<_> = header.shape().iter().map(|&size| size as usize).collect();
    let needed = sizes.iter().try_fold(element.size(), |length, &size| length.checked_mul(size));
    if needed.is_none_or(|needed| needed as u64 > data.len() as u64 + rest_length) {
        return Err(format!("it is too short for the sizes {sizes:?}"));
    }
    let mut outcome = Ok(());
    let fill = |bytes: &mut [u8]| {
        outcome = data.chain(rest).read_exact(bytes);
        if header.order() == Order::Fortran {
            let columns = bytes.to_vec();
            transpose(&columns, bytes, &sizes, header.strides(), element.size());
        }
        if element == Element::Bool {
            bytes.iter_mut().for_each(|byte| *byte = (*byte != 0).into());
        } else if endianness != Endianness::of_machine() {
            bytes.chunks_mut(element.part_size()).for_each(<[u8]>::reverse);
        }
    };
    let array = Array::filled(element, &sizes, fill).map_err(|error| error.to_string())?;
    outcome.map(|()| array).map_err(|error| error.to_string())
}

/// Copies elements that have these strides, so that they lie row after row.
fn transpose(from: &[u8], to: &mut [u8], sizes: &[usize], strides: &[u64], element_size: usize) {
    for (index, element) in to.chunks_mut(element_size).enumerate() {
        let (mut rest, mut position) = (index, 0);
        for (&size, &stride) in sizes.iter().zip(strides).rev() {
            (rest, position) = (rest / size, position + rest % size * stride as usize);
        }
        element.copy_from_slice(&from[position * element_size..][..element_size]);
    }
}

pub(crate) fn write(array: &Array<'_>, output: &mut dyn Write) -> io::Result<()> {
    let element = array.element();
    let letter = match element {
        Element::Bool => 'b',
        Element::Signed(_) => 'i',
        Element::Unsigned(_) => 'u',
        Element::Float(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64) => 'f',
        Element::Complex(FloatFormat::F32 | FloatFormat::F64) => 'c',
        _ => return Err(io::Error::other(format!("NumPy has no type for {element}"))),
    };
    let order = if element.size() == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
    let ty = format!("{}{letter}{}", order.to_str(), element.size()).parse().map_err(io::Error::other)?;
    let shape: Vec<_> = array.sizes().iter().map(|&size| size as u64).collect();
    npyz::WriteOptions::new_header_only()
        .dtype(DType::new_scalar(ty))
        .shape(&shape)
        .writer(&mut *output)
        .write_header_only()?;
    output.write_all(array.bytes())
}
