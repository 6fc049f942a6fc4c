//! A builder of one naga function, with scalar expressions that are written as Rust's own.

mod expr;

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;
use naga::{Block, Expression, GlobalVariable, Handle, Scalar, Span, Statement, TypeInner};

pub(crate) use self::expr::Expr;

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
    pub(crate) module: RefCell<naga::Module>,
    pub(crate) function: RefCell<naga::Function>,
    pub(crate) features: RefCell<Vec<Feature>>,
    literals: RefCell<HashMap<(Scalar, u64), ExprHandle>>,
    depth: Cell<usize>,
}

impl Code {
    /// Starts a function that is to join `module`.
    pub(crate) fn new(module: naga::Module) -> Self {
        Self { module: module.into(), ..Self::default() }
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
        self.module.borrow_mut().types.insert(naga::Type { name: None, inner }, Span::UNDEFINED)
    }

    pub(crate) fn scalar_type(&self, scalar: Scalar) -> Handle<naga::Type> {
        self.ty(TypeInner::Scalar(scalar))
    }

    pub(crate) fn push(&self, statement: Statement) {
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

    pub(crate) fn global(
        &self,
        name: &str,
        space: naga::AddressSpace,
        ty: Handle<naga::Type>,
    ) -> Handle<GlobalVariable> {
        let (name, memory_decorations) = (Some(name.into()), naga::MemoryDecorations::empty());
        let variable = GlobalVariable { name, space, binding: None, ty, init: None, memory_decorations };
        self.module.borrow_mut().global_variables.append(variable, Span::UNDEFINED)
    }

    pub(crate) fn bind(&self, variable: Handle<GlobalVariable>, group: u32, binding: u32) {
        self.module.borrow_mut().global_variables[variable].binding = Some(naga::ResourceBinding { group, binding });
    }

    pub(crate) fn local(&self, name: &str, ty: Handle<naga::Type>) -> ExprHandle {
        let variable = naga::LocalVariable { name: Some(name.into()), ty, init: None };
        let variable = self.function.borrow_mut().local_variables.append(variable, Span::UNDEFINED);
        self.append(Expression::LocalVariable(variable))
    }

    pub(crate) fn variable(&self, scalar: Scalar) -> Variable<'_> {
        Variable { code: self, scalar, pointer: self.local("merged", self.scalar_type(scalar)) }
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
    scalar: Scalar,
    pointer: ExprHandle,
}

impl<'c> Variable<'c> {
    pub(crate) fn get(self) -> Expr<'c> {
        self.code.load(self.scalar, self.pointer)
    }

    pub(crate) fn set(self, value: Expr<'c>) {
        self.code.store(self.pointer, value);
    }
}
