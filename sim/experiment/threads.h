/* Plain pthreads, which ThreadSanitizer understands in full. */
#pragma once

#include <stdint.h>

enum {
    MAX_THREADS = 4096,
};

/* The cores that this process may use, which under Slurm are those of its job. */
int32_t threads_available(void);

/* Calls `work` on that many threads, the caller's among them, and waits for all. Where the system gives fewer threads,
 * fewer calls are made, so they must share the work as they go. */
void threads_run(int32_t count, void *(*work)(void *context), void *context);
