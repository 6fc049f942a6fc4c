use stratir::prelude::*;

#[op("bad.misspelt", format = "$lsh attr-dict")]
struct MisspeltOp {
    lhs: Operand<I32>,
}

#[op("bad.unclosed", format = "$lhs `, attr-dict")]
struct UnclosedOp {
    lhs: Operand<I32>,
}

#[op("bad.incomplete", format = "$lhs attr-dict")]
struct IncompleteOp {
    lhs: Operand<I32>,
    rhs: Operand<I32>,
}

#[op("bad.ambiguous", format = "$list `,` $last attr-dict `:` type($list)")]
struct AmbiguousOp {
    list: Vec<Operand>,
    last: Operand<I32>,
}

#[op("bad.dictionary", format = "attr-dict $body")]
struct DictionaryOp {
    body: Region,
}

#[ty("bad.pair", format = "`<` $first `,` $third `>`")]
struct PairType {
    first: Type,
    second: Type,
}

fn main() {}
