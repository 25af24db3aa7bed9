// Independent pieces of a compilation, on several threads.

#ifndef NEKC_SUPPORT_PARALLEL_H
#define NEKC_SUPPORT_PARALLEL_H

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/ThreadPool.h"

namespace nekc {

/// Starts `work` for each index in turn, and waits for all of it. Errors come
/// in the order of their indices.
inline llvm::Error
forEachInParallel(llvm::ThreadPoolInterface &threads, size_t count,
                  llvm::function_ref<llvm::Error(size_t)> work) {
  std::vector<std::optional<llvm::Error>> results(count);
  llvm::ThreadPoolTaskGroup group(threads);
  for (size_t index : llvm::seq(count))
    group.async([&, index] { results[index].emplace(work(index)); });
  group.wait();

  llvm::Error errors = llvm::Error::success();
  for (std::optional<llvm::Error> &result : results)
    errors = llvm::joinErrors(std::move(errors), std::move(result).value());
  return errors;
}

} // namespace nekc

#endif // NEKC_SUPPORT_PARALLEL_H
