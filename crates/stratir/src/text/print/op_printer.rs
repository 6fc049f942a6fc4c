//! Writing one op.

use std::io::{self, Write};
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use smallvec::SmallVec;

use super::aliases::FileTables;
use super::format::defeats_its_format;
use super::irdl::{self, Treatment};
use super::names::{Stem, UnitNames};
use super::printer::list_methods;
use super::survey::is_file_scoped;
use super::templates::Mention;
use super::{PrintOptions, Printer, RegionStyle};
use crate::builtin::NamedAttribute;
use crate::define::PropertyField;
use crate::define::expansion::Syntax;
use crate::ir::unit::{NONE, OpRecord};
use crate::traits::flag;
use crate::{Attribute, Block, Ir, Op, Value};

/// Text is handed to the output in pieces of about this size.
const BUFFER_BYTES: usize = 128 << 10;
/// What stands for a value from outside all that the printer has named.
const UNKNOWN_VALUE: &str = "<<UNKNOWN SSA VALUE>>";

/// Writes ops. It dereferences to a [`Printer`].
#[doc(alias = "OpAsmPrinter")]
pub struct OpPrinter<'a> {
    pub(super) printer: Printer<'a>,
    pub(super) ir: &'a Ir,
    pub(super) options: PrintOptions,
    /// The names of the units that the printer is inside, outermost first.
    pub(super) names: Vec<Arc<UnitNames>>,
    pub(super) indent: usize,
    pub(super) default_dialect: &'static str,
    /// Absent in a worker, which keeps its text, and in the dry run.
    pub(super) output: Option<&'a mut dyn Write>,
    /// Whether it writes one task for another printer.
    pub(super) is_worker: bool,
    pub(super) status: io::Result<()>,
    /// Present while a template is made: the names that were written, and where.
    pub(super) mentions: Option<Vec<(Range<usize>, Mention)>>,
}

impl<'a> OpPrinter<'a> {
    pub(super) fn new<'o: 'a>(
        ir: &'a Ir,
        tables: &'a FileTables,
        options: PrintOptions,
        output: Option<&'a mut (dyn Write + 'o)>,
    ) -> Self {
        let output = output.map(|output| output as &mut dyn Write);
        Self {
            printer: Printer::new(ir, tables),
            ir,
            options,
            names: Vec::new(),
            indent: 0,
            default_dialect: "builtin",
            output,
            is_worker: false,
            status: Ok(()),
            mentions: None,
        }
    }

    /// The IR that is being written.
    #[inline]
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    list_methods!();

    /// Hands the buffer, and then `more`, to the output.
    pub(super) fn flush(&mut self, more: &str) {
        if let (Some(output), Ok(())) = (&mut self.output, &self.status) {
            self.status =
                output.write_all(self.printer.text.as_bytes()).and_then(|()| output.write_all(more.as_bytes()));
        }
        self.printer.text.clear();
    }

    #[inline]
    pub(super) fn flush_if_full(&mut self) {
        if self.printer.text.len() > BUFFER_BYTES && self.output.is_some() {
            self.flush("");
        }
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.flush("");
        self.status
    }

    /// Starts a line at the op's indentation.
    pub fn newline(&mut self) {
        self.write("\n");
        self.write_indent();
    }

    /// Runs `print` with lines indented by one more level.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 2;
        print(self);
        self.indent -= 2;
    }

    #[inline]
    pub(super) fn write_indent(&mut self) {
        const SPACES: &str = "                                                                ";
        // In a deep nest, indentation would be most of the dry run's work.
        let width = if self.is_dry_run() { 0 } else { self.indent };
        (0..width / SPACES.len()).for_each(|_| self.write(SPACES));
        self.write(&SPACES[..width % SPACES.len()]);
    }

    #[inline]
    fn names_of(&self, unit: u32) -> Option<&Arc<UnitNames>> {
        self.names.iter().rfind(|names| names.unit == unit)
    }

    /// Writes a value's name without its `#1`, and returns that number.
    #[inline]
    fn stem(&mut self, value: Value) -> u32 {
        let Some(names) = self.names.iter().rfind(|names| names.unit == value.0.unit()) else {
            self.write(UNKNOWN_VALUE);
            return NONE;
        };
        let (name, printer) = (names.values[value.0.index() as usize], &mut self.printer);
        match name.stem {
            Stem::Number(number) => printer.numbered("%", number),
            Stem::Argument(number) => printer.numbered("%arg", number),
            Stem::Text(index) => {
                printer.write("%");
                printer.write(&names.texts[index as usize]);
            }
            Stem::Unknown => printer.write(UNKNOWN_VALUE),
        }
        name.member
    }

    /// Writes a value's name.
    #[doc(alias = "printOperand")]
    #[inline]
    pub fn value(&mut self, value: Value) {
        let (start, member) = (self.printer.text.len(), self.stem(value));
        if member != NONE {
            self.numbered("#", member);
        }
        self.mention(start, Mention::Value(value));
    }

    #[inline]
    fn mention(&mut self, start: usize, mention: Mention) {
        if let Some(mentions) = &mut self.mentions {
            mentions.push((start..self.printer.text.len(), mention));
        }
    }

    /// Writes names with `, ` between them.
    #[inline]
    pub fn values(&mut self, values: impl IntoIterator<Item = Value>) {
        self.separated(values, Self::value);
    }

    pub(super) fn block_number(&self, block: Block) -> u32 {
        self.names_of(block.0.unit()).map_or(NONE, |names| names.blocks[block.0.index() as usize])
    }

    /// Writes a block's name.
    #[inline]
    pub fn successor(&mut self, block: Block) {
        let start = self.printer.text.len();
        match self.block_number(block) {
            NONE => self.write("^INVALIDBLOCK"),
            number => self.numbered("^bb", number),
        }
        self.mention(start, Mention::Block(block));
    }

    /// Writes `^block`, or `^block(%a, %b : i32, f32)`.
    pub fn successor_with_operands(&mut self, block: Block, operands: crate::Values<'_>) {
        self.successor(block);
        if !operands.is_empty() {
            self.list("(", " : ", operands.clone(), Self::value);
            self.list("", ")", operands.types(), |printer, ty| printer.ty(ty));
        }
    }

    /// Writes a block argument as `%name: type`, with its location if those are shown.
    pub fn region_argument(&mut self, argument: Value) {
        self.argument_with(argument, |printer| printer.printer.ty(argument.ty(printer.ir)));
    }

    pub(crate) fn argument_with(&mut self, argument: Value, print_type: impl FnOnce(&mut Self)) {
        self.value(argument);
        self.write(": ");
        print_type(self);
        if self.options.debug_info {
            let location = argument.location(self.ir);
            if self.is_dry_run() {
                self.use_alias(location);
            } else {
                self.write(" ");
                self.spelled_location(location);
            }
        }
    }

    /// Writes ` {...}` with the op's attributes, if any are left after those named in `elided`, the properties that
    /// have their default, and the segment sizes.
    pub fn attribute_dictionary(&mut self, op: impl Into<Op>, elided: &[&str]) {
        self.dictionary_of(op.into(), " {", elided, |_| true);
    }

    /// As [`Self::attribute_dictionary`], with ` attributes` before it.
    pub fn attribute_dictionary_with_keyword(&mut self, op: impl Into<Op>, elided: &[&str]) {
        self.dictionary_of(op.into(), " attributes {", elided, |_| true);
    }

    /// As [`Self::attribute_dictionary`], but a property is written even if it has its default.
    pub fn attribute_dictionary_with_defaults(&mut self, op: impl Into<Op>, elided: &[&str]) {
        self.selected_attributes(op.into(), " {", elided, |_, _| true);
    }

    #[inline]
    pub(super) fn dictionary_of(
        &mut self,
        op: Op,
        opening: &str,
        elided: &[&str],
        is_shown: impl Fn(&PropertyField) -> bool,
    ) {
        self.selected_attributes(op, opening, elided, |field, is_default| !is_default && is_shown(field));
    }

    #[inline]
    fn selected_attributes(
        &mut self,
        op: Op,
        opening: &str,
        elided: &[&str],
        is_shown: impl Fn(&PropertyField, bool) -> bool,
    ) {
        let (ir, info, mut entries) = (self.ir, op.info(self.ir), SmallVec::<[NamedAttribute; 8]>::new());
        for ((field, property), &word) in info.definition.properties.iter().zip(info.properties(ir)).zip(op.words(ir)) {
            if let Some(value) = Attribute::from_word(word)
                && is_shown(field, Some(value) == property.default)
                && !elided.contains(&&*field.name)
            {
                entries.push(NamedAttribute::new(property.name, value));
            }
        }
        if let discardable @ [_, ..] = op.discardable_attributes(ir) {
            entries.extend(discardable.iter().copied().filter(|entry| !elided.contains(&entry.name().as_str(ir))));
            NamedAttribute::sort_by_name(ir, &mut entries);
        }
        if !entries.is_empty() {
            self.printer.list(opening, "}", entries, Printer::named_attribute);
        }
    }

    /// Writes the op that printing starts from, with the names that it has in its function or module.
    pub(super) fn top_op(&mut self, op: Op) {
        self.name_around(op);
        self.op(op);
    }

    pub(super) fn name_around(&mut self, op: Op) {
        let (ir, options) = (self.ir, self.options);
        let is_self_contained = op.has(ir, flag::ISOLATED) && op.operands(ir).is_empty() && op.results(ir).is_empty();
        let mut around = op.ancestors(ir).filter(|_| !is_self_contained);
        let scope =
            around.clone().find(|outer| outer.has(ir, flag::ISOLATED)).or_else(|| around.by_ref().last()).unwrap_or(op);
        self.names.push(Arc::new(match scope.0.unit() == op.0.unit() {
            true => UnitNames::of_op(ir, scope, options),
            false => UnitNames::of_body(ir, scope, options, Default::default()),
        }));
    }

    /// Adds the names inside `op` if it has a body of its own, and returns whether it did.
    #[inline]
    pub(super) fn enter_names_of(&mut self, op: Op) -> bool {
        let names = self.names.last().filter(|_| self.ir.op_record(op).1.body != NONE && op.can_read_regions(self.ir));
        let start = names.and_then(|names| names.bodies.get(&op)).cloned();
        start.map(|start| self.names.push(Arc::new(UnitNames::of_body(self.ir, op, self.options, start)))).is_some()
    }

    /// Whether all ops with this one's fingerprint have the same text, apart from the names of values and blocks.
    #[inline]
    pub(super) fn can_share_text(&self, op: &OpRecord) -> bool {
        op.region_count == 0 && (self.options.generic || op.kind.info(self.ir).has_plain_syntax) && self.ir.is_caching()
    }

    pub(super) fn op(&mut self, op: Op) {
        let record = self.ir.op_record(op).1;
        self.write_indent();
        self.result_names(op);
        if self.can_share_text(record) {
            self.op_by_template(op);
        } else {
            self.spelled_op(op);
        }
        if self.options.debug_info {
            self.write(" ");
            self.location(record.location);
        }
        if self.options.value_users {
            self.users_of_results(op);
        }
    }

    /// Writes an op of one of the current op's regions within the line, without its results' names and its location.
    #[doc(alias = "printCustomOrGenericOp")]
    pub fn inner_op(&mut self, op: Op) {
        // The dry run gives the location an alias, as MLIR's does, though it is not shown.
        if self.is_dry_run() { self.survey_op(op) } else { self.spelled_op(op) }
    }

    /// Writes an op by its syntax, from its name to its location.
    pub(super) fn spelled_op(&mut self, op: Op) {
        let (ir, record) = (self.ir, self.ir.op_record(op).1);
        let has_own_names = self.enter_names_of(op);
        let definition = &record.kind.info(ir).definition;
        let treatment = if self.options.style.is_for_irdl { irdl::treatment(op, ir) } else { Treatment::AsUsual };
        match &definition.syntax {
            _ if self.options.generic || treatment != Treatment::AsUsual => self.generic(op, treatment),
            Syntax::Generic => self.generic(op, treatment),
            Syntax::Format { .. } if definition.is_loaded() && defeats_its_format(op, ir) => {
                self.generic(op, treatment)
            }
            Syntax::Format { steps, .. } => {
                self.op_name(&definition.name);
                self.steps(op, steps);
            }
            Syntax::Custom(hooks) => {
                self.op_name(&definition.name);
                (hooks.print)(op, self);
            }
        }
        if has_own_names {
            self.names.pop();
        }
    }

    #[inline]
    fn op_name(&mut self, name: &str) {
        let short = name.strip_prefix(self.default_dialect).and_then(|rest| rest.strip_prefix('.'));
        self.write(short.filter(|short| !short.contains('.')).unwrap_or(name));
    }

    #[inline]
    fn result_names(&mut self, op: Op) {
        let mut results = op.results(self.ir);
        while let Some(first) = results.next() {
            if self.stem(first) != NONE {
                let member = |value: &Value| {
                    self.names_of(value.0.unit()).map_or(NONE, |names| names.values[value.0.index() as usize].member)
                };
                let others = results.clone().take_while(|value| !matches!(member(value), 0 | NONE)).count();
                self.write(":");
                self.unsigned(others as u64 + 1);
                results = results.slice(others..usize::MAX);
            }
            self.write(if results.is_empty() { " = " } else { ", " });
        }
    }

    fn generic(&mut self, op: Op, treatment: Treatment) {
        let ir = self.ir;
        if self.is_dry_run() {
            return self.generic_dry_run(op);
        }
        match treatment {
            Treatment::Unchecked => self.string(format!("{}.{}", irdl::UNCHECKED, op.name(ir)).as_bytes()),
            Treatment::AsUsual | Treatment::Checked => self.string(op.name(ir).as_bytes()),
        }
        self.list("(", ")", op.operands(ir), Self::value);
        if op.successors(ir).len() > 0 {
            self.list("[", "]", op.successors(ir), Self::successor);
        }
        let mut properties: SmallVec<[_; 8]> = op.properties(ir).collect();
        let has_one_dictionary = op.has(ir, flag::IN_DICTIONARY) || treatment != Treatment::AsUsual;
        if has_one_dictionary {
            properties.extend_from_slice(op.discardable_attributes(ir));
        }
        if has_one_dictionary || op.words(ir).len() > op.info(ir).definition.properties.len() {
            NamedAttribute::sort_by_name(ir, &mut properties);
        }
        let mut dictionary = SmallVec::new();
        if has_one_dictionary {
            dictionary = properties;
        } else if let Some(opaque) = op.opaque_properties(ir) {
            self.printer.avoids_late_aliases = true;
            self.printer.list(" <", ">", [opaque], Printer::attribute);
            self.printer.avoids_late_aliases = false;
        } else if !properties.is_empty() {
            self.printer.list(" <{", "}>", properties, Printer::named_attribute);
        }
        if op.region_count(ir) > 0 {
            self.list(" (", ")", op.regions(ir), |printer, region| printer.region(region, RegionStyle::GENERIC));
        }
        if !dictionary.is_empty() {
            self.printer.list(" {", "}", dictionary, Printer::named_attribute);
        } else if let Some(attributes) = ir.op_record(op).1.attributes {
            self.write(" ");
            self.attribute(attributes.into());
        }
        self.write(" : ");
        self.functional_type(op.operands(ir).types(), op.results(ir).types());
    }

    /// MLIR gives out aliases for a generic op in this order, which is not that of its text.
    fn generic_dry_run(&mut self, op: Op) {
        let ir = self.ir;
        op.regions(ir).for_each(|region| self.region(region, RegionStyle::GENERIC));
        self.types(op.operands(ir).types().chain(op.results(ir).types()));
        let mut entries: Vec<_> = op.discardable_attributes(ir).iter().copied().chain(op.properties(ir)).collect();
        NamedAttribute::sort_by_name(ir, &mut entries);
        entries.into_iter().for_each(|entry| self.attribute(entry.value()));
        // The properties of an unregistered op earn no aliases, so what is in them is spelled out.
        if op.opaque_properties(ir).is_some_and(|opaque| is_file_scoped(ir, opaque)) {
            self.surveyor().current.needs_order = true;
        }
    }
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = Printer<'a>;

    #[inline]
    fn deref(&self) -> &Printer<'a> {
        &self.printer
    }
}

impl<'a> DerefMut for OpPrinter<'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Printer<'a> {
        &mut self.printer
    }
}

impl std::fmt::Debug for OpPrinter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpPrinter").finish_non_exhaustive()
    }
}
