// What an example prints: results on stdout, and progress on stderr.

#include "Report.h"

#include <chrono>
#include <cinttypes>
#include <cstdio>

static void clearProgress() { std::fprintf(stderr, "%40s\r", ""); }

static void startResult(const std::string &name) {
  clearProgress();
  std::printf("%-32s", (name + ":").c_str());
}

void example::report(const std::string &name, double value) {
  startResult(name);
  std::printf("%.4g\n", value);
}

void example::reportCount(const std::string &name, int64_t count) {
  startResult(name);
  std::printf("%" PRId64 "\n", count);
}

double example::getSeconds() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double>(now).count();
}

void example::showProgress(const char *what, int done, int total) {
  static double shown = 0;
  if (getSeconds() < shown + 0.2)
    return;
  shown = getSeconds();
  clearProgress();
  if (total)
    std::fprintf(stderr, "%s %d of %d\r", what, done, total);
  else
    std::fprintf(stderr, "%s %d\r", what, done);
}
