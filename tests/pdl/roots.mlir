// RUN: stratir opt %s --split-input-file --allow-unregistered-dialect --apply-pdl=keep-patterns=false | FileCheck %s

// The second op is found among the users of the first one's operand. Where the cosine is used before the sine, the
// new op would come too late, so that match is passed over.
// CHECK-LABEL: func.func @siblings
// CHECK-NEXT:    %[[BOTH:.*]]:2 = "demo.sincos"(%arg0)
// CHECK-NEXT:    "demo.cos"(%arg1)
// CHECK-NEXT:    "demo.use"
// CHECK-NEXT:    "demo.sin"(%arg1)
// CHECK-NEXT:    return %[[BOTH]]#0, %[[BOTH]]#1
func.func @siblings(%a: f32, %b: f32) -> (f32, f32) {
  %0 = "demo.sin"(%a) : (f32) -> f32
  %1 = "demo.cos"(%b) : (f32) -> f32
  "demo.use"(%1) : (f32) -> ()
  %2 = "demo.sin"(%b) : (f32) -> f32
  %3 = "demo.cos"(%a) : (f32) -> f32
  return %0, %3 : f32, f32
}

pdl.pattern : benefit(1) {
  %x = operand
  %type = type
  %sin = operation "demo.sin"(%x : !pdl.value) -> (%type : !pdl.type)
  %cos = operation "demo.cos"(%x : !pdl.value) -> (%type : !pdl.type)
  rewrite {
    %both = operation "demo.sincos"(%x : !pdl.value) -> (%type, %type : !pdl.type, !pdl.type)
    %s = result 0 of %both
    %c = result 1 of %both
    replace %sin with (%s : !pdl.value)
    replace %cos with (%c : !pdl.value)
  }
}

// -----

// Two handles match one op, or two ops in either order. Only the matches that fit are rewritten.
// CHECK-LABEL: func.func @symmetric
// CHECK-NEXT:    %[[ONLY:.*]] = "demo.hash"(%arg0)
// CHECK-NEXT:    "demo.use"(%[[ONLY]])
// CHECK-NEXT:    return %[[ONLY]], %[[ONLY]]
func.func @symmetric(%a: i32) -> (i32, i32) {
  %0 = "demo.hash"(%a) : (i32) -> i32
  "demo.use"(%0) : (i32) -> ()
  %1 = "demo.hash"(%a) : (i32) -> i32
  %2 = "demo.hash"(%a) : (i32) -> i32
  return %1, %2 : i32, i32
}

pdl.pattern : benefit(1) {
  %x = operand
  %type = type
  %kept = operation "demo.hash"(%x : !pdl.value) -> (%type : !pdl.type)
  %repeated = operation "demo.hash"(%x : !pdl.value) -> (%type : !pdl.type)
  rewrite %repeated { replace %repeated with %kept }
}

// -----

// The root is two ops above the last one, and a range leads to its user.
// CHECK-LABEL: func.func @downstream
// CHECK-NEXT:    %[[KEPT:.*]]:2 = "demo.open"
// CHECK-NEXT:    %[[HELD:.*]] = "demo.pack"(%[[KEPT]]#1, %[[KEPT]]#0)
// CHECK-NEXT:    "demo.close"(%[[HELD]])
// CHECK-NEXT:    return
func.func @downstream() {
  %0:2 = "demo.open"() : () -> (i8, i8)
  %1:2 = "demo.open"() : () -> (i8, i8)
  %2 = "demo.pack"(%0#0, %0#1) : (i8, i8) -> i16
  %3 = "demo.pack"(%1#1, %1#0) : (i8, i8) -> i16
  "demo.close"(%2) : (i16) -> ()
  "demo.close"(%3) : (i16) -> ()
  return
}

pdl.pattern : benefit(1) {
  %types = types
  %type = type
  %open = operation "demo.open" -> (%types : !pdl.range<type>)
  %parts = results of %open
  %pack = operation "demo.pack"(%parts : !pdl.range<value>) -> (%type : !pdl.type)
  %packed = result 0 of %pack
  %close = operation "demo.close"(%packed : !pdl.value)
  rewrite %open {
    erase %open
    erase %pack
    erase %close
  }
}
