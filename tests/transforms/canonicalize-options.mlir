// RUN: stratir opt %s --canonicalize=disable-patterns=call_directly | FileCheck %s --check-prefix=NO-CALL
// RUN: stratir opt %s --canonicalize=enable-patterns=scf | FileCheck %s --check-prefix=NO-CALL
// RUN: stratir opt %s --canonicalize=enable-patterns=call::call_directly | FileCheck %s --check-prefix=ONLY-CALL
// RUN: stratir opt %s --canonicalize='enable-patterns=func,scf disable-patterns=scf' | FileCheck %s --check-prefix=ONLY-CALL
// RUN: stratir opt %s --canonicalize=disable-patterns=call_direcly 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: warning: no canonicalization pattern is named `call_direcly`{{.*}}`call_directly`

// NO-CALL-NOT: scf.execute_region
// NO-CALL:     call_indirect
// ONLY-CALL:      scf.execute_region
// ONLY-CALL-NEXT:   func.call @f()
func.func @f() {
  %f = func.constant @f : () -> ()
  scf.execute_region {
    func.call_indirect %f() : () -> ()
    scf.yield
  }
  return
}
