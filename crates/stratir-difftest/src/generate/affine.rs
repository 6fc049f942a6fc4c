//! Affine nests. Each is a function of its own, so that its arguments are symbols until it is inlined.

use std::mem;

use super::buffer::Buffer;
use super::types::{I32, Ty, list};
use super::{Generator, Named, declared, typed};

/// What the ops of a nest may use.
#[derive(Clone)]
struct Scope {
    /// The first is positive.
    symbols: Vec<Named>,
    dims: Vec<Named>,
    /// They may be one buffer.
    buffers: Vec<Named>,
    depth: usize,
}

const SIZES: [usize; 2] = [2, 3];
const DEEPEST: usize = 3;

fn buffer() -> Buffer {
    Buffer::plain(SIZES.to_vec(), I32)
}

impl Scope {
    /// The inputs of a map or set that names each value as `%v1` names it, but for the `%`.
    fn inputs(&self) -> String {
        self.operands().replace('%', "")
    }

    fn operands(&self) -> String {
        format!("({})[{}]", list(&self.dims), list(&self.symbols))
    }

    /// A map with its operands.
    fn map(&self, results: &[String]) -> String {
        format!("affine_map<{} -> ({})>{}", self.inputs(), plain(results), self.operands())
    }
}

/// Expressions as a map spells them.
fn plain(exprs: &[String]) -> String {
    list(exprs).replace("symbol", "").replace('%', "")
}

impl Generator {
    /// Writes a new nest after the program's other functions, and calls it.
    pub(super) fn affine_nest(&mut self) {
        let ty = Ty::from(buffer());
        let first = self.declare(&ty, false);
        let second = if self.random.one_in(2) { first.clone() } else { self.declare(&ty, false) };
        let (one, less) = (self.number(&Ty::Index, 1), self.small(&Ty::Index, 4));
        let (positive, other) = (self.binary("addi", &less, &one), self.small(&Ty::Index, 6));
        self.call_nest([positive, other, first.clone(), second], 0);
        self.observe_elements(&first, &buffer());
    }

    fn call_nest(&mut self, arguments: [Named; 4], depth: usize) {
        let types = arguments.each_ref().map(|argument| argument.ty.clone());
        let parameters = self.fresh(&types);
        let name = format!("@nest{}", parameters[0].number);
        let outer = (mem::take(&mut self.text), mem::take(&mut self.scope), mem::take(&mut self.indent));
        let attributes = if self.random.one_in(3) { "attributes {no_inline} " } else { "" };
        self.line(format_args!("func.func private {name}({}) -> i32 {attributes}{{", declared(&parameters)));
        self.nested(&parameters, |this| {
            let (symbols, buffers) = (parameters[..2].to_vec(), parameters[2..].to_vec());
            let mut scope = Scope { symbols, dims: Vec::new(), buffers, depth };
            if this.random.one_in(2) {
                // This is a symbol only as long as it stays at the top of a function.
                scope.symbols.push(this.small(&Ty::Index, 4));
            }
            this.affine_statements(&mut scope);
            this.affine_loop(&scope);
            let result = this.operand(&I32);
            this.line(format_args!("return {result} : i32"));
        });
        self.line("}");
        self.nests += &self.text;
        (self.text, self.scope, self.indent) = outer;
        let result =
            self.define(&I32, format_args!("func.call {name}({}) : ({}) -> i32", list(arguments), list(types)));
        self.observe_value(&result);
    }

    /// An expression as a subscript spells it.
    fn affine_expr(&mut self, scope: &Scope, levels: usize) -> String {
        let small = self.random.below(9) as i64 - 4;
        if levels == 0 {
            return match self.random.below(6) {
                0..4 if !scope.dims.is_empty() => self.random.pick(&scope.dims).to_string(),
                0..5 => format!("symbol({})", self.random.pick(&scope.symbols)),
                _ => small.to_string(),
            };
        }
        let (lhs, rhs_levels) = (self.affine_expr(scope, levels - 1), self.random.below(levels));
        let positive = match self.random.one_in(6) {
            true => format!("symbol({})", scope.symbols[0]),
            false => self.random.pick(&[2, 2, 3, 4, 4, 6, 8]).to_string(),
        };
        match self.random.below(10) {
            0 | 1 => format!("({lhs} + {})", self.affine_expr(scope, rhs_levels)),
            2 => format!("({lhs} - {})", self.affine_expr(scope, rhs_levels)),
            3 => format!("({lhs} * {small} + {})", self.random.below(5)),
            4 => format!("({lhs} * {positive} + {})", self.affine_expr(scope, rhs_levels)),
            // MLIR does not lower a negative divisor.
            5 if small < 0 && !self.is_portable => {
                format!("({lhs} {} {small})", self.random.pick(&["floordiv", "ceildiv"]))
            }
            5 | 6 => format!("({lhs} floordiv {positive})"),
            7 => format!("({lhs} ceildiv {positive})"),
            _ => format!("({lhs} mod {positive})"),
        }
    }

    fn affine_exprs(&mut self, scope: &Scope, most: usize) -> Vec<String> {
        let count = 1 + self.random.below(most);
        let mut one = |_| {
            let levels = self.random.below(4);
            self.affine_expr(scope, levels)
        };
        (0..count).map(&mut one).collect()
    }

    /// Lower and upper bounds, of which the first two are at most a few steps apart.
    fn affine_bounds(&mut self, scope: &Scope) -> [Vec<String>; 2] {
        let first = match self.random.below(3) {
            0 => self.affine_expr(scope, 1),
            _ => self.random.pick(&[0, 0, 1, -3]).to_string(),
        };
        let span = match self.random.one_in(4) {
            true => format!("symbol({})", scope.symbols[0]),
            false => self.random.pick(&[0, 1, 2, 3, 4, 4]).to_string(),
        };
        let mut bounds = [vec![first.clone()], vec![format!("{first} + {span}")]];
        for (side, margin) in bounds.iter_mut().zip(["- 2", "+ 3"]) {
            if self.random.one_in(3) {
                side.push(format!("{} {margin}", self.affine_expr(scope, 1)));
            }
        }
        bounds
    }

    /// An element of one of the buffers, with the buffer's type.
    fn affine_element(&mut self, scope: &Scope) -> String {
        let subscripts = SIZES.map(|size| {
            let levels = self.random.below(3);
            format!("{} mod {size}", self.affine_expr(scope, levels))
        });
        format!("{}[{}] : {}", self.random.pick(&scope.buffers), list(subscripts), buffer())
    }

    fn affine_statements(&mut self, scope: &mut Scope) {
        for _ in 0..1 + self.random.below(4) {
            match self.random.below(if scope.depth < DEEPEST && !self.is_in_trip { 14 } else { 9 }) {
                0..3 => self.affine_arithmetic(scope),
                3 => self.affine_index_ops(scope),
                4..6 => {
                    let element = self.affine_element(scope);
                    let (loaded, other) =
                        (self.define(&I32, format_args!("affine.load {element}")), self.operand(&I32));
                    self.binary("addi", &loaded, &other);
                }
                6..9 if self.is_in_trip => self.arithmetic(),
                6..8 => {
                    let (element, value) = (self.affine_element(scope), self.operand(&I32));
                    self.line(format_args!("affine.store {value}, {element}"));
                }
                8 => self.statements(),
                9 | 10 => self.affine_loop(scope),
                11 => self.affine_conditional(scope),
                12 => self.affine_grid(scope),
                _ => {
                    let other = scope.dims.last().unwrap_or(&scope.symbols[1]).clone();
                    let [first, second] = [(); 2].map(|()| self.random.pick(&scope.buffers));
                    self.call_nest([scope.symbols[0].clone(), other, first, second], scope.depth + 1);
                }
            }
        }
    }

    /// Shows an index, and makes a number of it for the ops that follow.
    fn use_index(&mut self, index: &Named) {
        self.observe_value(index);
        self.define(&I32, format_args!("arith.index_cast {index} : index to i32"));
    }

    fn affine_arithmetic(&mut self, scope: &mut Scope) {
        let (name, most) = self.random.pick(&[("apply", 1), ("apply", 1), ("min", 3), ("max", 3)]);
        let map = scope.map(&self.affine_exprs(scope, most));
        let result = self.define(&Ty::Index, format_args!("affine.{name} {map}"));
        self.use_index(&result);
        if name == "apply" {
            scope.dims.push(result);
        }
    }

    fn affine_index_ops(&mut self, scope: &mut Scope) {
        let values = [&scope.dims[..], &scope.symbols[..]].concat();
        let (count, positive) = (1 + self.random.below(3), scope.symbols[0].to_string());
        let size_count = count - self.random.below(2);
        let basis = list((0..size_count).map(|_| self.random.pick(&["1", "2", "3", "4", &positive]).to_string()));
        let (types, position) = (vec![Ty::Index; count], self.random.pick(&values));
        let split =
            self.start(&types, format_args!("affine.delinearize_index {position} into ({basis}) : {}", list(&types)));
        let (indices, promise) = match self.random.one_in(2) {
            true => (split.clone(), "disjoint "),
            false => ((0..count).map(|_| self.random.pick(&values)).collect(), ""),
        };
        let joined = format!("affine.linearize_index {promise}[{}] by ({basis}) : index", list(indices));
        let joined = self.define(&Ty::Index, joined);
        let again =
            self.start(&types, format_args!("affine.delinearize_index {joined} into ({basis}) : {}", list(&types)));
        for index in [self.random.pick(&split), joined, self.random.pick(&again)] {
            self.use_index(&index);
            scope.dims.push(index);
        }
    }

    /// Writes a block whose arguments are `counters` and `carried`, and which yields values of `types`.
    fn affine_body(&mut self, scope: &Scope, counters: &[Named], carried: &[Named], types: &[Ty]) {
        let mut inner = Scope { depth: scope.depth + 1, ..scope.clone() };
        inner.dims.extend_from_slice(counters);
        self.nested(&[counters, carried].concat(), |this| {
            this.affine_statements(&mut inner);
            let values = this.operands(types);
            this.line(format_args!("affine.yield {}", typed(&values)));
        });
    }

    fn finish_affine_op(&mut self, results: Vec<Named>) {
        self.line("}");
        for result in results {
            self.observe_value(&result);
            self.scope.push(result);
        }
    }

    fn affine_loop(&mut self, scope: &Scope) {
        let [lower, upper] = self.affine_bounds(scope).map(|bounds| scope.map(&bounds));
        let (types, counter) = (self.scalar_types(3), self.fresh(&[Ty::Index]));
        let (inits, carried) = (self.operands(&types), self.fresh(&types));
        let step = self.random.pick(&[1, 1, 2, 3]);
        let mut header = format!("affine.for {} = max {lower} to min {upper} step {step}", counter[0]);
        if !types.is_empty() {
            let pairs = carried.iter().zip(inits).map(|(argument, init)| format!("{argument} = {init}"));
            header += &format!(" iter_args({}) -> ({})", list(pairs), list(&types));
        }
        let results = self.start(&types, header + " {");
        self.affine_body(scope, &counter, &carried, &types);
        self.finish_affine_op(results);
    }

    fn affine_conditional(&mut self, scope: &Scope) {
        let exprs = self.affine_exprs(scope, 2).into_iter();
        let constraints: Vec<_> =
            exprs.map(|expr| expr + self.random.pick(&[" >= 0", " >= 1", " <= 2", " == 0"])).collect();
        let types = self.scalar_types(3);
        let set = format!("affine_set<{} : ({})>{}", scope.inputs(), plain(&constraints), scope.operands());
        let results = self.start(&types, format_args!("affine.if {set} -> ({}) {{", list(&types)));
        self.affine_body(scope, &[], &[], &types);
        if !types.is_empty() || self.random.one_in(2) {
            self.line("} else {");
            self.affine_body(scope, &[], &[], &types);
        }
        self.finish_affine_op(results);
    }

    /// Its trips only read, and so may run in any order.
    fn affine_grid(&mut self, scope: &Scope) {
        // MLIR lowers a grid with no counters to invalid IR.
        let rank = self.random.below(3).max(self.is_portable.into());
        let counters = self.fresh(&vec![Ty::Index; rank]);
        let bounds: Vec<_> = (0..rank).map(|_| self.affine_bounds(scope)).collect();
        let side = |at: usize, keyword: &str| list(bounds.iter().map(|pair| format!("{keyword}({})", list(&pair[at]))));
        let steps = list((0..rank).map(|_| self.random.pick(&[1, 1, 2])));
        let types = vec![I32; 1 + self.random.below(2)];
        let kinds =
            list(types.iter().map(|_| format!("{:?}", self.random.pick(&["addi", "addi", "muli", "ori", "andi"]))));
        let ranges = format!("({}) = ({}) to ({}) step ({steps})", list(&counters), side(0, "max"), side(1, "min"));
        let results =
            self.start(&types, format_args!("affine.parallel {ranges} reduce ({kinds}) -> ({}) {{", list(&types)));
        self.is_in_trip = true;
        self.affine_body(scope, &counters, &[], &types);
        self.is_in_trip = false;
        self.finish_affine_op(results);
    }
}
