#include "sim/policy/slurm/plan.h"

#include "models/base/grow.h"

#include <string.h>

enum {
    ROUNDS_END_UP_VERSION = 2411,
};

/* The words [first, end) of a set of nodes. */
typedef struct word_range {
    int32_t first;
    int32_t end;
} word_range;

/* A sieve says roughly where some nodes are: each bit stands for a 64th of the cluster. */
typedef struct slice {
    bitset *promised;
    uint64_t beginning; /* a sieve of the promises that begin with the slice */
    uint64_t ending;    /* and of those that end as it begins */
    word_range begun;   /* holds the nodes of those that begin */
} slice;

struct plan {
    const cluster *site;
    sim_time epoch;
    sim_time end;
    int32_t sieve_shift;
    sim_time *starts; /* of the slices; each ends where the next begins */
    slice *slices;    /* those past `count` keep their bitsets for reuse */
    uint32_t count;
    uint32_t allocated;
    uint32_t capacity;
    bitset *scratch;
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
    g_free(self->starts);
    g_free(self);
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
    const sim_time slack = rules->version >= ROUNDS_END_UP_VERSION ? step - 1 : 0;
    const sim_time end = plan_round_down(self, start + time_limit + slack);
    return (time_window){from, MAX(end, from + step)};
}

sim_time plan_least_cover(const plan *self, sim_time start, int32_t time_limit)
{
    if (self->site->settings.version >= ROUNDS_END_UP_VERSION)
        return start + MAX(time_limit - 1, 0);
    const sim_time end = plan_promise_window(self, start, time_limit).end;
    return MIN(end - 1, start + time_limit);
}

static bitset *insert_slice(plan *self, uint32_t at, sim_time start)
{
    if (self->count == self->allocated) {
        GROW(self->slices, self->capacity, self->allocated + 1);
        self->starts = g_renew(sim_time, self->starts, self->capacity);
        self->slices[self->allocated++].promised = bitset_new(self->site->node_count);
    }
    bitset *unused = self->slices[self->count].promised;
    memmove(self->slices + at + 1, self->slices + at, (self->count - at) * sizeof(slice));
    memmove(self->starts + at + 1, self->starts + at, (self->count++ - at) * sizeof(sim_time));
    self->slices[at] = (slice){.promised = unused, .begun = {INT32_MAX, 0}};
    self->starts[at] = start;
    return unused;
}

void plan_reset(plan *self, sim_time now)
{
    self->count = 0;
    self->end = plan_round_down(self, now + self->site->settings.backfill.window);
    bitset_clear(insert_slice(self, 0, plan_round_down(self, now)));
}

sim_time plan_end(const plan *self)
{
    return self->end;
}

int64_t plan_slices_created(const plan *self)
{
    return self->count - 1;
}

uint32_t plan_slice_at(const plan *self, sim_time time)
{
    if (time >= self->end)
        return self->count;
    uint32_t low = 0;
    for (uint32_t left = self->count; left > 1; left -= left / 2)
        low += self->starts[low + left / 2] <= time ? left / 2 : 0;
    return low;
}

sim_time plan_slice_start(const plan *self, uint32_t slice_index)
{
    return slice_index < self->count ? self->starts[slice_index] : self->end;
}

sim_time plan_next_slice(const plan *self, sim_time time)
{
    const uint32_t next = plan_slice_at(self, time) + 1;
    return next < self->count ? self->starts[next] : SIM_NEVER;
}

/* Makes a slice begin at the time, and returns it. */
static uint32_t cut_at(plan *self, sim_time time)
{
    const uint32_t at = plan_slice_at(self, time);
    if (at == self->count || self->starts[at] >= time)
        return at;
    bitset *added = insert_slice(self, at + 1, time);
    bitset_assign(added, self->slices[at].promised);
    return at + 1;
}

static uint64_t sieve_of(const plan *self, int32_t first_node, int32_t last_node)
{
    return (UINT64_MAX << (first_node >> self->sieve_shift)) & (UINT64_MAX >> (63 - (last_node >> self->sieve_shift)));
}

static int32_t last_node_of(const placement *nodes)
{
    const node_span *last = &nodes->spans[nodes->span_count - 1];
    return last->first_node + last->node_count - 1;
}

void plan_promise(plan *self, time_window when, const placement *nodes)
{
    const uint32_t first = cut_at(self, when.start), end = cut_at(self, when.end);
    if (first >= end)
        return;
    const word_range words = {nodes->spans->first_node / 64, last_node_of(nodes) / 64 + 1};
    uint64_t *added = self->scratch->words;
    memset(added + words.first, 0, (size_t)(words.end - words.first) * sizeof *added);
    placement_add_to(nodes, self->scratch);
    for (const slice *each = self->slices + first; each < self->slices + end; each++) {
        each->promised->words[words.first] |= added[words.first];
        for (int32_t w = words.first + 1; w < words.end; w++)
            each->promised->words[w] |= added[w];
    }

    const uint64_t sieve = sieve_of(self, nodes->spans->first_node, last_node_of(nodes));
    slice *opening = &self->slices[first];
    opening->beginning |= sieve;
    opening->begun = (word_range){MIN(opening->begun.first, words.first), MAX(opening->begun.end, words.end)};
    if (end < self->count)
        self->slices[end].ending |= sieve;
}

plan_watch plan_watch_nodes(const plan *self, const bitset *nodes)
{
    const int32_t first = bitset_next(nodes, 0);
    if (first < 0)
        return (plan_watch){.nodes = nodes};
    int32_t end_word = nodes->word_count;
    while (!nodes->words[end_word - 1])
        end_word--;
    const int32_t last = end_word * 64 - 1 - __builtin_clzll(nodes->words[end_word - 1]);
    return (plan_watch){nodes, first / 64, end_word, sieve_of(self, first, last)};
}

/* Returns whether any of those words of `nodes` is left with members. */
static bool subtract_words(bitset *nodes, const bitset *promised, int32_t first, int32_t end)
{
    uint64_t left = 0;
    for (int32_t w = first; w < end; w++)
        left |= nodes->words[w] &= ~promised->words[w];
    return left;
}

/* What is promised over a span is what is promised at its beginning, and whatever begins within it. */
void plan_restrict(const plan *self, sim_time from, sim_time until, bitset *nodes)
{
    const plan_watch live = plan_watch_nodes(self, nodes);
    uint32_t at = plan_slice_at(self, from);
    if (at == self->count || !subtract_words(nodes, self->slices[at].promised, live.first_word, live.end_word))
        return;

    if (live.end_word - live.first_word == 1) {
        uint64_t left = nodes->words[live.first_word];
        while (left && ++at < self->count && self->starts[at] <= until)
            left &= ~self->slices[at].promised->words[live.first_word];
        nodes->words[live.first_word] = left;
        return;
    }
    while (++at < self->count && self->starts[at] <= until) {
        const slice *each = &self->slices[at];
        if (each->beginning & live.sieve)
            subtract_words(nodes, each->promised, MAX(live.first_word, each->begun.first),
                           MIN(live.end_word, each->begun.end));
    }
}

static bool comes_back(const plan *self, uint32_t at, const plan_watch *watch)
{
    if (!(self->slices[at].ending & watch->sieve))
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
            return self->starts[i];
    return SIM_NEVER;
}

sim_time plan_last_comeback(const plan *self, sim_time time, const plan_watch *watch)
{
    for (uint32_t end = plan_slice_at(self, time - 1) + (time <= self->end); end > 1; end--)
        if (comes_back(self, end - 1, watch))
            return self->starts[end - 1];
    return -SIM_NEVER;
}

sim_time plan_first_conflict(const plan *self, time_window when, const placement *nodes)
{
    const int32_t only = placement_only_node(nodes);
    const uint64_t sieve = sieve_of(self, nodes->spans->first_node, last_node_of(nodes));
    const uint32_t first = plan_slice_at(self, when.start);
    for (uint32_t i = first; i < self->count && self->starts[i] < when.end; i++) {
        const slice *each = &self->slices[i];
        if (only >= 0 ? bitset_has(each->promised, only)
                      : (i == first || each->beginning & sieve) && placement_touches(nodes, each->promised))
            return self->starts[i];
    }
    return SIM_NEVER;
}

void plan_verify(const plan *self)
{
    for (uint32_t i = 1; i < self->count; i++) {
        const slice *each = &self->slices[i];
        g_assert(self->starts[i - 1] < self->starts[i] && self->starts[i] < self->end);
        for (int32_t n = 0; n < self->site->node_count; n++) {
            const bool was = bitset_has(each[-1].promised, n), is = bitset_has(each->promised, n);
            g_assert(was == is || (is ? each->beginning : each->ending) & sieve_of(self, n, n));
            g_assert(was || !is || (each->begun.first <= n / 64 && n / 64 < each->begun.end));
        }
    }
}
