/* Fair share as Slurm's manual tells it: every association is decayed and charged at every tick. */
#pragma once

#include "models/cluster/accounts.h"
#include "models/cluster/settings.h"

typedef struct charged_job {
    int32_t association;
    double rate;
    sim_time start;
    sim_time end;
} charged_job;

/* By association. */
typedef struct slow_usage {
    double *after_tick;
    double *before_charge; /* of the jobs that ran at the tick */
} slow_usage;

/* Takes the usage from the tick before `tick_time` to that one. Second 0 is Unix time 0. */
void slow_usage_tick(const account_tree *accounts, const priority_settings *rules, const charged_job *jobs,
                     size_t job_count, sim_time tick_time, slow_usage books);

/* Fills in the factors of the users. */
void slow_fair_share_factors(const account_tree *accounts, const priority_settings *rules, slow_usage books,
                             double *factors);
