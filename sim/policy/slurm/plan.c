#include "sim/policy/slurm/plan.h"

#include "models/base/grow.h"

#include <string.h>

typedef struct slice {
    sim_time start; /* it ends where the next begins */
    bitset *promised;
} slice;

struct plan {
    int32_t node_count;
    sim_time end;
    slice *slices; /* those past `count` keep their bitsets for reuse */
    uint32_t count;
    uint32_t allocated;
    uint32_t capacity;
};

plan *plan_new(int32_t node_count)
{
    plan *self = g_new0(plan, 1);
    self->node_count = node_count;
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
        self->slices[self->allocated++].promised = bitset_new(self->node_count);
    }
    bitset *unused = self->slices[self->count].promised;
    memmove(self->slices + at + 1, self->slices + at, (self->count++ - at) * sizeof(slice));
    self->slices[at] = (slice){start, unused};
    return &self->slices[at];
}

void plan_reset(plan *self, time_window window)
{
    self->count = 0;
    self->end = window.end;
    bitset_clear(insert_slice(self, 0, window.start)->promised);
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
    uint32_t low = 0, high = self->count;
    while (high - low > 1)
        *(self->slices[(low + high) / 2].start <= time ? &low : &high) = (low + high) / 2;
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

void plan_restrict(const plan *self, sim_time from, sim_time until, bitset *nodes)
{
    for (uint32_t i = slice_at(self, from); i < self->count && self->slices[i].start <= until; i++)
        bitset_subtract(nodes, self->slices[i].promised);
}

sim_time plan_next_comeback(const plan *self, sim_time from, const bitset *nodes)
{
    for (uint32_t i = slice_at(self, from) + 1; i < self->count; i++) {
        const uint64_t *before = self->slices[i - 1].promised->words, *after = self->slices[i].promised->words;
        for (int32_t w = 0; w < nodes->word_count; w++)
            if (before[w] & ~after[w] & nodes->words[w])
                return self->slices[i].start;
    }
    return SIM_NEVER;
}

static sim_time first_conflict(const plan *self, time_window when, const placement *nodes)
{
    for (uint32_t i = slice_at(self, when.start); i < self->count && self->slices[i].start < when.end; i++)
        if (placement_count_in(nodes, self->slices[i].promised) > 0)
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
