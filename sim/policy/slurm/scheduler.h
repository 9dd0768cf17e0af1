/* What Slurm's two passes share. */
#pragma once

#include "sim/engine/preemption.h"
#include "sim/policy/slurm/queue.h"

typedef struct scheduler {
    engine *state;
    const cluster *site;
    queue *waiting;
    preemption *preemption; /* NULL when the site does not preempt */
    placer *placer;
    uint32_t starting_priority; /* of the job that is being started */
} scheduler;

/* What a job of this kind could have if it preempted all that it ever may. */
static inline const vacancy *scheduler_reach(const scheduler *self, const stream_kind *kind)
{
    const vacancy *reach =
        self->preemption ? preemption_reach(self->preemption, kind->demand->partition, kind->qos) : NULL;
    return reach ? reach : engine_vacancy(self->state);
}

/* Whether the entry is old and important enough to hold others back. */
static inline bool scheduler_may_reserve(const scheduler *self, const queue_entry *entry)
{
    const backfill_settings *rules = &self->site->settings.backfill;
    return entry->priority >= rules->min_prio_reserve &&
           engine_now(self->state) - entry->job->eligible >= rules->min_age_reserve;
}

typedef enum start_result {
    START_DONE,
    START_PREEMPTING, /* it has its nodes once their jobs have gone */
    START_NO_ROOM,
    START_OVER_LIMIT, /* the job has the limit as its reason */
} start_result;

/* Finds the job nodes among the candidates, by preemption if there is no other way. `nodes` is set unless there is no
 * room. Nothing is started or preempted yet. */
start_result scheduler_find_nodes(scheduler *self, const queue_entry *entry, const job_option *option,
                                  const bitset *candidates, placement *nodes);
/* Acts on what was found. */
void scheduler_carry_out(scheduler *self, const queue_entry *entry, const job_option *option, start_result found,
                         const placement *nodes, started_by how);
