use stratir::prelude::*;

#[ty("bad.twice", format = "`<` $a (`,` $b^)? (`,` $c^)? `>`")]
struct TwiceType {
    a: u32,
    b: Option<u32>,
    c: Option<u32>,
}

#[ty("bad.types", format = "`<` ($a^)? $b `>`")]
struct TypesType {
    a: Option<Type>,
    b: Type,
}

#[ty("bad.keyword", format = "`<` (`index` $a^)? $b `>`")]
struct KeywordType {
    a: Option<u32>,
    b: Type,
}

#[attribute("bad.list", format = "`<` $a (`,` $b^)? `>`")]
struct ListAttr {
    a: Vec<u32>,
    b: Option<u32>,
}

#[attribute("bad.shared", format = "`<` ($a^ `x` $b)? `>`")]
struct SharedAttr {
    a: Option<u32>,
    b: Option<u32>,
}

fn main() {}
