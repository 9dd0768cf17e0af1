#include "sim/engine/node_choice.h"

#include "models/base/grow.h"
#include "sim/engine/selection.h"

#include <stdlib.h>
#include <string.h>

enum {
    RUN_BITS = 20, /* enough to number the runs of any cluster */
};
G_STATIC_ASSERT(MAX_NODES < 1 << RUN_BITS);

/* The segments [begin, end) of the offers. The totals leave out required nodes, which are taken first. */
typedef struct run {
    uint32_t begin;
    uint32_t end;
    int64_t weight;
    int64_t cpus;
    int64_t gpus;
    int32_t nodes;
    bool has_required;
} run;

struct node_chooser {
    run *runs;
    uint32_t run_count;
    uint32_t run_capacity;
    selection picked;
    segment_list narrowed;
};

node_chooser *node_chooser_new(void)
{
    return g_new0(node_chooser, 1);
}

void node_chooser_free(node_chooser *self)
{
    if (!self)
        return;
    g_free(self->runs);
    g_free(self->picked.chosen.items);
    g_free(self->narrowed.items);
    g_free(self);
}

/* Returns whether they all have one weight. */
static bool find_runs(node_chooser *self, const segment_list *offers)
{
    GROW(self->runs, self->run_capacity, offers->count);
    const segment *all = offers->items;
    uint32_t count = 0;
    bool has_one_weight = true;
    for (uint32_t i = 0; i < offers->count;) {
        run found = {.begin = i, .weight = all[i].weight};
        do {
            const int32_t nodes = all[i].required ? 0 : all[i].count;
            found.has_required |= all[i].required;
            found.cpus += (int64_t)nodes * all[i].each.cpus;
            found.gpus += (int64_t)nodes * all[i].each.gpus;
            found.nodes += nodes;
        } while (++i < offers->count && all[i].weight == found.weight &&
                 all[i - 1].first_node + all[i - 1].count == all[i].first_node);
        found.end = i;
        has_one_weight &= found.weight == all[0].weight;
        self->runs[count++] = found;
    }
    self->run_count = count;
    return has_one_weight;
}

static bool suffices(const run *candidate, const job_needs *left)
{
    return (candidate->cpus >= left->cpus) & (candidate->gpus >= left->gpus) & (candidate->nodes >= left->min_nodes);
}

/* Whether `a` displaces `b`, the best run before it. One with a named node does, but can itself be displaced. */
static bool is_better(const run *a, const run *b, const job_needs *left)
{
    if (a->has_required && !b->has_required)
        return true;
    if (a->weight != b->weight)
        return a->weight < b->weight;
    const bool enough = suffices(a, left);
    if (enough != suffices(b, left))
        return enough;
    return enough ? a->cpus < b->cpus : a->cpus > b->cpus;
}

/* The smallest node of the run that finishes the job, or NULL. */
static const segment *best_single_node(const segment *first, const segment *end, const job_needs *left)
{
    const segment *best = NULL;
    for (const segment *each = first; each < end; each++)
        if (each->each.cpus >= left->cpus && each->each.gpus >= left->gpus &&
            (!best || each->each.cpus < best->each.cpus))
            best = each;
    return best;
}

static void take_from_run(node_chooser *self, const segment_list *offers, const run *source)
{
    const segment *first = offers->items + source->begin, *end = offers->items + source->end;
    /* A job grows outwards from a node that it named: upwards first. */
    const segment *anchor = first;
    while (source->has_required && !anchor->required)
        anchor++;

    if (!source->has_required && self->picked.left.wanted_nodes <= 1) {
        const segment *single = best_single_node(first, end, &self->picked.left);
        if (single)
            selection_take_wanted(&self->picked, single, false);
    }
    for (const segment *each = anchor; each < end && selection_wants_more(&self->picked); each++)
        selection_take_wanted(&self->picked, each, false);
    while (anchor > first)
        selection_take_wanted(&self->picked, --anchor, true);
}

static run *best_run(node_chooser *self, bool contiguous, bool has_required)
{
    run *best = NULL;
    for (run *each = self->runs; each < self->runs + self->run_count; each++) {
        if (contiguous && (!suffices(each, &self->picked.left) || each->has_required != has_required))
            continue;
        if (!best || is_better(each, best, &self->picked.left))
            best = each;
    }
    return best;
}

/* The same where only size tells the runs apart, as one number each: a wide job on a fragmented machine asks often. */
static run *best_run_by_size(node_chooser *self)
{
    const job_needs left = self->picked.left;
    int64_t best = 0;
    for (uint32_t i = 0; i < self->run_count; i++) {
        const run *each = &self->runs[i];
        const int64_t merit = suffices(each, &left) ? (INT64_C(1) << 42) - each->cpus : each->cpus;
        best = MAX(best, merit << RUN_BITS | ((1 << RUN_BITS) - 1 - i));
    }
    return &self->runs[(1 << RUN_BITS) - 1 - best % (1 << RUN_BITS)];
}

static bool take_best_runs(node_chooser *self, const segment_list *offers, const job_needs *needs, bool contiguous)
{
    selection_begin(&self->picked, offers, needs);
    const bool has_required = self->picked.chosen.count > 0;
    const bool goes_by_size = find_runs(self, offers) && !has_required && !contiguous;
    while (self->run_count > 0 && selection_wants_more(&self->picked)) {
        run *best = goes_by_size ? best_run_by_size(self) : best_run(self, contiguous, has_required);
        if (best)
            take_from_run(self, offers, best);
        if (!best || contiguous)
            break;
        memmove(best, best + 1, (size_t)(self->runs + --self->run_count - best) * sizeof *best);
    }
    return selection_is_met(&self->picked);
}

/* Copies the offers but for the smallest. False if that would leave nothing to choose from. */
static bool drop_smallest(segment_list *narrowed, const segment_list *offers)
{
    int32_t smallest = INT32_MAX, largest = 0;
    const uint32_t count = offers->count;
    for (uint32_t i = 0; i < count; i++) {
        if (!offers->items[i].required) {
            smallest = MIN(smallest, offers->items[i].each.cpus);
            largest = MAX(largest, offers->items[i].each.cpus);
        }
    }
    if (smallest >= largest)
        return false;
    narrowed->count = 0; /* the two lists may be one */
    for (uint32_t i = 0; i < count; i++)
        if (offers->items[i].required || offers->items[i].each.cpus > smallest)
            segment_list_add(narrowed, &offers->items[i]);
    return true;
}

static int by_weight(const void *first, const void *second)
{
    const segment *a = first, *b = second;
    return a->weight != b->weight ? (a->weight < b->weight ? -1 : 1) : a->first_node - b->first_node;
}

static const segment_list *take_narrowed_by_weight(node_chooser *self, const job_needs *needs)
{
    segment_list *offers = &self->narrowed;
    selection_begin(&self->picked, offers, needs);
    if (offers->count > 1)
        qsort(offers->items, offers->count, sizeof *offers->items, by_weight);
    for (uint32_t i = 0; i < offers->count; i++)
        selection_take_wanted(&self->picked, &offers->items[i], false);
    return selection_is_met(&self->picked) ? &self->picked.chosen : NULL;
}

static void copy_offers(node_chooser *self, const segment_list *offers)
{
    self->narrowed.count = 0;
    for (uint32_t i = 0; i < offers->count; i++)
        segment_list_add(&self->narrowed, &offers->items[i]);
}

/* The last resort of a job whose node count is capped: the nodes that give it the most. */
static const segment_list *choose_largest(node_chooser *self, const segment_list *offers, const job_needs *needs)
{
    copy_offers(self, offers);
    for (segment *each = self->narrowed.items; each < self->narrowed.items + offers->count; each++)
        each->weight = -(needs->gpus ? (int64_t)each->each.gpus << 32 : 0) - each->each.cpus;
    return take_narrowed_by_weight(self, needs);
}

const segment_list *choose_by_runs(node_chooser *self, const segment_list *offers, const job_needs *needs,
                                   bool contiguous)
{
    /* Small nodes can use up the node count before the job is covered, so drop them, size by size, and try again. */
    const segment_list *remaining = offers;
    while (!take_best_runs(self, remaining, needs, contiguous)) {
        if (!drop_smallest(&self->narrowed, remaining))
            return contiguous ? NULL : choose_largest(self, offers, needs);
        remaining = &self->narrowed;
    }
    return &self->picked.chosen;
}

const segment_list *choose_by_weight(node_chooser *self, const segment_list *offers, const job_needs *needs)
{
    copy_offers(self, offers);
    const segment_list *chosen = take_narrowed_by_weight(self, needs);
    return chosen ? chosen : choose_largest(self, offers, needs);
}
