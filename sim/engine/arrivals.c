#include "sim/engine/arrivals.h"

#include "sim/engine/feedback.h"

struct arrivals {
    const workload *jobs;
    job_index *order; /* NULL when the table is in order already */
    uint32_t taken;
    feedback *users; /* NULL unless they react */
};

static gint by_submission(gconstpointer first, gconstpointer second, gpointer table)
{
    const job *rows = table;
    const sim_time a = rows[*(const job_index *)first].submit, b = rows[*(const job_index *)second].submit;
    return (a > b) - (a < b);
}

static bool is_in_order(const workload *jobs)
{
    for (job_index i = 1; i < jobs->job_count; i++)
        if (jobs->jobs[i].submit < jobs->jobs[i - 1].submit)
            return false;
    return true;
}

arrivals *arrivals_new(const result *run)
{
    arrivals *self = g_new0(arrivals, 1);
    const workload *jobs = self->jobs = run->workload;
    if (!is_in_order(jobs)) {
        self->order = g_new(job_index, jobs->job_count);
        for (job_index i = 0; i < jobs->job_count; i++)
            self->order[i] = i;
        g_qsort_with_data(self->order, (gint)jobs->job_count, sizeof(job_index), by_submission,
                          jobs->jobs); /* stable */
    }
    if (run->options.feedback)
        self->users = feedback_new(jobs, self->order, run->notes);
    return self;
}

void arrivals_free(arrivals *self)
{
    if (!self)
        return;
    feedback_free(self->users);
    g_free(self->order);
    g_free(self);
}

static job_index upcoming(const arrivals *self)
{
    return self->order ? self->order[self->taken] : self->taken;
}

sim_time arrivals_next_time(const arrivals *self)
{
    if (self->users)
        return feedback_next_time(self->users);
    return self->taken < self->jobs->job_count ? self->jobs->jobs[upcoming(self)].submit : SIM_NEVER;
}

job_index arrivals_take(arrivals *self)
{
    if (self->users)
        return feedback_take(self->users);
    const job_index index = upcoming(self);
    self->taken++;
    return index;
}

void arrivals_job_over(arrivals *self, job_index index, sim_time now)
{
    if (self->users)
        feedback_job_over(self->users, index, now);
}
