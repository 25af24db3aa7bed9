// A simulated GPU with its primary context: memory, modules and streams.

#ifndef NEKC_SIMULATOR_DEVICE_H
#define NEKC_SIMULATOR_DEVICE_H

#include "Failure.h"
#include "Launch.h"

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <thread>

namespace nekc::simulator {

using Work = std::function<void()>;
using Graph = std::vector<Work>;

/// Numbered as CUstreamCaptureMode is.
enum class CaptureMode : uint8_t { Global, ThreadLocal, Relaxed };

struct Stream {
  /// Whether it is ordered with the null stream.
  bool isBlocking = true;
  /// Work is put off for as long as the driver's rules allow.
  std::vector<Work> pending;
  /// What has been captured so far, during a capture.
  std::optional<Graph> capture;
  bool isCaptureInvalid = false;
  CaptureMode captureMode = CaptureMode::Global;
  std::thread::id capturer;
};

struct Function {
  /// All but the sizes and the parameters.
  Launch launch;
  /// Until the caller opts in to more.
  unsigned mostSharedBytes = 48 * 1024;
};

struct Module {
  std::shared_ptr<const Library> library;
  std::map<std::string, Function> functions;
};

class Device {
public:
  explicit Device(int architecture) : architecture(architecture) {}

  int mostSharedBytes() const;

  /// Fails unless the handle is null, or a stream of this device.
  Stream &findStream(const void *handle);

  void enqueue(Stream &stream, Work work);
  void synchronize(Stream &stream);
  void synchronize();
  /// Does all work that is pending, which a capture does not mind.
  void drain();

  /// For a call that cannot be made while `stream`, or if that is null any
  /// stream, is being captured.
  void refuseDuringCapture(const Stream *stream = nullptr);

  /// For a call that the driver counts as unsafe, by a thread in this mode.
  void refuseUnsafeCall(CaptureMode mode);

  /// Whether work on the stream would depend on the capture of another.
  bool joinsCapture(const Stream &stream) const;

  /// When the last user of the context has released it.
  void reset();

  const int architecture;
  int users = 0;
  /// After a fault in a kernel, every call in the context fails with it.
  std::optional<Result> fault;
  Heap heap;
  std::list<Module> modules;
  std::list<Stream> streams;

private:
  void drain(Stream &stream);
  /// Does the work that must come before any more on `stream`.
  void drainPredecessors(const Stream &stream);

  Stream nullStream;
};

} // namespace nekc::simulator

#endif // NEKC_SIMULATOR_DEVICE_H
