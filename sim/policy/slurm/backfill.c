#include "sim/policy/slurm/backfill.h"

#include "sim/policy/slurm/prospects.h"
#include "sim/policy/slurm/quotas.h"

enum {
    ROUNDS_END_UP_VERSION = 2411,
};

struct backfill {
    scheduler *shared;
    forecast *running;
    const backfill_settings *rules;
    plan *promises;
    prospects *prospects;
    quotas *quotas;
    bitset *suitable;
    bitset *candidates;
    time_window window;
    int64_t tested;
    int64_t starts;
    int64_t slices_for_running_jobs;
};

backfill *backfill_new(scheduler *shared, forecast *running)
{
    backfill *self = g_new0(backfill, 1);
    self->shared = shared;
    self->running = running;
    self->rules = &shared->site->settings.backfill;
    self->promises = plan_new(shared->site->node_count);
    self->prospects = prospects_new(shared, self->promises);
    self->quotas = quotas_new(shared);
    self->suitable = bitset_new(shared->site->node_count);
    self->candidates = bitset_new(shared->site->node_count);
    return self;
}

void backfill_free(backfill *self)
{
    if (!self)
        return;
    plan_free(self->promises);
    prospects_free(self->prospects);
    quotas_free(self->quotas);
    bitset_free(self->suitable);
    bitset_free(self->candidates);
    g_free(self);
}

/* To the resolution, on the wall clock. */
static sim_time round_down(const backfill *self, sim_time time)
{
    const sim_time step = self->rules->resolution, past = (time + engine_epoch(self->shared->state)) % step;
    return time - (past < 0 ? past + step : past);
}

static time_window promise_window(const backfill *self, sim_time start, int32_t time_limit)
{
    const sim_time step = self->rules->resolution;
    const bool rounds_up = self->shared->site->settings.version >= ROUNDS_END_UP_VERSION;
    const sim_time from = round_down(self, start);
    return (time_window){from, MAX(round_down(self, start + time_limit + (rounds_up ? step - 1 : 0)), from + step)};
}

static void promise(backfill *self, time_window when, const placement *nodes)
{
    plan_promise(self->promises, when, nodes);
    prospects_nodes_taken(self->prospects, when.start);
}

/* Sets the candidates for a start at `from`, and returns the next time at which there may be more. */
static sim_time find_candidates(backfill *self, const queue_entry *entry, sim_time from, int32_t time_limit)
{
    const sim_time reservation_ends = engine_open_nodes(self->shared->state, entry->job, entry->option->demand,
                                                        (time_window){from, from + time_limit}, self->suitable);
    bitset_assign(self->candidates, self->suitable);
    plan_restrict(self->promises, from, from + time_limit, self->candidates);
    const sim_time comeback = plan_next_comeback(self->promises, from, self->suitable);
    return MIN(comeback, reservation_ends);
}

static bool has_enough_candidates(const backfill *self, const demand *wanted)
{
    return bitset_count(self->candidates) >= wanted->min_nodes &&
           (!wanted->required || bitset_contains_all(self->candidates, wanted->required));
}

static bool runs_into_reservation(backfill *self, const queue_entry *entry, time_window use, const placement *nodes)
{
    if (self->shared->site->reservation_count == 0)
        return false;
    engine_open_nodes(self->shared->state, entry->job, entry->option->demand, use, self->suitable);
    bitset_clear(self->candidates);
    placement_add_to(nodes, self->candidates);
    return !bitset_contains_all(self->suitable, self->candidates);
}

/* A job with --time-min keeps as much of its limit, in whole minutes, as its nodes are free for. */
static int32_t longest_limit(backfill *self, const queue_entry *entry, int32_t least, const placement *nodes)
{
    const sim_time now = engine_now(self->shared->state);
    const sim_time free_for = plan_first_conflict(self->promises, now, nodes) - now;
    int32_t longest = entry->option->time_limit;
    if (free_for < longest)
        longest = MAX(least, (int32_t)(free_for - free_for % MINUTE));
    if (!runs_into_reservation(self, entry, (time_window){now, now + longest}, nodes))
        return longest;
    for (int32_t low = least / MINUTE, high = longest / MINUTE + 1;;) {
        const int32_t middle = low + (high - low) / 2;
        if (middle == low)
            return low * MINUTE;
        const time_window use = {now, now + (sim_time)middle * MINUTE};
        *(runs_into_reservation(self, entry, use, nodes) ? &high : &low) = middle;
    }
}

static start_result start_now(backfill *self, const queue_entry *entry, int32_t time_limit, placement *nodes)
{
    scheduler *shared = self->shared;
    job_option option = *entry->option;
    const start_result found = scheduler_find_nodes(shared, entry, &option, self->candidates, nodes);
    if (found == START_DONE && entry->job->time_min)
        option.time_limit = longest_limit(self, entry, time_limit, nodes);
    scheduler_carry_out(shared, entry, &option, found, nodes, STARTED_BY_BACKFILL);
    if (found == START_DONE) {
        self->starts++;
        prospects_nodes_taken(self->prospects, engine_now(shared->state));
    }
    return found;
}

/* Starts the entry's job, or finds when and where it is expected to start. SIM_NEVER if it needs no promise. */
static sim_time place_in_time(backfill *self, const queue_entry *entry, int32_t time_limit, placement *nodes)
{
    engine *state = self->shared->state;
    const sim_time now = engine_now(state);
    const sim_time horizon = engine_is_thorough(state) ? SIM_NEVER : self->window.end + self->rules->resolution;
    demand room;
    const preemptor job = {entry->job, engine_demand_within_limits(state, entry->job, entry->option, &room),
                           entry->priority};
    bool was_tested = false;

    for (sim_time from = now, boundary; from < self->window.end; from = boundary) {
        boundary = find_candidates(self, entry, from, time_limit);
        if (!has_enough_candidates(self, job.wanted))
            continue;
        self->tested += !was_tested;
        was_tested = true;

        const sim_time start = forecast_start(self->running, &job, self->candidates, from, MIN(boundary, horizon), nodes);
        if (start == now)
            return start_now(self, entry, time_limit, nodes) == START_PREEMPTING ? now : SIM_NEVER;
        if (start > boundary || start == SIM_NEVER)
            continue;
        if (start > horizon)
            return SIM_NEVER;
        if (start == from || (!plan_conflicts(self->promises, promise_window(self, start, time_limit), nodes) &&
                              !runs_into_reservation(self, entry, (time_window){start, start + time_limit}, nodes)))
            return start;
        boundary = start;
    }
    return SIM_NEVER;
}

static bool awaits_its_reservation(const backfill *self, const live_job *job)
{
    const engine *state = self->shared->state;
    return job->reservation >= 0 &&
           reservation_window(&self->shared->site->reservations[job->reservation], engine_epoch(state), engine_now(state))
                   .start > engine_now(state);
}

static void examine(backfill *self, const queue_entry *entry)
{
    engine *state = self->shared->state;
    const reason limit = engine_limit_on(state, entry->job, entry->option);
    if (limit != REASON_NONE) {
        engine_set_reason(state, entry->job, limit);
        return;
    }
    if (awaits_its_reservation(self, entry->job) || !quotas_admit(self->quotas, entry))
        return;

    const int32_t time_limit = backfill_time_limit(self->shared->site, &entry->stream->kind);
    placement nodes;
    const sim_time start = place_in_time(self, entry, time_limit, &nodes);
    if (!entry->job)
        return;

    const bool may_have_promise = start != SIM_NEVER && quotas_allow_promise(self->quotas, entry);
    const bool is_promised = may_have_promise && round_down(self, start) < self->window.end;
    if (is_promised)
        promise(self, promise_window(self, start, time_limit), &nodes);
    if (may_have_promise)
        engine_announce_plan(state, entry->job, start, is_promised ? &nodes : NULL);
    quotas_record(self->quotas, entry, is_promised);
}

static void reserve_for_running_jobs(backfill *self)
{
    const scheduler *shared = self->shared;
    for (uint32_t i = 0; i < forecast_running_count(self->running); i++) {
        const live_job *job = forecast_running_job(self->running, i);
        const placement nodes = engine_placement_of(shared->state, job);
        const sim_time end = round_down(self, live_job_expected_end(job));
        const bool is_safe = !shared->preemption || victim_mode_of(shared->site, job) == PREEMPT_MODE_OFF;
        if (job->demand->exclusive && is_safe && end > self->window.start)
            promise(self, (time_window){self->window.start, end}, &nodes);
    }
}

static bool is_spent(const backfill *self)
{
    const backfill_settings *rules = self->rules;
    const int64_t most_slices = rules->node_space_size ? rules->node_space_size : rules->max_job_test;
    return self->tested >= rules->max_job_test || (rules->max_starts && self->starts >= rules->max_starts) ||
           plan_slices_created(self->promises) - self->slices_for_running_jobs >= most_slices;
}

bool backfill_sees_room(backfill *self)
{
    const sim_time now = engine_now(self->shared->state);
    self->window = (time_window){round_down(self, now), round_down(self, now + self->rules->window)};
    plan_reset(self->promises, self->window);
    queue_begin_walk(self->shared->waiting);
    prospects_reset(self->prospects);
    return prospects_remain(self->prospects);
}

void backfill_run(backfill *self)
{
    const bool thorough = engine_is_thorough(self->shared->state);
    if (!backfill_sees_room(self) && !thorough)
        return;
    if (self->rules->running_job_reserve)
        reserve_for_running_jobs(self);
    self->slices_for_running_jobs = plan_slices_created(self->promises);
    self->tested = self->starts = 0;
    quotas_reset(self->quotas);

    for (const queue_entry *entry; !is_spent(self) && (thorough || prospects_remain(self->prospects)) &&
                                   (entry = queue_walk_next(self->shared->waiting));)
        examine(self, entry);
}
