//! Compiles an op's format into the steps that the shared parser and printer follow.

use crate::ambiguity::{self, Strictness};
use crate::grammar::{self, Kind, Piece, only};
use crate::{Anchor, Arity, Checked, Field, Fields, Group, Held, OptionalSteps, Sort, Spacing, Step};

/// The parser notes the clauses that it has seen in the bits of a `u64`.
const MAX_CLAUSES: usize = 64;

pub struct Compiled<'a, H: 'static> {
    pub steps: Vec<Step<H>>,
    /// The fields whose types the text leaves out, each after the one that its type follows from. One with no such
    /// source needs a constraint that allows only one type, or else the format is [wrong](Self::missing_type).
    pub inferred: Vec<(&'a Field, Option<&'a Field>)>,
    /// The properties that it shows outside the dictionary.
    pub shown_properties: Vec<&'a Field>,
    /// The keywords of the optional parts that it ends in.
    pub last_words: Vec<String>,
    /// Why some ops would not read back as they were. An op's own rules may rule those out.
    pub hazard: Option<String>,
}

impl<H> Compiled<'_, H> {
    pub fn missing_type(field: &Field) -> String {
        format!("the format needs `type(${})`, since nothing else decides that type", field.name)
    }
}

/// An argument of `custom<...>`.
pub struct HookArgument<'a> {
    pub field: &'a Field,
    pub is_type: bool,
    /// Whether the hook is given it, where it otherwise reads it.
    pub is_reference: bool,
}

type MakeHook<'a, H> = dyn Fn(&str, &[HookArgument<'_>]) -> Checked<H> + 'a;

struct Compiler<'a, 'h, H> {
    fields: &'a Fields,
    make_hook: &'h MakeHook<'h, H>,
    spacing: Spacing,
    /// The fields whose values the format gives, and those whose types it gives.
    shown: Vec<&'a Field>,
    typed: Vec<&'a Field>,
    has_dictionary: bool,
    /// The anchors of the optional group being compiled, if there is one.
    anchors: Option<Vec<Anchor>>,
    hazard: Option<String>,
}

/// `make_hook` is given the name and arguments of each `custom<...>`. After an op that `ends_block` comes no value.
pub fn compile<'a, H>(
    fields: &'a Fields,
    format: &str,
    ends_block: bool,
    make_hook: &MakeHook<'_, H>,
) -> Checked<Compiled<'a, H>> {
    let pieces = grammar::parse(format)?;
    let mut compiler = Compiler {
        fields,
        make_hook,
        spacing: Spacing::START,
        shown: Vec::new(),
        typed: Vec::new(),
        has_dictionary: false,
        anchors: None,
        hazard: None,
    };
    let steps = compiler.sequence(&pieces, false)?;
    let Compiler { mut shown, typed, has_dictionary, mut hazard, .. } = compiler;
    let is_missing = |field: &&Field| !matches!(field.sort, Sort::Result | Sort::Property) && !field.is_among(&shown);
    if let Some(field) = fields.all.iter().find(is_missing) {
        return Err(format!("the format does not show `${}`", field.name));
    }
    if !has_dictionary {
        return Err("the format needs `attr-dict`, for the attributes that it does not name".into());
    }
    ambiguity::check(fields, &pieces, ends_block, Strictness::Usual)?;
    let worst = ambiguity::check(fields, &pieces, ends_block, Strictness::Worst);
    let last_words = worst.map_err(|problem| _ = hazard.get_or_insert(problem)).unwrap_or_default();
    if !shown.iter().filter(|field| field.sort == Sort::Region).is_sorted_by_key(|field| field.index) {
        hazard = Some("the format must show the regions in their order".into());
    }
    let mut inferred = fields.inference_order(typed);
    inferred.retain(|(field, _)| !(field.sort == Sort::Result && fields.infers_results));
    for &(field, source) in &inferred {
        if field.sort == Sort::Result && field.arity != Arity::One || source.is_none() && !field.ties.is_empty() {
            return Err(Compiled::<H>::missing_type(field));
        }
    }
    shown.retain(|field| field.sort == Sort::Property);
    Ok(Compiled { steps, inferred, shown_properties: shown, last_words, hazard })
}

impl<'a, H> Compiler<'a, '_, H> {
    fn field(&self, name: &str) -> Checked<&'a Field> {
        self.fields.find(name).ok_or_else(|| format!("the op has no field `{name}`"))
    }

    /// Records that the format gives the value, or the type, of `field`.
    fn cover(&mut self, field: &'a Field, as_type: bool, is_anchor: bool) -> Checked<()> {
        let name = &field.name;
        if as_type && !field.has_type() {
            return Err(format!("`${name}` is not an operand or result"));
        } else if !as_type && field.sort == Sort::Result {
            return Err(format!("`${name}` is a result, so only its type can be shown"));
        }
        let covered = if as_type { &mut self.typed } else { &mut self.shown };
        if field.is_among(covered) {
            return Err(format!("the format shows {}`${name}` twice", if as_type { "the type of " } else { "" }));
        }
        covered.push(field);
        match &mut self.anchors {
            None if is_anchor => return Err(format!("`${name}^` is an anchor, but is in no optional group")),
            Some(_) if !field.may_be_absent() => {
                return Err(format!("`${name}` is always there, so it cannot be in an optional group"));
            }
            Some(anchors) if is_anchor => anchors.push(field.as_anchor()),
            _ => {}
        }
        Ok(())
    }

    fn sequence(&mut self, pieces: &[Piece], are_anchors: bool) -> Checked<Vec<Step<H>>> {
        let mut steps = Vec::new();
        pieces
            .iter()
            .try_for_each(|piece| self.piece(&piece.kind, piece.is_anchor || are_anchors, false, &mut steps))?;
        Ok(steps)
    }

    fn spaced(&mut self, steps: &mut Vec<Step<H>>, step: Step<H>) {
        steps.extend(self.spacing.field().then_some(Step::Space));
        steps.push(step);
    }

    fn piece(&mut self, kind: &Kind, is_anchor: bool, qualified: bool, steps: &mut Vec<Step<H>>) -> Checked<()> {
        match kind {
            Kind::Literal(text) if text.ends_with(['\n', 'n']) && kind.is_whitespace() => steps.push(Step::Newline),
            Kind::Literal(text) if kind.is_whitespace() => {
                self.spacing.explicit(!text.is_empty());
                steps.extend((!text.is_empty()).then_some(Step::Space));
            }
            Kind::Literal(text) => {
                steps.extend(self.spacing.literal(text).then_some(Step::Space));
                steps.push(Step::Literal(text.as_str().into()));
            }
            Kind::Variable(name) => self.variable(self.field(name)?, is_anchor, qualified, steps)?,
            Kind::Optional { present, absent } => {
                steps.push(Step::Optional(Held::Owned(Box::new(self.optional(present, absent, false)?))));
            }
            Kind::Directive { name, target, arguments } => match (name.as_str(), &arguments[..]) {
                ("attr-dict" | "attr-dict-with-keyword", _) => {
                    if std::mem::replace(&mut self.has_dictionary, true) || self.anchors.is_some() {
                        return Err("`attr-dict` comes once, and in no optional group".into());
                    }
                    self.spacing.dictionary();
                    steps.push(Step::Dictionary { keyword: name != "attr-dict" });
                }
                ("operands", _) => {
                    self.all(Sort::Operand, false, is_anchor)?;
                    self.spaced(steps, Step::Names(Group::Operands));
                }
                ("regions" | "successors", _) => {
                    let sort = if name == "regions" { Sort::Region } else { Sort::Successor };
                    for (at, field) in self.fields.of(sort).enumerate() {
                        if at > 0 {
                            self.piece(&Kind::Literal(",".into()), false, false, steps)?;
                        }
                        self.variable(field, is_anchor, false, steps)?;
                    }
                }
                ("qualified", [inner]) => {
                    let inner = only(name, inner)?;
                    self.piece(&inner.kind, is_anchor || inner.is_anchor, true, steps)?;
                }
                ("type", [inner]) => {
                    let group = self.types(only(name, inner)?, is_anchor)?;
                    self.spaced(steps, Step::Types { group, qualified });
                }
                ("functional-type", [inputs, results]) => {
                    let inputs = self.types(only(name, inputs)?, is_anchor)?;
                    let results = self.types(only(name, results)?, is_anchor)?;
                    self.spaced(steps, Step::FunctionalType(inputs, results));
                }
                ("oilist", clauses) if clauses.len() > MAX_CLAUSES => {
                    return Err(format!("an `oilist` has at most {MAX_CLAUSES} clauses"));
                }
                ("oilist", clauses) => {
                    let clauses = clauses.iter().map(|clause| self.optional(clause, &[], true));
                    steps.push(Step::Clauses(clauses.collect::<Checked<_>>()?));
                }
                ("custom", arguments) => {
                    let arguments = arguments.iter().map(|argument| self.hook_argument(argument, is_anchor));
                    let arguments: Vec<_> = arguments.collect::<Checked<_>>()?;
                    let hook = (self.make_hook)(target.as_deref().unwrap_or_default(), &arguments)?;
                    self.spaced(steps, Step::Custom(hook));
                }
                _ => return Err(format!("`{name}` cannot be used here, or with these arguments")),
            },
        }
        Ok(())
    }

    fn hook_argument(&mut self, argument: &[Piece], is_anchor: bool) -> Checked<HookArgument<'a>> {
        let mut piece = only("custom", argument)?;
        let mut unwrap = |directive: &str| match &piece.kind {
            Kind::Directive { name, arguments, .. } if name == directive && arguments.len() == 1 => {
                piece = only(name, &arguments[0])?;
                Ok(true)
            }
            _ => Checked::Ok(false),
        };
        let (is_reference, is_type) = (unwrap("ref")?, unwrap("type")?);
        let Kind::Variable(name) = &piece.kind else {
            return Err("`custom` takes fields, their types, and `ref` of either".into());
        };
        let field = self.field(name)?;
        if !is_reference {
            self.cover(field, is_type, is_anchor || piece.is_anchor)?;
        }
        Ok(HookArgument { field, is_type, is_reference })
    }

    fn variable(
        &mut self,
        field: &'a Field,
        is_anchor: bool,
        qualified: bool,
        steps: &mut Vec<Step<H>>,
    ) -> Checked<()> {
        let (name, index) = (&field.name, field.index);
        self.cover(field, false, is_anchor)?;
        let step = match (field.sort, field.arity) {
            (Sort::Property, _) if field.is_flag && self.anchors.is_some() => {
                steps.push(Step::SetFlag(index));
                return Ok(());
            }
            (Sort::Property, Arity::Optional) if !field.has_default && self.anchors.is_none() => {
                return Err(format!(
                    "`${name}` may be absent, so it needs an optional group, as in (`keyword` ${name}^)?"
                ));
            }
            (Sort::Property, _) => Step::Property { index, qualified },
            (Sort::Region, _) => Step::Region(index),
            (Sort::Successor, _) => Step::Successor(index),
            (_, Arity::Groups(_)) => return Err(format!("`${name}` is a list of lists, which needs `custom<...>`")),
            _ => Step::Names(Group::Operand(index)),
        };
        self.spaced(steps, step);
        Ok(())
    }

    fn all(&mut self, sort: Sort, as_type: bool, is_anchor: bool) -> Checked<()> {
        if self.fields.list_count(sort) > 1 && !(as_type && sort == Sort::Operand) {
            return Err("one list of all operands or results cannot tell several lists apart; name each field".into());
        }
        self.fields.of(sort).try_for_each(|field| self.cover(field, as_type, is_anchor))
    }

    fn types(&mut self, piece: &Piece, is_anchor: bool) -> Checked<Group> {
        let is_anchor = is_anchor || piece.is_anchor;
        match &piece.kind {
            Kind::Variable(name) => {
                let field = self.field(name)?;
                self.cover(field, true, is_anchor).map(|()| field.group())
            }
            Kind::Directive { name, .. } if name == "operands" => {
                self.all(Sort::Operand, true, is_anchor).map(|()| Group::Operands)
            }
            Kind::Directive { name, .. } if name == "results" => {
                self.all(Sort::Result, true, is_anchor).map(|()| Group::Results)
            }
            _ => Err("a type is that of a field, of `operands` or of `results`".into()),
        }
    }

    /// A clause of an `oilist` is an optional group in which each field is an anchor.
    fn optional(&mut self, present: &[Piece], absent: &[Piece], is_clause: bool) -> Checked<OptionalSteps<H>> {
        if is_clause && !matches!(present.first(), Some(Piece { kind: Kind::Literal(_), .. })) {
            return Err("each clause of `oilist` starts with a keyword".into());
        }
        let (outer, start) = (self.anchors.replace(Vec::new()), self.progress());
        let present = self.sequence(present, is_clause)?;
        let anchors = std::mem::replace(&mut self.anchors, outer).unwrap_or_default();
        let Some(&anchor) = anchors.first() else {
            return Err("an optional group needs a field marked with `^`, which decides whether it is printed".into());
        };
        let middle = self.progress();
        let absent = self.sequence(absent, false)?;
        // Whether a field is printed must depend on that field alone.
        let hidden = self.covered_since(start).find(|field| field.as_anchor() != anchor);
        if let Some(field) = hidden.or_else(|| self.covered_since(middle).next()) {
            self.hazard = Some(format!("`${}` is in an optional group that another field decides on", field.name));
        }
        Ok(OptionalSteps { anchors: anchors.into(), present: present.into(), absent: absent.into() })
    }

    fn progress(&self) -> (usize, usize) {
        (self.shown.len(), self.typed.len())
    }

    fn covered_since(&self, (shown, typed): (usize, usize)) -> impl Iterator<Item = &'a Field> {
        self.shown[shown..].iter().chain(&self.typed[typed..]).copied()
    }
}
