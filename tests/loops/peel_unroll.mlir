// RUN: stratir opt --scf-for-loop-peeling --canonicalize %s | FileCheck %s --check-prefix=PEEL
// RUN: stratir opt --scf-for-loop-peeling=peel-front --canonicalize %s | FileCheck %s --check-prefix=FRONT
// RUN: stratir opt --affine-loop-unroll=unroll-factor=3 --canonicalize %s | FileCheck %s --check-prefix=THREE
// RUN: stratir opt --affine-loop-unroll=unroll-factor=-1 --canonicalize %s | FileCheck %s --check-prefix=FULL

func.func private @work(index)

// PEEL-LABEL: func.func @tiles
// PEEL: scf.for %{{.*}} = %c0 to %[[END:.*]] step %c4
// PEEL-NEXT: call @work(%c4)
// PEEL: scf.for %{{.*}} = %[[END]] to %arg0 step %c4
// PEEL: arith.minsi
// FULL-LABEL: func.func @tiles
// FULL: affine.min
func.func @tiles(%n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c4 {
    %size = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]
    func.call @work(%size) : (index) -> ()
  }
  return
}

// FRONT-LABEL: func.func @seven
// FRONT: call @work(%c0)
// FRONT: scf.for %{{.*}} = %c1 to %c7
// THREE-LABEL: func.func @seven
// THREE: scf.for %{{.*}} = %c0 to %c6 step %c3
// THREE-COUNT-3: call @work
// THREE-NEXT: }
// THREE-NEXT: call @work(%c6)
// FULL-LABEL: func.func @seven
// FULL-COUNT-7: call @work(%c
func.func @seven() {
  affine.for %i = 0 to 7 {
    func.call @work(%i) : (index) -> ()
  }
  return
}

// FULL-LABEL: func.func @too_long
// FULL: affine.for
func.func @too_long() {
  affine.for %i = 0 to 1000000000000 {
    func.call @work(%i) : (index) -> ()
  }
  return
}
