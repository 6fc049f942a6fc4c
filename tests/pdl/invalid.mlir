// RUN: stratir opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

// expected-error @+1 {{expected `attribute`, `operation`, `type` or `value`}}
"demo.op"() : () -> !pdl.range<range<value>>

// -----

// expected-error @+1 {{needs a benefit from 0 to 32767}}
pdl.pattern : benefit(-1) {
  %op = operation
  rewrite %op with "f"
}

// -----

// expected-error @+1 {{must end with 'pdl.rewrite'}}
pdl.pattern : benefit(1) {
  "demo.end"() : () -> ()
}

// -----

// expected-error @+1 {{can hold only ops of `pdl`}}
pdl.pattern : benefit(1) {
  %op = operation
  rewrite %op {
    "demo.op"() : () -> ()
  }
}

// -----

// expected-error @+1 {{needs a 'pdl.operation' to match}}
pdl.pattern : benefit(1) {
  rewrite with "f"
}

// -----

// expected-error @+1 {{needs the ops and values that it rewrites to be connected}}
pdl.pattern : benefit(1) {
  %a = operation "demo.a"
  %b = operation "demo.b"
  rewrite %a with "f"(%b : !pdl.operation)
}

// -----

pdl.pattern : benefit(1) {
  // expected-error @+1 {{is declared in a pattern, but nothing uses it}}
  %unused = operation "demo.a"
  %result = result 0 of %unused
  %op = operation
  rewrite %op with "f"
}

// -----

pdl.pattern : benefit(1) {
  %type = type
  // expected-error @+1 {{can have a type or a value, but not both}}
  %attribute = attribute : %type = 1
  %op = operation {"a" = %attribute}
  rewrite %op with "f"
}

// -----

pdl.pattern : benefit(1) {
  %op = operation
  rewrite %op {
    // expected-error @+1 {{needs a value inside 'pdl.rewrite'}}
    %attribute = attribute
  }
}

// -----

pdl.pattern : benefit(1) {
  %op = operation
  rewrite %op {
    // expected-error @+1 {{needs the op's name inside 'pdl.rewrite'}}
    %new = operation
  }
}

// -----

pdl.pattern : benefit(1) {
  %op = operation
  rewrite %op {
    %unknown = type
    // expected-error @+1 {{needs the types of its results}}
    %new = operation "builtin.unrealized_conversion_cast" -> (%unknown : !pdl.type)
  }
}

// -----

pdl.pattern : benefit(1) {
  // expected-error @+1 {{needs a name for each attribute, but has 1 for 0}}
  %op = "pdl.operation"() <{attributeValueNames = ["a"], operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> !pdl.operation
  rewrite %op with "f"
}

// -----

pdl.pattern : benefit(1) {
  %op = operation
  // expected-error @+1 {{cannot give an op}}
  %other = apply_native_constraint "f"(%op : !pdl.operation) : !pdl.operation
  rewrite %op with "f"
}

// -----

pdl.pattern : benefit(1) {
  %op = operation
  // expected-error @+1 {{and so must give a range}}
  %all = "pdl.results"(%op) : (!pdl.operation) -> !pdl.value
  rewrite %op with "f"
}

// -----

pdl.pattern : benefit(1) {
  %op = operation
  // expected-error @+1 {{needs either a body or the name of a native function}}
  rewrite %op with "f" {
    erase %op
  }
}

// -----

pdl.pattern : benefit(1) {
  %x = operand
  %op = operation(%x : !pdl.value)
  rewrite %op {
    // expected-error @+1 {{can replace by an op or by values, but not by both}}
    replace %op with (%x : !pdl.value) %op
  }
}

// -----

pdl.pattern : benefit(1) {
  %type = type
  %x = operand : %type
  %op = operation(%x : !pdl.value)
  rewrite %op {
    // expected-error @+1 {{cannot put !pdl.type into !pdl.range<value>}}
    %mixed = range %x, %type : !pdl.value, !pdl.type
  }
}
