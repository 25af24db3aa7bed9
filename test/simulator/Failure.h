// How a call of the stand-in driver fails.

#ifndef NEKC_SIMULATOR_FAILURE_H
#define NEKC_SIMULATOR_FAILURE_H

#include <cstdint>
#include <string>

namespace nekc::simulator {

/// Numbered as CUresult is.
enum class Result : uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  InvalidHandle = 400,
  IllegalState = 401,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  MisalignedAddress = 716,
  LaunchFailed = 719,
  CaptureUnsupported = 900,
  CaptureInvalidated = 901,
  CaptureImplicit = 906,
};

/// Null for a number that is not listed.
inline const char *describe(Result result) {
  switch (result) {
  case Result::Success:
    return "no error";
  case Result::InvalidValue:
    return "invalid argument";
  case Result::OutOfMemory:
    return "out of memory";
  case Result::NotInitialized:
    return "the driver is not initialised";
  case Result::NoDevice:
    return "no CUDA-capable device is detected";
  case Result::InvalidDevice:
    return "invalid device ordinal";
  case Result::InvalidImage:
    return "the image is invalid";
  case Result::InvalidContext:
    return "invalid context";
  case Result::NoBinaryForGpu:
    return "the image has no code for the device";
  case Result::InvalidHandle:
    return "invalid handle";
  case Result::IllegalState:
    return "the call is not valid in this state";
  case Result::NotFound:
    return "no such symbol";
  case Result::NotReady:
    return "the work is not complete";
  case Result::IllegalAddress:
    return "illegal memory access";
  case Result::MisalignedAddress:
    return "misaligned address";
  case Result::LaunchFailed:
    return "the launch failed";
  case Result::CaptureUnsupported:
    return "the call is not allowed during a capture";
  case Result::CaptureInvalidated:
    return "an earlier error has ended the capture";
  case Result::CaptureImplicit:
    return "the null stream would depend on a capture";
  }
  return nullptr;
}

/// Thrown inside the driver.
struct Failure {
  Result result;
  /// Printed, unless it is empty: correct programs meet some failures too.
  std::string reason = {};
};

inline void require(bool condition, Result result, const char *reason = "") {
  if (!condition)
    throw Failure{result, reason};
}

} // namespace nekc::simulator

#endif // NEKC_SIMULATOR_FAILURE_H
