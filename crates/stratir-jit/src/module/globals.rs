//! Giving globals and aliases their places.

use hashbrown::HashMap;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{GlobalOp, Linkage};

use super::data::{Term, Writer};
use super::initializer::Initializer;
use super::symbols::{section_for, section_name};
use crate::image::{Contents, Image, Location, Output, Piece, Role, SectionKind};
use crate::refusal;
use crate::spread::Spreads;

/// Other compilers' code may use aligned vector instructions on a global of at least this many bytes.
const VECTOR_ALIGNMENT: u64 = 16;

pub(super) fn define(ir: &Ir, image: &mut Image, spreads: &mut Spreads<'_>, symbol: usize) -> Result<()> {
    let global: GlobalOp = image.symbols[symbol].op.expect_cast(ir);
    let refuse = |reason: String| refusal(ir, global, reason);
    let piece = contents(ir, image, spreads, global, symbol)?;
    let is_zero = piece.relocations.is_empty() && piece.contents.bytes.iter().all(|&byte| byte == 0);
    let kind = match (global.thread_local(ir), global.constant(ir)) {
        (true, _) if is_zero => SectionKind::ThreadZeros,
        (true, _) => SectionKind::ThreadVariables,
        (_, true) if piece.relocations.is_empty() => SectionKind::Constants,
        (_, true) => SectionKind::Addresses,
        _ if is_zero => SectionKind::Zeros,
        _ => SectionKind::Variables,
    };
    if global.linkage(ir) == Linkage::Common && kind == SectionKind::Zeros && image.output == Output::Object {
        image.symbols[symbol].role = Role::Common { size: piece.size.max(1), alignment: piece.alignment };
        return Ok(());
    }
    let key = section_for(ir, image, symbol, kind).map_err(refuse)?;
    image.symbols[symbol].place = Some(image.append(key, piece).map_err(refuse)?);
    Ok(())
}

fn contents(ir: &Ir, image: &Image, spreads: &mut Spreads<'_>, global: GlobalOp, symbol: usize) -> Result<Piece> {
    let (ty, refuse) = (global.global_type(ir), |reason: String| refusal(ir, global, reason));
    if !image.platform.is_flat(global.addr_space(ir)) {
        return Err(refuse(format!("the address space {} is not supported", global.addr_space(ir))));
    }
    let natural = spreads.alignment(ty).map_err(refuse)?;
    let mut writer = Writer::new(ir, image, spreads, Some(symbol));
    let size = writer.checked_size(ty).map_err(refuse)?;
    // Padding would break a table that the linker gathers from a section.
    let may_pad = size >= VECTOR_ALIGNMENT && section_name(ir, global.into()).is_none();
    let alignment = global.alignment(ir).unwrap_or(natural.max(if may_pad { VECTOR_ALIGNMENT } else { 1 }));
    let mut repeats = 1;
    if let Some(value) = global.value(ir) {
        repeats = writer.whole(value, ty).map_err(refuse)?;
    } else if let Some(block) = global.initializer(ir).entry(ir) {
        let mut initializer = Initializer::new(ir, &mut writer);
        if let Some(value) = initializer.evaluate(block)? {
            initializer.write(value, 0).map_err(refuse)?;
        }
    }
    let (contents, relocations) =
        (Contents { bytes: writer.bytes, repeats }, writer.relocations.into_values().collect());
    Ok(Piece { contents, size, alignment, skew: 0, relocations })
}

/// In memory, each thread's block has a word for the address of each variable that a library defines.
pub(super) fn reserve_imported_thread_locals(ir: &Ir, image: &mut Image) -> Result<()> {
    for symbol in (0..image.symbols.len()).filter(|_| image.output != Output::Object).collect::<Vec<_>>() {
        if image.symbols[symbol].is_thread_local && !image.symbols[symbol].is_defined {
            let place = image.append(SectionKind::ThreadVariables, Piece::new(vec![0; 8], 8, Vec::new()));
            image.symbols[symbol].place = Some(place.map_err(|reason| refusal(ir, image.symbols[symbol].op, reason))?);
        }
    }
    Ok(())
}

/// The symbol that an alias points into, and how far.
fn aliased(ir: &Ir, image: &Image, spreads: &mut Spreads<'_>, symbol: usize) -> Result<(usize, u64)> {
    let (op, mut writer) = (image.symbols[symbol].op, Writer::new(ir, image, spreads, None));
    let mut initializer = Initializer::new(ir, &mut writer);
    let value = op.region_at(ir, 0).entry(ir).map_or(Ok(None), |block| initializer.evaluate(block))?;
    match value.map(|value| initializer.term(value)) {
        Some(Ok(Term { number, plus: Some(target), minus: None })) if !image.symbols[symbol].is_thread_local => {
            Ok((target, number.to_u64().unwrap_or(0)))
        }
        _ => Err(refusal(ir, op, "it must give an address inside a symbol, and not be thread-local")),
    }
}

pub(super) fn place_aliases(ir: &Ir, image: &mut Image, spreads: &mut Spreads<'_>, aliases: &[usize]) -> Result<()> {
    let targets = aliases.iter().map(|&at| Ok((at, aliased(ir, image, spreads, at)?)));
    let targets = targets.collect::<Result<HashMap<_, _>>>()?;
    for &alias in aliases {
        // Follow aliases of aliases to something that has a place. A chain longer than all aliases is a circle.
        let (mut chain, mut current) = (Vec::new(), alias);
        let mut place = loop {
            match (image.symbols[current].place, targets.get(&current)) {
                (Some(place), _) => break place,
                (None, Some(&(target, offset))) if chain.len() < aliases.len() => {
                    chain.push((std::mem::replace(&mut current, target), offset));
                }
                _ => return Err(refusal(ir, image.symbols[alias].op, "it must lead to a definition in this module")),
            }
        };
        // Placing every link keeps a long chain from being followed again.
        for (link, offset) in chain.into_iter().rev() {
            place = Location {
                offset: place.offset.wrapping_add(offset),
                size: place.size.saturating_sub(offset),
                ..place
            };
            image.symbols[link].place = Some(place);
        }
    }
    Ok(())
}
