/* Slurm's choice of nodes for a job, and how the job's tasks, memory and GPUs are laid over them. It changes no
 * state: it is given what is free, so it serves real starts and trials on paper alike. */
#pragma once

#include "models/cluster/cluster.h"
#include "sim/engine/demand.h"
#include "sim/engine/vacancy.h"

typedef struct placer placer;

placer *placer_new(const cluster *site);
void placer_free(placer *self); /* accepts NULL */

/* In node order, and no span mixes node shapes. Valid until the placer's next call. */
typedef struct placement {
    const node_span *spans;
    uint32_t span_count;
} placement;

/* Whether the node, with `available` free, could hold any part of the job. Ignores wanted->nodes. */
bool node_can_serve(const cluster *site, const demand *wanted, int32_t node_index, const node_share *available);

/* Chooses among `candidates`, which lie within wanted->nodes. A NULL `available` means that all nodes are idle.
 * False if the job does not fit. */
bool placer_choose(placer *self, const demand *wanted, const bitset *candidates, const vacancy *available,
                   placement *chosen);

/* Whether the offers of the candidates add up to the job. Quicker than choosing, true whenever a choice would succeed,
 * and never turned from false to true by fewer candidates or less that is free. */
bool placer_might_fit(placer *self, const demand *wanted, const bitset *candidates, const vacancy *available);

static inline void placement_add_to(const placement *self, bitset *nodes)
{
    for (uint32_t i = 0; i < self->span_count; i++)
        bitset_add_range(nodes, self->spans[i].first_node, self->spans[i].node_count);
}

/* How many of its nodes are among `nodes`. */
static inline int32_t placement_count_in(const placement *self, const bitset *nodes)
{
    int32_t count = 0;
    for (uint32_t i = 0; i < self->span_count; i++)
        count += bitset_count_range(nodes, self->spans[i].first_node, self->spans[i].node_count);
    return count;
}
