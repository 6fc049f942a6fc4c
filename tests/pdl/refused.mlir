// RUN: stratir opt %s --split-input-file --verify-diagnostics --apply-pdl

// Patterns that are valid IR, but cannot be run.

pdl.pattern : benefit(1) {
  %op = operation
  // expected-error @+1 {{names the unknown native constraint `has_one_user`; did you mean `has_one_use`?}}
  apply_native_constraint "has_one_user"(%op : !pdl.operation)
  rewrite %op { erase %op }
}

// -----

pdl.pattern : benefit(1) {
  %op = operation
  // expected-error @+1 {{names the unknown native rewrite `elsewhere`}}
  rewrite %op with "elsewhere"
}

// -----

pdl.pattern : benefit(1) {
  %op = operation
  // expected-error @+1 {{calls `neg`, which takes (!pdl.attribute), not (!pdl.operation)}}
  apply_native_constraint "neg"(%op : !pdl.operation)
  rewrite %op { erase %op }
}

// -----

pdl.pattern : benefit(1) {
  %a = attribute
  %op = operation {"a" = %a}
  // expected-error @+1 {{is negated, and so has no results that could be used}}
  %b = apply_native_constraint "neg"(%a : !pdl.attribute) : !pdl.attribute {isNegated = true}
  rewrite %op { %new = operation "arith.constant" {"value" = %b} }
}

// -----

pdl.pattern : benefit(1) {
  // expected-error @+1 {{unknown op `arith.addj`; did you mean `arith.add}}
  %op = operation "arith.addj"
  rewrite %op { erase %op }
}

// -----

pdl.pattern : benefit(1) {
  %op = operation "func.return"
  rewrite %op {
    // expected-error @+1 {{unknown op `demo.op`: its dialect is not registered}}
    %new = operation "demo.op"
  }
}

// -----

pdl.pattern : benefit(1) {
  // expected-warning @+1 {{the dialect `demo` is not registered, so its patterns cannot match}}
  %op = operation "demo.op"
  rewrite %op { %new = operation "demo.new" }
}

// -----

pdl.pattern : benefit(1) {
  %type = type
  %a = operation "arith.constant" -> (%type : !pdl.type)
  // expected-error @+1 {{cannot be matched, since no operands or users lead to it from the root}}
  %b = operation "arith.constant" -> (%type : !pdl.type)
  apply_native_constraint "is_unused"(%b : !pdl.operation)
  rewrite %a { erase %a }
}

// -----

pdl.pattern : benefit(1) {
  %free = attribute
  %op = operation
  rewrite %op {
    // expected-error @+1 {{uses a handle that is neither a constant nor a part of a matched op}}
    %new = operation "arith.constant" {"value" = %free}
  }
}

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %op = operation(%x : !pdl.value)
  rewrite %op {
    // expected-error @+1 {{needs the types of its results}}
    %new = operation "arith.extsi"(%x : !pdl.value)
  }
}

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %op = operation(%x : !pdl.value)
  rewrite %op {
    %word = attribute = "less"
    // expected-error @+1 {{gives 'arith.cmpi' "less" as `predicate`, which that cannot hold}}
    %new = operation "arith.cmpi"(%x, %x : !pdl.value, !pdl.value) {"predicate" = %word}
  }
}

// -----

// expected-error @+1 {{holds no 'pdl.pattern', so `apply-pdl` needs the option `file=FILE`}}
module {}
