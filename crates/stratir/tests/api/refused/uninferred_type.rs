use stratir::prelude::*;

#[op("bad.untyped", format = "$input attr-dict `:` type($input)")]
struct UntypedOp {
    input: Operand,
    output: OpResult<AnyInteger>,
}

fn main() {}
