// Frames whose size varies, with many live values, across longjmp and exceptions.
#include <alloca.h>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <initializer_list>

static std::jmp_buf back;

[[gnu::noinline]] static unsigned long fill(char *bytes, unsigned long size, unsigned long seed) {
  std::memset(bytes, static_cast<int>(seed), size);
  if (seed == 1001) std::longjmp(back, 1);
  if (seed == 1002) throw size;
  return seed * 31 + bytes[size / 2];
}

#define TEN(each, prefix) each(prefix##0) each(prefix##1) each(prefix##2) each(prefix##3) each(prefix##4) \
    each(prefix##5) each(prefix##6) each(prefix##7) each(prefix##8) each(prefix##9)
#define HUNDRED(each) TEN(each, 1) TEN(each, 2) TEN(each, 3) TEN(each, 4) TEN(each, 5) TEN(each, 6) TEN(each, 7) \
    TEN(each, 8) TEN(each, 9) TEN(each, 10)
#define DEFINE(n) unsigned long v##n = fill(small, sizeof small, n);
#define ADD(n) sum = sum * 3 + v##n;

// It has more spill slots than a first guess leaves room for.
[[gnu::noinline]] static double crowded(unsigned long size) {
  char small[24], large[70000];
  unsigned long sum = fill(large, sizeof large, 5);
  HUNDRED(DEFINE)
  for (unsigned long length = 1; length < size; length *= 7) {
    char varying[length];
    sum += fill(varying, length, length % 100) + fill(static_cast<char *>(alloca(40)), 40, 6);
  }
  try {
    fill(static_cast<char *>(alloca(size)), size, 1002);
  } catch (unsigned long thrown) {
    sum += thrown + large[69999];
  }
  HUNDRED(ADD)
  return sum % 1000003 + 0.5;
}

[[gnu::noinline]] static int jumps(int size) {
  char *kept = static_cast<char *>(alloca(size));
  volatile int trips = 0;
  fill(kept, size, 9);
  setjmp(back);
  if (trips = trips + 1; trips < 3000) fill(static_cast<char *>(alloca(50000)), 50000, 1001);
  return kept[0] + kept[size - 1] + trips;
}

int main() {
  for (unsigned long size : {3, 400, 5000, 900000}) std::printf("%f %d\n", crowded(size), jumps(size));
}
