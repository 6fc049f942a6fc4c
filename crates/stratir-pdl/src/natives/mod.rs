//! The Rust functions that patterns call by name.

mod arithmetic;
mod stock;

use std::sync::{Arc, LazyLock};

use hashbrown::HashMap;
use stratir::convert::Converter;
use stratir::did_you_mean;
use stratir::prelude::*;

use crate::entity::{Sort, Sorts, sort_of};
use crate::{Entities, Entity};

type Outputs = Result<Vec<Entity>, NoMatch>;
type Looks = dyn Fn(&Ir, &[Entity]) -> Outputs + Send + Sync;
type Edits = dyn Fn(&mut Rewriter<'_>, &[Entity]) -> Outputs + Send + Sync;
type Converts = dyn Fn(&mut Converter<'_>, &[Entity]) -> Outputs + Send + Sync;

#[derive(Clone)]
pub(crate) enum Body {
    Constraint(Arc<Looks>),
    Rewrite(Arc<Edits>),
    /// Outside a conversion, it gives its arguments back.
    Conversion(Arc<Converts>),
}

#[derive(Clone)]
struct Native {
    inputs: Sorts,
    outputs: Sorts,
    body: Body,
}

/// The constraints and rewrites that patterns may name. The stock ones, which `docs/pdl.md` lists, are always there,
/// unless one of the same name is added.
///
/// A function takes and gives [`Entities`]. A pattern that calls it with others is refused when it is loaded.
///
/// ```
/// use stratir::builtin::IntegerAttr;
/// use stratir::prelude::*;
///
/// let mut natives = stratir_pdl::Natives::new();
/// natives.constraint("is_odd", |ir, number: Attribute| {
///     let number = number.cast::<IntegerAttr>(ir).ok_or("it is no integer")?;
///     NoMatch::unless(number.value(ir).bit(0), "it is even")
/// });
/// natives.rewrite("tag", |rewriter, (op, tag): (Op, Attribute)| Ok(rewriter.set_attribute(op, "tag", tag)));
/// ```
#[doc(alias = "PDLPatternModule")]
#[derive(Clone, Default)]
pub struct Natives {
    constraints: HashMap<String, Native>,
    rewrites: HashMap<String, Native>,
}

/// Made when a pattern first names a native function, so that start-up does not pay for it.
static STOCK: LazyLock<Natives> = LazyLock::new(stock::natives);

fn arguments<A: Entities>(entities: &[Entity]) -> A {
    A::from_entities(entities).expect("the sorts were checked when the pattern was loaded")
}

impl Natives {
    /// The stock functions alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a function for `pdl.apply_native_constraint`. It holds if it returns `Ok`. A rewrite can call it too.
    #[doc(alias = "registerConstraintFunction")]
    pub fn constraint<A: Entities, R: Entities>(
        &mut self,
        name: impl Into<String>,
        function: impl Fn(&Ir, A) -> Result<R, NoMatch> + Send + Sync + 'static,
    ) -> &mut Self {
        let call = move |ir: &Ir, given: &[Entity]| function(ir, arguments(given)).map(R::into_entities);
        self.constraints.insert(name.into(), Native::new::<A, R>(Body::Constraint(Arc::new(call))));
        self
    }

    /// Adds a function for `pdl.apply_native_rewrite` and `pdl.rewrite ... with`.
    ///
    /// If it returns `Err`, the pattern does not apply. That is an error if the rewrite has by then replaced or erased
    /// an op, or a native function has changed the IR.
    #[doc(alias = "registerRewriteFunction")]
    pub fn rewrite<A: Entities, R: Entities>(
        &mut self,
        name: impl Into<String>,
        function: impl Fn(&mut Rewriter<'_>, A) -> Result<R, NoMatch> + Send + Sync + 'static,
    ) -> &mut Self {
        let call = move |rewriter: &mut Rewriter<'_>, given: &[Entity]| {
            function(rewriter, arguments(given)).map(R::into_entities)
        };
        self.rewrites.insert(name.into(), Native::new::<A, R>(Body::Rewrite(Arc::new(call))));
        self
    }

    /// The tables that a call may find its function in, the first first.
    fn tables(&self, is_in_rewrite: bool) -> impl Iterator<Item = &HashMap<String, Native>> {
        let tables = [self, &*STOCK].into_iter();
        tables.flat_map(move |natives| {
            is_in_rewrite.then_some(&natives.rewrites).into_iter().chain([&natives.constraints])
        })
    }

    /// The function that `caller` names, which must take its operands and give its results.
    pub(crate) fn find(&self, ir: &Ir, caller: Op, name: &str, is_in_rewrite: bool) -> Result<Function> {
        let Some(native) = self.tables(is_in_rewrite).find_map(|table| table.get(name)) else {
            let known = self.tables(is_in_rewrite).flat_map(|table| table.keys().map(String::as_str));
            let (noun, hint) = (if is_in_rewrite { "rewrite" } else { "constraint" }, did_you_mean(name, known));
            return Err(caller.error(ir, format_args!("names the unknown native {noun} `{name}`{hint}")));
        };
        let sorts = |handles: Values<'_>| handles.types().map(|ty| sort_of(ir, ty)).collect::<Vec<_>>();
        let (inputs, outputs) = (sorts(caller.operands(ir)), sorts(caller.results(ir)));
        // A call that wants none of the results may drop them all.
        let wanted_outputs = native.outputs.filter(|_| !outputs.is_empty());
        for (verb, own, given) in [("takes", native.inputs, &inputs), ("gives", wanted_outputs, &outputs)] {
            if let Some(own) = own.filter(|own| !agree(own, given)) {
                let own: Vec<_> = own.iter().map(|sort| sort.unwrap_or("anything")).collect();
                let (own, given) = (own.join(", "), given.join(", "));
                return Err(caller.error(ir, format_args!("calls `{name}`, which {verb} ({own}), not ({given})")));
            }
        }
        Ok(Function { name: name.into(), body: native.body.clone(), outputs })
    }
}

fn agree(own: &[Option<Sort>], given: &[Sort]) -> bool {
    own.len() == given.len() && own.iter().zip(given).all(|(own, given)| own.is_none_or(|own| own == *given))
}

impl Native {
    fn new<A: Entities, R: Entities>(body: Body) -> Self {
        Self { inputs: A::SORTS, outputs: R::SORTS, body }
    }
}

/// A native function, as one place in a pattern calls it.
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) body: Body,
    /// What that place expects.
    pub(crate) outputs: Vec<Sort>,
}

impl Function {
    /// What the caller wants of the function's results. One that may give any is checked only now.
    pub(crate) fn expected(&self, mut outputs: Vec<Entity>) -> Result<Vec<Entity>, String> {
        if self.outputs.is_empty() {
            outputs.clear();
        }
        if outputs.iter().map(Entity::sort).eq(self.outputs.iter().copied()) {
            return Ok(outputs);
        }
        let given: Vec<_> = outputs.iter().map(Entity::sort).collect();
        Err(format!("`{}` gave ({}), not ({})", self.name, given.join(", "), self.outputs.join(", ")))
    }
}

impl std::fmt::Debug for Natives {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Natives").finish_non_exhaustive()
    }
}
