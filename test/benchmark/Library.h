// Loads generated code at run time.
#ifndef NEKC_TEST_BENCHMARK_LIBRARY_H
#define NEKC_TEST_BENCHMARK_LIBRARY_H

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace peer {

/// An object that a shared library exports. Ends the program if there is none.
template <typename T>
const T *findSymbol(const std::string &library, const std::string &name) {
  void *handle = dlopen(library.c_str(), RTLD_NOW);
  void *symbol = handle ? dlsym(handle, name.c_str()) : nullptr;
  if (!symbol) {
    std::fprintf(stderr, "error: %s\n", dlerror());
    std::exit(1);
  }
  return static_cast<const T *>(symbol);
}

} // namespace peer

#endif // NEKC_TEST_BENCHMARK_LIBRARY_H
