//! The choices that a lowering makes: those of the module's target, and the options of its pass.

use std::str::FromStr;

use stratir::analysis::DataLayout;
use stratir::pass::{PassOptions, PipelineError};
use stratir::prelude::*;

use super::emit::{int_type, pointer_type};

/// The widths of `index` that can be lowered.
const INDEX_WIDTHS: std::ops::RangeInclusive<u32> = 8..=128;

/// What the options of a pass say. The default is that of [`lower_to_llvm`](super::lower_to_llvm).
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Options {
    /// Overrides the module's.
    index_width: Option<u32>,
    /// Whether a memref is passed as one pointer.
    pub(super) has_bare_pointers: bool,
    pub(super) uses_aligned_alloc: bool,
    /// Whether the heap is reached through functions that the program supplies, in place of C's.
    pub(super) uses_generic_allocator: bool,
    /// Absent unless it is asked for or ruled out.
    pub(super) approximates_log1p: Option<bool>,
    pub(super) reassociates_reductions: bool,
    /// Whether a vector in a memref of scalars is taken to be aligned as a vector.
    pub(super) uses_vector_alignment: bool,
    #[cfg(feature = "complex")]
    pub(super) complex_range: crate::complex::ComplexRange,
    /// No pass does this, so that its output stays MLIR's.
    pub(super) keeps_source_types: bool,
}

/// Takes some of the options from a pipeline's text.
pub(super) type ReadOptions = fn(&mut Options, &mut PassOptions<'_>) -> Result<(), PipelineError>;

fn switch(given: &mut PassOptions<'_>, name: &'static str) -> Result<bool, PipelineError> {
    Ok(given.get(name)?.unwrap_or(false))
}

/// Checks an option that chooses among MLIR's lowerings of an op that has just one here.
fn choice(given: &mut PassOptions<'_>, name: &'static str, choices: &[&str]) -> Result<(), PipelineError> {
    match given.get::<String>(name)? {
        Some(value) if !choices.contains(&value.as_str()) => {
            Err(PipelineError::new(format_args!("the option `{name}` is one of {}, not `{value}`", choices.join(", "))))
        }
        _ => Ok(()),
    }
}

impl Options {
    /// No pattern is ever rolled back, so allowing that changes nothing.
    pub(super) fn read_rollback(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        switch(given, "allow-pattern-rollback").map(drop)
    }

    pub(super) fn read_index_width(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.index_width = given.get::<IndexWidth>("index-bitwidth")?.and_then(|width| width.0);
        Ok(())
    }

    pub(super) fn read_for_func(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.has_bare_pointers = switch(given, "use-bare-ptr-memref-call-conv")?;
        self.read_index_width(given)
    }

    pub(super) fn read_for_memref(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.uses_aligned_alloc = switch(given, "use-aligned-alloc")?;
        self.uses_generic_allocator = switch(given, "use-generic-functions")?;
        self.read_index_width(given)
    }

    #[cfg(feature = "complex")]
    pub(super) fn read_for_complex(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.complex_range = given.get("complex-range")?.unwrap_or_default();
        Ok(())
    }

    pub(super) fn read_for_math(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.approximates_log1p = given.get("approximate-log1p")?;
        Ok(())
    }

    #[cfg(feature = "vector")]
    pub(super) fn read_for_vector(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.reassociates_reductions = switch(given, "reassociate-fp-reductions")?;
        self.uses_vector_alignment = switch(given, "use-vector-alignment")?;
        // No dialect of a particular processor is here, and a mask's bounds are clamped, so they always fit 32 bits.
        let processors = [
            "enable-amx",
            "enable-arm-bf16",
            "enable-arm-i8mm",
            "enable-arm-neon",
            "enable-arm-sve",
            "enable-x86vector",
        ];
        for name in processors.into_iter().chain(["force-32bit-vector-indices"]) {
            switch(given, name)?;
        }
        choice(given, "vector-contract-lowering", &["dot", "llvmintr", "outerproduct", "parallelarith"])?;
        choice(given, "vector-transpose-lowering", &["eltwise", "llvmintr", "shuffle1d", "shuffle16x16"])
    }

    /// The module's layout is always followed, which is what `dynamic` asks for.
    pub(super) fn read_for_all(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        switch(given, "dynamic")?;
        self.read_rollback(given)
    }
}

/// 0 leaves the width to the module.
struct IndexWidth(Option<u32>);

impl FromStr for IndexWidth {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(0) => Ok(Self(None)),
            Ok(width) if INDEX_WIDTHS.contains(&width) => Ok(Self(Some(width))),
            _ => Err(format!("it must be 0, or from {} to {}", INDEX_WIDTHS.start(), INDEX_WIDTHS.end())),
        }
    }
}

/// The options, with the widths that hold in one module. It dereferences to the options.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    options: Options,
    pub(super) index_width: u32,
    /// That of C's `size_t`.
    size_width: u32,
}

impl Settings {
    pub(super) fn new(ir: &Ir, root: Op, options: Options) -> Result<Self> {
        let index_width = options.index_width.unwrap_or_else(|| DataLayout::index_width_at(ir, root));
        if !INDEX_WIDTHS.contains(&index_width) {
            let (least, most) = INDEX_WIDTHS.into_inner();
            let problem = format_args!("its `index` has {index_width} bits, but must have from {least} to {most}");
            return Err(root.error(ir, format_args!("cannot be lowered: {problem}")));
        }
        // Where nothing gives the size of a pointer, the width of `index` is all that is known of the machine.
        let (layout, pointer) = (DataLayout::of(ir, root), pointer_type(ir));
        let offset_width = layout.settled_size(ir, pointer).and_then(|_| layout.index_width(ir, pointer));
        Ok(Self { options, index_width, size_width: offset_width.unwrap_or(index_width.min(u64::BITS)) })
    }

    pub(super) fn size_type(self, context: &Context) -> Type {
        int_type(context, self.size_width)
    }

    pub(super) fn index_holds_addresses(self) -> bool {
        self.index_width >= self.size_width
    }

    pub(super) fn has_widths_of(self, other: Self) -> bool {
        (self.index_width, self.size_width) == (other.index_width, other.size_width)
    }
}

impl std::ops::Deref for Settings {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.options
    }
}
