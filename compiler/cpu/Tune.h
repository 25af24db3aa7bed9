#pragma once
#include <cstdlib>
#define TUNE(name, value)                                                      \
  ([] {                                                                        \
    const char *t = getenv(name);                                              \
    return t ? int64_t(atoll(t)) : int64_t(value);                             \
  }())
