#include "sim/policy/slurm/quotas.h"

typedef struct partition_use {
    int64_t entries;
    int64_t promises;
    /* An array's tasks are neighbours in the queue, so only the last array met is kept. */
    job_index array;
    int64_t array_promises_left;
} partition_use;

struct quotas {
    const scheduler *shared;
    const backfill_settings *rules;
    partition_use *partitions;
    GHashTable *counts; /* by kind of quota and by whose it is */
    GHashTable *promised_jobs;
};

typedef enum quota_kind {
    PER_USER,
    PER_ASSOCIATION,
    PER_USER_IN_PARTITION, /* plus the partition's index */
} quota_kind;

quotas *quotas_new(const scheduler *shared)
{
    quotas *self = g_new(quotas, 1);
    *self =
        (quotas){shared, &shared->site->settings.backfill, g_new(partition_use, (size_t)shared->site->partition_count),
                 g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return self;
}

void quotas_free(quotas *self)
{
    if (!self)
        return;
    g_free(self->partitions);
    g_hash_table_destroy(self->counts);
    g_hash_table_destroy(self->promised_jobs);
    g_free(self);
}

void quotas_reset(quotas *self)
{
    for (int32_t p = 0; p < self->shared->site->partition_count; p++)
        self->partitions[p] = (partition_use){.array = NO_JOB};
    if (g_hash_table_size(self->counts) > 0)
        g_hash_table_remove_all(self->counts);
    if (g_hash_table_size(self->promised_jobs) > 0)
        g_hash_table_remove_all(self->promised_jobs);
}

static gpointer key_of(int32_t kind, int32_t owner)
{
    return GSIZE_TO_POINTER((gsize)owner * (PER_USER_IN_PARTITION + MAX_PARTITIONS) + (gsize)kind);
}

static int64_t count_of(const quotas *self, gpointer key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(self->counts, key));
}

bool quotas_admit(quotas *self, const queue_entry *entry)
{
    const backfill_settings *rules = self->rules;
    const live_job *job = entry->job;
    const int32_t p = entry->option->demand->partition;
    partition_use *use = &self->partitions[p];
    if (job->array != NO_JOB && job->array == use->array && use->array_promises_left <= 0)
        return false;
    if (rules->max_job_part && use->entries >= rules->max_job_part)
        return false;

    const int64_t maxima[] = {rules->max_job_user, rules->max_job_assoc, rules->max_job_user_part};
    const gpointer keys[] = {key_of(PER_USER, job->user), key_of(PER_ASSOCIATION, job->association),
                             key_of(PER_USER_IN_PARTITION + p, job->user)};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (maxima[i] && count_of(self, keys[i]) >= maxima[i])
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (maxima[i])
            g_hash_table_insert(self->counts, keys[i], GINT_TO_POINTER(count_of(self, keys[i]) + 1));
    use->entries++;
    return true;
}

bool quotas_allow_promise(const quotas *self, const queue_entry *entry)
{
    const backfill_settings *rules = self->rules;
    const partition_use *use = &self->partitions[entry->option->demand->partition];
    return scheduler_may_reserve(self->shared, entry) && !self->shared->site->qos[entry->job->qos].no_reserve &&
           !(rules->job_part_count_reserve && use->promises >= rules->job_part_count_reserve) &&
           !(rules->one_resv_per_job && g_hash_table_contains(self->promised_jobs, entry->job));
}

void quotas_record(quotas *self, const queue_entry *entry, bool was_promised)
{
    partition_use *use = &self->partitions[entry->option->demand->partition];
    use->promises += was_promised;
    if (was_promised && self->rules->one_resv_per_job)
        g_hash_table_add(self->promised_jobs, entry->job);

    /* Slurm keeps an array's waiting tasks as one record, and is done with it at the first that gets nothing. */
    if (entry->job->array != use->array) {
        use->array = entry->job->array;
        use->array_promises_left = self->rules->max_job_array_resv;
    }
    use->array_promises_left = was_promised ? use->array_promises_left - 1 : 0;
}
