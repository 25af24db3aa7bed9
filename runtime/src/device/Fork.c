/* libnek's one use of OpenMP. */

#include "device/Fork.h"

#include <pthread.h>
#include <stdbool.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define NEVER_HAD_THREADS __libc_single_threaded
#else
#define NEVER_HAD_THREADS false
#endif

/* fork() copies OpenMP's record of its threads, but not the threads, and
   libgomp would wait for them for ever. They need not have been libnek's. */
static _Atomic bool hadThreadsAtFork;
static bool hasLostThreads;

static void beforeFork(void) { hadThreadsAtFork = !NEVER_HAD_THREADS; }

static void inChild(void) { hasLostThreads |= hadThreadsAtFork; }

__attribute__((constructor)) static void watchForks(void) {
  pthread_atfork(beforeFork, NULL, inChild);
}

void forkThreads(int threads, int tasks, void (*body)(void *job, int task),
                 void *job) {
#pragma omp parallel for num_threads(hasLostThreads ? 1 : threads)             \
    schedule(static, 1)
  for (int task = 0; task < tasks; ++task)
    body(job, task);
}
