//! `run` and `compile`: read, run passes, lower, and make machine code.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use stratir::builtin::ModuleOp;
use stratir::{Diagnostic, Ir};
use stratir_dialects::convert::lower_to_llvm;
use stratir_dialects::llvm;
use stratir_jit::{Jit, Target};

use crate::arrays::{self, Request};
use crate::files::{self, Output};
use crate::flags::{CommandLine, Flag, switch, valued};
use crate::input::Input;
use crate::irdl::{self, IrdlFiles};
use crate::passes::{self, Passes};
use crate::{Failure, Tool, report};

const ONE_THREAD: Flag = switch("mlir-disable-threading", "Use one thread");
const UNREGISTERED: Flag =
    switch("allow-unregistered-dialect", "Accept unknown attributes, and ops that passes remove");
const RESULT: &str = "entry-point-result";
const RESULT_TYPES: [&str; 5] = ["i32", "i64", "f32", "f64", "void"];
/// `mlir-runner`'s levels of optimisation.
const OPTIMIZING: [&str; 3] = ["O1", "O2", "O3"];
const REMARKS: Flag = switch("remarks", "With `-O`, say what became of each loop, or why nothing did");
const NARROW: Flag = switch("no-wide-vectors", "Use vectors of at most 128 bits, even where the processor has AVX2");
#[cfg(feature = "dialects")]
const CUSTOM_CALLS: Flag = valued(
    "custom-calls",
    "A,B",
    "Turn StableHLO's custom calls of A into calls of the C function stratir_custom_call_A",
);
const HELP: Flag = switch("help", "Show this");

pub(crate) const RUN_FLAGS: &[Flag] = &[
    valued("entry", "NAME", "Call NAME, not `main`"),
    valued("e", "NAME", "The same as `--entry`"),
    valued(RESULT, "TYPE", "Print the entry's result, which is an i32, i64, f32, f64 or void, and exit with 0"),
    arrays::INPUT,
    arrays::OUTPUT,
    arrays::REPEAT,
    valued("threads", "N", "With `-O`, run loops and products on at most N threads, and not on one for each processor"),
    REMARKS,
    switch("O0", "Do not optimise, which is the default"),
    switch(OPTIMIZING[0], "The same as `-O`"),
    switch(OPTIMIZING[1], "The same as `-O`"),
    switch(OPTIMIZING[2], "The same as `-O`"),
    valued("shared-libs", "A,B", "Look for undefined symbols in these libraries first"),
    #[cfg(feature = "dialects")]
    CUSTOM_CALLS,
    valued("cpu", "NAME", "Use only the instructions of this processor, such as x86-64-v2, and not all of the host's"),
    NARROW,
    switch("perf-map", "List the program's functions in /tmp/perf-PID.map, for perf"),
    switch("quick", "Compile in less time, to slower code"),
    #[cfg(feature = "gpu")]
    crate::shaders::BASELINE,
    irdl::FLAG,
    UNREGISTERED,
    ONE_THREAD,
    HELP,
];

pub(crate) const COMPILE_FLAGS: &[Flag] = &[
    valued("o", "FILE", "Write the object file to FILE, which is replaced only on success"),
    valued("target", "TRIPLE", "Compile for this platform, and not for the module's or the host"),
    valued("cpu", "NAME", "Use the instructions of this processor, such as x86-64-v3 or native"),
    NARROW,
    REMARKS,
    #[cfg(feature = "dialects")]
    CUSTOM_CALLS,
    irdl::FLAG,
    UNREGISTERED,
    ONE_THREAD,
    HELP,
];

pub(crate) fn run(tool: &Tool, command: &str, mut arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let mut passed = arguments.split_off(arguments.iter().position(|each| each == "--").unwrap_or(arguments.len()));
    let mut line = passes::command_line(arguments, RUN_FLAGS, &tool.passes)?;
    if line.switch("help")? {
        let help = passes::help(command, RUN_FLAGS, &tool.passes);
        return files::print(help.replacen("[FILE]", "[FILE] [-- ARGUMENTS]", 1));
    }
    // The program's name takes the place of the `--`.
    passed.splice(..passed.len().min(1), [line.input.clone().map_or("-".into(), OsString::from)]);
    if OPTIMIZING.iter().any(|level| line.get(level).is_some()) {
        line.passes.push(("optimize".into(), String::new()));
    }
    let threads = line.text("threads").unwrap_or("0".into());
    let threads: u16 =
        threads.parse().map_err(|_| Failure::new(format_args!("`--threads` is a number, not `{threads}`")))?;
    let result = line.text(RESULT);
    if let Some(ty) = result.as_deref().filter(|ty| !RESULT_TYPES.contains(ty)) {
        return Err(Failure::new(format_args!("`--{RESULT}` is one of {}, not `{ty}`", RESULT_TYPES.join(", "))));
    }
    let libraries: Vec<_> = line.texts("shared-libs").collect();
    let libraries = libraries.iter().flat_map(|list| list.split(',')).filter(|path| !path.is_empty());
    let jit = Jit::new().quick(line.switch("quick")?).perf_map(line.switch("perf-map")?).print_result(result.is_some());
    let jit = jit.wide_vectors(!line.switch(NARROW.name)?);
    let jit = line.text("cpu").iter().fold(libraries.fold(jit, Jit::shared_library), |jit, name| jit.cpu(name));
    let options = format!("kernels=true threads={threads} {}", tuning(&line, jit.vector_bits())?);
    passes::optimize_for_cpu(&mut line, &tool.passes, &options);
    let entry = line.text("entry").or(line.text("e")).unwrap_or("main".into());
    #[cfg(feature = "gpu")]
    let is_baseline = line.switch(crate::shaders::BASELINE.name)?;
    let request = Request::new(&line)?;
    let inputs = request.read_inputs();
    let (outputs, is_on_arrays) = (request.open_outputs(line.input.as_deref())?, std::cell::Cell::new(false));
    let inspect = |ir: &Ir, module| request.applies(ir, module, &entry).map(|applies| is_on_arrays.set(applies));
    let results = with_module(tool, &line, None, inspect, |ir, module| {
        #[cfg(feature = "gpu")]
        let jit = crate::launches::connect(jit, ir, module, is_baseline)?;
        lower_to_llvm(ir, module)?;
        if is_on_arrays.get() {
            let inputs = match inputs() {
                Ok(inputs) => inputs,
                Err(problem) => return Ok(Err(Failure::new(problem))),
            };
            return request.call(&jit, ir, module, &entry, &inputs).map(Ok);
        } else if let Some(expected) = &result {
            check_result(ir, module, &entry, expected)?;
        }
        // SAFETY: running this program is what the user asks for, and the process does nothing else.
        #[allow(unsafe_code)]
        match unsafe { jit.run(ir, module, &entry, passed) }? {}
    })?;
    arrays::deliver(&results?, outputs)
}

/// The options of `optimize-for-cpu` that both commands set.
fn tuning(line: &CommandLine, vector_bits: u32) -> Result<String, Failure> {
    Ok(format!("vector-bits={vector_bits} remarks={}", line.switch(REMARKS.name)?))
}

/// An entry that is missing is left for the JIT to report.
fn check_result(ir: &Ir, module: ModuleOp, entry: &str, expected: &str) -> Result<(), Diagnostic> {
    let mut functions = module.body(ir).ops_of::<llvm::FuncOp>(ir);
    let Some(function) = functions.find(|function| function.sym_name(ir).as_str(ir) == entry) else { return Ok(()) };
    let returned = function.signature(ir).returned(ir).map_or("void".into(), |ty| ty.display(ir).to_string());
    if returned == expected {
        return Ok(());
    }
    Err(function.error(ir, format_args!("returns {returned}, but `--{RESULT}` says {expected}")))
}

pub(crate) fn compile(tool: &Tool, command: &str, arguments: Vec<OsString>) -> Result<ExitCode, Failure> {
    let mut line = passes::command_line(arguments, COMPILE_FLAGS, &tool.passes)?;
    if line.switch("help")? {
        return files::print(passes::help(command, COMPILE_FLAGS, &tool.passes));
    }
    let path = line.get("o").flatten().ok_or_else(|| Failure::new("`-o FILE` must name the object file"))?;
    let mut output = Output::open_other_than(Some(Path::new(path)), line.input.as_deref())?;
    let named = line.text("target").map(|triple| Target::new(&triple)).transpose().map_err(Failure::new)?;
    // A processor that the platform lacks is reported later, when the module has had its say on the platform.
    let tuned =
        line.text("cpu").and_then(|name| named.clone().map_or_else(Target::host, Ok).ok()?.with_cpu(&name).ok());
    let is_wide = !line.switch(NARROW.name)?;
    let options = tuning(&line, tuned.map_or(0, |target| target.with_wide_vectors(is_wide).vector_bits()))?;
    passes::optimize_for_cpu(&mut line, &tool.passes, &options);
    let object = with_module(
        tool,
        &line,
        named.as_ref(),
        |_, _| Ok(()),
        |ir, module| {
            let mut target = named.clone().map_or_else(|| Target::of(ir, module), Ok)?;
            if let Some(name) = line.text("cpu") {
                target = target
                    .with_cpu(&name)
                    .map_err(|reason| module.error(ir, format_args!("cannot be compiled: {reason}")))?;
            }
            lower_to_llvm(ir, module)?;
            target.with_wide_vectors(is_wide).object_file(ir, module)
        },
    )?;
    output.write_with(|writer| writer.write_all(&object))?;
    output.commit().map(|()| ExitCode::SUCCESS)
}

/// Reads the input, shows it to `inspect`, runs the command line's passes, and gives the result to `back_end`. A module that names no target
/// is for this one, or else for the host.
fn with_module<T>(
    tool: &Tool,
    line: &CommandLine,
    target: Option<&Target>,
    inspect: impl FnOnce(&Ir, ModuleOp) -> Result<(), Diagnostic>,
    back_end: impl FnOnce(&mut Ir, ModuleOp) -> Result<T, Diagnostic>,
) -> Result<T, Failure> {
    let (pipeline, mut context) = (Passes::new(tool, line)?, IrdlFiles::read(line)?.load_into(tool.context())?);
    context.set_threading(!line.switch(ONE_THREAD.name)?).set_diagnostic_handler(report);
    context.allow_unregistered_dialects(line.switch(UNREGISTERED.name)?).trace_patterns(line.switch("trace-patterns")?);
    let mut input = Input::read(line.input.as_deref(), None, &context)?;
    let mut ir = Ir::new(context);
    let parsed = input.parse(&input.whole(), line.switch("keep-names")?, &mut ir);
    input.release(&ir);
    let result = parsed.and_then(|module| {
        match target {
            Some(target) => target.use_layout(&mut ir, module),
            None => stratir_jit::use_host_layout(&mut ir, module),
        }
        #[cfg(feature = "dialects")]
        for list in line.texts(CUSTOM_CALLS.name) {
            stratir_dialects::stablehlo::allow_custom_calls(&mut ir, module, list.split(','));
        }
        module.ensure_valid(&ir)?;
        inspect(&ir, module)?;
        pipeline.run(&mut ir, module)?;
        back_end(&mut ir, module)
    });
    result.map_err(|error| {
        input.report(error);
        Failure::Reported
    })
}
