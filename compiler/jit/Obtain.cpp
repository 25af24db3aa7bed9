// An object for this machine, from the cache or else from the compiler.

#include "jit/Obtain.h"

#include "backend/cpu/Loader.h"
#include "driver/Compile.h"
#include "jit/Key.h"
#include "support/Errors.h"

#include <cfenv>
#include <future>

using namespace llvm;

namespace nekc::jit {

/// The functions of NektarIR are called directly, so nothing would check later.
static Error checkRunsHere(const Cpu &cpu) {
  if (Error error = checkArchitecture(cpu))
    return error;
  Expected<Cpu> host = findCpu("native");
  if (!host)
    return host.takeError();
  for (const std::string &feature : cpu.features)
    if (!host->has(feature))
      return createStringError("kernels for `" + cpu.name + "` need " +
                               feature + ", which this processor lacks");
  return Error::success();
}

static Expected<Obtained> compileAfresh(const CompileOptions &options,
                                        const Inputs &inputs,
                                        raw_ostream &diagnostics) {
  CacheEntry entry;
  // On a thread of its own, since the caller's may have a small stack, trap on
  // NaNs, or flush subnormal numbers.
  Expected<Compilation> compiled =
      std::async(std::launch::async, [&] {
        std::fesetenv(FE_DFL_ENV);
        raw_string_ostream messages(entry.warnings);
        return compile(options, messages);
      }).get();
  diagnostics << entry.warnings;
  if (!compiled)
    return compiled.takeError();
  entry.object = std::move(compiled->output);
  if (!compiled->variants.empty())
    entry.descriptor = compiled->variants.front().descriptorSymbol();
  entry.inputs = inputs.observations();
  return Obtained{std::move(entry)};
}

static void warnOfCache(Error error, raw_ostream &diagnostics) {
  if (error)
    warn("the kernels are not cached: " + toString(std::move(error)),
         diagnostics);
}

static Expected<Obtained> throughCache(const Cache &cache, StringRef key,
                                       const Request &request, Inputs &inputs,
                                       raw_ostream &diagnostics) {
  std::optional<Expected<Obtained>> result;
  auto lookUp = [&] {
    if (std::optional<CacheEntry> entry = cache.read(key);
        entry && inputs.areUnchanged(entry->inputs)) {
      diagnostics << entry->warnings;
      result.emplace(Obtained{std::move(*entry), /*wasCached=*/true});
    }
    return result.has_value();
  };
  auto fill = [&] {
    // Whoever had the turn before may have done it.
    if (lookUp())
      return;
    Expected<Obtained> &fresh =
        result.emplace(compileAfresh(request.compile, inputs, diagnostics));
    if (!fresh)
      return;
    Error error = cache.write(key, fresh->entry);
    warnOfCache(error ? std::move(error)
                      : cache.shrinkBelow(request.cacheMiB << 20U),
                diagnostics);
  };
  if (!lookUp())
    cache.takeTurn(key, fill);
  return std::move(result).value();
}

Expected<Obtained> obtain(Request request, std::optional<StringRef> text,
                          raw_ostream &diagnostics) {
  Expected<Targets> targets = findTargets(request.compile);
  if (!targets)
    return targets.takeError();
  if (Error error = checkRunsHere(targets->cpus.front()))
    return error;
  auto inputs = makeIntrusiveRefCnt<Inputs>(request.compile.source.path, text);
  request.compile.source.files = inputs;

  if (request.usesCache) {
    Expected<Cache> cache = Cache::open(request.cacheFolder);
    if (cache)
      return throughCache(*cache, keyOf(request, *targets, *inputs), request,
                          *inputs, diagnostics);
    warnOfCache(cache.takeError(), diagnostics);
  }
  return compileAfresh(request.compile, *inputs, diagnostics);
}

} // namespace nekc::jit
