#include "sim/policy/slurm/prospects.h"

#include "models/base/grow.h"

#include <string.h>

/* In one pass, a demand that found no room for some time finds none for longer. */
typedef struct refusal {
    uint64_t pass;
    const view *seen;
    int32_t time_limit;
} refusal;

struct prospects {
    scheduler *shared;
    const plan *promises;
    uint64_t pass;
    uint32_t watched;       /* the streams before this one are ruled out */
    sim_time checked_until; /* the watched stream has room up to here; -SIM_NEVER if that is to be checked */
    refusal *refusals;      /* by demand */
    uint32_t refusal_capacity;
    bitset *candidates;
};

prospects *prospects_new(scheduler *shared, const plan *promises)
{
    prospects *self = g_new0(prospects, 1);
    self->shared = shared;
    self->promises = promises;
    self->candidates = bitset_new(shared->site->node_count);
    return self;
}

void prospects_free(prospects *self)
{
    if (!self)
        return;
    g_free(self->refusals);
    bitset_free(self->candidates);
    g_free(self);
}

void prospects_reset(prospects *self)
{
    self->pass++;
    self->watched = 0;
    self->checked_until = -SIM_NEVER;
}

void prospects_nodes_taken(prospects *self, sim_time from)
{
    if (from <= self->checked_until)
        self->checked_until = -SIM_NEVER;
}

static refusal *refusal_of(prospects *self, const demand *wanted)
{
    const uint32_t known = self->refusal_capacity;
    GROW(self->refusals, self->refusal_capacity, wanted->index + 1);
    if (self->refusal_capacity > known)
        memset(self->refusals + known, 0, (self->refusal_capacity - known) * sizeof(refusal));
    return &self->refusals[wanted->index];
}

static bool has_room(prospects *self, const queue_entry *entry)
{
    const scheduler *shared = self->shared;
    const stream_kind *kind = &entry->stream->kind;
    const refusal asked = {self->pass, views_at_best(shared->running, kind->demand->partition, kind->qos),
                           planned_time_limit(shared->site, kind)};
    refusal *known = refusal_of(self, kind->demand);
    const bool is_comparable = known->pass == asked.pass && known->seen == asked.seen && kind->reservation < 0;
    if (is_comparable && known->time_limit <= asked.time_limit)
        return false;

    const time_window use = {engine_now(shared->state), engine_now(shared->state) + asked.time_limit};
    if (engine_limit_on(shared->state, entry->job, entry->option) != REASON_NONE)
        return false;
    engine_open_nodes(shared->state, entry->job, kind->demand, use, self->candidates);
    plan_restrict(self->promises, use.start, use.end, self->candidates);
    if (scheduler_sees_room(shared, kind, self->candidates)) {
        self->checked_until = use.end;
        return true;
    }
    if (kind->reservation < 0)
        *known = asked;
    return false;
}

bool prospects_remain(prospects *self)
{
    const queue *waiting = self->shared->waiting;
    stream *const *streams = queue_streams(waiting);
    for (const uint32_t count = queue_stream_count(waiting); self->watched < count; self->watched++) {
        const queue_entry *entry = queue_still_to_walk(waiting, streams[self->watched]);
        if (entry && (self->checked_until != -SIM_NEVER || has_room(self, entry)))
            return true;
        self->checked_until = -SIM_NEVER;
    }
    return false;
}
