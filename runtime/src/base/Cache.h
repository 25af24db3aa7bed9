// Sharing what is derived from the maps and the mesh.

#ifndef NEK_RUNTIME_BASE_CACHE_H
#define NEK_RUNTIME_BASE_CACHE_H

#include <map>
#include <memory>

namespace nek {

/// Lets a context's operators share a value for as long as one holds it.
///
/// A key is a struct of all that its value was derived from, with revisions
/// standing for arrays. Keys of different types never meet.
class Cache {
public:
  template <typename Key, typename Make>
  auto get(const Key &key, const Make &make) {
    using Value = const decltype(make());
    auto &known = tableOf<std::map<Key, std::weak_ptr<Value>>>();
    std::erase_if(known, [](const auto &old) { return old.second.expired(); });
    if (auto found = known.find(key); found != known.end())
      return found->second.lock();
    auto value = std::make_shared<Value>(make());
    known.emplace(key, value);
    return value;
  }

private:
  template <typename Table>
  Table &tableOf() {
    // Its address names the type.
    static char tag;
    std::shared_ptr<void> &table = tables[&tag];
    if (!table)
      table = std::make_shared<Table>();
    return *static_cast<Table *>(table.get());
  }

  std::map<const char *, std::shared_ptr<void>> tables;
};

} // namespace nek

#endif // NEK_RUNTIME_BASE_CACHE_H
