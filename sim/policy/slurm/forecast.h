/* When and where a job could start on given nodes, if every running job lasts until its limit. */
#pragma once

#include "sim/policy/slurm/scheduler.h"

typedef struct forecast forecast;

forecast *forecast_new(scheduler *shared);
void forecast_free(forecast *self); /* accepts NULL */

void forecast_job_started(forecast *self, live_job *job);
void forecast_job_stopped(forecast *self, const live_job *job);

/* The running jobs, by expected end. */
uint32_t forecast_running_count(const forecast *self);
const live_job *forecast_running_job(const forecast *self, uint32_t position);

/* The start, not before `from`, with `nodes` set; SIM_NEVER if the job never fits on the candidates. An answer that
 * would be later than `of_interest` may be given as any time after that, with no nodes. */
sim_time forecast_start(forecast *self, const preemptor *job, const bitset *candidates, sim_time from,
                        sim_time of_interest, placement *nodes);
