// What a compiled Pebble program needs at run time.
#include <stdio.h>

void pebble$print(int value) { printf("%d\n", value); }
