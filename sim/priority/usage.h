/* Meters of usage that decays and is reset at Slurm's priority ticks.
 *
 * A meter is touched only when one of its jobs starts or stops. In between, its reading is a closed form of the tick's
 * number, so that no reading depends on which ticks were looked at. Calls come in order of time. */
#pragma once

#include "models/cluster/settings.h"

typedef struct usage_book usage_book;

/* `epoch` is the Unix time of second 0, which places the resets. */
usage_book *usage_book_new(const priority_settings *rules, sim_time controller_start, sim_time epoch);
void usage_book_free(usage_book *self); /* accepts NULL */

/* Meters are numbered from 0. `initial` holds, undecayed, until the book's first job starts, and must be 0 after. */
uint32_t usage_add_meter(usage_book *self, double initial);

/* The last tick at or before `now`. */
sim_time usage_last_tick(const usage_book *self, sim_time now);

/* Brings the book to `now`, as each of the calls below requires. */
void usage_advance(usage_book *self, sim_time now);

/* A job that stops in the second of a tick is charged at that tick as if it were still running. */
void usage_job_started(usage_book *self, uint32_t meter_index, double rate);
void usage_job_stopped(usage_book *self, uint32_t meter_index, double rate, sim_time start);

/* As of the last tick, in a unit that shrinks as usage decays: good for ratios, and constant for an idle meter. */
double usage_scaled(const usage_book *self, uint32_t meter_index);
/* The same, before that tick charged the jobs that were running. */
double usage_scaled_before_charge(const usage_book *self, uint32_t meter_index);
/* In rate-seconds, with the jobs that have stopped since the last tick. */
double usage_raw(const usage_book *self, uint32_t meter_index);

typedef struct usage_changes {
    bool all;
    uint32_t count;
    const uint32_t *meters; /* valid until the book's next call */
} usage_changes;

/* The meters whose scaled usage may differ from what it was at the last such call. */
usage_changes usage_take_changes(usage_book *self);
