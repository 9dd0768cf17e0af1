#include "sim/policy/slurm/plan.h"

#include "models/base/grow.h"

#include <string.h>

enum {
    ROUNDS_END_UP_VERSION = 2411,
    FEW_WORDS = 4,
};

typedef struct slice {
    sim_time start; /* it ends where the next begins */
    bitset *promised;
    uint64_t returns; /* a sieve for promises that end as it begins: bit b stands for a 64th of the nodes */
} slice;

struct plan {
    const cluster *site;
    sim_time epoch;
    sim_time end;
    int32_t sieve_shift;
    bitset *scratch;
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
    self->scratch = bitset_new(site->node_count);
    while (site->node_count >> self->sieve_shift >= 64)
        self->sieve_shift++;
    return self;
}

void plan_free(plan *self)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < self->allocated; i++)
        bitset_free(self->slices[i].promised);
    bitset_free(self->scratch);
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
    self->slices[at] = (slice){start, unused, 0};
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
    const sim_time end =
        plan_round_down(self, start + time_limit + (rules->version >= ROUNDS_END_UP_VERSION ? step - 1 : 0));
    return (time_window){from, MAX(end, from + step)};
}

sim_time plan_least_cover(const plan *self, sim_time start, int32_t time_limit)
{
    if (self->site->settings.version >= ROUNDS_END_UP_VERSION)
        return start + time_limit - 1;
    return MIN(plan_promise_window(self, start, time_limit).end - 1, start + time_limit);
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
uint32_t plan_slice_at(const plan *self, sim_time time)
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
    const uint32_t at = plan_slice_at(self, time);
    if (at == self->count || self->slices[at].start >= time)
        return at;
    slice *added = insert_slice(self, at + 1, time);
    bitset_assign(added->promised, added[-1].promised);
    return at + 1;
}

static uint64_t sieve_of(const plan *self, int32_t first_node, int32_t last_node)
{
    return (UINT64_MAX << (first_node >> self->sieve_shift)) & (UINT64_MAX >> (63 - (last_node >> self->sieve_shift)));
}

void plan_promise(plan *self, time_window when, const placement *nodes)
{
    const uint32_t first = cut_at(self, when.start), end = cut_at(self, when.end);
    const int32_t only = placement_only_node(nodes);
    if (only < 0) {
        bitset_clear(self->scratch);
        placement_add_to(nodes, self->scratch);
    }
    for (uint32_t i = first; i < end; i++) {
        if (only >= 0)
            bitset_add(self->slices[i].promised, only);
        else
            bitset_unite(self->slices[i].promised, self->scratch);
    }
    for (uint32_t i = 0; end < self->count && i < nodes->span_count; i++)
        self->slices[end].returns |=
            sieve_of(self, nodes->spans[i].first_node, nodes->spans[i].first_node + nodes->spans[i].node_count - 1);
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

sim_time plan_slice_start(const plan *self, uint32_t slice_index)
{
    return slice_index < self->count ? self->slices[slice_index].start : self->end;
}

sim_time plan_next_slice(const plan *self, sim_time time)
{
    const uint32_t next = plan_slice_at(self, time) + 1;
    return next < self->count ? self->slices[next].start : SIM_NEVER;
}

void plan_restrict(const plan *self, sim_time from, sim_time until, bitset *nodes)
{
    const word_range live = narrowed((word_range){0, nodes->word_count}, nodes);
    if (live.first == live.end)
        return;
    const slice *first = self->slices + plan_slice_at(self, from), *end = self->slices + self->count;
    /* A few words are followed down the slices until each is empty; many are better swept row by row. */
    if (live.end - live.first <= FEW_WORDS) {
        for (int32_t w = live.first; w < live.end; w++) {
            uint64_t left = nodes->words[w];
            for (const slice *each = first; left && each < end && each->start <= until; each++)
                left &= ~each->promised->words[w];
            nodes->words[w] = left;
        }
        return;
    }
    for (const slice *each = first; each < end && each->start <= until; each++) {
        const uint64_t *restrict promised = each->promised->words;
        for (int32_t w = live.first; w < live.end; w++)
            nodes->words[w] &= ~promised[w];
    }
}

plan_watch plan_watch_nodes(const plan *self, const bitset *nodes)
{
    const word_range live = narrowed((word_range){0, nodes->word_count}, nodes);
    if (live.first == live.end)
        return (plan_watch){.nodes = nodes};
    const int32_t first = live.first * 64 + __builtin_ctzll(nodes->words[live.first]);
    const int32_t last = live.end * 64 - 1 - __builtin_clzll(nodes->words[live.end - 1]);
    return (plan_watch){nodes, live.first, live.end, sieve_of(self, first, last)};
}

static bool comes_back(const plan *self, uint32_t at, const plan_watch *watch)
{
    if (!(self->slices[at].returns & watch->sieve))
        return false;
    const uint64_t *before = self->slices[at - 1].promised->words, *after = self->slices[at].promised->words;
    for (int32_t w = watch->first_word; w < watch->end_word; w++)
        if (before[w] & ~after[w] & watch->nodes->words[w])
            return true;
    return false;
}

sim_time plan_next_comeback(const plan *self, sim_time time, const plan_watch *watch)
{
    for (uint32_t i = plan_slice_at(self, time) + 1; i < self->count; i++)
        if (comes_back(self, i, watch))
            return self->slices[i].start;
    return SIM_NEVER;
}

sim_time plan_last_comeback(const plan *self, sim_time time, const plan_watch *watch)
{
    for (uint32_t i = MIN(plan_slice_at(self, time - 1), self->count - 1); i > 0; i--)
        if (comes_back(self, i, watch))
            return self->slices[i].start;
    return -SIM_NEVER;
}

sim_time plan_first_conflict(const plan *self, time_window when, const placement *nodes)
{
    const int32_t only = placement_only_node(nodes);
    for (uint32_t i = plan_slice_at(self, when.start); i < self->count && self->slices[i].start < when.end; i++)
        if (only >= 0 ? bitset_has(self->slices[i].promised, only) : placement_touches(nodes, self->slices[i].promised))
            return self->slices[i].start;
    return SIM_NEVER;
}
