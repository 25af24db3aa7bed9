// Two ways to group things in linear time.

#ifndef NEK_RUNTIME_BASE_GROUPS_H
#define NEK_RUNTIME_BASE_GROUPS_H

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace nek {

/// Fewer than 2^32 items, by a small integer key and else in their order.
template <typename Item>
class Buckets {
public:
  /// `visit(add)` calls `add(key, item)` for each item. It runs twice.
  template <typename Visit>
  Buckets(size_t keys, Visit visit) : starts(keys + 2) {
    visit([&](uint32_t key, const Item &) { ++starts[key + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    items.resize(starts.back());
    visit([&](uint32_t key, const Item &item) {
      items[starts[key + 1]++] = item;
    });
  }

  std::span<const Item> operator[](uint32_t key) const {
    return {items.data() + starts[key], items.data() + starts[key + 1]};
  }

private:
  std::vector<uint32_t> starts;
  std::vector<Item> items;
};

/// Sets of numbers that can be joined. Each is known by its lowest member.
class DisjointSets {
public:
  explicit DisjointSets(size_t count) : parents(count) {
    std::iota(parents.begin(), parents.end(), 0);
  }

  uint32_t find(uint32_t member) {
    while (parents[member] != member)
      member = parents[member] = parents[parents[member]];
    return member;
  }

  void join(uint32_t a, uint32_t b) {
    auto [low, high] = std::minmax({find(a), find(b)});
    parents[high] = low;
  }

private:
  std::vector<uint32_t> parents;
};

} // namespace nek

#endif // NEK_RUNTIME_BASE_GROUPS_H
