// A libnek context whose failures are exceptions.

#ifndef NEKC_HARNESS_SESSION_H
#define NEKC_HARNESS_SESSION_H

#include "oracle/Mesh.h"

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
  /// The spaces whose maps libnek builds.
  std::set<int64_t> continuous = {};
  /// Whether libnek first turns the elements, as `modified` needs.
  bool isTurned = false;
  Tags tags = {};
  /// By space, then block: an element's DoFs of the function 1. They are ones
  /// where this has none.
  std::map<int64_t, std::vector<std::vector<double>>> unities = {};
};

/// The same elements, in the order that `nek_order_elements` gives.
Mesh inFastOrder(const Mesh &mesh, int dim);

/// Throws `std::runtime_error`, with libnek's message.
class Session {
public:
  /// `device` is as `nek_create` takes it.
  Session(const nek_module &module, const char *device, const Domain &domain,
          int threads = 1);

  /// Builds the maps of the domain's continuous spaces.
  void buildMaps(const Domain &domain);
  /// [element][local dof], of so many entries.
  std::vector<int32_t> map(int64_t block, int64_t space, int64_t count);

  void setParam(int64_t param, std::span<const double> values);
  void setField(int64_t function, std::span<const double> values);

  /// The DoFs of one component, with any padding.
  int64_t spaceSize(int64_t space);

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

  /// Finds the pattern of a `matrix` operator's compressed rows.
  int64_t nonzeroCount(const nek_operator &op);
  void assemble(const nek_operator &op, Vector values);

private:
  const nek_module &module;
  std::unique_ptr<nek_context, decltype(&nek_destroy)> context;
};

} // namespace nekc::harness

#endif // NEKC_HARNESS_SESSION_H
