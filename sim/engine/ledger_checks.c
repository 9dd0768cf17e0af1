#include "sim/engine/ledger_state.h"

#include <math.h>

/* A job that is to be judged. */
typedef struct candidate {
    const ledger *ledger;
    const live_job *job;
    const job_option *option;
    const tres_amounts *held; /* NULL before nodes are chosen */
    sim_time now;
} candidate;

/* GPUs are judged by what was asked for: those that come with an exclusive node, or whose type was left open, count
 * only once the job runs. */
static int64_t amount_of(const candidate *self, tres_kind resource)
{
    const demand *wanted = self->option->demand;
    const int64_t asked = wanted->requested.of[resource];

    if (!self->held)
        return resource == TRES_CPU ? MAX(asked, wanted->least_cpus) : asked;
    if (resource >= TRES_GPU && (asked == 0 || wanted->exclusive))
        return wanted->gpu_basis == GPUS_PER_NODE && asked > 0 ? wanted->gpus * self->held->of[TRES_NODE] : asked;
    return self->held->of[resource];
}

static int64_t most_nodes_of(const candidate *self)
{
    const demand *wanted = self->option->demand;
    if (self->held)
        return MAX(self->held->of[TRES_NODE], 1);
    return wanted->tasks > 0 ? MIN(wanted->tasks, wanted->max_nodes) : wanted->max_nodes;
}

/* What the job would be charged if it ran to its limit. */
static double minutes_of(const candidate *self, double amount)
{
    const qos *level = &self->ledger->site->qos[self->job->qos];
    const double factor = level->usage_factor_safe || level->usage_factor < 1 ? level->usage_factor : 1;
    return amount * factor * ceil((double)ledger_bounded_limit(self->option->time_limit) / MINUTE);
}

static double minutes_used(const tally *counted, sim_time now)
{
    if (!counted->book)
        return 0;
    usage_advance(counted->book, now);
    return floor(usage_raw(counted->book, counted->meter) / MINUTE);
}

static double minutes_ahead(const candidate *self, const tally *counted)
{
    return fmax(floor(ledger_seconds_ahead(self->ledger, counted, self->now) / MINUTE), 0);
}

static double limit_in_minutes(const limit_rule *rule)
{
    return rule->measure == MEASURE_WALL_USED ? floor((double)rule->limit / MINUTE) : (double)rule->limit;
}

/* Under `safe` a job starts only if it can run to its limit within the budget. */
static bool exceeds_budget(const candidate *self, const limit_rule *rule, int64_t amount)
{
    const double used = minutes_used(rule->tally, self->now);
    const double budget = limit_in_minutes(rule);

    if (used >= budget)
        return true;
    return self->ledger->site->settings.enforce.safe && amount > 0 &&
           used + minutes_ahead(self, rule->tally) + minutes_of(self, (double)amount) > budget;
}

static bool breaks(const candidate *self, const limit_rule *rule)
{
    const int64_t amount = amount_of(self, rule->resource);

    switch (rule->measure) {
    case MEASURE_SUBMITTED:
    case MEASURE_ACCRUING:
        return false;
    case MEASURE_RUNNING:
        return rule->tally->count >= rule->limit;
    case MEASURE_HELD:
        return amount > 0 && rule->tally->count + amount > rule->limit;
    case MEASURE_WALL_USED:
        return exceeds_budget(self, rule, 1);
    case MEASURE_MINUTES_USED:
        return exceeds_budget(self, rule, amount);
    case MEASURE_MINUTES_AHEAD:
        return amount > 0 && minutes_ahead(self, rule->tally) + minutes_of(self, (double)amount) > (double)rule->limit;
    case MEASURE_JOB_WALL:
        return self->option->time_limit > rule->limit;
    case MEASURE_JOB_MINUTES:
        return minutes_of(self, (double)amount) > (double)rule->limit;
    case MEASURE_JOB_SIZE:
        return amount > rule->limit;
    case MEASURE_JOB_SIZE_PER_NODE:
        return amount / most_nodes_of(self) > rule->limit;
    case MEASURE_JOB_LEAST_SIZE:
        /* A request only bounds the nodes, memory and billing of the allocation from below. */
        return amount < rule->limit && (self->held || rule->resource == TRES_CPU || rule->resource >= TRES_GPU);
    }
    g_assert_not_reached();
}

reason ledger_check_start(const ledger *self, const live_job *job, const job_option *option, const tres_amounts *held,
                          sim_time now)
{
    if (!self->rules)
        return REASON_NONE;
    const rule_list *list = ledger_rules_in(self, job, option->demand);
    const candidate judged = {.ledger = self, .job = job, .option = option, .held = held, .now = now};

    for (const limit_rule *rule = list->rules; rule < list->rules + list->count; rule++)
        if (rule->binds && breaks(&judged, rule))
            return rule->why;
    return REASON_NONE;
}

int32_t ledger_max_nodes(const ledger *self, const live_job *job, const job_option *option)
{
    int64_t most = INT32_MAX;
    if (!self->rules)
        return INT32_MAX;
    const rule_list *list = ledger_rules_in(self, job, option->demand);

    for (const limit_rule *rule = list->rules; rule < list->rules + list->count; rule++)
        if (rule->binds && rule->resource == TRES_NODE &&
            (rule->measure == MEASURE_JOB_SIZE || rule->measure == MEASURE_HELD))
            most = MIN(most, rule->limit);
    return (int32_t)most;
}

bool ledger_is_overdrawn(const ledger *self, const live_job *job, sim_time now)
{
    if (!self->follows_usage || self->site->settings.enforce.safe)
        return false;
    const rule_list *list = ledger_rules_in(self, job, job->demand);

    for (const limit_rule *rule = list->rules; rule < list->rules + list->count; rule++)
        if (rule->binds && rule->tally && rule->tally->book && minutes_used(rule->tally, now) >= limit_in_minutes(rule))
            return true;
    return false;
}

/* The longest time limit that the rule leaves the job. */
static sim_time longest_under(const candidate *self, const limit_rule *rule)
{
    const int64_t amount = amount_of(self, rule->resource);
    if (rule->measure == MEASURE_JOB_WALL)
        return rule->limit;
    if (rule->measure == MEASURE_JOB_MINUTES && amount > 0)
        return MIN(rule->limit / amount, TIME_UNLIMITED) * MINUTE;
    return TIME_UNLIMITED;
}

/* Whether the job would break the rule even with nothing else running, as DenyOnLimit asks. */
static bool breaks_alone(const candidate *self, const limit_rule *rule)
{
    const int64_t amount = amount_of(self, rule->resource);
    if (rule->measure == MEASURE_HELD)
        return amount > rule->limit;
    if (rule->measure == MEASURE_MINUTES_USED || rule->measure == MEASURE_MINUTES_AHEAD)
        return minutes_of(self, (double)amount) > (double)rule->limit;
    if (rule->measure == MEASURE_WALL_USED)
        return self->option->time_limit > rule->limit;
    return rule->measure >= MEASURE_JOB_WALL && breaks(self, rule);
}

static reason check_option(const ledger *self, const live_job *job, job_option *option, bool limit_was_given,
                           int64_t new_jobs)
{
    const rule_list *list = ledger_rules_in(self, job, option->demand);
    const candidate judged = {.ledger = self, .job = job, .option = option};
    const sim_time shortest = limit_was_given ? job->time_min : 1;

    for (const limit_rule *rule = list->rules; rule < list->rules + list->count; rule++) {
        const sim_time longest = rule->binds ? longest_under(&judged, rule) : TIME_UNLIMITED;
        if (shortest > 0 && shortest <= longest && longest < option->time_limit)
            option->time_limit = (int32_t)longest;
    }
    for (const limit_rule *rule = list->rules; rule < list->rules + list->count; rule++) {
        const bool too_many = rule->measure == MEASURE_SUBMITTED && rule->tally->count + new_jobs > rule->limit;
        if (rule->binds && (too_many || (list->denies && breaks_alone(&judged, rule))))
            return rule->why;
    }
    return REASON_NONE;
}

reason ledger_check_submission(const ledger *self, const live_job *job, job_option *options, bool limit_was_given)
{
    if (!self->rules)
        return REASON_NONE;
    /* An array is accepted or refused whole. */
    const bool leads_array = job->array == job->index;
    const int64_t new_jobs = leads_array ? workload_array_of(self->run->workload, job->index).count : 1;
    if (job->array != NO_JOB && !leads_array && self->run->outcomes[job->array].state == STATE_REJECTED)
        return (reason)self->run->outcomes[job->array].reason;

    for (int32_t i = 0; i < job->option_count; i++) {
        const reason why = check_option(self, job, &options[i], limit_was_given, new_jobs);
        if (why != REASON_NONE)
            return why;
    }
    return REASON_NONE;
}
