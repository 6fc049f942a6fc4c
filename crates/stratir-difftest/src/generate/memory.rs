//! Statements that declare and use variables.

use super::types::{Ty, list};
use super::{Generator, Named};

impl Generator {
    pub(super) fn memory_statement(&mut self) {
        match self.random.below(16) {
            0..3 => {
                let (ty, is_unset) = (Ty::address(&mut self.random, self.is_portable), self.random.one_in(5));
                self.declare(&ty, is_unset);
            }
            3..8 => self.access(true),
            8..13 => {
                self.access(false);
                if self.random.one_in(2) {
                    self.observe();
                }
            }
            13 | 14 => self.copy(),
            _ => {
                let first = self.address();
                let (second, condition) = (self.operand(&first.ty), self.condition());
                let op = format!("arith.select {condition}, {first}, {second} : {}", first.ty);
                self.define_suspect(&first.ty, first.is_suspect || second.is_suspect, op);
            }
        }
    }

    /// Makes a variable and, unless it `is_unset`, gives all of it a value.
    pub(super) fn declare(&mut self, ty: &Ty, is_unset: bool) -> Named {
        let has_initializer = !is_unset && matches!(ty, Ty::Pointer(_)) && !self.random.one_in(3);
        let op = match ty {
            Ty::Pointer(pointee) if has_initializer => {
                format!("memory.declare_variable align 8 init({})", pointee.literal(&mut self.random))
            }
            Ty::Pointer(_) => "memory.declare_variable align 8".into(),
            _ => "memref.alloca()".into(),
        };
        let variable = self.define_suspect(ty, is_unset, format_args!("{op} : {ty}"));
        if !is_unset && !has_initializer {
            self.fill(&variable);
        }
        variable
    }

    fn fill(&mut self, address: &Named) {
        match &address.ty {
            Ty::MemRef(shape, element) => {
                for mut rest in 0..shape.iter().product() {
                    let mut indices = Vec::new();
                    for size in shape {
                        indices.push(self.number(&Ty::Index, (rest % size) as i64));
                        rest /= size;
                    }
                    let value = self.operand(element);
                    self.line(format_args!("memref.store {value}, {address}[{}] : {}", list(indices), address.ty));
                }
            }
            Ty::Pointer(pointee) if pointee.is_scalar() => {
                let value = self.operand(pointee);
                self.line(format_args!("memory.store {value}, {address} : {}", address.ty));
            }
            _ => {
                for index in 0..pointee(address).parts().len() {
                    let part = self.part(address, Some(index));
                    self.fill(&part);
                }
            }
        }
    }

    fn address(&mut self) -> Named {
        self.find(|value| value.ty.is_address()).unwrap_or_else(|| {
            let ty = Ty::address(&mut self.random, self.is_portable);
            self.declare(&ty, false)
        })
    }

    /// Mostly a constant, or few variables could be split.
    fn index(&mut self, size: usize) -> Named {
        let index = self.random.below(size) as i64;
        if self.random.one_in(4) { self.small(&Ty::Index, size) } else { self.number(&Ty::Index, index) }
    }

    /// A pointer to the given element of an aggregate, or to any.
    fn part(&mut self, pointer: &Named, index: Option<usize>) -> Named {
        let parts = pointee(pointer).parts();
        let field = index.unwrap_or_else(|| self.random.below(parts.len()));
        let op = match (pointee(pointer), index) {
            (Ty::Struct(_), _) => format!("memory.field {pointer}[{field}]"),
            (_, Some(index)) => format!("memory.index {pointer}[{}]", self.number(&Ty::Index, index as i64)),
            _ => format!("memory.index {pointer}[{}]", self.index(parts.len())),
        };
        let ty = Ty::Pointer(parts[field].clone().into());
        self.define_suspect(&ty, pointer.is_suspect, format_args!("{op} : {}", pointer.ty))
    }

    /// Loads or stores a scalar.
    pub(super) fn access(&mut self, is_store: bool) {
        let mut address = self.address();
        while !pointee(&address).is_scalar() {
            address = self.part(&address, None);
        }
        let (dialect, place) = match &address.ty {
            Ty::MemRef(shape, _) => {
                ("memref", format!("{address}[{}]", list(shape.iter().map(|&size| self.index(size)))))
            }
            _ => ("memory", address.to_string()),
        };
        if is_store {
            let value = self.operand(pointee(&address));
            self.line(format_args!("{dialect}.store {value}, {place} : {}", address.ty));
        } else {
            let op = format!("{dialect}.load {place} : {}", address.ty);
            self.define_suspect(pointee(&address), address.is_suspect, op);
        }
    }

    /// Copies all of a variable or of a part, at once or with other accesses between a load and a store.
    fn copy(&mut self) {
        let first = self.address();
        let second = self.operand(&first.ty);
        let (source, target) =
            if first.is_suspect || self.random.one_in(2) { (second, first) } else { (first, second) };
        let ty = &source.ty;
        if matches!(ty, Ty::MemRef(..)) {
            self.line(format_args!("memref.copy {source}, {target} : {ty} to {ty}"));
        } else if self.random.one_in(2) {
            self.line(format_args!("memory.copy {source} to {target} : {ty}, {ty}"));
        } else {
            let whole = self.define(pointee(&source), format_args!("memory.load {source} : {ty}"));
            self.access(true);
            self.line(format_args!("memory.store {whole}, {target} : {ty}"));
        }
    }
}

fn pointee(address: &Named) -> &Ty {
    match &address.ty {
        Ty::Pointer(pointee) | Ty::MemRef(_, pointee) => pointee,
        other => unreachable!("{other} is not an address"),
    }
}
