// The files as a compilation sees them, with a record of what it saw.

#include "jit/Inputs.h"

#include "jit/Digest.h"

using namespace llvm;

namespace nekc::jit {

/// Larger files are not read to be hashed, so that the front end can refuse
/// them at once.
static constexpr uint64_t kMaxHashedBytes = uint64_t{64} << 20U;
/// An observation that never holds again.
static constexpr const char *kUnrepeatable = "?";

namespace {

/// Hands out the very bytes that were hashed, whatever the disk has by then.
class ReadFile : public vfs::File {
public:
  ReadFile(vfs::Status known, std::unique_ptr<MemoryBuffer> contents)
      : known(std::move(known)), contents(std::move(contents)) {}

  ErrorOr<vfs::Status> status() override { return known; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t,
                                                   bool, bool) override {
    return MemoryBuffer::getMemBufferCopy(contents->getBuffer(), name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status known;
  std::unique_ptr<MemoryBuffer> contents;
};

} // namespace

static std::string digestOf(const MemoryBuffer &contents) {
  return (Digest() << contents.getBuffer()).str();
}

Inputs::Inputs(std::string mainPath, std::optional<StringRef> mainText)
    : ProxyFileSystem(vfs::getRealFileSystem()), mainPath(std::move(mainPath)),
      mainText(mainText) {}

ErrorOr<vfs::Status> Inputs::find(const std::string &path) {
  if (!mainText || path != mainPath)
    return getUnderlyingFS().status(path);
  return vfs::Status(path, sys::fs::UniqueID(0, 0), sys::TimePoint<>(),
                     /*User=*/0, /*Group=*/0, mainText->size(),
                     sys::fs::file_type::regular_file, sys::fs::all_read);
}

ErrorOr<std::unique_ptr<MemoryBuffer>> Inputs::read(const std::string &path) {
  if (mainText && path == mainPath)
    return MemoryBuffer::getMemBuffer(*mainText, path,
                                      /*RequiresNullTerminator=*/false);
  return getUnderlyingFS().getBufferForFile(path, /*FileSize=*/-1,
                                            /*RequiresNullTerminator=*/false,
                                            /*IsVolatile=*/true);
}

static bool canBeHashed(const ErrorOr<vfs::Status> &status) {
  return status && status->isRegularFile() &&
         status->getSize() <= kMaxHashedBytes;
}

void Inputs::record(const std::string &path, const std::string &digest) {
  std::scoped_lock lock(mutex);
  auto [entry, isNew] = observed.try_emplace(path, digest);
  if (entry->second != digest)
    entry->second = kUnrepeatable;
}

ErrorOr<vfs::Status> Inputs::status(const Twine &path) {
  // A second link to a file is never opened, yet it may come to lead elsewhere.
  record(path.str(), inspect(path.str()));
  return find(path.str());
}

ErrorOr<std::unique_ptr<vfs::File>> Inputs::openFileForRead(const Twine &path) {
  ErrorOr<vfs::Status> status = find(path.str());
  if (!canBeHashed(status)) {
    record(path.str(), status ? kUnrepeatable : "");
    return getUnderlyingFS().openFileForRead(path);
  }
  ErrorOr<std::unique_ptr<MemoryBuffer>> contents = read(path.str());
  if (!contents)
    return contents.getError();
  record(path.str(), digestOf(**contents));
  return std::make_unique<ReadFile>(*status, std::move(*contents));
}

std::string Inputs::inspect(const std::string &path) {
  ErrorOr<vfs::Status> status = find(path);
  if (!status || !status->isRegularFile())
    return "";
  if (canBeHashed(status))
    if (ErrorOr<std::unique_ptr<MemoryBuffer>> contents = read(path))
      return digestOf(**contents);
  return "unread";
}

bool Inputs::areUnchanged(const Observations &earlier) {
  return all_of(earlier, [&](const Observations::value_type &observation) {
    return inspect(observation.first) == observation.second;
  });
}

} // namespace nekc::jit
