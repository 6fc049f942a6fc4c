//! Statements that declare and use variables.

use super::buffer::{Buffer, Layout};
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
                let (second, condition) = (self.twin(&first), self.condition());
                let op = format!("arith.select {condition}, {first}, {second} : {}", first.ty);
                self.define_suspect(&first.ty, first.is_suspect || second.is_suspect, op);
            }
        }
    }

    /// Makes a variable and, unless it `is_unset`, gives all of it a value.
    pub(super) fn declare(&mut self, ty: &Ty, is_unset: bool) -> Named {
        if let Ty::MemRef(buffer) = ty
            && !buffer.is_plain()
        {
            let plain = self.declare(&Buffer::plain(buffer.sizes.clone(), buffer.element.clone()).into(), is_unset);
            return self.define_suspect(ty, is_unset, format_args!("memref.cast {plain} : {} to {ty}", plain.ty));
        }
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
            Ty::MemRef(buffer) => self.fill_from(address, buffer, 0),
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

    /// The indices of the element that has this many before it.
    fn nth_indices(&mut self, buffer: &Buffer, mut rest: usize) -> String {
        let mut indices = Vec::new();
        for size in buffer.sizes.iter().rev() {
            indices.insert(0, self.number(&Ty::Index, (rest % size) as i64));
            rest /= size;
        }
        list(indices)
    }

    /// Gives a value to each element but the first `skipped`.
    pub(super) fn fill_from(&mut self, address: &Named, buffer: &Buffer, skipped: usize) {
        for number in skipped..buffer.count() {
            let (indices, value) = (self.nth_indices(buffer, number), self.operand(&buffer.element));
            self.line(format_args!("memref.store {value}, {address}[{indices}] : {buffer}"));
        }
    }

    pub(super) fn observe_elements(&mut self, address: &Named, buffer: &Buffer) {
        for number in 0..buffer.count() {
            let indices = self.nth_indices(buffer, number);
            let op = format!("memref.load {address}[{indices}] : {buffer}");
            let value = self.define_suspect(&buffer.element, address.is_suspect, op);
            self.observe_value(&value);
        }
    }

    /// An address of the same type. No new variable has a particular layout, so then it may be the same one.
    fn twin(&mut self, address: &Named) -> Named {
        match &address.ty {
            Ty::MemRef(buffer)
                if buffer.layout.as_ref().is_some_and(|own| *own != Layout::unknown(buffer.sizes.len())) =>
            {
                self.find(|value| value.ty == address.ty).unwrap_or_else(|| address.clone())
            }
            ty => self.operand(ty),
        }
    }

    pub(super) fn indices(&mut self, sizes: &[usize]) -> String {
        list(sizes.iter().map(|&size| self.index(size)))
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
            Ty::MemRef(buffer) => ("memref", format!("{address}[{}]", self.indices(&buffer.sizes))),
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
        let second = match &first.ty {
            // MLIR copies these with a library of its own.
            Ty::MemRef(buffer) if self.is_portable && !buffer.is_plain() => return,
            Ty::MemRef(buffer) if !buffer.is_plain() && !self.random.one_in(4) => {
                self.operand(&Buffer::plain(buffer.sizes.clone(), buffer.element.clone()).into())
            }
            _ => self.twin(&first),
        };
        let (source, target) =
            if first.is_suspect || self.random.one_in(2) { (second, first) } else { (first, second) };
        let ty = &source.ty;
        if matches!(ty, Ty::MemRef(..)) {
            self.line(format_args!("memref.copy {source}, {target} : {ty} to {}", target.ty));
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
        Ty::Pointer(pointee) => pointee,
        Ty::MemRef(buffer) => &buffer.element,
        other => unreachable!("{other} is not an address"),
    }
}
