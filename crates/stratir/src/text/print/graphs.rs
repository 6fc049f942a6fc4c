//! The control-flow and def-use graphs, in Graphviz's language.

use std::fmt::Write;

use hashbrown::HashMap;

use super::aliases::FileTables;
use super::{OpPrinter, PrintOptions};
use crate::traits::flag;
use crate::{Block, Ir, Op, Value, with_stack};

/// What a graph of ops shows.
#[derive(Clone, Copy)]
pub(crate) struct GraphStyle {
    /// A longer line of a label is cut, since it would leave no room for the rest of the picture.
    pub(crate) most_columns: usize,
    pub(crate) has_attributes: bool,
    pub(crate) has_result_types: bool,
    pub(crate) has_data_flow: bool,
    /// Whether a dashed arrow leads from each op to those that may run next in its region.
    pub(crate) has_control_flow: bool,
}

impl Default for GraphStyle {
    fn default() -> Self {
        Self {
            most_columns: 160,
            has_attributes: true,
            has_result_types: true,
            has_data_flow: true,
            has_control_flow: false,
        }
    }
}

impl Op {
    /// A Graphviz `digraph` of the blocks inside the op, with their text. An arrow leads to each successor, and a
    /// dashed one into each region.
    ///
    /// ```
    /// let mut ir = stratir::Ir::new(stratir::Context::new());
    /// let module = ir.parse("%0 = unrealized_conversion_cast to i32")?;
    /// assert!(module.control_flow_graph(&ir, Default::default()).starts_with("digraph {"));
    /// # Ok::<(), stratir::Diagnostic>(())
    /// ```
    #[track_caller]
    pub fn control_flow_graph(self, ir: &Ir, options: PrintOptions) -> String {
        draw(ir, self, options, GraphStyle::default(), |drawing| drawing.blocks_in(self, None))
    }

    /// A Graphviz `digraph` of the ops and block arguments inside the op, with an arrow from each value to its uses.
    #[doc(alias = "ViewOpGraph")]
    #[track_caller]
    pub fn def_use_graph(self, ir: &Ir, options: PrintOptions) -> String {
        self.styled_def_use_graph(ir, options, GraphStyle::default())
    }

    #[track_caller]
    pub(crate) fn styled_def_use_graph(self, ir: &Ir, options: PrintOptions, style: GraphStyle) -> String {
        draw(ir, self, options, style, |drawing| drawing.ops_in(self))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Op(Op),
    Block(Block),
    Argument(Value),
}

struct Drawing<'a> {
    printer: OpPrinter<'a>,
    style: GraphStyle,
    numbers: HashMap<Node, usize>,
    nodes: String,
    /// Kept for the end, since an edge inside a cluster would pull both of its ends in.
    edges: String,
}

#[track_caller]
fn draw(ir: &Ir, op: Op, options: PrintOptions, style: GraphStyle, fill: impl FnOnce(&mut Drawing<'_>)) -> String {
    let options = PrintOptions { skip_regions: true, value_users: false, ..options.settled_for(ir, op) };
    let tables = FileTables::default().in_style(options.style);
    let mut printer = OpPrinter::new(ir, &tables, options, None);
    printer.name_around(op);
    let mut drawing = Drawing { printer, style, numbers: HashMap::new(), nodes: String::new(), edges: String::new() };
    fill(&mut drawing);
    let Drawing { nodes, edges, .. } = drawing;
    format!("digraph {{\nfontname=monospace; labeljust=l;\nnode [shape=box, fontname=monospace];\n{nodes}{edges}}}\n")
}

/// Lines as a string in which nothing has a meaning to Graphviz. Each is a piece of its own, as pieces have a limit.
fn quoted(text: &str, most_columns: usize) -> String {
    let escaped = |line: &str| {
        let mut piece = String::from('"');
        for letter in line.chars().take(most_columns) {
            match letter {
                '"' | '\\' => piece.extend(['\\', letter]),
                '&' => piece.push_str("&amp;"),
                _ if letter.is_control() => _ = write!(piece, "\\\\{:02X}", u32::from(letter)),
                _ => piece.push(letter),
            }
        }
        piece + if line.chars().nth(most_columns).is_some() { "...\\l\"" } else { "\\l\"" }
    };
    text.trim_end_matches('\n').split('\n').map(escaped).collect::<Vec<_>>().join("\n  + ")
}

impl<'a> Drawing<'a> {
    fn number(&mut self, node: Node) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(node).or_insert(next)
    }

    fn label(&mut self, print: impl FnOnce(&mut OpPrinter<'a>)) -> String {
        print(&mut self.printer);
        quoted(&std::mem::take(&mut self.printer.printer.text), self.style.most_columns)
    }

    fn node(&mut self, node: Node, style: &str, print: impl FnOnce(&mut OpPrinter<'a>)) {
        let (number, label) = (self.number(node), self.label(print));
        _ = writeln!(self.nodes, "n{number} [label={label}{style}];");
    }

    fn edge(&mut self, from: Node, to: Node, style: &str) {
        let (from, to) = (self.number(from), self.number(to));
        _ = writeln!(self.edges, "n{from} -> n{to}{style};");
    }

    fn cluster(&mut self, node: Node, print: impl FnOnce(&mut OpPrinter<'a>), fill: impl FnOnce(&mut Self)) {
        let (number, label) = (self.number(node), self.label(print));
        _ = writeln!(self.nodes, "subgraph cluster_{number} {{\nlabel={label};");
        fill(self);
        self.nodes.push_str("}\n");
    }

    /// Runs `visit` on each block of `holder`, while the printer knows the names in there.
    fn each_block(&mut self, holder: Op, mut visit: impl FnMut(&mut Self, Block)) {
        let (ir, has_own_names) = (self.printer.ir, self.printer.enter_names_of(holder));
        with_stack(|| holder.regions(ir).flat_map(|region| region.blocks(ir)).for_each(|block| visit(self, block)));
        if has_own_names {
            self.printer.names.pop();
        }
    }

    /// `around` is the block from which control enters `holder`.
    fn blocks_in(&mut self, holder: Op, around: Option<Block>) {
        let ir = self.printer.ir;
        let is_apart = |op: Op| op.has(ir, flag::ISOLATED) && op.regions(ir).any(|region| !region.is_empty(ir));
        let visit = |drawing: &mut Self, block: Block| {
            let shown = || block.ops(ir).filter(|&op| !is_apart(op));
            if !holder.has(ir, flag::SYMBOL_TABLE) || shown().next().is_some() {
                drawing.node(Node::Block(block), "", |printer| {
                    printer.block_header(block);
                    printer.indented(|printer| printer.ops(shown()));
                });
            }
            if let Some(around) = around.filter(|_| block.is_entry(ir)) {
                drawing.edge(Node::Block(around), Node::Block(block), " [style=dashed]");
            }
            for op in block.ops(ir) {
                for (index, successor) in op.successors(ir).enumerate() {
                    let style = if op.successors(ir).len() > 1 { format!(" [label={index}]") } else { String::new() };
                    drawing.edge(Node::Block(block), Node::Block(successor), &style);
                }
                if op.regions(ir).any(|region| !region.is_empty(ir)) {
                    drawing.blocks_in(op, Some(block).filter(|_| !is_apart(op)));
                }
            }
        };
        self.cluster(Node::Op(holder), |printer| printer.op(holder), |drawing| drawing.each_block(holder, visit));
    }

    fn ops_in(&mut self, holder: Op) {
        let ir = self.printer.ir;
        self.each_block(holder, |drawing, block| {
            drawing.cluster(
                Node::Block(block),
                |printer| printer.successor(block),
                |drawing| {
                    for argument in block.arguments(ir) {
                        drawing.node(Node::Argument(argument), ", style=rounded", |printer| {
                            printer.region_argument(argument)
                        });
                    }
                    block.ops(ir).for_each(|op| drawing.op(op));
                },
            );
        });
    }

    fn op(&mut self, op: Op) {
        let (ir, style) = (self.printer.ir, self.style);
        if op.region_count(ir) == 0 {
            self.node(Node::Op(op), "", |printer| describe(printer, op, style));
        } else {
            self.cluster(
                Node::Op(op),
                |_| {},
                |drawing| {
                    drawing.node(Node::Op(op), ", style=bold", |printer| describe(printer, op, style));
                    drawing.ops_in(op);
                },
            );
        }
        if style.has_data_flow {
            for operand in op.operands(ir) {
                self.edge(operand.defining_op(ir).map_or(Node::Argument(operand), Node::Op), Node::Op(op), "");
            }
        }
        if style.has_control_flow {
            for next in op.next(ir).into_iter().chain(op.successors(ir).filter_map(|block| block.first_op(ir))) {
                self.edge(Node::Op(op), Node::Op(next), " [style=dashed]");
            }
        }
    }
}

/// Writes an op's label. Its own syntax shows everything, so a style that leaves something out needs a plainer form.
fn describe(printer: &mut OpPrinter<'_>, op: Op, style: GraphStyle) {
    if style.has_attributes && style.has_result_types {
        return printer.op(op);
    }
    let ir = printer.ir;
    if !op.results(ir).is_empty() {
        printer.values(op.results(ir));
        printer.write(" = ");
    }
    printer.write(op.name(ir));
    printer.write("(");
    printer.values(op.operands(ir));
    printer.write(")");
    if style.has_attributes && !op.attributes(ir).entries(ir).is_empty() {
        printer.write(" ");
        printer.attribute(op.attributes(ir).into());
    }
    if style.has_result_types && !op.results(ir).is_empty() {
        printer.write(" : ");
        printer.types(op.results(ir).types());
    }
}
