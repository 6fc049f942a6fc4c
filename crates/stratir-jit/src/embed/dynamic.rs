//! Calls on arrays whose types are known only at run time.

use stratir::prelude::*;

use super::array_type::ArrayType;
use super::arrays::{Array, Element, Owned};
use super::callable::Callable;
use super::callable::sealed::{Expected, Taken, Words};
use super::memref::{Descriptor, dense_strides};
use super::signature::IrType;
use crate::load::free_if_owned;

#[derive(Debug)]
pub(super) struct ArrayTypes {
    parameters: Vec<ArrayType>,
    results: Vec<ArrayType>,
}

impl ArrayTypes {
    pub(super) fn of(context: &Context, function: &IrType, parameters: &[Type], results: &[Type]) -> Result<Self> {
        let one = |&ty: &Type| {
            let element = ty.element_or_self(context).display(context);
            ArrayType::of(context, ty)
                .ok_or_else(|| function.error(context, format_args!("but no array holds {element}")))
        };
        let all = |types: &[Type]| types.iter().map(one).collect::<Result<Vec<_>>>();
        Ok(Self { parameters: all(parameters)?, results: all(results)? })
    }
}

impl Callable {
    /// The types of the arrays that [`call_on_arrays`](Self::call_on_arrays) takes, and of those that it gives.
    ///
    /// # Errors
    ///
    /// If no array holds the elements of one.
    pub fn array_types(&self) -> Result<(&[ArrayType], &[ArrayType])> {
        let types = self.0.array_types.as_ref().map_err(Diagnostic::clone)?;
        Ok((&types.parameters, &types.results))
    }

    /// Calls the function with an array for each tensor, memref or scalar that it takes, and gives one for each result.
    ///
    /// No input changes: a tensor is used where it lies, and a memref is a copy unless it has `llvm.readonly`.
    ///
    /// # Errors
    ///
    /// As for [`call`](Self::call).
    ///
    /// # Safety
    ///
    /// Its IR must have no undefined behaviour for these arguments, and must neither keep nor free any.
    pub unsafe fn call_on_arrays(&self, inputs: &[Array<'_>]) -> Result<Vec<Array<'static>>> {
        let own = &*self.0;
        if inputs.len() != own.parameters.len() {
            return Err(self.misuse(format_args!("but is given {} arguments", inputs.len())));
        }
        let (parameters, results) = self.array_types()?;
        let (mut words, mut copies) = (Words::new(), Vec::new());
        for (index, (input, ty)) in inputs.iter().zip(parameters).enumerate() {
            if !ty.accepts(input) || push(input, &own.parameters[index], &mut words, &mut copies).is_err() {
                return Err(self.misuse(format_args!("but argument {index} is {}, not {ty}", input.type_name())));
            }
        }
        let returns_memrefs =
            own.results.iter().any(|each| matches!(each, Expected::MemRef(declared) if !declared.is_tensor));
        let take_all = |taken: &mut Taken<'_>| {
            let mut buffers = Vec::new();
            // SAFETY: the function has just returned these.
            let take_one =
                |(expected, ty): (_, &ArrayType)| unsafe { take(expected, ty.element(), taken, &mut buffers) };
            let results = own.results.iter().zip(results).map(take_one).collect();
            buffers.into_iter().for_each(free_if_owned);
            results
        };
        // SAFETY: the words hold arguments of the right types. The caller vouches for the rest.
        unsafe { self.call_with(words, returns_memrefs, take_all) }
    }
}

fn copy_of(element: Element, sizes: &[usize], fill: impl FnOnce(&mut [u8])) -> Array<'static> {
    Array::filled(element, sizes, fill).expect("as many bytes exist already")
}

fn push(
    input: &Array<'_>,
    expected: &Expected,
    words: &mut Words,
    copies: &mut Vec<Array<'static>>,
) -> Result<(), String> {
    let Expected::MemRef(declared) = expected else {
        let mut word = [0; size_of::<u64>()];
        word[..input.bytes().len()].copy_from_slice(input.bytes());
        words.push(u64::from_ne_bytes(word));
        return Ok(());
    };
    let mut first = input.first();
    if !declared.is_read_only {
        copies.push(copy_of(input.element(), input.sizes(), |bytes| bytes.copy_from_slice(input.bytes())));
        first = copies[copies.len() - 1].first();
    }
    let (sizes, strides) = (input.sizes().into(), dense_strides(input.sizes()));
    declared.push(
        Descriptor { allocated: first.expose_provenance(), aligned: first, offset: 0, sizes, strides },
        input.element().size(),
        words,
    )
}

/// A memref is copied, and the address of its buffer is added to `buffers`.
unsafe fn take(
    expected: &Expected,
    element: Element,
    taken: &mut Taken<'_>,
    buffers: &mut Vec<usize>,
) -> Array<'static> {
    let Expected::MemRef(declared) = expected else {
        let word = taken.word().to_ne_bytes();
        return copy_of(element, &[], |bytes| bytes.copy_from_slice(&word[..bytes.len()]));
    };
    let descriptor = Descriptor::take(taken, declared.rank());
    if declared.is_tensor {
        return Array::returned(element, &descriptor.sizes, Owned::new(&descriptor, taken.program));
    }
    buffers.push(descriptor.allocated);
    copy_of(element, &descriptor.sizes, |bytes| {
        for (index, bytes) in bytes.chunks_mut(element.size()).enumerate() {
            // SAFETY: the caller vouches for the buffer.
            unsafe {
                descriptor.element(index, element.size()).copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len())
            };
        }
    })
}
