// The C functions of nek_jit.h.

#include "backend/cpu/Loader.h"
#include "jit/ForkGuard.h"
#include "jit/Obtain.h"
#include "jit/nek_jit.h"
#include "support/Errors.h"

#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace nekc;

struct nek_jit { // NOLINT(readability-identifier-naming)
  LoadedObject object;
  const nek_module *module = nullptr;
  bool wasCached = false;
  std::string image;
};

/// In place of a cache's key, so that an image for another architecture or ABI
/// fails its checksum.
static std::string imageKey() {
  return sys::getProcessTriple() + " " + std::to_string(NEK_ABI_VERSION);
}

static std::string &lastDiagnostics() {
  thread_local std::string text;
  return text;
}

/// Turns errors and exceptions into a status, and into diagnostics.
static int guard(function_ref<Error(raw_ostream &)> work) {
  // The arguments may point into the last call's text.
  std::string text;
  raw_string_ostream diagnostics(text);
  int status = NEK_SUCCESS;
  auto fail = [&](nek_status reason, Error error) {
    status = reason;
    report(std::move(error), diagnostics);
  };
  try {
    const jit::ForkGuard noFork;
    if (Error error = work(diagnostics))
      fail(NEK_ERROR_ARGUMENT, std::move(error));
  } catch (const std::bad_alloc &) {
    fail(NEK_ERROR_MEMORY, createStringError("out of memory"));
  } catch (const std::exception &error) {
    fail(NEK_ERROR_INTERNAL, createStringError(Twine(error.what())));
  }
  lastDiagnostics() = std::move(text);
  return status;
}

static Expected<nek_jit> load(const jit::CacheEntry &entry, bool wasCached) {
  Expected<LoadedObject> object = LoadedObject::load(entry.object);
  if (!object)
    return object.takeError();
  const auto *module =
      static_cast<const nek_module *>(object->find(entry.descriptor));
  return nek_jit{std::move(*object), module, wasCached,
                 jit::serialize(imageKey(), entry)};
}

static Expected<nek_jit> compileAndLoad(const char *path, const char *text,
                                        const char *const *options,
                                        raw_ostream &diagnostics) {
  if (!path || !*path)
    return createStringError("the source has no path; give a text one too, "
                             "such as form.nek");
  std::vector<std::string> words;
  for (; options && *options; ++options)
    words.emplace_back(*options);
  Expected<jit::Request> request = jit::parseRequest(std::move(words));
  if (!request)
    return request.takeError();
  request->compile.source.path = path;

  Expected<jit::Obtained> obtained = jit::obtain(
      std::move(*request), text ? std::optional<StringRef>(text) : std::nullopt,
      diagnostics);
  if (!obtained)
    return obtained.takeError();
  return load(obtained->entry, obtained->wasCached);
}

static int create(nek_jit **out,
                  function_ref<Expected<nek_jit>(raw_ostream &)> make) {
  return guard([&](raw_ostream &diagnostics) -> Error {
    if (!out)
      return createStringError("`out` is null");
    *out = nullptr;
    Expected<nek_jit> jit = make(diagnostics);
    if (jit)
      *out = new nek_jit(std::move(*jit));
    return jit.takeError();
  });
}

int nek_jit_compile(const char *path, const char *text,
                    const char *const *options, nek_jit **out) {
  return create(out, [&](raw_ostream &diagnostics) {
    return compileAndLoad(path, text, options, diagnostics);
  });
}

const void *nek_jit_image(const nek_jit *jit, int64_t *size) {
  if (size)
    *size = jit ? std::ssize(jit->image) : 0;
  return jit ? jit->image.data() : nullptr;
}

int nek_jit_load(const void *image, int64_t size, nek_jit **out) {
  return create(out, [&](raw_ostream &) -> Expected<nek_jit> {
    if (!image || size < 0)
      return createStringError("`image` is null, or `size` is negative");
    if (std::optional<jit::CacheEntry> entry = jit::parse(
            imageKey(), StringRef(static_cast<const char *>(image), size)))
      return load(*entry, /*wasCached=*/false);
    return createStringError("the image is damaged, or for another "
                             "architecture or another version of nekc");
  });
}

void nek_jit_destroy(nek_jit *jit) { delete jit; }

const nek_module *nek_jit_module(const nek_jit *jit) {
  return jit ? jit->module : nullptr;
}

nek_jit_function nek_jit_find(const nek_jit *jit, const char *name) {
  return jit && name
             ? reinterpret_cast<nek_jit_function>(jit->object.find(name))
             : nullptr;
}

int nek_jit_was_cached(const nek_jit *jit) { return jit && jit->wasCached; }

int nek_jit_clear_cache(const char *folder) {
  return guard([&](raw_ostream &) {
    Expected<jit::Cache> cache = jit::Cache::open(
        folder ? std::optional<std::string>(folder) : std::nullopt);
    return cache ? cache->shrinkBelow(0) : cache.takeError();
  });
}

const char *nek_jit_diagnostics() { return lastDiagnostics().c_str(); }
