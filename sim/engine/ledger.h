/* The limits of associations, QOS and partition QOS, and the counts that they are held against.
 * Checks change nothing, and their answers do not depend on how often they are asked. */
#pragma once

#include "models/cluster/result.h"
#include "sim/engine/live_job.h"

typedef struct ledger ledger;

/* NULL when the site enforces no limit and has no site penalty, so that ordinary runs pay nothing. Usage limits move
 * at the priority ticks, which fall at controller_start + k * PriorityCalcPeriod. */
ledger *ledger_new(const result *run, sim_time controller_start);
void ledger_free(ledger *self); /* accepts NULL */

/* Why the submission is refused, or REASON_NONE. May lower the time limits in `options` that the user did not give.
 * An array is judged whole at its first task; the others follow what that task's outcome row says. */
reason ledger_check_submission(const ledger *self, const live_job *job, job_option *options, bool limit_was_given);
/* Priority that the site takes from a job submitted now. */
int32_t ledger_site_penalty(const ledger *self, const live_job *job);

/* The limit that stops the job now, or REASON_NONE. With `held` NULL it is judged by what it requests, before nodes
 * are chosen; otherwise by the allocation, billing included. */
reason ledger_check_start(const ledger *self, const live_job *job, const job_option *option, const tres_amounts *held,
                          sim_time now);
/* The most nodes that its per-job limits allow, for a job that gave a range; INT32_MAX if there is no such limit. */
int32_t ledger_max_nodes(const ledger *self, const live_job *job, const job_option *option);

/* Whether any limit depends on usage, and so can change at a priority tick with no job starting or ending. */
bool ledger_follows_usage(const ledger *self);
/* Whether a running job has overdrawn a usage limit, and is to be ended at this check of time limits. */
bool ledger_is_overdrawn(const ledger *self, const live_job *job, sim_time now);

/* Every job is submitted once and finished once. In between it is queued, started and stopped for each attempt. */
void ledger_job_submitted(ledger *self, const live_job *job);
/* True if its age counts from now. Otherwise it comes back through ledger_next_accruing, unless it starts first. */
bool ledger_job_queued(ledger *self, live_job *job);
void ledger_job_started(ledger *self, const live_job *job, const tres_amounts *held, sim_time now);
void ledger_job_stopped(ledger *self, const live_job *job, const tres_amounts *held, sim_time now);
void ledger_job_finished(ledger *self, const live_job *job);

/* A queued job for which a place among the accruing ones has come free, or NULL. */
live_job *ledger_next_accruing(ledger *self);
