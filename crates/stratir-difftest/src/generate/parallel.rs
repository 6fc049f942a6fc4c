//! `scf.parallel` and `scf.forall`. No trip sees another's work, so any order gives the same results.

use super::buffer::Buffer;
use super::types::{I32, Ty, list};
use super::{Generator, Named};

impl Generator {
    pub(super) fn parallel_loop(&mut self) {
        let sizes = self.random.pick(&[vec![1], vec![3], vec![4], vec![2, 3], vec![1, 3]]);
        let (output, counter) = (Buffer::plain(sizes, Ty::scalar(&mut self.random)), Buffer::plain(Vec::new(), I32));
        let input = self.buffer();
        let [output_value, counter_value] =
            [&output, &counter].map(|buffer| self.declare(&buffer.clone().into(), false));
        let (is_forall, counters) = (self.random.one_in(2), self.fresh(&vec![Ty::Index; output.sizes.len()]));
        let bounds: Vec<_> = output.sizes.iter().map(|&size| self.bounds(size, is_forall)).collect();
        let [lower, upper, step] = [0, 1, 2].map(|part| list(bounds.iter().map(|bounds| &bounds[part])));
        let header = format!("({}) = ({lower}) to ({upper}) step ({step})", list(&counters));
        let types: Vec<_> =
            (0..if is_forall { 0 } else { self.random.below(3) }).map(|_| Ty::integer(&mut self.random)).collect();
        let header = match types[..] {
            _ if is_forall => format!("scf.forall {header} {{"),
            [] => format!("scf.parallel {header} {{"),
            _ => format!("scf.parallel {header} init ({}) -> ({}) {{", list(self.operands(&types)), list(&types)),
        };
        let results = self.start(&types, header);
        // The trips only read the input, and reach no other memory from outside.
        let outer_scope = self.scope.clone();
        self.scope.retain(|value| !value.ty.is_address());
        let was_in_trip = std::mem::replace(&mut self.is_in_trip, true);
        self.nested(&counters, |this| {
            let (address, buffer) = &input;
            let indices = this.indices(&buffer.sizes);
            this.define_suspect(
                &buffer.element,
                address.is_suspect,
                format_args!("memref.load {address}[{indices}] : {buffer}"),
            );
            let place =
                this.define(&I32, format_args!("arith.index_cast {} : index to i32", counters[counters.len() - 1]));
            this.statements();
            let value = this.operand(&output.element);
            this.line(format_args!("memref.store {value}, {output_value}[{}] : {output}", list(&counters)));
            // What it returns depends on the order, and so stays out of scope.
            this.start(
                &[I32],
                format_args!("memref.atomic_rmw addi {place}, {counter_value}[] : (i32, {counter}) -> i32"),
            );
            this.reduce(&types);
        });
        self.line("}");
        (self.scope, self.is_in_trip) = (outer_scope, was_in_trip);
        self.observe_elements(&output_value, &output);
        self.observe_elements(&counter_value, &counter);
        for result in results {
            self.observe_value(&result);
            self.scope.push(result);
        }
    }

    /// A lower bound, upper bound and step that stay below `size`.
    fn bounds(&mut self, size: usize, takes_numbers: bool) -> [String; 3] {
        let (lower, step) = (self.random.pick(&[0, 0, 1]).min(size - 1), self.random.pick(&[1, 1, 2]));
        let mut bounds = [lower, size, step].map(|value| match self.random.below(3) {
            0 => self.disguised(value).to_string(),
            _ if takes_numbers => value.to_string(),
            _ => self.number(&Ty::Index, value as i64).to_string(),
        });
        if self.random.one_in(3) {
            let (extra, lower) = (self.small(&Ty::Index, size + 1 - lower), self.number(&Ty::Index, lower as i64));
            bounds[1] = self.binary("addi", &lower, &extra).to_string();
        }
        bounds
    }

    fn reduce(&mut self, types: &[Ty]) {
        if types.is_empty() {
            return;
        }
        let values = self.operands(types);
        self.line(format_args!("scf.reduce({} : {}) {{", list(values), list(types)));
        for (index, ty) in types.iter().enumerate() {
            let pair: Vec<Named> = self.fresh(&[ty.clone(), ty.clone()]);
            self.line(format_args!("^pair({}):", super::declared(&pair)));
            self.nested(&[], |this| {
                let name = this.random.pick(&["addi", "muli", "xori", "maxsi", "minui"]);
                let combined = this.binary(name, &pair[0], &pair[1]);
                this.line(format_args!("scf.reduce.return {combined} : {ty}"));
            });
            self.line(if index + 1 < types.len() { "}, {" } else { "}" });
        }
    }
}
