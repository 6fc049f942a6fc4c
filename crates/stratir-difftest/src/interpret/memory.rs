//! Variables, as trees of data, and the ops that use them.

use std::collections::{BTreeMap, HashMap};

use stratir::{Ir, Op, Type};
use stratir_dialects::memory::{AddressSpace, ArrayType, PointerType, StructType};

use super::arithmetic::constant;
use super::races::Races;
use super::{Datum, Pointer, Run, Stop, View, unsupported};

#[derive(Default)]
pub(super) struct Memory {
    /// The live variables. No number is used twice, so that a dangling pointer finds nothing.
    variables: BTreeMap<usize, Datum>,
    count: usize,
    /// Those that end with their scope, from the oldest.
    stack: Vec<usize>,
    globals: HashMap<Op, Datum>,
    pub(super) races: Races,
}

/// A value of the type with poison in each scalar.
pub(super) fn poison(ty: Type, ir: &Ir) -> Datum {
    match (ty.cast::<StructType>(ir), ty.cast::<ArrayType>(ir)) {
        (Some(record), _) => Datum::Aggregate(record.fields(ir).iter().map(|&field| poison(field, ir)).collect()),
        (_, Some(array)) => {
            Datum::Aggregate(vec![poison(array.element_type(ir), ir); array.length(ir).unwrap_or(0) as usize])
        }
        _ if ty.is_vector_or_tensor(ir) => {
            Datum::Aggregate(vec![Datum::Poison; ty.element_count(ir).unwrap_or(0) as usize])
        }
        _ => Datum::Poison,
    }
}

/// The address of a part of what `base` points to. Its bounds are checked when it is used.
fn offset(base: &Datum, indices: &[Datum]) -> Datum {
    let indices = indices.iter().map(|index| if let Datum::Int(index) = index { Some(*index) } else { None });
    match (base, indices.collect::<Option<Vec<_>>>()) {
        (Datum::Pointer(base), Some(indices)) => {
            Datum::Pointer(Pointer { variable: base.variable, path: [base.path.as_slice(), &indices].concat() })
        }
        _ => Datum::Poison,
    }
}

impl Memory {
    pub(super) fn mark(&self) -> usize {
        self.stack.len()
    }

    pub(super) fn release(&mut self, mark: usize) {
        for variable in self.stack.drain(mark..) {
            self.variables.remove(&variable);
        }
    }

    /// The address of an `llvm.mlir.global` that holds a scalar.
    pub(super) fn global(&mut self, global: Op, ir: &Ir) -> Run<Datum> {
        let initial = global.attribute(ir, "value").and_then(|value| constant(value, ir));
        let initial = initial.ok_or_else(|| unsupported(global, ir))?;
        let pointer = self.globals.get(&global).cloned().unwrap_or_else(|| self.new_variable(initial, false));
        self.globals.insert(global, pointer.clone());
        Ok(pointer)
    }

    /// The buffer of a `memref.global`.
    pub(super) fn global_view(&mut self, global: Op, initial: Datum, sizes: Vec<i64>) -> Datum {
        let known = self.globals.get(&global).cloned();
        let view = known.unwrap_or_else(|| Datum::View(View::whole(self.allocate(initial, false), sizes)));
        self.globals.insert(global, view.clone());
        view
    }

    /// How many variables are neither on the stack nor global.
    pub(super) fn heap_count(&self) -> usize {
        self.variables.len() - self.stack.len() - self.globals.len()
    }

    pub(super) fn allocate(&mut self, initial: Datum, on_stack: bool) -> usize {
        self.count += 1;
        self.variables.insert(self.count, initial);
        self.stack.extend(on_stack.then_some(self.count));
        self.count
    }

    fn new_variable(&mut self, initial: Datum, on_stack: bool) -> Datum {
        Datum::Pointer(Pointer { variable: self.allocate(initial, on_stack), path: Vec::new() })
    }

    pub(super) fn free(&mut self, variable: usize) -> Run<()> {
        if self.stack.contains(&variable) {
            return Err(Stop::Undefined("a variable on the stack is freed"));
        }
        self.variables.remove(&variable).map(drop).ok_or(Stop::Undefined("a buffer is freed twice"))
    }

    pub(super) fn variable(&mut self, variable: usize) -> Run<&mut Datum> {
        self.variables.get_mut(&variable).ok_or(Stop::Undefined("a variable is used after its end"))
    }

    fn place(&mut self, pointer: &Datum) -> Run<&mut Datum> {
        let Datum::Pointer(pointer) = pointer else { return Err(Stop::Undefined("an address is poison")) };
        let variable = self.variable(pointer.variable)?;
        let part = pointer.path.iter().try_fold(variable, |datum, &index| match datum {
            Datum::Aggregate(parts) => parts.get_mut(usize::try_from(index).ok()?),
            _ => None,
        });
        part.ok_or(Stop::Undefined("an index is out of bounds"))
    }

    pub(super) fn evaluate(&mut self, op: Op, ir: &Ir, inputs: &[Datum]) -> Run<Vec<Datum>> {
        let unknown = || unsupported(op, ir);
        let property = |name| op.attribute(ir, name).and_then(|value| constant(value, ir)).ok_or_else(unknown);
        let output = match (op.name(ir), inputs) {
            ("memory.declare_variable", []) => Some(self.declare(op, ir).ok_or_else(unknown)?),
            ("memory.constant", []) => Some(property("value")?),
            ("memory.aggregate", parts) => Some(Datum::Aggregate(parts.to_vec())),
            ("memory.extract", [Datum::Aggregate(parts)]) => {
                let Datum::Int(index) = property("index")? else { return Err(unknown()) };
                Some(parts[index as usize].clone())
            }
            ("memory.field", [base]) => Some(offset(base, &[property("index")?])),
            ("memory.index", [base, indices @ ..]) => Some(offset(base, indices)),
            ("memory.load" | "llvm.load", [base, indices @ ..]) => Some(self.place(&offset(base, indices))?.clone()),
            ("memory.store" | "llvm.store", [value, base, indices @ ..]) => {
                *self.place(&offset(base, indices))? = value.clone();
                None
            }
            ("memory.copy", [source, target]) => {
                *self.place(target)? = self.place(source)?.clone();
                None
            }
            _ => return Err(unknown()),
        };
        Ok(output.into_iter().collect())
    }

    /// Only a local variable is known.
    fn declare(&mut self, op: Op, ir: &Ir) -> Option<Datum> {
        let pointer = op.result_at(ir, 0).ty(ir).cast::<PointerType>(ir)?;
        let initial = match op.attribute(ir, "initializer") {
            Some(initializer) => constant(initializer, ir)?,
            None => poison(pointer.pointee(ir), ir),
        };
        (pointer.address_space(ir) == AddressSpace::Local).then(|| self.new_variable(initial, true))
    }
}
