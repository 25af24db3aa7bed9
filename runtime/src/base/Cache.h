// Sharing what is derived from the maps.

#ifndef NEK_RUNTIME_BASE_CACHE_H
#define NEK_RUNTIME_BASE_CACHE_H

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace nek {

/// All that something was derived from, with revisions standing for arrays.
using Key = std::vector<int64_t>;

inline void append(Key &key, const Key &more) {
  key.insert(key.end(), more.begin(), more.end());
}

/// Lets a context's operators share a value for as long as one holds it.
template <typename T>
class Cache {
public:
  template <typename Make>
  std::shared_ptr<const T> get(const Key &key, const Make &make) {
    std::erase_if(known, [](const auto &old) { return old.second.expired(); });
    if (auto found = known.find(key); found != known.end())
      return found->second.lock();
    auto value = std::make_shared<const T>(make());
    known.emplace(key, value);
    return value;
  }

private:
  std::map<Key, std::weak_ptr<const T>> known;
};

} // namespace nek

#endif // NEK_RUNTIME_BASE_CACHE_H
