//! `translate`: read one format, run passes, and write another.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use stratir::Ir;
use stratir::builtin::ModuleOp;

use crate::flags::{Flag, switch};
use crate::input::Kind;
use crate::session::{self, Session};
use crate::writers::{self, Unwritten, WriteSettings, Writer};
use crate::{Failure, Tool, files, passes};

struct Translation {
    flag: Flag,
    /// Absent if the input may be of any kind.
    reads: Option<Kind>,
    writer: Writer,
    /// The line between the outputs for the pieces of `--split-input-file`.
    separator: &'static str,
}

const TRANSLATIONS: &[Translation] = &[
    Translation {
        flag: switch("mlir-to-llvmir", "Write LLVM IR, after lowering any other dialect to llvm"),
        reads: None,
        writer: write_llvm_ir,
        separator: "; -----",
    },
    Translation {
        flag: switch("import-llvm", "Read LLVM IR, and write it in the llvm dialect"),
        reads: Some(Kind::LlvmIr),
        writer: writers::write_mlir,
        separator: "// -----",
    },
    #[cfg(feature = "gpu")]
    of_kernels(switch("to-spirv", "Write the kernels as a SPIR-V module"), crate::shaders::write_spirv),
    #[cfg(feature = "gpu")]
    of_kernels(switch("to-wgsl", "Write the kernels in WGSL"), crate::shaders::write_wgsl),
    #[cfg(feature = "gpu")]
    of_kernels(switch("to-msl", "Write the kernels in the Metal Shading Language"), crate::shaders::write_msl),
    #[cfg(feature = "gpu")]
    of_kernels(
        switch("to-shared-layout", "List the kernels' shared memory against the device's limit"),
        crate::shaders::write_shared_layout,
    ),
];

#[cfg(feature = "gpu")]
const fn of_kernels(flag: Flag, writer: Writer) -> Translation {
    Translation { flag, reads: None, writer, separator: "// -----" }
}

pub(crate) fn flags() -> Vec<Flag> {
    let flags = TRANSLATIONS.iter().map(|each| each.flag).chain(session::FLAGS.iter().copied());
    #[cfg(feature = "gpu")]
    let flags = flags.chain([crate::shaders::BASELINE]);
    flags.collect()
}

pub(crate) fn run(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let flags = flags();
    let mut line = passes::command_line(arguments, &flags, &tool.passes)?;
    if line.switch("help")? {
        return files::print(passes::help(command, &flags, &tool.passes));
    }
    let mut chosen = Vec::new();
    for translation in TRANSLATIONS {
        chosen.extend(line.switch(translation.flag.name)?.then_some(translation));
    }
    let [translation] = chosen[..] else {
        let names: Vec<_> = TRANSLATIONS.iter().map(|each| format!("`--{}`", each.flag.name)).collect();
        return Err(Failure::new(format_args!("exactly one translation must be chosen from {}", names.join(", "))));
    };
    if translation.flag.name == "mlir-to-llvmir" {
        passes::optimize_for_cpu(&mut line, &tool.passes, "");
    }
    Session::new(tool, &line)?.run(translation.reads, translation.writer, translation.separator)
}

fn write_llvm_ir(
    _: &WriteSettings<'_>,
    ir: &mut Ir,
    module: ModuleOp,
    output: &mut dyn Write,
) -> Result<(), Unwritten> {
    let (llvm, symbols) = (ir.dialect("llvm"), module.body(ir).ops(ir).collect());
    if ir.parallel_map(symbols, || (), |(), symbol| symbol.walk(ir).any(|op| op.dialect(ir) != llvm)).contains(&true) {
        stratir_dialects::convert::lower_to_llvm(ir, module)?;
    }
    let mut output = Watched { output, error: None };
    let exported = stratir_llvmir::export(ir, module, &mut output);
    output.error.map_or(exported.map_err(Unwritten::Refused), |error| Err(error.into()))
}

/// Keeps the error of a stream, which the exporter reports as a diagnostic. A closed pipe is no fault of the module's.
struct Watched<'a> {
    output: &'a mut dyn Write,
    error: Option<io::Error>,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write_all(bytes).map(|()| bytes.len()).map_err(|error| self.error.insert(error).kind().into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
