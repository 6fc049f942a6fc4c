//! Statements on vectors of one dimension.

mod tiles;

use super::types::{BOOL, Ty, list};
use super::{Generator, Named};

impl Generator {
    pub(super) fn vector_statement(&mut self) {
        // MLIR cannot lower all masks and transfers.
        if !self.is_portable && self.random.one_in(2) {
            return self.tile_statement();
        }
        for _ in 0..1 + self.random.below(3) {
            let found = self.find(|value| matches!(value.ty, Ty::Vector(..))).filter(|_| !self.random.one_in(5));
            let source = found.unwrap_or_else(|| self.new_vector());
            let result = self.vector_op(&source);
            if self.random.one_in(2) {
                let (lanes, element) = lanes_of(&result);
                let position = self.position(lanes);
                let op = format!("vector.extract {result}[{position}] : {element} from {}", result.ty);
                self.define_suspect(element, result.is_suspect, op);
                self.observe();
            }
        }
    }

    fn position(&mut self, lanes: usize) -> String {
        if self.random.one_in(3) {
            self.small(&Ty::Index, lanes).to_string()
        } else {
            self.random.below(lanes).to_string()
        }
    }

    fn new_vector(&mut self) -> Named {
        let ty = Ty::vector(&mut self.random);
        let Ty::Vector(lanes, element) = &ty else { unreachable!("a vector was asked for") };
        let parts = self.operands(&vec![Ty::clone(element); *lanes]);
        let op = match self.random.below(3) {
            0 => format!("vector.broadcast {} : {element} to {ty}", parts[0]),
            1 if **element == Ty::Index => format!("vector.step : {ty}"),
            _ => format!("vector.from_elements {} : {ty}", list(&parts)),
        };
        self.define_suspect(&ty, parts.iter().any(|part| part.is_suspect), op)
    }

    fn vector_op(&mut self, source: &Named) -> Named {
        let (ty, (lanes, element), other) = (&source.ty, lanes_of(source), self.operand(&source.ty));
        let (is_float, is_suspect) = (matches!(element, Ty::Float(_)), source.is_suspect || other.is_suspect);
        let (result_type, op) = match self.random.below(10) {
            0 => {
                let (value, position) = (self.operand(element), self.position(lanes));
                (ty.clone(), format!("vector.insert {value}, {source}[{position}] : {element} into {ty}"))
            }
            1 => {
                let mask: Vec<_> = (0..1 + self.random.below(4)).map(|_| self.random.below(2 * lanes)).collect();
                let op = format!("vector.shuffle {source}, {other} [{}] : {ty}, {ty}", list(&mask));
                (Ty::Vector(mask.len(), element.clone().into()), op)
            }
            2 => {
                let comparison =
                    if is_float { "cmpf olt" } else { self.random.pick(&["cmpi slt", "cmpi uge", "cmpi eq"]) };
                let flags = Ty::Vector(lanes, BOOL.into());
                let mask = self.define_suspect(
                    &flags,
                    is_suspect,
                    format_args!("arith.{comparison}, {source}, {other} : {ty}"),
                );
                (ty.clone(), format!("arith.select {mask}, {other}, {source} : {flags}, {ty}"))
            }
            // The order of a sum of floats is free.
            3 if !is_float => {
                let kind = self.random.pick(&["add", "mul", "and", "or", "xor", "minsi", "maxsi", "minui", "maxui"]);
                let start = if self.random.one_in(2) { format!(", {}", self.operand(element)) } else { String::new() };
                let op = format!("vector.reduction <{kind}>, {source}{start} : {ty} into {element}");
                let total = self.define_suspect(element, is_suspect, op);
                self.observe();
                (ty.clone(), format!("vector.broadcast {total} : {element} to {ty}"))
            }
            3 => (ty.clone(), format!("vector.fma {source}, {other}, {source} : {ty}")),
            4 if matches!(element, Ty::Int(32 | 64)) && lanes <= 2 => {
                let narrow = Ty::Int(if element.width() == 64 { 32 } else { 8 });
                let target = Ty::Vector(lanes * (element.width() / narrow.width()) as usize, narrow.into());
                (target.clone(), format!("vector.bitcast {source} : {ty} to {target}"))
            }
            5 | 6 => return self.vector_access().unwrap_or_else(|| source.clone()),
            7 if is_float => (ty.clone(), format!("math.{} {source} : {ty}", self.random.pick(&["floor", "sqrt"]))),
            _ => {
                let name = self.random.pick(match is_float {
                    true => &["addf", "mulf", "subf", "maximumf"][..],
                    false => &["addi", "subi", "muli", "xori", "andi", "minsi", "maxui"],
                });
                return self.binary(name, source, &other);
            }
        };
        self.define_suspect(&result_type, is_suspect, op)
    }

    /// Loads or stores some adjacent elements of a memref, and returns them.
    fn vector_access(&mut self) -> Option<Named> {
        let (address, buffer) = self.buffer();
        // MLIR packs a vector of `i1` into bits.
        let is_suitable =
            buffer.strided().strides.last() == Some(&Some(1)) && !(self.is_portable && buffer.element == BOOL);
        let mut starts = is_suitable.then(|| buffer.sizes.clone())?;
        let length = starts.last_mut()?;
        let lanes = 1 + self.random.below((*length).min(4));
        *length -= lanes - 1;
        let (indices, ty) = (self.indices(&starts), Ty::Vector(lanes, buffer.element.clone().into()));
        if self.random.one_in(2) {
            let op = format!("vector.load {address}[{indices}] : {buffer}, {ty}");
            return Some(self.define_suspect(&ty, address.is_suspect, op));
        }
        let value = self.operand(&ty);
        self.line(format_args!("vector.store {value}, {address}[{indices}] : {buffer}, {ty}"));
        self.observe_elements(&address, &buffer);
        Some(value)
    }
}

fn lanes_of(vector: &Named) -> (usize, &Ty) {
    let Ty::Vector(lanes, element) = &vector.ty else { unreachable!("{} is not a vector", vector.ty) };
    (*lanes, element)
}
