// The host code of an image, loaded into this process.

#ifndef NEKC_SIMULATOR_LIBRARY_H
#define NEKC_SIMULATOR_LIBRARY_H

#include "Protocol.h"

#include <span>

namespace nekc::simulator {

class Library {
public:
  /// Takes the newest code that is no newer than the architecture, as a driver
  /// does from a fatbin with PTX.
  Library(const void *image, int architecture, const Hooks &hooks);
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;
  ~Library();

  /// Null if there is none of this name.
  const Kernel *findKernel(const char *name) const;

  std::span<const Table> tables;

private:
  template <typename Type>
  Type *find(const char *symbol) const;

  int file = -1;
  void *handle = nullptr;
};

} // namespace nekc::simulator

#endif // NEKC_SIMULATOR_LIBRARY_H
