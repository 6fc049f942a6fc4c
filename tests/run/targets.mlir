// RUN: stratir compile %s --target=aarch64-apple-darwin --cpu=apple-m1 -o %t
// RUN: stratir compile %s --target=x86_64-pc-windows-msvc --cpu=x86-64-v3 -o %t
// RUN: not stratir compile %s --target=riscv64-linux-gnu -o %t 2>&1 | FileCheck %s --check-prefix=TRIPLE
// RUN: not stratir compile %s --target=aarch64-linux-gnu --cpu=neoverse-n -o %t 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not stratir run %s --cpu=pentium9 2>&1 | FileCheck %s --check-prefix=HOST

// TRIPLE: no back end for `riscv64-linux-gnu`
// CPU:    `neoverse-n` is not a known processor{{.*}}`neoverse-n1`
// HOST:   `pentium9` is not a known processor
func.func @main() {
  return
}
