// What an example prints: results on stdout, and progress on stderr.

#ifndef NEKC_EXAMPLES_REPORT_H
#define NEKC_EXAMPLES_REPORT_H

#include <cstdint>
#include <string>

namespace example {

void report(const std::string &name, double value);
void reportCount(const std::string &name, int64_t count);

/// Since some fixed moment.
double getSeconds();

/// Rewrites one line, a few times a second. It is gone after the next result.
void showProgress(const char *what, int done, int total = 0);

} // namespace example

#endif // NEKC_EXAMPLES_REPORT_H
