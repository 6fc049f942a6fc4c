//! Functions and calls.

use std::ops::Range;

use crate::builtin::{ArrayAttr, DictionaryAttr, FunctionType, SymbolRefAttr};
use crate::{Ir, Op, Region, Type, Value, interface};

/// A symbol whose first region is a function's body, or is empty in a declaration. The verifier matches the entry
/// block's arguments, and the properties `arg_attrs` and `res_attrs`, with the signature.
#[interface(op)]
#[doc(alias = "FunctionOpInterface", alias = "CallableOpInterface")]
pub trait Function {
    /// The types of the arguments.
    fn argument_types(self, ir: &Ir) -> Vec<Type>;

    /// The types of what it returns.
    fn result_types(self, ir: &Ir) -> Vec<Type>;

    /// The types of the entry block's arguments, if there are more of them than the caller passes.
    fn entry_types(self, ir: &Ir) -> Vec<Type> {
        self.argument_types(ir)
    }

    /// Whether this argument of the entry block is a buffer that the function provides itself, so that it overlaps no
    /// other argument and no variable. Other threads may still reach it.
    fn owns_argument(self, ir: &Ir, index: usize) -> bool {
        let _ = (ir, index);
        false
    }

    /// Whether the body gets a pointer to a copy of what this argument points to, and not the value that was passed.
    fn copies_argument(self, ir: &Ir, index: usize) -> bool {
        let _ = (ir, index);
        false
    }

    /// What its `function_type` would be with only these arguments and results, or `None` if it must keep all that it
    /// has. By default it is a builtin function type. An answer of another kind than the present type counts as `None`.
    #[doc(alias = "cloneTypeWith")]
    fn narrowed_type(self, ir: &Ir, arguments: &[Type], results: &[Type]) -> Option<Type> {
        Some(FunctionType::new(ir, arguments.to_vec(), results.to_vec()).into())
    }
}

impl AnyFunction {
    /// The body, which has no blocks in a declaration.
    pub fn body(self, ir: &Ir) -> Region {
        self.region_at(ir, 0)
    }

    /// The attributes of one argument.
    pub fn argument_attributes(self, ir: &Ir, index: usize) -> Option<DictionaryAttr> {
        self.attribute_as::<ArrayAttr>(ir, "arg_attrs")?.items(ir).get(index)?.cast(ir)
    }

    /// The attributes of one result.
    pub fn result_attributes(self, ir: &Ir, index: usize) -> Option<DictionaryAttr> {
        self.attribute_as::<ArrayAttr>(ir, "res_attrs")?.items(ir).get(index)?.cast(ir)
    }
}

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A function that is named.
    Symbol(SymbolRefAttr),
    /// A function that is a value.
    Value(Value),
}

/// An op that calls a function.
#[interface(op)]
#[doc(alias = "CallOpInterface")]
pub trait Call {
    /// What it calls.
    fn called(self, ir: &Ir) -> Callee;

    /// Which of the op's operands are the function's arguments.
    fn argument_operands(self, ir: &Ir) -> Range<usize>;

    /// Whether it must stay directly before a return of its own results.
    fn must_be_tail_call(self, ir: &Ir) -> bool {
        let _ = ir;
        false
    }
}

impl AnyCall {
    /// The op that a direct call names.
    pub fn resolve(self, ir: &Ir) -> Option<Op> {
        match self.called(ir) {
            Callee::Symbol(reference) => self.resolve_symbol(ir, reference),
            Callee::Value(_) => None,
        }
    }
}
