// What an object file must describe beyond plain code, with no header, so that it compiles for any platform.
extern "C" int printf(const char *, ...);
extern int imported;
extern thread_local int imported_per_thread;
__thread int per_thread = 3;
__thread long zeros_per_thread[9];
int *const addresses[] = {&imported, &imported + 1};

struct Guard {
  int number;
  Guard(int number) : number(number) { printf("%d %f\n", number, 0.5); }
  ~Guard() { printf("%d\n", number); }
};
Guard global(1);

inline int shared(int count) {
  static int calls;
  char varying[count];
  printf("%p\n", varying);
  if (count > 100) throw count;
  return ++calls;
}

int catches(int count) {
  Guard guard(2);
  try {
    return shared(count) + per_thread + imported_per_thread + zeros_per_thread[count] + *addresses[count];
  } catch (int thrown) {
    return thrown;
  }
}
