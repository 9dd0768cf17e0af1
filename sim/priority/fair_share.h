/* Decayed usage, and the fair-share factor that Fair Tree or the classic algorithm draws from it.
 *
 * Ticks fall at controller_start + k * PriorityCalcPeriod. A tick sees the jobs as they were just before its second,
 * so its factors hold whatever starts or stops in it. Nothing is done for a tick until somebody asks, and no answer
 * depends, even in its last bit, on which earlier ticks were asked about. Calls come in order of time. */
#pragma once

#include "models/cluster/accounts.h"
#include "models/cluster/settings.h"

typedef struct fair_share fair_share;

/* Keeps both pointers. `epoch` is the Unix time of second 0, which places the usage resets. */
fair_share *fair_share_new(const account_tree *accounts, const priority_settings *rules, sim_time controller_start,
                           sim_time epoch);
void fair_share_free(fair_share *self); /* accepts NULL */

/* `rate` is the job's billing times its QOS's UsageFactor. A job of a warm start may have begun before the first tick:
 * it is reported as started when the run begins. */
void fair_share_job_started(fair_share *self, int32_t association_index, double rate, sim_time now);
void fair_share_job_stopped(fair_share *self, int32_t association_index, double rate, sim_time start, sim_time now);

/* The last tick at or before `now`. */
sim_time fair_share_last_tick(const fair_share *self, sim_time now);

/* The factor of every user association as of the last tick at or before `now`, by association index. Valid until the
 * next call. A job that stopped after that tick does not count yet. */
const double *fair_share_factors(fair_share *self, sim_time now);

/* One row of `sshare -l`. What sshare leaves blank is NAN. */
typedef struct share_row {
    double norm_shares;
    double raw_usage;
    double norm_usage;
    double effective_usage;
    double factor;
    double level; /* may be infinite */
} share_row;

/* Fills one row for each association, as sshare would print them at `now`. */
void fair_share_rows(fair_share *self, sim_time now, share_row *rows);
