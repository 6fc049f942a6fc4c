//! What is run on a shape. Each step also reads, verifies and writes.

use std::path::Path;

use anyhow::{Result, ensure};

use super::Input;
use crate::back_ends::TO_LLVM_IR;
use crate::tools::{EMIT_BYTECODE, MERGE_BLOCKS, OPTIMIZE, pass_flags};

pub(super) const OPT: [&str; 2] = ["opt", "--allow-unregistered-dialect"];

/// The step whose input is converted to bytecode beforehand.
pub(super) const FROM_BYTECODE: &str = "from-bytecode";

const COMPILE: &str = "compile";
const TO_LOOPS: &str = "to-loops";
const FOR_RUN: &str = "for-run";

/// The steps of `opt` other than single passes, by name.
const OPT_STEPS: &[(&str, &[&str])] = &[
    (OPTIMIZE, &[OPTIMIZE]),
    ("text", &[]),
    ("generic", &["--mlir-print-op-generic"]),
    ("locations", &["--mlir-print-debuginfo"]),
    ("to-bytecode", &[EMIT_BYTECODE]),
    (FROM_BYTECODE, &[EMIT_BYTECODE]),
    ("merge-blocks", &[MERGE_BLOCKS]),
    (TO_LOOPS, &["--lower-to-loops"]),
    (FOR_RUN, &["--optimize-for-cpu=kernels vector-bits=256"]),
    ("lower", &["--convert-scf-to-cf", "--convert-to-llvm"]),
];

/// The steps of `translate`, each with the input that it is for.
const TRANSLATIONS: &[(&str, &str, Input)] = &[
    ("to-spirv", "--to-spirv", Input::Kernels),
    ("to-wgsl", "--to-wgsl", Input::Kernels),
    ("to-msl", "--to-msl", Input::Kernels),
    ("export", TO_LLVM_IR, Input::LlvmDialect),
];

pub(super) struct Step {
    pub(super) name: String,
    /// The tool's arguments, but for the input.
    pub(super) arguments: Vec<String>,
    /// A single pass need not take every input, as a lowering does not take unknown ops.
    pub(super) may_refuse: bool,
    only_for: Option<Input>,
}

impl Step {
    fn of_opt(name: &str, flags: &[&str]) -> Self {
        let arguments = OPT.iter().chain(flags).map(ToString::to_string).collect();
        Self { name: name.into(), arguments, may_refuse: false, only_for: None }
    }

    fn is_usual(&self, input: Input) -> bool {
        let own: &[_] = match input {
            Input::C => &["mem2reg"],
            Input::Native => &[COMPILE],
            Input::Tensors => &[TO_LOOPS, FOR_RUN],
            _ => &[],
        };
        self.name == OPTIMIZE || own.contains(&self.name.as_str()) || self.only_for.is_some()
    }
}

/// All the steps, and the names of those that were asked for.
pub(super) struct Steps<'a> {
    all: Vec<Step>,
    chosen: &'a [String],
}

impl<'a> Steps<'a> {
    /// The passes are those that the tool lists, so a new one joins by itself.
    pub(super) fn new(tool: &Path, chosen: &'a [String]) -> Result<Self> {
        let mut all: Vec<_> = OPT_STEPS.iter().map(|(name, flags)| Step::of_opt(name, flags)).collect();
        for &(name, flag, input) in TRANSLATIONS {
            let arguments = vec!["translate".into(), flag.into()];
            all.push(Step { name: name.into(), arguments, may_refuse: false, only_for: Some(input) });
        }
        // Most shapes have ops that no back end knows, or more in one block than it takes.
        let arguments = ["compile", OPTIMIZE, "-o", "/dev/null"].map(String::from).into();
        all.push(Step { name: COMPILE.into(), arguments, may_refuse: true, only_for: None });
        for flag in pass_flags(tool)?.iter().filter(|&flag| flag != "--optimize" && flag != "--lower-to-loops") {
            all.push(Step { may_refuse: true, ..Step::of_opt(flag.trim_start_matches('-'), &[flag]) });
        }
        for name in chosen {
            let known = || all.iter().map(|step| step.name.as_str()).collect::<Vec<_>>().join(", ");
            let is_known = name == "all" || all.iter().any(|step| step.name == *name);
            ensure!(is_known, "no step is `{name}`; there are {}", known());
        }
        Ok(Self { all, chosen })
    }

    pub(super) fn of(&self, input: Input) -> Vec<&Step> {
        let is_chosen = |step: &Step| match self.chosen {
            [] => step.is_usual(input),
            names => names.iter().any(|name| name == "all" || *name == step.name),
        };
        self.all.iter().filter(|step| step.only_for.is_none_or(|own| own == input) && is_chosen(step)).collect()
    }
}
