#include "workloads/dependencies.h"

struct job_finder {
    const job *rows;
    GHashTable *by_id; /* keys point at the rows' ids */
};

job_finder *job_finder_new(const workload *jobs)
{
    job_finder *self = g_new(job_finder, 1);
    *self = (job_finder){jobs->jobs, g_hash_table_new(g_int64_hash, g_int64_equal)};
    for (job_index i = jobs->job_count; i-- > 0;)
        g_hash_table_insert(self->by_id, &jobs->jobs[i].id, &jobs->jobs[i]);
    return self;
}

void job_finder_free(job_finder *self)
{
    g_hash_table_unref(self->by_id);
    g_free(self);
}

job_index job_finder_find(const job_finder *self, int64_t id)
{
    const job *row = g_hash_table_lookup(self->by_id, &id);
    return row ? (job_index)(row - self->rows) : NO_JOB;
}

/* Returns how many conditions were dropped. The rest are copied, since details may share theirs. */
static uint32_t drop_from(workload *jobs, const job_finder *finder, job_detail *detail)
{
    const uint32_t first = jobs->dependency_count;
    for (uint32_t i = 0; i < detail->dependency_count; i++) {
        const dependency *condition = &jobs->dependencies[detail->first_dependency + i];
        if (condition->kind == AFTER_SINGLETON || job_finder_find(finder, condition->job_id) != NO_JOB)
            workload_add_dependency(jobs, condition);
    }
    const uint32_t kept = jobs->dependency_count - first;
    const uint32_t dropped = detail->dependency_count - kept;
    detail->first_dependency = first;
    detail->dependency_count = dropped > 0 && detail->any_dependency_suffices ? 0 : kept;
    return dropped;
}

void dependencies_drop_absent(workload *jobs)
{
    if (jobs->dependency_count == 0)
        return;
    g_autoptr(job_finder) finder = job_finder_new(jobs);
    int64_t dropped = 0;
    for (job_index i = 0; i < jobs->job_count; i++) {
        const uint32_t detail = jobs->jobs[i].detail;
        if (i == 0 || detail != jobs->jobs[i - 1].detail)
            dropped += drop_from(jobs, finder, &jobs->details[detail]);
    }
    notes_add_count(jobs->notes, NOTE_REPAIRED, "a dependency on a job that was left out is taken as met", dropped);
}
