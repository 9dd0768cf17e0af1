/* The backfill plan: time cut into slices, each with the nodes that are not yet promised to a waiting job. */
#pragma once

#include "sim/engine/placement.h"
#include "sim/engine/reservations.h"

typedef struct plan plan;

plan *plan_new(int32_t node_count);
void plan_free(plan *self); /* accepts NULL */

/* One slice over the window, with nothing promised. */
void plan_reset(plan *self, time_window window);
/* How many slices promises have added. */
int64_t plan_slices_created(const plan *self);

/* Whatever lies beyond the window is left out. */
void plan_promise(plan *self, time_window when, const placement *nodes);

/* Removes from `nodes` those promised in any slice that touches [from, until]; one that begins at `until` counts. */
void plan_restrict(const plan *self, sim_time from, sim_time until, bitset *nodes);
/* The first boundary after `from` at which one of `nodes` comes back, or SIM_NEVER. */
sim_time plan_next_comeback(const plan *self, sim_time from, const bitset *nodes);
/* Whether any of the nodes is promised within the half-open window. */
bool plan_conflicts(const plan *self, time_window when, const placement *nodes);
/* The first time from `from` on at which one of the nodes is promised, or SIM_NEVER. */
sim_time plan_first_conflict(const plan *self, sim_time from, const placement *nodes);
