/* libnek's one use of OpenMP. */

#include "Fork.h"

void forkThreads(int threads, int tasks, void (*body)(void *job, int task),
                 void *job) {
#pragma omp parallel for num_threads(threads) schedule(static, 1)
  for (int task = 0; task < tasks; ++task)
    body(job, task);
}
