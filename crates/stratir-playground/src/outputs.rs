//! The texts that the page shows.

use std::io::{self, Write};

use stratir::builtin::ModuleOp;
use stratir::text::PrintOptions;
use stratir::{Ir, Result};
use stratir_gpu::Shader;

use crate::protocol::{Event, Target};

/// The page takes each text in on its own thread, which a larger one would hold up.
const MOST_BYTES: usize = 1 << 20;

/// Keeps the start of what it is given. It then fails, so that the writer stops early.
#[derive(Default)]
struct Excerpt {
    bytes: Vec<u8>,
    is_cut: bool,
}

impl Write for Excerpt {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = MOST_BYTES - self.bytes.len();
        self.bytes.extend(&bytes[..bytes.len().min(room)]);
        self.is_cut |= bytes.len() > room;
        if self.is_cut { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Excerpt {
    fn into_text(self) -> String {
        let text = String::from_utf8_lossy(&self.bytes);
        if self.is_cut {
            format!("{text}\n... The rest is left out: the page shows at most 1 MB.")
        } else {
            text.into()
        }
    }
}

pub(crate) fn shortened(text: &str) -> String {
    let mut excerpt = Excerpt::default();
    _ = excerpt.write_all(text.as_bytes());
    excerpt.into_text()
}

/// Values keep the input's names, so that two steps differ only where the pass changed something.
pub(crate) fn mlir(ir: &Ir, module: ModuleOp) -> String {
    let mut excerpt = Excerpt::default();
    _ = module.write(ir, PrintOptions::new().names_from_locations(true), &mut excerpt);
    excerpt.into_text()
}

pub(crate) fn wgsl(ir: &Ir, module: ModuleOp) -> Event<'static> {
    let text = Shader::new(ir, module).and_then(|shader| shader.to_wgsl());
    event(Target::Wgsl, text.map(|text| shortened(&text)))
}

/// This lowers the module.
pub(crate) fn llvm_ir(ir: &mut Ir, module: ModuleOp) -> Event<'static> {
    let text = stratir_dialects::convert::lower_to_llvm(ir, module).and_then(|()| {
        let mut excerpt = Excerpt::default();
        match stratir_llvmir::export(ir, module, &mut excerpt) {
            Err(error) if !excerpt.is_cut => Err(error),
            _ => Ok(excerpt.into_text()),
        }
    });
    event(Target::Llvm, text)
}

fn event(target: Target, text: Result<String>) -> Event<'static> {
    let refused = text.is_err();
    Event::Output { target, text: text.unwrap_or_else(|error| shortened(&error.to_string())), refused }
}
