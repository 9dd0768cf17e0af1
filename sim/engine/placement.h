/* Slurm's choice of nodes for a job, and how the job's tasks, memory and GPUs are laid over them. It changes no
 * state: it is given what is free, so it serves real starts and trials on paper alike. */
#pragma once

#include "models/cluster/cluster.h"
#include "sim/engine/demand.h"

typedef struct placer placer;

placer *placer_new(const cluster *site);
void placer_free(placer *self); /* accepts NULL */

/* In node order. Valid until the placer's next call. */
typedef struct placement {
    const node_span *spans;
    uint32_t span_count;
} placement;

/* Whether the node, with `available` free, could hold any part of the job. Ignores wanted->nodes. */
bool node_can_serve(const cluster *site, const demand *wanted, int32_t node_index, const node_share *available);

/* Chooses among `candidates`, which lie within wanted->nodes. `available` has an entry for every node of the cluster;
 * NULL means that all are idle. False if the job does not fit. */
bool placer_choose(placer *self, const demand *wanted, const bitset *candidates, const node_share *available,
                   placement *chosen);
