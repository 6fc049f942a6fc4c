// RUN: stratir opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect --apply-pdl

// expected-error @+1 {{the patterns do not converge: after 65}}
"demo.op"() : () -> ()

pdl.pattern @again : benefit(1) {
  %op = operation "demo.op"
  rewrite %op { %new = operation "demo.op"  replace %op with %new }
}

// -----

// expected-error @+1 {{after 100 rewrites, `leaves_its_root` still applies to 'demo.op'}}
"demo.op"() : () -> ()

pdl.pattern @leaves_its_root : benefit(1) {
  %op = operation "demo.op"
  rewrite %op { %new = operation "demo.more" }
}

// -----

// The size of the IR ends this one, long before the count of rewrites would.
%0 = "demo.value"() : () -> i32
// expected-error @+1 {{`doubles` still applies to 'demo.op'}}
"demo.op"(%0) : (i32) -> ()

pdl.pattern @doubles : benefit(1) {
  %all = operands
  %op = operation "demo.op"(%all : !pdl.range<value>)
  rewrite %op {
    %new = operation "demo.op"(%all, %all : !pdl.range<value>, !pdl.range<value>)
    replace %op with %new
  }
}

// -----

// A rewrite that does nothing is no loop.
"demo.op"() : () -> ()

pdl.pattern : benefit(1) {
  %op = operation "demo.op"
  rewrite %op { %unused = type : i32 }
}
