// RUN: pebble-opt %s --verify-diagnostics

func.func @order(%a: i1, %b: i1) {
  // expected-error @+1 {{cannot put `bool`s in order}}
  %less = pebble.compare %a less %b : i1
  return
}
