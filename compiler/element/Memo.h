// A thread-safe cache of a pure function's results.

#ifndef NEKC_ELEMENT_MEMO_H
#define NEKC_ELEMENT_MEMO_H

#include <map>
#include <mutex>

namespace nekc {

template <typename Key, typename Value>
class Memo {
public:
  /// The result lives as long as the memo, which `compute` must not use.
  template <typename Compute>
  const Value &get(const Key &key, Compute compute) {
    std::scoped_lock lock(mutex);
    auto found = values.find(key);
    if (found == values.end())
      found = values.emplace(key, compute()).first;
    return found->second;
  }

private:
  std::mutex mutex;
  std::map<Key, Value> values;
};

} // namespace nekc

#endif // NEKC_ELEMENT_MEMO_H
