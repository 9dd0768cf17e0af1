#include "sim/experiment/threads.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>

int32_t threads_available(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : (int32_t)g_get_num_processors();
}

void threads_run(int32_t count, void *(*work)(void *context), void *context)
{
    g_autofree pthread_t *others = g_new(pthread_t, (size_t)MAX(count, 1));
    int32_t started = 0;
    while (started < count - 1 && pthread_create(&others[started], NULL, work, context) == 0)
        started++;
    work(context);
    while (started > 0)
        pthread_join(others[--started], NULL);
}
