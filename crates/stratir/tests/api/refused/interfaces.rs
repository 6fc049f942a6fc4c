use stratir::prelude::*;

#[interface(op)]
trait Cost {
    fn cost(self) -> u32;
}

#[op("bad.unlisted")]
struct UnlistedOp {}

impl Cost for UnlistedOp {
    fn cost(self) -> u32 {
        1
    }
}

#[op("bad.unimplemented", implements(Cost))]
struct UnimplementedOp {}

fn main() {}
