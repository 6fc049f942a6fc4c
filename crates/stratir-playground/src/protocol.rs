//! What the page asks, and what it hears.

use serde::{Deserialize, Serialize};

/// The text of each editor.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Request {
    ir: String,
    irdl: String,
    pdl: String,
    pipeline: String,
}

impl Request {
    pub(crate) fn text(&self, file: File) -> &str {
        match file {
            File::Ir => &self.ir,
            File::Irdl => &self.irdl,
            File::Pdl => &self.pdl,
            File::Pipeline => &self.pipeline,
        }
    }
}

/// One of the editors.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum File {
    Ir,
    Irdl,
    Pdl,
    Pipeline,
}

impl File {
    pub(crate) const ALL: [Self; 4] = [Self::Ir, Self::Irdl, Self::Pdl, Self::Pipeline];

    /// Its name in locations.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ir => "input.mlir",
            Self::Irdl => "dialect.mlir",
            Self::Pdl => "patterns.mlir",
            Self::Pipeline => "pipeline",
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Event<'a> {
    /// The passes that a pipeline may name.
    Passes {
        passes: Vec<PassEntry>,
    },
    /// More problems, beside those already sent.
    Problems {
        problems: Vec<Problem>,
    },
    /// The module as it was read, or after a pass, and what the pass logged.
    Step {
        name: &'a str,
        text: String,
        log: String,
    },
    /// A translation of the last step, or the reason why there is none.
    Output {
        target: Target,
        text: String,
        refused: bool,
    },
    #[cfg(target_family = "wasm")]
    Panic {
        message: String,
    },
    Done,
}

impl Event<'_> {
    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an event holds only what JSON can")
    }
}

#[derive(Serialize)]
pub(crate) struct PassEntry {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Target {
    Llvm,
    Wgsl,
}

#[derive(Serialize)]
pub(crate) struct Problem {
    pub(crate) file: File,
    /// Offsets in UTF-16, as JavaScript counts.
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) severity: &'static str,
    pub(crate) message: String,
}
