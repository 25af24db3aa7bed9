// A simulated GPU with its primary context: memory, modules and streams.

#include "Device.h"

#include <algorithm>
#include <utility>

namespace nekc::simulator {

int Device::mostSharedBytes() const {
  // From the CUDA programming guide, and not from the compiler under test.
  if (architecture < 80)
    return 64 * 1024;
  if (architecture == 80 || architecture == 87)
    return 163 * 1024;
  return (architecture >= 90 && architecture < 120 ? 227 : 99) * 1024;
}

Stream &Device::findStream(const void *handle) {
  // These stand for the null stream, as cudaStreamLegacy and
  // cudaStreamPerThread.
  if (reinterpret_cast<uintptr_t>(handle) <= 2)
    return nullStream;
  for (Stream &stream : streams)
    if (&stream == handle)
      return stream;
  throw Failure{Result::InvalidHandle, "the stream is not of this context"};
}

void Device::drain(Stream &stream) {
  try {
    for (Work &work : std::exchange(stream.pending, {}))
      work();
  } catch (const Failure &failure) {
    fault = failure.result;
    throw;
  }
}

void Device::drainPredecessors(const Stream &stream) {
  if (&stream != &nullStream) {
    if (stream.isBlocking)
      drain(nullStream);
    return;
  }
  for (Stream &other : streams) {
    if (!other.isBlocking)
      continue;
    other.isCaptureInvalid = other.capture.has_value();
    require(!other.capture, Result::CaptureImplicit,
            "the null stream is used during the capture of a blocking one");
    drain(other);
  }
}

void Device::enqueue(Stream &stream, Work work) {
  if (stream.capture) {
    require(!stream.isCaptureInvalid, Result::CaptureInvalidated);
    stream.capture->push_back(std::move(work));
    return;
  }
  drainPredecessors(stream);
  stream.pending.push_back(std::move(work));
}

void Device::synchronize(Stream &stream) {
  refuseDuringCapture(&stream);
  drainPredecessors(stream);
  drain(stream);
}

void Device::synchronize() {
  refuseDuringCapture();
  drain();
}

void Device::drain() {
  for (Stream &stream : streams)
    drain(stream);
  drain(nullStream);
}

void Device::refuseDuringCapture(const Stream *stream) {
  for (Stream &captured : streams) {
    if (captured.capture && (!stream || stream == &captured)) {
      captured.isCaptureInvalid = true;
      throw Failure{
          Result::CaptureUnsupported,
          "a capture allows no synchronisation or copy with the host"};
    }
  }
}

void Device::refuseUnsafeCall(CaptureMode mode) {
  using enum CaptureMode;
  for (Stream &stream : streams) {
    const bool forbids = stream.capturer == std::this_thread::get_id()
                             ? mode != Relaxed && stream.captureMode != Relaxed
                             : mode == Global && stream.captureMode == Global;
    if (stream.capture && forbids) {
      stream.isCaptureInvalid = true;
      throw Failure{Result::CaptureUnsupported,
                    "a capture forbids this thread to allocate, free or wait"};
    }
  }
}

bool Device::joinsCapture(const Stream &stream) const {
  return &stream == &nullStream &&
         std::ranges::any_of(streams, [](const Stream &other) {
           return other.isBlocking && other.capture;
         });
}

void Device::reset() {
  nullStream = {};
  streams.clear();
  modules.clear();
  heap.clear();
  fault.reset();
}

} // namespace nekc::simulator
