//! Merging blocks that do the same and go on to the same places. Where they use different values, the merged block
//! takes an argument.
//!
//! Blocks are taken by their distance from the region's end, so the successors of each are final by then. Whole tails
//! merge in one sweep, and each branch is rewritten once.

use hashbrown::HashMap;

use crate::analysis::DominatorTree;
use crate::builtin::{DictionaryAttr, IndexType};
use crate::interfaces::{AnyBranch, AnyCall, AnyUniformOpInterface, Callee};
use crate::ir::Descendants;
use crate::ir::unit::NONE;
use crate::traits::flag;
use crate::{Block, Ir, Op, OpKind, Region, Rewriter, SymbolTable, Type, Value};

/// Each edge into a merged block passes them all, so a tail that gained one in each block would grow quadratically.
const MOST_NEW_ARGUMENTS: usize = 8;

/// Merges the blocks inside `root`, outside its functions.
pub(super) fn merge_identical_blocks(rewriter: &mut Rewriter<'_>, root: Op) {
    let ir: &Ir = rewriter;
    let holders = Descendants::in_unit(ir, root).filter(|&op| ir.op_record(op).1.body == NONE);
    let regions = std::iter::once(root).chain(holders).flat_map(|op| op.regions(ir));
    for region in regions.filter(|region| region.blocks(ir).nth(2).is_some()).collect::<Vec<_>>() {
        // A merged block would be a new place for threads to meet.
        let first = region.entry(rewriter).and_then(|entry| entry.first_op(rewriter));
        if first.is_some_and(|op| !op.is_device_code(rewriter)) {
            merge_in(rewriter, region);
        }
    }
}

/// Where the edges to a block go from now on, and what more they pass.
struct Redirection {
    target: Block,
    values: Vec<Value>,
}

fn merge_in(rewriter: &mut Rewriter<'_>, region: Region) {
    let tree = DominatorTree::new(rewriter, region);
    if !tree.reaches_all() {
        return;
    }
    let mut redirections = HashMap::<Block, Redirection>::new();
    for level in levels(rewriter, region, &tree) {
        for &block in &level {
            redirect(rewriter, block, &redirections);
        }
        let candidates: Vec<_> = level.into_iter().filter(|&block| has_plain_edges(rewriter, &tree, block)).collect();
        for alike in groups(rewriter, &candidates, Operands::MayDiffer) {
            if !merge(rewriter, &alike, &mut redirections) {
                let blocks: Vec<_> = alike.iter().map(|member| member.block).collect();
                for equal in groups(rewriter, &blocks, Operands::MustAgree) {
                    merge(rewriter, &equal, &mut redirections);
                }
            }
        }
    }
    let is_emptied = |block: &Block| redirections.get(block).is_some_and(|redirection| redirection.target != *block);
    rewriter.erase_blocks(&tree.blocks().filter(is_emptied).collect::<Vec<_>>());
}

/// The blocks, by the longest way from each to an end of the region along edges that do not go back.
fn levels(ir: &Ir, region: Region, tree: &DominatorTree) -> Vec<Vec<Block>> {
    let mut heights = vec![0; tree.blocks().len()];
    for (position, block) in tree.blocks().enumerate().rev() {
        let later = block.successors(ir).filter_map(|next| tree.position(next)).filter(|&next| next > position);
        heights[position] = later.map(|next| heights[next] + 1).max().unwrap_or(0);
    }
    // The entry leads to every block, so it is the highest.
    let mut levels = vec![Vec::new(); heights[0] + 1];
    for block in region.blocks(ir) {
        if let Some(position) = tree.position(block) {
            levels[heights[position]].push(block);
        }
    }
    levels
}

/// Whether only branches in earlier blocks lead to the block, so that each is still to be redirected.
fn has_plain_edges(ir: &Ir, tree: &DominatorTree, block: Block) -> bool {
    let is_earlier = |op: Op| op.block(ir).and_then(|source| tree.position(source)) < tree.position(block);
    !block.is_entry(ir)
        && block.uses(ir).all(|edge| edge.op().interface::<AnyBranch>(ir).is_some() && is_earlier(edge.op()))
}

fn redirect(rewriter: &mut Rewriter<'_>, block: Block, redirections: &HashMap<Block, Redirection>) {
    let Some(branch) = block.last_op(rewriter).and_then(|last| last.interface::<AnyBranch>(rewriter)) else { return };
    if !branch.successors(rewriter).any(|next| redirections.contains_key(&next)) {
        return;
    }
    let mut lists = branch.successor_values(rewriter);
    for (index, list) in lists.iter_mut().enumerate() {
        if let Some(redirection) = redirections.get(&branch.successor(rewriter, index)) {
            list.extend(&redirection.values);
            rewriter.set_successor(branch, index, redirection.target);
        }
    }
    branch.set_successor_operands(rewriter, lists);
}

#[derive(Clone, Copy, PartialEq)]
enum Operands {
    MayDiffer,
    MustAgree,
}

/// A piece of what must be equal for two blocks to merge.
#[derive(PartialEq, Eq, Hash)]
enum Token {
    Op(OpKind, Option<DictionaryAttr>),
    Word(u32),
    Defines(Type),
    /// An operand that is the block's own, by the order of definition.
    Inside(usize),
    Outside(Value),
    AnyValue(Type),
    Successor(Block),
}

/// An operand that may become an argument.
struct Opening {
    op: Op,
    index: usize,
    value: Value,
}

struct Member {
    block: Block,
    openings: Vec<Opening>,
}

/// The sets of two or more blocks that could merge, in the order of `blocks`.
fn groups(ir: &Ir, blocks: &[Block], operands: Operands) -> Vec<Vec<Member>> {
    let (mut numbers, mut groups) = (HashMap::new(), Vec::<Vec<Member>>::new());
    for (tokens, member) in
        blocks.iter().filter(|_| blocks.len() > 1).filter_map(|&block| describe(ir, block, operands))
    {
        let number = *numbers.entry(tokens).or_insert(groups.len());
        groups.resize_with(numbers.len(), Vec::new);
        groups[number].push(member);
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Nothing for a block that must stay apart.
fn describe(ir: &Ir, block: Block, operands: Operands) -> Option<(Vec<Token>, Member)> {
    let (mut tokens, mut openings, mut own) = (Vec::new(), Vec::new(), HashMap::new());
    let define = |value: Value, own: &mut HashMap<Value, usize>| {
        own.insert(value, own.len());
        value.users(ir).all(|user| user.block(ir) == Some(block)).then(|| Token::Defines(value.ty(ir)))
    };
    for argument in block.arguments(ir) {
        tokens.push(define(argument, &mut own)?);
    }
    for op in block.ops(ir) {
        if op.region_count(ir) > 0 || op.has(ir, flag::PINS_BLOCK | flag::SYMBOL) || is_convergent(ir, op) {
            return None;
        }
        tokens.push(Token::Op(op.kind(ir), ir.op_record(op).1.attributes));
        tokens.extend(op.words(ir).iter().map(|&word| Token::Word(word)));
        tokens.extend(op.successors(ir).map(Token::Successor));
        for (index, value) in op.operands(ir).enumerate() {
            tokens.push(match own.get(&value) {
                Some(&number) => Token::Inside(number),
                None if operands == Operands::MayDiffer && takes_any(ir, op, value.ty(ir)) => {
                    openings.push(Opening { op, index, value });
                    Token::AnyValue(value.ty(ir))
                }
                None => Token::Outside(value),
            });
        }
        for result in op.results(ir) {
            tokens.push(define(result, &mut own)?);
        }
    }
    Some((tokens, Member { block, openings }))
}

/// Whether it matters which threads run the op together. A call says so itself, or through its callee.
fn is_convergent(ir: &Ir, op: Op) -> bool {
    let Some(call) = op.interface::<AnyCall>(ir) else { return op.has(ir, flag::CONVERGENT) };
    let callee = match call.called(ir) {
        Callee::Symbol(name) => SymbolTable::around(ir, op).and_then(|table| table.resolve(ir, name)),
        Callee::Value(_) => None,
    };
    let callee = callee.and_then(|callee| callee.interface::<AnyUniformOpInterface>(ir));
    op.has(ir, flag::CONVERGENT)
        || op.attribute(ir, "convergent").is_some()
        || callee.is_some_and(|callee| callee.holds_device_code(ir))
}

/// Whether the op is content with a block argument. An intrinsic may need a constant, a lifetime marker an allocation,
/// and a token its definition.
fn takes_any(ir: &Ir, op: Op, ty: Type) -> bool {
    let element = ty.element_or_self(ir);
    let is_data = element.is::<IndexType>(ir) || element.scalar_width(ir).is_some();
    op.has(ir, flag::UNREGISTERED)
        || op.as_access(ir).is_some()
        || is_data && (op.is_effect_free(ir) || op.interface::<AnyCall>(ir).is_some())
}

/// Lets the first block stand for all, and empties the others. Returns false, with nothing changed, if the values in
/// which they differ cannot be passed.
fn merge(rewriter: &mut Rewriter<'_>, members: &[Member], redirections: &mut HashMap<Block, Redirection>) -> bool {
    let (ir, first): (&Ir, _) = (rewriter, &members[0]);
    // For each new argument, what each block has in its place.
    let (mut columns, mut changes) = (Vec::<Vec<Value>>::new(), Vec::new());
    for (number, opening) in first.openings.iter().enumerate() {
        let column: Vec<_> = members.iter().map(|member| member.openings[number].value).collect();
        if column.iter().all(|&value| value == opening.value) {
            continue;
        }
        let known = columns.iter().position(|other| *other == column);
        changes.push((opening, known.unwrap_or(columns.len())));
        columns.extend(known.is_none().then_some(column));
        if columns.len() > MOST_NEW_ARGUMENTS {
            return false;
        }
    }
    let can_receive = |member: &Member, value: Value| {
        member.block.uses(ir).all(|edge| {
            let can_pass = edge.op().interface::<AnyBranch>(ir).is_some_and(|branch| branch.can_pass(ir, value.ty(ir)));
            can_pass && value.defining_op(ir) != Some(edge.op())
        })
    };
    if !columns.iter().all(|column| members.iter().zip(column).all(|(member, &value)| can_receive(member, value))) {
        return false;
    }

    let add =
        |column: &Vec<Value>| rewriter.add_argument(first.block, column[0].ty(rewriter), column[0].location(rewriter));
    let arguments: Vec<_> = columns.iter().map(add).collect();
    for (opening, column) in changes {
        rewriter.set_operand(opening.op, opening.index, arguments[column]);
    }
    for (number, member) in members.iter().enumerate() {
        let values = columns.iter().map(|column| column[number]).collect();
        redirections.insert(member.block, Redirection { target: first.block, values });
        // Its uses would keep the blocks before it from merging.
        if number > 0 {
            rewriter.erase_all(&member.block.ops(rewriter).collect::<Vec<_>>());
        }
    }
    true
}
