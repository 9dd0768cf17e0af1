#include "sim/policy/slurm/plan.h"

#include "models/base/grow.h"

#include <string.h>

enum {
    ROUNDS_END_UP_VERSION = 2411,
};

typedef struct slice {
    sim_time start; /* it ends where the next begins */
    bitset *promised;
} slice;

struct plan {
    const cluster *site;
    sim_time epoch;
    sim_time end;
    slice *slices; /* those past `count` keep their bitsets for reuse */
    uint32_t count;
    uint32_t allocated;
    uint32_t capacity;
};

plan *plan_new(const cluster *site, sim_time epoch)
{
    plan *self = g_new0(plan, 1);
    self->site = site;
    self->epoch = epoch;
    return self;
}

void plan_free(plan *self)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < self->allocated; i++)
        bitset_free(self->slices[i].promised);
    g_free(self->slices);
    g_free(self);
}

static slice *insert_slice(plan *self, uint32_t at, sim_time start)
{
    if (self->count == self->allocated) {
        GROW(self->slices, self->capacity, self->allocated + 1);
        self->slices[self->allocated++].promised = bitset_new(self->site->node_count);
    }
    bitset *unused = self->slices[self->count].promised;
    memmove(self->slices + at + 1, self->slices + at, (self->count++ - at) * sizeof(slice));
    self->slices[at] = (slice){start, unused};
    return &self->slices[at];
}

sim_time plan_round_down(const plan *self, sim_time time)
{
    const sim_time step = self->site->settings.backfill.resolution, past = (time + self->epoch) % step;
    return time - (past < 0 ? past + step : past);
}

time_window plan_promise_window(const plan *self, sim_time start, int32_t time_limit)
{
    const settings *rules = &self->site->settings;
    const sim_time step = rules->backfill.resolution, from = plan_round_down(self, start);
    const sim_time end = plan_round_down(self, start + time_limit + (rules->version >= ROUNDS_END_UP_VERSION ? step - 1 : 0));
    return (time_window){from, MAX(end, from + step)};
}

void plan_reset(plan *self, sim_time now)
{
    self->count = 0;
    self->end = plan_round_down(self, now + self->site->settings.backfill.window);
    bitset_clear(insert_slice(self, 0, plan_round_down(self, now))->promised);
}

sim_time plan_end(const plan *self)
{
    return self->end;
}

int64_t plan_slices_created(const plan *self)
{
    return self->count - 1;
}

/* The slice that holds the time; the count of slices if it lies past the window. */
static uint32_t slice_at(const plan *self, sim_time time)
{
    if (time >= self->end)
        return self->count;
    uint32_t low = 0;
    for (uint32_t left = self->count; left > 1; left -= left / 2)
        low += self->slices[low + left / 2].start <= time ? left / 2 : 0;
    return low;
}

/* Makes a slice begin at the time, and returns it. */
static uint32_t cut_at(plan *self, sim_time time)
{
    const uint32_t at = slice_at(self, time);
    if (at == self->count || self->slices[at].start >= time)
        return at;
    slice *added = insert_slice(self, at + 1, time);
    bitset_assign(added->promised, added[-1].promised);
    return at + 1;
}

void plan_promise(plan *self, time_window when, const placement *nodes)
{
    const uint32_t first = cut_at(self, when.start), end = cut_at(self, when.end);
    for (uint32_t i = first; i < end; i++)
        placement_add_to(nodes, self->slices[i].promised);
}

/* The words of a set that hold members lie in [first, end). */
typedef struct word_range {
    int32_t first;
    int32_t end;
} word_range;

static word_range narrowed(word_range range, const bitset *nodes)
{
    while (range.first < range.end && !nodes->words[range.first])
        range.first++;
    while (range.first < range.end && !nodes->words[range.end - 1])
        range.end--;
    return range;
}

void plan_restrict(const plan *self, sim_time from, sim_time until, bitset *nodes)
{
    word_range live = {0, nodes->word_count};
    for (uint32_t i = slice_at(self, from); i < self->count && self->slices[i].start <= until; i++) {
        live = narrowed(live, nodes);
        if (live.first == live.end)
            return;
        const uint64_t *promised = self->slices[i].promised->words;
        for (int32_t w = live.first; w < live.end; w++)
            nodes->words[w] &= ~promised[w];
    }
}

static bool comes_back(const plan *self, uint32_t at, const bitset *nodes, word_range live)
{
    const uint64_t *before = self->slices[at - 1].promised->words, *after = self->slices[at].promised->words;
    for (int32_t w = live.first; w < live.end; w++)
        if (before[w] & ~after[w] & nodes->words[w])
            return true;
    return false;
}

sim_time plan_next_comeback(const plan *self, sim_time time, const bitset *nodes)
{
    const word_range live = narrowed((word_range){0, nodes->word_count}, nodes);
    for (uint32_t i = slice_at(self, time) + 1; i < self->count; i++)
        if (comes_back(self, i, nodes, live))
            return self->slices[i].start;
    return SIM_NEVER;
}

sim_time plan_last_comeback(const plan *self, sim_time time, const bitset *nodes)
{
    const word_range live = narrowed((word_range){0, nodes->word_count}, nodes);
    for (uint32_t i = MIN(slice_at(self, time - 1), self->count - 1); i > 0; i--)
        if (comes_back(self, i, nodes, live))
            return self->slices[i].start;
    return -SIM_NEVER;
}

static sim_time first_conflict(const plan *self, time_window when, const placement *nodes)
{
    for (uint32_t i = slice_at(self, when.start); i < self->count && self->slices[i].start < when.end; i++)
        if (placement_touches(nodes, self->slices[i].promised))
            return self->slices[i].start;
    return SIM_NEVER;
}

bool plan_conflicts(const plan *self, time_window when, const placement *nodes)
{
    return first_conflict(self, when, nodes) != SIM_NEVER;
}

sim_time plan_first_conflict(const plan *self, sim_time from, const placement *nodes)
{
    return first_conflict(self, (time_window){from, SIM_NEVER}, nodes);
}
