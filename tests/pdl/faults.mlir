// RUN: stratir opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect --apply-pdl

// Rewrites that would break the IR.

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{the pattern `p` cannot rewrite 'demo.root': it erases 'demo.root', which 'func.return' still uses}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    erase %root
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{by the wrong number of values: it needs 1, not 2}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    replace %root with (%x, %y : !pdl.value, !pdl.value)
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{by a value that it removes too}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %own = result 0 of %root
    replace %root with (%own : !pdl.value)
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{which it has already replaced or erased}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
    replace %root with (%y : !pdl.value)
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{by a value that is not defined before its user 'demo.early'}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %new = operation "demo.new"
    replace %inner with %new
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{operand #0 of the new 'demo.new' is not defined before the root}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %own = result 0 of %root
    %new = operation "demo.new"(%own : !pdl.value)
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{it names a result that 'demo.inner' does not have}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %none = results 3 of %inner -> !pdl.value
    replace %root with (%none : !pdl.value)
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{after it, 'arith.addi' op needs 2 operands, but has 1}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %new = operation "arith.addi"(%x : !pdl.value)
    replace %root with %new
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{the new 'arith.constant' op is given nothing from which the type of}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %new = operation "arith.constant"
    replace %root with %new
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{after it, 'arith.cmpi' op needs `predicate` to be}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %wide = attribute = -77
    %odd = apply_native_rewrite "neg"(%wide : !pdl.attribute) : !pdl.attribute
    %new = operation "arith.cmpi"(%x, %x : !pdl.value, !pdl.value) {"predicate" = %odd}
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{the new 'memref.alloc' op has the wrong sizes}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %sizes = attribute = array<i32: 1>
    %new = operation "memref.alloc" {"operandSegmentSizes" = %sizes} -> (%type : !pdl.type)
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{after it, 'func.return' op}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %i64 = type : i64
    %new = operation "demo.new" -> (%i64 : !pdl.type)
    replace %root with %new
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{after it, 'func.return' op must be the last op in its block}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %new = operation "func.return"(%x : !pdl.value)
  }
}

// -----

func.func @f(%a: i32) -> i32 {
  %0 = "demo.inner"(%a) : (i32) -> i32
  "demo.early"(%0) : (i32) -> ()
  // expected-error @+1 {{after it, 'func.call' op}}
  %1 = "demo.root"(%0) : (i32) -> i32
  return %1 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %type = type
  %inner = operation "demo.inner"(%x : !pdl.value) -> (%type : !pdl.type)
  %y = result 0 of %inner
  %root = operation "demo.root"(%y : !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %callee = attribute = @missing
    %new = operation "func.call" {"callee" = %callee} -> (%type : !pdl.type)
    replace %root with %new
  }
}

// -----

func.func @f() {
  // expected-error @+1 {{has an empty block, where a terminator is needed}}
  return
}

pdl.pattern @p : benefit(1) {
  %root = operation "func.return"
  rewrite %root {
    erase %root
  }
}

// -----

func.func @f(%c: i1, %a: i32) -> i32 {
  %0 = scf.if %c -> i32 {
    // expected-error @+1 {{after it, 'scf.if' op}}
    scf.yield %a : i32
  } else {
    scf.yield %a : i32
  }
  return %0 : i32
}

pdl.pattern @p : benefit(1) {
  %x = operand
  %root = operation "scf.yield"(%x : !pdl.value)
  rewrite %root {
    %new = operation "scf.yield"
    replace %root with %new
  }
}

// -----

// expected-error @+1 {{it replaces 'demo.root' by itself}}
"demo.root"() : () -> ()

pdl.pattern @p : benefit(1) {
  %root = operation "demo.root"
  rewrite %root {
    replace %root with %root
  }
}
