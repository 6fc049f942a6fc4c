// Calls each function of a table with many operands, and prints a checksum of its results.
#include <stdio.h>
#include <string.h>

enum { SIZE = 1024, ROUNDS = 400 };
typedef unsigned long long word;

// `fraction` is 0 for integers, and otherwise the bits below a float's exponent.
struct row {
  const char *name;
  void (*function)(void *result, void *a, void *b, void *c);
  int width, fraction;
};
extern const struct row table[];

static word state;

static word next(void) {
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

static void set_bits(unsigned char *bytes, int from, int to, word bits) {
  for (int at = from; at < to; at++, bits = bits >> 1 | bits << 63)
    bytes[at / 8] = (bytes[at / 8] & ~(1 << at % 8)) | (bits & 1) << at % 8;
}

// Runs of equal bits make the values at which operations change their behaviour.
static void pattern(unsigned char *bytes, int from, int to) {
  int middle = from + next() % (to - from + 1);
  word kinds[] = {0, -1, next(), 0};
  set_bits(bytes, from, middle, kinds[next() % 4]);
  set_bits(bytes, middle, to, kinds[next() % 4]);
}

static void lane(unsigned char *bytes, int at, int width, int fraction) {
  pattern(bytes, at, at + (fraction ? fraction : width));
  if (!fraction) return;
  word top = (1ull << (width - 1 - fraction)) - 1, near = top / 2 + next() % 70 - 4;
  word exponents[] = {0, top, next() % top, near % top, near % top, top / 2 + next() % 4 - 1}, exponent = exponents[next() % 6];
  set_bits(bytes, at + fraction, at + width, exponent | (next() & 1) << (width - 1 - fraction));
  // What a signalling NaN does is left open, and x87 spells out the leading bit.
  if (exponent == top) set_bits(bytes, at, at + fraction, 0), set_bits(bytes, at + fraction - 1 - (width == 80), at + fraction, next() & 1 ? -1 : 0);
  if (width == 80) set_bits(bytes, at + 63, at + 64, exponent != 0);
}

int main(void) {
  static _Alignas(SIZE) unsigned char buffers[4][SIZE];
  for (const struct row *row = table; row->name; row++) {
    word sum = 0;
    state = 88172645463325252;
    for (int round = 0; round < ROUNDS; round++) {
      memset(buffers[0], 0, SIZE);
      for (int operand = 1; operand < 4; operand++)
        for (int at = 0; at + row->width <= 512; at += row->width) lane(buffers[operand], at, row->width, row->fraction);
      if (round % 8 == 0) memcpy(buffers[2], buffers[1], SIZE);
      row->function(buffers[0], buffers[1], buffers[2], buffers[3]);
      for (word *result = (word *)buffers[0]; result < (word *)buffers[1]; result++) sum = (sum ^ sum >> 29 ^ *result) * 0x100000001b3;
    }
    printf("%s: %llx\n", row->name, sum);
  }
}
