// What the C API's entry points share: the context, and their guards.

#ifndef NEK_RUNTIME_API_API_H
#define NEK_RUNTIME_API_API_H

#include "nek.h"

#include "apply/PreparedOperator.h"
#include "base/Descriptor.h"
#include "base/Error.h"
#include "device/Device.h"
#include "state/State.h"

#include <deque>
#include <new>
#include <unordered_map>

struct nek_context {
  nek_context(const nek_module &module, const char *deviceName)
      : module(module), device(nek::Device::open(module, deviceName)),
        state(module, *device) {
    for (const nek_operator &op :
         nek::view(module.operators, module.n_operators))
      operators.emplace_back(state, caches, op);
  }

  nek::PreparedOperator &operatorNamed(const char *name) {
    return operators[nek::findOperator(module, name)];
  }

  const nek_module &module;
  std::unique_ptr<nek::Device> device;
  nek::State state;
  nek::Caches caches;
  /// They cannot move.
  std::deque<nek::PreparedOperator> operators;
  /// What nek_malloc gave, by address.
  std::unordered_map<const void *, nek::Buffer> allocations;
};

namespace nek {

/// Keeps the message for nek_last_error, and returns the status.
int report(const char *call, nek_status status, const char *message);

template <typename Body>
int guard(const char *call, Body body) {
  try {
    body();
    return NEK_SUCCESS;
  } catch (const Error &error) {
    return report(call, error.status, error.what());
  } catch (const std::bad_alloc &) {
    return report(call, NEK_ERROR_MEMORY, "out of memory");
  } catch (const std::exception &error) {
    return report(call, NEK_ERROR_INTERNAL, error.what());
  }
}

template <typename Body>
int guard(const char *call, const nek_context *context, Body body) {
  return guard(call, [&] {
    requirePointer(context, "context");
    body();
  });
}

/// For a call that may allocate, copy or wait, which would ruin a capture.
template <typename Body>
int guardUncaptured(const char *call, const nek_context *context, Body body) {
  return guard(call, context, [&] {
    if (context->device->isCapturing())
      fail(NEK_ERROR_CAPTURE, "the stream is being captured, and a graph can "
                              "hold only applications and nek_csr_values");
    body();
  });
}

template <typename Body>
int guardSetter(const char *call, nek_context *context, Body body) {
  return guardUncaptured(call, context, [&] {
    body();
    for (PreparedOperator &op : context->operators)
      op.updateIfCaptured();
  });
}

} // namespace nek

#endif // NEK_RUNTIME_API_API_H
