// How the driver fails.

#include "support/Errors.h"

#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace nekc {
namespace {

struct ReportedError : ErrorInfo<ReportedError> {
  static inline char ID; // NOLINT(readability-identifier-naming)

  void log(raw_ostream &out) const override { out << "see the errors above"; }
  std::error_code convertToErrorCode() const override {
    return inconvertibleErrorCode();
  }
};

} // namespace

Error reportedError() { return make_error<ReportedError>(); }

Error reportAt(const SourcePosition &position, const Twine &message,
               vfs::FileSystem &files, raw_ostream &diagnostics) {
  SourceMgr sources;
  SMLoc location;
  if (auto file = files.getBufferForFile(position.file))
    location = sources.FindLocForLineAndColumn(
        sources.AddNewSourceBuffer(std::move(*file), SMLoc()), position.line,
        position.column);
  sources.PrintMessage(diagnostics, location, SourceMgr::DK_Error, message);
  return reportedError();
}

void warn(const Twine &message, raw_ostream &diagnostics) {
  diagnostics << "nekc: warning: " << message << "\n";
}

void report(Error error, raw_ostream &diagnostics) {
  handleAllErrors(
      std::move(error), [](const ReportedError &) {},
      [&](const ErrorInfoBase &other) {
        diagnostics << "nekc: error: " << other.message() << "\n";
      });
}

} // namespace nekc
