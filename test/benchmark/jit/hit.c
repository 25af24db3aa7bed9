/* Prints the milliseconds to load libnek_jit, and then to get a module.
   usage: hit LIBRARY FORM [OPTION...] */

#include "nek_jit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

static double milliseconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

int main(int argc, const char **argv) {
  if (argc < 3)
    return 2;
  const double start = milliseconds();
  void *library = dlopen(argv[1], RTLD_LAZY);
  if (!library)
    return 1;
  const double loaded = milliseconds();
  int (*compile)(const char *, const char *, const char *const *, nek_jit **);
  *(void **)&compile = dlsym(library, "nek_jit_compile");
  nek_jit *jit;
  if (compile(argv[2], NULL, argv + 3, &jit) != NEK_SUCCESS)
    return 1;
  printf("%f %f\n", loaded - start, milliseconds() - loaded);
  return 0;
}
