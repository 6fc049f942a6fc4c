//! Closures on arrays, for StableHLO's custom calls.

use std::error::Error;
use std::panic::resume_unwind;

use super::arrays::{Array, Element};
use super::jit::{Jit, Offered};
use crate::load::{CUSTOM_CALL_PREFIX, Failure, PassedArray, is_catching};

impl Jit {
    /// Offers a closure for each `stablehlo.custom_call` of this target. The lowering must be told of the target too:
    /// see [`custom_call_targets`](Self::custom_call_targets).
    ///
    /// If the closure fails or panics, [`Callable::call`](crate::Callable::call) frees what the call had allocated, and
    /// gives the error with the location of the op.
    pub fn custom_call(
        self,
        target: &str,
        closure: impl Fn(&mut CustomCall<'_>) -> Result<(), Box<dyn Error>> + Send + Sync + 'static,
    ) -> Self {
        let name = target.to_owned();
        let entry = move |inputs, input_count, outputs, output_count, settings, setting_count| -> i32 {
            let lists = [(inputs, input_count), (outputs, output_count), (settings, setting_count)];
            // SAFETY: the lowering passes three such lists, and gives each array a buffer of its own.
            let mut call = unsafe { CustomCall::new(lists.map(|(first, count)| PassedArray::list(first, count))) };
            let Err(problem) = closure(&mut call) else { return 0 };
            let message = format!("the custom call `{name}` failed: {problem}");
            if is_catching() {
                resume_unwind(Box::new(Failure { message, address: Failure::CALLER, location: None }));
            }
            // With no caller to go back to, the module goes on to abort.
            eprintln!("{message}");
            1
        };
        self.closure(&format!("{CUSTOM_CALL_PREFIX}{target}"), entry)
    }

    /// The targets that [`custom_call`](Self::custom_call) was given, in the order of their names. Pass them to
    /// `stablehlo::allow_custom_calls` before a module is optimised or lowered.
    pub fn custom_call_targets(&self) -> Vec<&str> {
        let closures = self.symbols.iter().filter(|(_, offered)| matches!(offered, Offered::Closure(_)));
        let names = closures.filter_map(|(name, _)| str::from_utf8(name).ok()?.strip_prefix(CUSTOM_CALL_PREFIX));
        let mut targets: Vec<_> = names.collect();
        targets.sort_unstable();
        targets
    }
}

/// What a closure for a custom call is given.
///
/// The dimensions of an array are in the order of its layout, so a matrix that is to lie column after column is seen as
/// its transposition. A token is an array of no booleans.
#[derive(Debug)]
pub struct CustomCall<'a> {
    inputs: Vec<Array<'a>>,
    outputs: Vec<Output<'a>>,
    settings: &'a [PassedArray],
}

/// An array that a custom call fills. At first it holds zeros, or the input that the op says it aliases.
#[derive(Debug)]
pub struct Output<'a> {
    element: Element,
    sizes: &'a [usize],
    bytes: &'a mut [u8],
}

/// An entry of a custom call's `backend_config` or `mhlo.backend_config`.
#[derive(Debug)]
#[non_exhaustive]
pub enum Setting<'a> {
    /// A string. An attribute that is neither that nor numbers is given as its text.
    Text(&'a [u8]),
    /// A number or a boolean, with no dimensions, or several.
    Numbers(Array<'a>),
}

fn array_of(passed: &PassedArray) -> Option<Array<'_>> {
    Array::new(passed.element()?, passed.sizes(), passed.bytes()).ok()
}

impl<'a> CustomCall<'a> {
    /// # Safety
    ///
    /// Nothing else may use the outputs' elements meanwhile.
    unsafe fn new([inputs, outputs, settings]: [&'a [PassedArray]; 3]) -> Self {
        const NUMBERS: &str = "an operand or a result holds numbers";
        let output = |passed: &'a PassedArray| Output {
            element: passed.element().expect(NUMBERS),
            sizes: passed.sizes(),
            // SAFETY: the caller vouches for it.
            bytes: unsafe { &mut *passed.elements() },
        };
        let inputs = inputs.iter().map(|passed| array_of(passed).expect(NUMBERS)).collect();
        Self { inputs, outputs: outputs.iter().map(output).collect(), settings }
    }

    /// An array for each operand.
    pub fn inputs(&self) -> &[Array<'a>] {
        &self.inputs
    }

    /// Those, and an array to fill for each result.
    pub fn arrays(&mut self) -> (&[Array<'a>], &mut [Output<'a>]) {
        (&self.inputs, &mut self.outputs)
    }

    /// Each setting with its name. A `backend_config` that is a string has that name, and an entry of an inner
    /// dictionary is `outer.inner`.
    pub fn settings(&self) -> impl Iterator<Item = (&'a str, Setting<'a>)> + use<'a> {
        let value = |passed: &'a PassedArray| array_of(passed).map_or(Setting::Text(passed.bytes()), Setting::Numbers);
        self.settings.iter().map(move |passed| (passed.name(), value(passed)))
    }

    /// The setting of this name.
    pub fn setting(&self, name: &str) -> Option<Setting<'a>> {
        self.settings().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// The setting of this name, if it is one integer or boolean that fits.
    pub fn integer(&self, name: &str) -> Option<i64> {
        self.settings.iter().find(|passed| passed.name() == name)?.integer()
    }
}

impl Output<'_> {
    /// The type of its elements.
    pub fn element(&self) -> Element {
        self.element
    }

    /// The size of each dimension.
    pub fn sizes(&self) -> &[usize] {
        self.sizes
    }

    /// Its elements, row after row, aligned for their type. A boolean must be left 0 or 1.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.bytes
    }
}
