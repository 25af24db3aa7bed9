// A libnek context whose failures are exceptions.

#ifndef NEKC_HARNESS_SESSION_H
#define NEKC_HARNESS_SESSION_H

#include "harness/Mesh.h"

#include "nek.h"

#include <map>
#include <memory>
#include <span>

namespace nekc::harness {

/// Where a module is applied.
struct Domain {
  /// By block.
  std::vector<Mesh> meshes;
  /// By space, for those that have a map.
  std::map<int64_t, Numbering> maps;
  /// By space: the DoFs of the function 1, where they are not all ones.
  std::map<int64_t, std::vector<double>> unities = {};
};

/// Throws `std::runtime_error`, with libnek's message.
class Session {
public:
  /// `device` is as `nek_create` takes it.
  Session(const nek_module &module, const char *device, const Domain &domain);

  void setParam(int64_t param, std::span<const double> values);
  void setField(int64_t function, std::span<const double> values);

  /// In values, with all components and any padding.
  int64_t functionSize(int64_t function);

  struct Sizes {
    int64_t input = 0;
    int64_t output = 0;
  };
  Sizes sizes(const nek_operator &op);

  /// Values in the device's memory and the module's precision, for as long as
  /// the session lasts.
  struct Vector {
    void *data = nullptr;
    int64_t size = 0;
  };
  Vector allocate(int64_t size);
  void write(Vector to, std::span<const double> values);
  std::vector<double> read(Vector from);
  void copy(Vector to, Vector from);

  void apply(const nek_operator &op, Vector x, Vector y);
  void applyAdd(const nek_operator &op, Vector x, Vector y);

private:
  const nek_module &module;
  std::unique_ptr<nek_context, decltype(&nek_destroy)> context;
};

} // namespace nekc::harness

#endif // NEKC_HARNESS_SESSION_H
