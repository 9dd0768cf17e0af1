/* EASY backfilling as a plugin:
 *     cc -O2 -shared -fPIC $(pkg-config --cflags qwhatif) easy_plugin.c -o easy.so
 *     qwhatif run --trace trace.swf --policy ./easy.so */
#include <qwhatif.h>

static int64_t expected_end(const qw_job *job)
{
    return job->start + job->time_limit;
}

static bool try_start(const qw_pass *pass, const qw_job *job)
{
    return job->cpus <= pass->free_cpus && pass->fits(pass, job, NULL, 0) && pass->start(pass, job, NULL, 0);
}

static void schedule(void *state, const qw_pass *pass)
{
    (void)state;

    /* Start jobs in order until one does not fit. That one is the head. */
    size_t next = 0;
    while (next < pass->waiting_count && try_start(pass, pass->waiting[next]))
        next++;
    if (next == pass->waiting_count)
        return;
    const qw_job *head = pass->waiting[next++];

    /* The shadow time is when the head would fit if every running job used its whole limit. The spare CPUs are those
     * that it would leave free, counting every job that ends at just that time. */
    int64_t shadow = pass->now;
    int64_t spare = pass->free_cpus - head->cpus;
    for (size_t i = 0; i < pass->running_count && (spare < 0 || expected_end(pass->running[i]) == shadow); i++) {
        shadow = expected_end(pass->running[i]);
        spare += pass->running[i]->cpus;
    }

    /* A later job may start if it cannot delay the head. */
    for (; next < pass->waiting_count && pass->free_cpus > 0; next++) {
        const qw_job *job = pass->waiting[next];
        if (pass->now + job->time_limit <= shadow)
            try_start(pass, job);
        else if (job->cpus <= spare && try_start(pass, job))
            spare -= job->cpus;
    }
}

const qw_policy qw_plugin = {.version = QW_PLUGIN_VERSION, .schedule = schedule};
