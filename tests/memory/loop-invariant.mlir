// RUN: stratir opt %s --loop-invariant-code-motion --cse | FileCheck %s

func.func private @use(!memory.ptr<i32, local>)

// Each trip starts from the initializer, and two declarations are two variables.
// CHECK-LABEL: func.func @stays_in_the_loop
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      memory.declare_variable
// CHECK-NEXT:      memory.declare_variable
func.func @stays_in_the_loop(%from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    %a = memory.declare_variable align 4 init(7 : i32) : !memory.ptr<i32, local>
    %b = memory.declare_variable align 4 init(7 : i32) : !memory.ptr<i32, local>
    func.call @use(%a) : (!memory.ptr<i32, local>) -> ()
    func.call @use(%b) : (!memory.ptr<i32, local>) -> ()
  }
  return
}
