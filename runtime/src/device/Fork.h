/* libnek's one use of OpenMP. It is C so that the system's compiler builds it,
   and libnek then shares its threads with the solvers that it is linked to. */

#ifndef NEK_RUNTIME_DEVICE_FORK_H
#define NEK_RUNTIME_DEVICE_FORK_H

#ifdef __cplusplus
extern "C" {
#endif

/* Deals tasks [0, tasks) in turn to as many of `threads` as OpenMP grants.
   The forked child of a process with threads gets one. */
void forkThreads(int threads, int tasks, void (*body)(void *job, int task),
                 void *job);

#ifdef __cplusplus
}
#endif

#endif /* NEK_RUNTIME_DEVICE_FORK_H */
