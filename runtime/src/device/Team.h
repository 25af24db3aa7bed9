// The host's threads.

#ifndef NEK_RUNTIME_DEVICE_TEAM_H
#define NEK_RUNTIME_DEVICE_TEAM_H

#include "base/Descriptor.h"

#include <algorithm>
#include <functional>

namespace nek {

/// Work is split by the team's size, and never by the number of threads that
/// OpenMP grants, so a smaller grant changes nothing but the time.
class Team {
public:
  static constexpr int kMaxSize = 1024;

  explicit Team(int size = 1) : threads(size) {}

  int size() const { return threads; }

  /// The threads that `count` items are worth, if each moves `work` values.
  int64_t sizeFor(int64_t count, int64_t work) const {
    if (threads == 1)
      return 1;
    int64_t itemsEach = divideUp(kMinWork, std::max<int64_t>(work, 1));
    return std::clamp<int64_t>(count / itemsEach, 1, threads);
  }

  /// Calls body(task) for tasks [0, tasks), task i on thread i. Of those that
  /// throw, the lowest decides.
  template <typename Body>
  void run(int64_t tasks, const Body &body) const {
    if (tasks == 1)
      body(0);
    else
      fork(static_cast<int>(tasks), std::cref(body));
  }

  /// Calls body(begin, end) on equal shares of [0, count).
  template <typename Body>
  void divide(int64_t count, int64_t work, const Body &body) const {
    int64_t tasks = sizeFor(count, work);
    if (tasks == 1)
      return body(0, count);
    run(tasks, [&](int64_t task) {
      body(count * task / tasks, count * (task + 1) / tasks);
    });
  }

private:
  /// A thread moves this many values in a few times what it takes to wake it.
  static constexpr int64_t kMinWork = 8192;

  void fork(int tasks, const std::function<void(int64_t)> &body) const;

  int threads;
};

} // namespace nek

#endif // NEK_RUNTIME_DEVICE_TEAM_H
