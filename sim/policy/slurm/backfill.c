#include "sim/policy/slurm/backfill.h"

#include "sim/policy/slurm/precedents.h"
#include "sim/policy/slurm/prospects.h"
#include "sim/policy/slurm/quotas.h"
#include "sim/policy/slurm/slot_search.h"

struct backfill {
    scheduler *shared;
    const backfill_settings *rules;
    plan *promises;
    slot_search *search;
    precedents *precedents;
    prospects *prospects;
    quotas *quotas;
    int64_t tested;
    int64_t starts;
    int64_t slices_for_running_jobs;
};

backfill *backfill_new(scheduler *shared)
{
    backfill *self = g_new0(backfill, 1);
    self->shared = shared;
    self->rules = &shared->site->settings.backfill;
    self->promises = plan_new(shared->site, engine_epoch(shared->state));
    self->search = slot_search_new(shared, self->promises);
    self->precedents = precedents_new(shared, self->promises);
    self->prospects = prospects_new(shared, self->promises);
    self->quotas = quotas_new(shared);
    return self;
}

void backfill_free(backfill *self)
{
    if (!self)
        return;
    plan_free(self->promises);
    slot_search_free(self->search);
    precedents_free(self->precedents);
    prospects_free(self->prospects);
    quotas_free(self->quotas);
    g_free(self);
}

static void promise(backfill *self, time_window when, const placement *nodes)
{
    plan_promise(self->promises, when, nodes);
    prospects_nodes_taken(self->prospects, when.start);
}

static start_result start_now(backfill *self, const queue_entry *entry, const slot *found)
{
    scheduler *shared = self->shared;
    job_option option = *entry->option;
    placement nodes;
    const start_result outcome = scheduler_find_nodes(shared, entry, &option, found->candidates, &nodes);
    if (outcome == START_DONE && entry->job->time_min)
        option.time_limit = slot_search_longest_limit(self->search, entry, &nodes);
    scheduler_carry_out(shared, entry, &option, outcome, &nodes, STARTED_BY_BACKFILL);
    if (outcome == START_DONE) {
        self->starts++;
        prospects_nodes_taken(self->prospects, engine_now(shared->state));
    }
    return outcome;
}

static bool awaits_its_reservation(const backfill *self, const live_job *job)
{
    const engine *state = self->shared->state;
    return job->reservation >= 0 && reservation_window(&self->shared->site->reservations[job->reservation],
                                                       engine_epoch(state), engine_now(state))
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

    slot found;
    if (!precedents_recall(self->precedents, entry, &found))
        found = slot_search_find(self->search, entry);
    self->tested += found.was_tested;
    /* A job that preempts starts in a later pass, and until then is promised the nodes of its trial, which need not be
     * those of its victims. */
    const bool still_waits = found.start != engine_now(state) || start_now(self, entry, &found) == START_PREEMPTING;
    if (!entry->job)
        return;

    const bool may_have_promise = still_waits && found.start != SIM_NEVER && quotas_allow_promise(self->quotas, entry);
    const bool is_promised = may_have_promise && found.start < plan_end(self->promises);
    precedents_record(self->precedents, entry, &found, is_promised);
    if (is_promised) {
        const int32_t time_limit = planned_time_limit(self->shared->site, &entry->stream->kind);
        promise(self, plan_promise_window(self->promises, found.start, time_limit), &found.nodes);
    }
    if (may_have_promise)
        engine_announce_plan(state, entry->job, found.start, is_promised ? &found.nodes : NULL);
    quotas_record(self->quotas, entry, is_promised);
}

static void reserve_for_running_jobs(backfill *self)
{
    const scheduler *shared = self->shared;
    const sim_time begin = plan_round_down(self->promises, engine_now(shared->state));
    end_cursor at = end_order_after(views_end_order(shared->running), begin);
    for (const ending *each; (each = end_cursor_next(&at));) {
        const placement nodes = engine_placement_of(shared->state, each->job);
        const sim_time end = plan_round_down(self->promises, each->end);
        const bool is_safe = !shared->preemption || victim_mode_of(shared->site, each->job) == PREEMPT_MODE_OFF;
        if (each->job->demand->exclusive && is_safe && end > begin)
            promise(self, (time_window){begin, end}, &nodes);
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
    plan_reset(self->promises, engine_now(self->shared->state));
    queue_begin_walk(self->shared->waiting);
    prospects_reset(self->prospects);
    return prospects_remain(self->prospects);
}

bool backfill_run(backfill *self)
{
    const bool thorough = engine_is_thorough(self->shared->state);
    const bool sees_room = backfill_sees_room(self);
    if (!sees_room && !thorough)
        return false;
    if (self->rules->running_job_reserve)
        reserve_for_running_jobs(self);
    self->slices_for_running_jobs = plan_slices_created(self->promises);
    self->tested = self->starts = 0;
    quotas_reset(self->quotas);
    slot_search_reset(self->search);
    precedents_begin_pass(self->precedents);

    for (const queue_entry *entry; !is_spent(self) && (thorough || prospects_remain(self->prospects)) &&
                                   (entry = queue_walk_next(self->shared->waiting));)
        examine(self, entry);
    return sees_room;
}

void backfill_verify(const backfill *self)
{
    plan_verify(self->promises);
}
