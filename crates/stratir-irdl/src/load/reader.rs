//! Reads the constraints in the body of a definition.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};
use stratir::builtin::{FloatType, OpaqueAttr, OpaqueType, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir::{Element, did_you_mean};

use crate::bases::{self, Base, Named};
use crate::constraints::{Constraints, Rule, Variable, unwrapped};
use crate::dialect::{child, referenced_definition};
use crate::{
    AllOfOp, AnyOfOp, AnyOp, BaseOp, CPredOp, IsOp, MAX_CONSTRAINTS, ParametersOp, ParametricOp, TypeOp, Variadicity,
};

pub(super) struct Reader<'a> {
    pub(super) ir: &'a Ir,
    /// The names of the dialects that are being loaded.
    dialects: HashSet<StringAttr>,
    base_names: OnceCell<HashMap<String, Named>>,
}

#[derive(Default)]
pub(super) struct Body {
    pub(super) constraints: Constraints,
    variables: HashMap<Value, Variable>,
}

/// An operand, result, attribute or parameter.
pub(super) struct Field {
    pub(super) name: String,
    pub(super) variable: Variable,
    pub(super) variadicity: Variadicity,
}

/// What MLIR looks at to judge whether the alternatives of an `irdl.any_of` can be told apart.
#[derive(Clone, Default)]
struct Reach {
    is_any: bool,
    parametric: HashSet<Op>,
}

/// The name of an op, type or attribute, with its dialect's prefix.
pub(super) fn full_name(definition: Op, ir: &Ir) -> String {
    let name = |op: Option<Op>| op.and_then(|op| op.symbol_name(ir)).map_or("", |name| name.as_str(ir));
    format!("{}.{}", name(definition.parent_op(ir)), name(Some(definition)).trim_start_matches(['!', '#']))
}

impl Body {
    fn variable(&self, ir: &Ir, user: Op, value: Value) -> Result<Variable> {
        self.variables.get(&value).copied().ok_or_else(|| match value.defined_by::<CPredOp>(ir) {
            Some(_) => user.error(ir, "uses an `irdl.c_pred`, which is C++ and cannot be loaded"),
            None => user.error(ir, "uses a value that is no constraint of its own definition"),
        })
    }

    /// Those of the operands of `user`.
    pub(super) fn variables(&self, ir: &Ir, user: Op) -> Result<Vec<Variable>> {
        user.operands(ir).map(|value| self.variable(ir, user, value)).collect()
    }

    /// One single field for each operand of `list`.
    pub(super) fn fields(&self, ir: &Ir, list: Op, names: Vec<StringAttr>) -> Result<Vec<Field>> {
        let field = |(variable, name): (Variable, StringAttr)| match str::from_utf8(name.bytes(ir)) {
            Ok(name) => Ok(Field { name: name.into(), variable, variadicity: Variadicity::Single }),
            Err(_) => Err(list.error(ir, "has a name that is not UTF-8")),
        };
        self.variables(ir, list)?.into_iter().zip(names).map(field).collect()
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(ir: &'a Ir, dialects: HashSet<StringAttr>) -> Self {
        Self { ir, dialects, base_names: OnceCell::new() }
    }

    pub(super) fn body(&self, definition: Op) -> Result<Body> {
        let (ir, mut body, mut reaches) = (self.ir, Body::default(), Vec::new());
        for op in definition.region_at(ir, 0).ops(ir) {
            let Some(rule) = self.rule(&body, op)? else { continue };
            if reaches.len() == MAX_CONSTRAINTS {
                return Err(
                    definition.error(ir, format_args!("has more than the limit of {MAX_CONSTRAINTS} constraints"))
                );
            }
            reaches.push(self.reach(op, &rule, &reaches)?);
            body.variables.insert(op.result_at(ir, 0), body.constraints.0.len());
            body.constraints.0.push(rule);
        }
        Ok(body)
    }

    /// `None` for an op that is no constraint.
    fn rule(&self, body: &Body, op: Op) -> Result<Option<Rule>> {
        let ir = self.ir;
        Ok(Some(if op.is::<AnyOp>(ir) {
            Rule::Any
        } else if let Some(is) = op.cast::<IsOp>(ir) {
            self.refuse_own_elements(is)?;
            Rule::Is(unwrapped(ir, is.expected(ir)))
        } else if let Some(base) = op.cast::<BaseOp>(ir) {
            match base.base_ref(ir) {
                Some(reference) => self.defined_base(op, reference)?,
                None => self.named_base(op, base.base_name(ir).map_or("", |name| name.as_str(ir)))?,
            }
        } else if let Some(parametric) = op.cast::<ParametricOp>(ir) {
            let definition = referenced_definition(op, ir, parametric.base_type(ir))?;
            Rule::Parametric(self.base_of(definition), body.variables(ir, op)?)
        } else if op.is::<AnyOfOp>(ir) {
            Rule::AnyOf(body.variables(ir, op)?)
        } else if op.is::<AllOfOp>(ir) {
            Rule::AllOf(body.variables(ir, op)?)
        } else {
            return Ok(None);
        }))
    }

    fn base_of(&self, definition: Op) -> Base {
        Base { is_type: definition.is::<TypeOp>(self.ir), name: full_name(definition, self.ir) }
    }

    fn defined_base(&self, op: Op, reference: SymbolRefAttr) -> Result<Rule> {
        let (ir, definition) = (self.ir, referenced_definition(op, self.ir, reference)?);
        let has_parameters = child::<ParametersOp>(definition, ir).is_some_and(|list| !list.args(ir).is_empty());
        // With none there is only one such type, so a format can leave it out.
        let base = self.base_of(definition);
        Ok(if has_parameters { Rule::Base(base) } else { Rule::Parametric(base, Vec::new()) })
    }

    fn named_base(&self, op: Op, name: &str) -> Result<Rule> {
        let names = self.base_names.get_or_init(|| bases::all_names(self.ir).collect());
        match names.get(name) {
            Some(Named::Kind(base)) => Ok(Rule::Base(base.clone())),
            Some(&Named::Float(format)) => Ok(Rule::Is(Type::from(FloatType::new(self.ir, format)).into())),
            None => {
                let mut known: Vec<_> = names.keys().map(String::as_str).collect();
                known.sort_unstable();
                let hint = did_you_mean(name, known);
                Err(op.error(self.ir, format_args!("names `{name}`, which is not registered{hint}")))
            }
        }
    }

    /// What was read as unregistered would never equal the type or attribute that is being defined.
    fn refuse_own_elements(&self, op: IsOp) -> Result<()> {
        let ir = self.ir;
        let (mut pending, mut seen) = (vec![Element::from(op.expected(ir))], HashSet::new());
        while let Some(element) = pending.pop() {
            let namespace = match element {
                Element::Type(ty) => ty.cast::<OpaqueType>(ir).map(|opaque| opaque.namespace(ir)),
                Element::Attribute(attribute) => attribute.cast::<OpaqueAttr>(ir).map(|opaque| opaque.namespace(ir)),
            };
            if namespace.is_some_and(|namespace| self.dialects.contains(&namespace)) {
                return Err(
                    op.error(ir, "cannot spell out what is being defined; use `irdl.parametric` or `irdl.base`")
                );
            }
            pending.extend(element.children(ir).into_iter().filter(|&child| seen.insert(child)));
        }
        Ok(())
    }

    /// An alternative that fails keeps the variables that it has bound, so MLIR refuses alternatives that overlap.
    fn reach(&self, op: Op, rule: &Rule, earlier: &[Reach]) -> Result<Reach> {
        let (ir, mut reach) = (self.ir, Reach::default());
        match rule {
            Rule::Any => reach.is_any = true,
            Rule::AllOf(parts) => reach = earlier[parts[0]].clone(),
            Rule::AnyOf(alternatives) => {
                for alternative in alternatives.iter().map(|&alternative| &earlier[alternative]) {
                    if alternative.is_any {
                        return Err(op.error(ir, "cannot have an alternative that starts with `irdl.any`"));
                    } else if !alternative.parametric.iter().all(|&definition| reach.parametric.insert(definition)) {
                        return Err(op.error(ir, "cannot have two `irdl.parametric` of one definition as alternatives"));
                    }
                }
            }
            _ => {
                if let Some(parametric) = op.cast::<ParametricOp>(ir) {
                    reach.parametric.insert(referenced_definition(op, ir, parametric.base_type(ir))?);
                }
            }
        }
        Ok(reach)
    }
}
