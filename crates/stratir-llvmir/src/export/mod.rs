//! The `llvm` dialect to LLVM's text.
//!
//! Threads write one symbol each, as a [`Fragment`]: text with holes where a number belongs that depends on the rest
//! of the module. One thread then fills the holes in source order, so the numbers never depend on scheduling.

/// Appends each part to a [`Writer`]'s text.
macro_rules! emit {
    ($writer:expr, $($part:expr),+ $(,)?) => {{
        $(let part = $part; $crate::export::writer::Emit::emit(part, $writer);)+
    }};
}

mod attributes;
mod body;
mod bulk;
mod calls;
mod compact;
mod constants;
mod debug_info;
mod evaluate;
mod instructions;
mod kernels;
mod layout;
mod locations;
mod loops;
mod metadata;
mod module;
mod plain_metadata;
mod symbols;
mod types;
mod writer;

use std::collections::VecDeque;
use std::io::Write;

use hashbrown::HashMap;
use stratir::builtin::ModuleOp;
use stratir::prelude::*;

use self::metadata::Metadata;
use self::writer::{Fragment, Hole, Shared, Writer, push_number};

/// How many symbols are held as text at once.
const BATCH: usize = 512;
/// How much text is gathered before it is written.
const BUFFER: usize = 1 << 18;

/// Writes a module as LLVM 22's text. Functions are written in parallel, unless threading is off.
///
/// It is an error if the module is not valid, if it holds an op of another dialect than `llvm` or something that LLVM
/// cannot express, or if `output` fails. A large module may by then be partly written.
///
/// ```
/// use stratir::prelude::*;
///
/// let mut context = Context::new();
/// stratir_dialects::register_all(&mut context);
/// let mut ir = Ir::new(context);
/// let module = ir.parse("func.func @same(%x: i32) -> i32 { return %x : i32 }")?;
/// stratir_dialects::convert::lower_to_llvm(&mut ir, module)?;
/// let mut text = Vec::new();
/// stratir_llvmir::export(&ir, module, &mut text)?;
/// assert!(String::from_utf8_lossy(&text).contains("define i32 @same(i32 %0) {"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "translateModuleToLLVMIR")]
pub fn export(ir: &Ir, module: ModuleOp, mut output: impl Write) -> Result<()> {
    write_module(ir, module, &mut output)
}

fn write_module(ir: &Ir, module: ModuleOp, output: &mut dyn Write) -> Result<()> {
    module.ensure_valid(ir)?;
    let shared = Shared::new(ir, module);
    let mut assembler = Assembler {
        ir,
        module,
        output,
        text: String::new(),
        writer: Writer::new(ir, &shared),
        metadata: Metadata::new(ir),
        seen_types: HashMap::new(),
        groups: HashMap::new(),
        declared: HashMap::new(),
        declarations: Vec::new(),
        plain_nodes: HashMap::new(),
        undefined_nodes: VecDeque::new(),
    };
    assembler.text = assembler.writer.header(module)?.text;
    let ops: Vec<Op> = module.body(ir).ops(ir).collect();
    for batch in ops.chunks(BATCH) {
        let fragments = ir.parallel_map(batch.to_vec(), || Writer::new(ir, &shared), Writer::symbol);
        assembler.add(batch, fragments.into_iter().collect::<Result<_>>()?)?;
    }
    assembler.finish()
}

fn refusal(ir: &Ir, op: impl Into<Op>, reason: impl std::fmt::Display) -> Diagnostic {
    op.into().error(ir, format_args!("cannot be written as LLVM IR: {reason}"))
}

/// Joins fragments into a module.
struct Assembler<'a> {
    ir: &'a Ir,
    module: ModuleOp,
    output: &'a mut dyn Write,
    text: String,
    writer: Writer<'a>,
    metadata: Metadata<'a>,
    /// Whether each type that was met has been searched to its end.
    seen_types: HashMap<Type, bool>,
    groups: HashMap<String, u32>,
    /// The index in `declarations` of each intrinsic.
    declared: HashMap<String, usize>,
    /// One is empty if the calls disagree on its type. LLVM's parser then declares an overload for each.
    declarations: Vec<String>,
    /// The number of each node of a [`Hole::Plain`].
    plain_nodes: HashMap<Attribute, u32>,
    /// Those that are still to be written, each with the op that first named it.
    undefined_nodes: VecDeque<(Attribute, Op)>,
}

impl Assembler<'_> {
    fn add(&mut self, ops: &[Op], fragments: Vec<Fragment>) -> Result<()> {
        // LLVM's parser asks for the size of a struct where it is used, so definitions come first.
        for (&op, fragment) in ops.iter().zip(&fragments) {
            fragment.types.iter().for_each(|&ty| self.writer.define_structs(ty, &mut self.seen_types));
            self.text += &self.writer.finish(op)?.text;
        }
        for (&op, fragment) in ops.iter().zip(fragments) {
            self.fill(op, fragment)?;
            if self.metadata.text.len() > 32 * BUFFER {
                self.text += &std::mem::take(&mut self.metadata.text);
            }
            if self.text.len() > BUFFER {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn fill(&mut self, op: Op, fragment: Fragment) -> Result<()> {
        let (text, metadata, mut copied) = (&mut self.text, &mut self.metadata, 0);
        for (at, hole) in fragment.holes {
            text.push_str(&fragment.text[copied..at]);
            copied = at;
            let mut refer = |prefix: &str, number: Option<u32>| {
                if let Some(number) = number {
                    text.push_str(prefix);
                    push_number(text, number);
                }
            };
            match hole {
                Hole::Group(attributes) => {
                    let next = self.groups.len() as u32;
                    refer(" #", Some(*self.groups.entry(attributes).or_insert(next)));
                }
                Hole::Node(attribute) => refer("!", Some(metadata.node(attribute))),
                Hole::Plain(node) => {
                    let number = self.plain_nodes.entry(node).or_insert_with(|| {
                        self.undefined_nodes.push_back((node, op));
                        metadata.reserve()
                    });
                    refer("!", Some(*number));
                }
                Hole::Bulk(bulk) => bulk.write(self.ir, text, &mut |text| {
                    if text.len() > BUFFER { flush(self.ir, self.module, self.output, text) } else { Ok(()) }
                })?,
                Hole::Global(expression) => refer(", !dbg !", Some(metadata.global_expression(expression))),
                Hole::Subprogram { subprogram, has_body } => refer(" !dbg !", metadata.enter(subprogram, has_body)),
                Hole::Loop(annotation) => refer(", !llvm.loop !", Some(metadata.loop_id(annotation))),
                Hole::Location(location) => refer(", !dbg !", metadata.location(location)),
                Hole::CallLocation(location) => refer(", !dbg !", metadata.location_or_line_zero(location)),
                Hole::Record { subject, expression, location } => {
                    match metadata.record(subject, expression, location) {
                        Some(rest) => text.push_str(&rest),
                        None => text.truncate(text.rfind('\n').map_or(0, |end| end + 1)),
                    }
                }
            }
        }
        text.push_str(&fragment.text[copied..]);
        metadata.leave();
        for (name, declaration) in fragment.declarations {
            let index = *self.declared.entry(name).or_insert(self.declarations.len());
            match self.declarations.get_mut(index) {
                Some(earlier) if *earlier != declaration => earlier.clear(),
                Some(_) => {}
                None => self.declarations.push(declaration),
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        let lists = self.writer.function_lists(self.module)?;
        self.text += &lists.text;
        while let Some((node, user)) = self.undefined_nodes.pop_front() {
            self.writer.define_node(node);
            let definition = self.writer.finish(user)?;
            self.add(&[user], vec![definition])?;
        }
        let mut groups: Vec<_> = self.groups.drain().collect();
        groups.sort_unstable_by_key(|group| group.1);
        let groups = groups.iter().map(|(attributes, number)| format!("attributes #{number} = {{{attributes} }}\n"));
        let named = self.metadata.finish() + &module::named_metadata(self.ir, self.module, &mut self.metadata);
        for part in [&self.declarations.concat(), &groups.collect(), &named, &self.metadata.text] {
            if !part.is_empty() {
                self.text.extend(["\n", part]);
            }
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        flush(self.ir, self.module, self.output, &mut self.text)
    }
}

fn flush(ir: &Ir, module: ModuleOp, output: &mut dyn Write, text: &mut String) -> Result<()> {
    let written = output.write_all(text.as_bytes());
    text.clear();
    written.map_err(|error| refusal(ir, module, error))
}
