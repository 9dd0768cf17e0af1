/* The backfill plan: the window cut into slices, each with the nodes that are promised to waiting jobs in it.
 * All of its times lie on the grid of bf_resolution, which follows the wall clock. */
#pragma once

#include "sim/engine/placement.h"
#include "sim/engine/reservations.h"

typedef struct plan plan;

plan *plan_new(const cluster *site, sim_time epoch);
void plan_free(plan *self); /* accepts NULL */

/* One slice over the window that begins now, with nothing promised. */
void plan_reset(plan *self, sim_time now);
sim_time plan_end(const plan *self);
/* How many slices promises have added. */
int64_t plan_slices_created(const plan *self);

sim_time plan_round_down(const plan *self, sim_time time);
/* What a promise to a job of that start and limit covers. */
time_window plan_promise_window(const plan *self, sim_time start, int32_t time_limit);
/* The last instant that both that promise and the job itself would cover. */
sim_time plan_least_cover(const plan *self, sim_time start, int32_t time_limit);
/* Whatever lies beyond the window is left out. */
void plan_promise(plan *self, time_window when, const placement *nodes);

/* The slice that holds a time within the window, and when a slice begins; the one after the last begins at the end. */
uint32_t plan_slice_at(const plan *self, sim_time time);
sim_time plan_slice_start(const plan *self, uint32_t slice_index);
/* When the first slice after that time begins, or SIM_NEVER. */
sim_time plan_next_slice(const plan *self, sim_time time);

/* Removes from `nodes` those promised in any slice that touches [from, until]; one that begins at `until` counts. */
void plan_restrict(const plan *self, sim_time from, sim_time until, bitset *nodes);

/* Nodes whose return from a promise is looked for. It holds while they do not change. */
typedef struct plan_watch {
    const bitset *nodes;
    int32_t first_word;
    int32_t end_word;
    uint64_t sieve;
} plan_watch;

plan_watch plan_watch_nodes(const plan *self, const bitset *nodes);
/* The first boundary after the time at which one of them comes back, or SIM_NEVER. */
sim_time plan_next_comeback(const plan *self, sim_time time, const plan_watch *watch);
/* The last such boundary before the time, or -SIM_NEVER. */
sim_time plan_last_comeback(const plan *self, sim_time time, const plan_watch *watch);

/* The start of the first slice within the window in which one of the nodes is promised, or SIM_NEVER. */
sim_time plan_first_conflict(const plan *self, time_window when, const placement *nodes);

/* Asserts that the hints of each slice agree with its promises. For tests. */
void plan_verify(const plan *self);
