//! `run`, for a function of arrays: its inputs come from files, and its results go to files or are printed.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use stratir::builtin::{ModuleOp, StringAttr};
use stratir::num::{Float, Int};
use stratir::prelude::*;
use stratir_jit::{Array, Element, Jit};

use crate::files::{self, Output};
use crate::flags::{CommandLine, Flag, valued};
use crate::{Failure, npy};

pub(crate) const INPUT: Flag =
    valued("input", "FILE", "Give the entry the array in this .npy file as its next argument");
pub(crate) const OUTPUT: Flag =
    valued("output", "FILE", "Write the entry's next result to this .npy file, and do not print it");
pub(crate) const REPEAT: Flag = valued("repeat", "N", "Call the entry N times, on the same inputs");

/// What the command line says of arrays.
pub(crate) struct Request {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    calls: Option<u64>,
}

/// The lowering of StableHLO puts a tuple's members in its place, and refuses one that has too many.
fn without_tuples(mut pending: Vec<Type>, context: &Context) -> Vec<Type> {
    const MOST_MEMBERS: usize = 1 << 20;
    let mut found = Vec::new();
    for _ in 0..pending.len() + MOST_MEMBERS {
        let Some(ty) = pending.pop() else { break };
        match ty.cast::<stratir::builtin::TupleType>(context) {
            Some(tuple) => pending.extend(tuple.types(context).iter().take(MOST_MEMBERS.saturating_sub(pending.len()))),
            None => found.push(ty),
        }
    }
    found
}

impl Request {
    pub(crate) fn new(line: &CommandLine) -> Result<Self, Failure> {
        let count = |text: String| {
            let count = text.parse().ok().filter(|&count| count > 0);
            count.ok_or_else(|| Failure::new(format_args!("`--repeat` is a positive number, not `{text}`")))
        };
        let outputs: Vec<PathBuf> = line.paths(OUTPUT.name).map(Into::into).collect();
        if let Some(twice) = outputs.iter().enumerate().find(|&(at, path)| outputs[..at].contains(path)) {
            return Err(Failure::new(format_args!("`{}` is given for two results", twice.1.display())));
        }
        let inputs = line.paths(INPUT.name).map(Into::into).collect();
        Ok(Self { inputs, outputs, calls: line.text(REPEAT.name).map(count).transpose()? })
    }

    /// Starts to read the inputs. They may be large, so that is done while the module is compiled.
    pub(crate) fn read_inputs(&self) -> impl FnOnce() -> Result<Vec<Array<'static>>, String> + use<> {
        let read =
            |path: &PathBuf| npy::read(path).map_err(|problem| format!("cannot read `{}`: {problem}", path.display()));
        let (paths, own) = (self.inputs.clone(), self.inputs.clone());
        let start = || std::thread::Builder::new().spawn(move || own.iter().map(read).collect()).ok();
        let reader = (!paths.is_empty()).then(start).flatten();
        move || match reader {
            Some(reader) => reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => paths.iter().map(read).collect(),
        }
    }

    /// Whether the entry is to be called on arrays, and not as a C program's `main`. It is asked before the lowering.
    pub(crate) fn applies(&self, ir: &Ir, module: ModuleOp, entry: &str) -> Result<bool> {
        let table = stratir::SymbolTable::of(ir, module);
        let function =
            table.and_then(|table| table.lookup(ir, StringAttr::new(ir, entry))?.interface::<AnyFunction>(ir));
        let (arguments, results) =
            function.map(|entry| (entry.argument_types(ir), entry.result_types(ir))).unwrap_or_default();
        let [arguments, results] = [arguments, results].map(|types| without_tuples(types, ir));
        let (wanted, given) = (results.len(), self.outputs.len());
        if let Some(entry) = function.filter(|_| given > 0 && given != wanted) {
            return Err(entry.error(ir, format_args!("has {wanted} results, but `--output` is given {given} times")));
        }
        let is_array = |&ty: &Type| Either::<AnyTensor, AnyMemRef>::accepts(ty, ir);
        let is_asked = !self.inputs.is_empty() || given > 0 || self.calls.is_some();
        Ok(is_asked || wanted > 1 || arguments.iter().chain(&results).any(is_array))
    }

    /// Opens the outputs, so that one which cannot be written is found before the work is done.
    pub(crate) fn open_outputs(&self, source: Option<&Path>) -> Result<Vec<Output>, Failure> {
        self.outputs.iter().map(|path| Output::open_other_than(Some(path), source)).collect()
    }

    /// Gives the results of the last call.
    #[allow(unsafe_code)]
    pub(crate) fn call(
        &self,
        jit: &Jit,
        ir: &Ir,
        module: ModuleOp,
        entry: &str,
        inputs: &[Array<'_>],
    ) -> Result<Vec<Array<'static>>> {
        // SAFETY: running this program is what the user asks for, and the process does nothing else.
        unsafe {
            crate::system::keep_freed_memory();
            let entry = jit.load(ir, module)?.callable(entry)?;
            let results = (1..self.calls.unwrap_or(1)).try_for_each(|_| entry.call_on_arrays(inputs).map(drop));
            let results = results.and_then(|()| entry.call_on_arrays(inputs));
            // What the program has printed comes before its results.
            libc::fflush(std::ptr::null_mut());
            results
        }
    }
}

/// No file is replaced until all have been written.
pub(crate) fn deliver(results: &[Array<'_>], mut outputs: Vec<Output>) -> Result<ExitCode, Failure> {
    if outputs.is_empty() {
        return files::print(results.iter().map(text_of).collect::<String>());
    }
    results
        .iter()
        .zip(&mut outputs)
        .try_for_each(|(array, output)| output.write_with(|writer| npy::write(array, writer)))?;
    outputs.into_iter().try_for_each(Output::commit).map(|()| ExitCode::SUCCESS)
}

fn write_element(text: &mut String, element: Element, bytes: &[u8]) -> std::fmt::Result {
    let bits = |bytes: &[u8]| bytes.iter().rev().fold(0u128, |high, &byte| high << 8 | u128::from(byte));
    match element {
        Element::Bool => write!(text, "{}", bytes[0] != 0),
        Element::Signed(width) => write!(text, "{}", Int::from_u128(width, bits(bytes)).to_i64().unwrap_or_default()),
        // This is the shortest text that reads back as the same number.
        Element::Float(format) if format.width() <= 32 => {
            write!(text, "{:?}", Float::from_bits(format, bits(bytes)).to_f64() as f32)
        }
        Element::Float(format) => write!(text, "{:?}", Float::from_bits(format, bits(bytes)).to_f64()),
        Element::Complex(format) => ["(", ", "]
            .into_iter()
            .zip(bytes.chunks(element.part_size()))
            .try_for_each(|(before, part)| {
                text.push_str(before);
                write_element(text, Element::Float(format), part)
            })
            .map(|()| text.push(')')),
        _ => write!(text, "{}", bits(bytes)),
    }
}

/// Nested lists with a row on each line, and then the type.
fn text_of(array: &Array<'_>) -> String {
    let (mut text, sizes) = (String::new(), array.sizes());
    // How many dimensions, from the last, start anew at an element.
    let starting = |index: usize| {
        sizes.iter().rev().scan(index, |rest, &size| rest.is_multiple_of(size).then(|| *rest /= size)).count()
    };
    for (index, bytes) in array.bytes().chunks(array.element().size()).enumerate() {
        let opened = starting(index);
        match opened {
            _ if index == 0 => {}
            0 => text.push_str(", "),
            _ => _ = write!(text, ",\n{:1$}", "", sizes.len() - opened),
        }
        text.push_str(&"[".repeat(opened));
        _ = write_element(&mut text, array.element(), bytes);
        text.push_str(&"]".repeat(starting(index + 1)));
    }
    match sizes {
        [] => format!("{text}\n"),
        _ => format!("{} : {}\n", if text.is_empty() { "[]" } else { &text }, array.type_name()),
    }
}
