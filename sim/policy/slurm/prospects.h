/* Whether the rest of a backfill pass can still start or preempt anything.
 *
 * The plan is thrown away after each pass, so the pass matters only until no job that it has yet to reach could have
 * nodes now. Promises and starts only ever take nodes away, so a stream once ruled out stays so, and it is enough to
 * keep an eye on one stream that is not. */
#pragma once

#include "sim/policy/slurm/plan.h"
#include "sim/policy/slurm/scheduler.h"

typedef struct prospects prospects;

prospects *prospects_new(scheduler *shared, const plan *promises);
void prospects_free(prospects *self); /* accepts NULL */

/* After the walk has begun and the plan has been reset. */
void prospects_reset(prospects *self);
/* Nodes were promised or taken from that time on. */
void prospects_nodes_taken(prospects *self, sim_time from);
bool prospects_remain(prospects *self);
