// RUN: not stratir opt --irdl-file=%s %s 2>&1 | FileCheck %s
// RUN: not stratir run --irdl-file=%S/absent.irdl %s 2>&1 | FileCheck %s --check-prefix=ABSENT

// ABSENT: absent.irdl
irdl.dialect @d {
  // CHECK:      refused_file.mlir:[[@LINE+2]]:3: error: in `d.o`: the op has no field `missing`
  // CHECK-NEXT: irdl.operation @o
  irdl.operation @o attributes {stratir.format = "$missing attr-dict"}
}
