//! A builder of one naga function, with scalar expressions that are written as Rust's own.

mod expr;
mod globals;
mod pair;
mod prune;

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;
use naga::{Block, Expression, Handle, Scalar, Span, Statement, TypeInner};

pub(crate) use self::expr::Expr;
pub(crate) use self::globals::{Global, Program};
pub(crate) use self::pair::PAIR;

pub(crate) type ExprHandle = Handle<Expression>;

/// What a kernel may need that not every device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Float16,
    Float64,
    Int64,
    Atomic64,
    Subgroups,
}

#[derive(Default)]
pub(crate) struct Code {
    pub(crate) program: RefCell<Program>,
    pub(crate) function: RefCell<naga::Function>,
    pub(crate) features: RefCell<Vec<Feature>>,
    literals: RefCell<HashMap<(Scalar, u64), ExprHandle>>,
    /// How many variables of each description this function has.
    globals_taken: RefCell<HashMap<Global, usize>>,
    /// What runs before all else.
    prologue: RefCell<Block>,
    depth: Cell<usize>,
    has_loops: Cell<bool>,
}

impl Code {
    /// Starts a function that is to join `program`.
    pub(crate) fn new(program: Program) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    /// Gives up the function, without what has no effect.
    pub(crate) fn finish(&self) -> naga::Function {
        let mut function = self.function.take();
        function.body.splice(0..0, self.prologue.take());
        prune::prune(&mut function);
        function
    }

    /// By expression, whether an effect of the statements so far depends on it.
    pub(crate) fn needed(&self) -> Vec<bool> {
        prune::needed(&self.function.borrow())
    }

    pub(crate) fn has_loops(&self) -> bool {
        self.has_loops.get()
    }

    pub(crate) fn require(&self, feature: Feature) {
        let mut features = self.features.borrow_mut();
        if !features.contains(&feature) {
            features.push(feature);
        }
    }

    fn require_scalar(&self, scalar: Scalar) {
        match scalar {
            Scalar::F16 => self.require(Feature::Float16),
            Scalar::F64 => self.require(Feature::Float64),
            Scalar::I64 | Scalar::U64 => self.require(Feature::Int64),
            _ => {}
        }
    }

    /// How many blocks are open.
    pub(crate) fn depth(&self) -> usize {
        self.depth.get()
    }

    pub(crate) fn expression_count(&self) -> usize {
        self.function.borrow().expressions.len()
    }

    pub(crate) fn ty(&self, inner: TypeInner) -> Handle<naga::Type> {
        if let Some(scalar) = inner.scalar() {
            self.require_scalar(scalar);
        }
        self.program.borrow_mut().module.types.insert(naga::Type { name: None, inner }, Span::UNDEFINED)
    }

    pub(crate) fn scalar_type(&self, scalar: Scalar) -> Handle<naga::Type> {
        self.ty(TypeInner::Scalar(scalar))
    }

    pub(crate) fn push(&self, statement: Statement) {
        self.has_loops.set(self.has_loops() || matches!(statement, Statement::Loop { .. }));
        self.function.borrow_mut().body.push(statement, Span::UNDEFINED);
    }

    /// Adds an expression that needs no evaluation, or whose statement the caller pushes.
    pub(crate) fn append(&self, expression: Expression) -> ExprHandle {
        self.function.borrow_mut().expressions.append(expression, Span::UNDEFINED)
    }

    /// Evaluates an expression here.
    pub(crate) fn emit(&self, expression: Expression) -> ExprHandle {
        let handle = self.append(expression);
        self.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)));
        handle
    }

    /// Evaluates a scalar here, under a name. In text it is then a variable of its own, so no expression is deep and
    /// none is subject to WGSL's rules for constants.
    pub(crate) fn value(&self, scalar: Scalar, expression: Expression) -> Expr<'_> {
        let handle = self.emit(expression);
        self.function.borrow_mut().named_expressions.insert(handle, "v".into());
        self.wrap(scalar, handle)
    }

    pub(crate) fn load(&self, scalar: Scalar, pointer: ExprHandle) -> Expr<'_> {
        self.value(scalar, Expression::Load { pointer })
    }

    pub(crate) fn store(&self, pointer: ExprHandle, value: Expr<'_>) {
        let value = value.handle();
        self.push(Statement::Store { pointer, value });
    }

    pub(crate) fn member(&self, base: ExprHandle, index: u32) -> ExprHandle {
        self.emit(Expression::AccessIndex { base, index })
    }

    pub(crate) fn local(&self, name: &str, ty: Handle<naga::Type>) -> ExprHandle {
        let variable = naga::LocalVariable { name: Some(name.into()), ty, init: None };
        let variable = self.function.borrow_mut().local_variables.append(variable, Span::UNDEFINED);
        self.append(Expression::LocalVariable(variable))
    }

    pub(crate) fn variable(&self, scalar: Scalar) -> Variable<'_> {
        let declare = |scalar| self.local("merged", self.scalar_type(scalar));
        let place = if scalar == PAIR {
            Place::Pair([Scalar::U32; 2].map(declare))
        } else {
            Place::One(scalar, declare(scalar))
        };
        Variable { code: self, place }
    }

    /// A variable that is given `value` here.
    pub(crate) fn variable_with<'c>(&'c self, value: Expr<'c>) -> Variable<'c> {
        let variable = self.variable(value.scalar());
        variable.set(value);
        variable
    }

    /// Collects the statements that `fill` makes.
    pub(crate) fn block<T>(&self, fill: impl FnOnce() -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.function.borrow_mut().body);
        self.depth.set(self.depth() + 1);
        let result = fill();
        self.depth.set(self.depth() - 1);
        (std::mem::replace(&mut self.function.borrow_mut().body, outer), result)
    }

    /// Runs `fill`'s statements at the start of the function, so that their values can be used anywhere.
    pub(crate) fn at_start<T>(&self, fill: impl FnOnce() -> T) -> T {
        let (statements, result) = self.block(fill);
        self.prologue.borrow_mut().extend_block(statements);
        result
    }

    pub(crate) fn branch(&self, condition: Expr<'_>, accept: Block, reject: Block) {
        let condition = condition.handle();
        self.push(Statement::If { condition, accept, reject });
    }

    pub(crate) fn when<T>(&self, condition: Expr<'_>, fill: impl FnOnce() -> T) -> T {
        let (accept, result) = self.block(fill);
        self.branch(condition, accept, Block::new());
        result
    }

    /// Runs `fill`'s statements until one of them breaks.
    pub(crate) fn repeat<T>(&self, fill: impl FnOnce() -> T) -> T {
        let (body, result) = self.block(fill);
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        result
    }

    pub(crate) fn break_unless(&self, condition: Expr<'_>) {
        self.branch(condition, Block::new(), Block::from_vec(vec![Statement::Break]));
    }

    /// Runs `fill`'s statements for each number below `count`.
    pub(crate) fn count_to<'c, T>(&'c self, count: Expr<'c>, fill: impl FnOnce(Expr<'c>) -> T) -> T {
        let counter = self.variable_with(count.like(0));
        self.repeat(|| {
            let number = counter.get();
            self.break_unless(number.lt(count));
            let result = fill(number);
            counter.set(number + 1);
            result
        })
    }
}

/// A scalar that can be assigned.
#[derive(Clone, Copy)]
pub(crate) struct Variable<'c> {
    code: &'c Code,
    place: Place,
}

#[derive(Clone, Copy)]
enum Place {
    One(Scalar, ExprHandle),
    Pair([ExprHandle; 2]),
}

impl<'c> Variable<'c> {
    pub(crate) fn get(self) -> Expr<'c> {
        match self.place {
            Place::One(scalar, pointer) => self.code.load(scalar, pointer),
            Place::Pair(pointers) => Expr::pair(pointers.map(|pointer| self.code.load(Scalar::U32, pointer)), false),
        }
    }

    pub(crate) fn set(self, value: Expr<'c>) {
        match self.place {
            Place::One(_, pointer) => self.code.store(pointer, value),
            Place::Pair(pointers) => {
                pointers.into_iter().zip(value.words()).for_each(|(pointer, word)| self.code.store(pointer, word));
            }
        }
    }
}
