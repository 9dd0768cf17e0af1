#include "sim/policy/slurm/slot_search.h"

#include "models/base/grow.h"
#include "sim/policy/slurm/forecast.h"

#include <string.h>

enum {
    RAISES_TIME_MIN_VERSION = 2302, /* as the manual has it; 22.05 was recorded leaving the limit at its least */
    FAILURES_BEFORE_SKIPPING = 2,   /* most searches end sooner than skipping would pay */
};

/* What one search has shown for the rest of the pass. Promises and starts only take nodes away, so a later entry with
 * the same demand and victims, and no shorter a time, cannot start earlier either. */
typedef struct lesson {
    uint64_t pass;
    const view *seen;
    int32_t time;
    sim_time not_before;
    bool never_tested; /* there were never enough candidates */
} lesson;

struct slot_search {
    scheduler *shared;
    const plan *promises; /* of the last search */
    forecast *future;
    bitset *suitable;
    bitset *candidates;
    uint64_t pass;
    lesson *lessons; /* by demand */
    uint32_t lesson_capacity;
};

/* The search for one entry. */
typedef struct quest {
    slot_search *owner;
    const queue_entry *entry;
    const plan_grid *grid;
    const demand *wanted;
    const view *seen;
    const ready_times *ready; /* may be NULL */
    int32_t time;             /* for which the nodes must be unpromised */
    sim_time now;
    sim_time horizon;
    bool open_nodes_vary; /* with the time of the start, because of reservations */
} quest;

slot_search *slot_search_new(scheduler *shared)
{
    slot_search *self = g_new0(slot_search, 1);
    self->shared = shared;
    self->future = forecast_new(shared);
    self->suitable = bitset_new(shared->site->node_count);
    self->candidates = bitset_new(shared->site->node_count);
    return self;
}

void slot_search_free(slot_search *self)
{
    if (!self)
        return;
    forecast_free(self->future);
    bitset_free(self->suitable);
    bitset_free(self->candidates);
    g_free(self->lessons);
    g_free(self);
}

void slot_search_reset(slot_search *self)
{
    self->pass++;
}

static sim_time find_suitable(slot_search *self, const queue_entry *entry, sim_time from, int32_t time_limit)
{
    const sim_time reservation_ends = engine_open_nodes(self->shared->state, entry->job, entry->option->demand,
                                                        (time_window){from, from + time_limit}, self->suitable);
    bitset_narrow(self->suitable);
    return reservation_ends;
}

static bool runs_into_reservation(slot_search *self, const queue_entry *entry, sim_time start, int32_t time_limit,
                                  const placement *nodes)
{
    if (self->shared->site->reservation_count == 0)
        return false;
    find_suitable(self, entry, start, time_limit);
    for (const node_span *span = nodes->spans; span < nodes->spans + nodes->span_count; span++)
        if (bitset_count_range(self->suitable, span->first_node, span->node_count) < span->node_count)
            return true;
    return false;
}

/* Begins a stretch, and returns its boundary: the next time at which the job may have more nodes. */
static sim_time begin_stretch(const quest *self, sim_time from)
{
    slot_search *owner = self->owner;
    const sim_time reservation_ends =
        self->open_nodes_vary ? find_suitable(owner, self->entry, from, least_time_limit(&self->entry->stream->kind))
                              : SIM_NEVER;
    const sim_time comeback = plan_next_comeback(owner->promises, from, owner->suitable);
    return MIN(comeback, reservation_ends);
}

static void find_candidates(const quest *self, sim_time from, sim_time until)
{
    plan_unpromised(self->owner->promises, from, until, self->owner->suitable, self->owner->candidates);
}

static bool has_enough_candidates(const quest *self)
{
    const bitset *candidates = self->owner->candidates;
    const demand *wanted = self->wanted;
    return (wanted->min_nodes == 1 ? bitset_next(candidates, 0) >= 0 : bitset_count(candidates) >= wanted->min_nodes) &&
           (!wanted->required || bitset_contains_all(candidates, wanted->required));
}

/* Whether a node that is unpromised from `from` for a whole limit is so from when it is ready too, or else comes back
 * just as the stretch ends. */
static bool lasts_once_ready(const quest *self, int32_t n, time_window stretch)
{
    const plan *promises = self->owner->promises;
    const sim_time ready = ready_time_of(self->ready, n);
    if (ready <= stretch.start)
        return true;
    const placement host = {&(node_span){.first_node = n, .node_count = 1}, 1};
    const time_window rest = {plan_grid_least_cover(self->grid, stretch.start, self->time),
                              plan_grid_least_cover(self->grid, ready, self->time) + 1};
    const sim_time conflict = plan_first_conflict(promises, rest, &host);
    return conflict == SIM_NEVER ||
           (conflict < stretch.end &&
            plan_first_conflict(promises, (time_window){stretch.end, stretch.end + 1}, &host) == SIM_NEVER);
}

static bool enough_last_once_ready(const quest *self, time_window stretch)
{
    int32_t lacking = self->wanted->min_nodes;
    BITSET_FOR_EACH (n, self->owner->candidates)
        if (lasts_once_ready(self, n, stretch) && --lacking == 0)
            return true;
    return false;
}

/* Whether the job could fit at `time` on the nodes that are unpromised over [from, until]. */
static bool might_fit(const quest *self, sim_time from, sim_time until, sim_time time)
{
    const slot_search *owner = self->owner;
    if (!self->ready) {
        find_candidates(self, from, until);
        return view_might_fit(self->seen, self->wanted, owner->candidates, time, &owner->shared->scratch);
    }
    /* In a full plan few nodes are both ready and unpromised, so find those before looking ahead. */
    find_candidates(self, from, from);
    if (!ready_among(self->ready, time, owner->candidates, owner->candidates))
        return false;
    plan_unpromised(owner->promises, from, until, owner->candidates, owner->candidates);
    return has_enough_candidates(self);
}

/* False only if the job can start at no time from `from` to `until`, the end of the stretch. A promise can cover less
 * than the limit, so that is all that is asked for. */
static bool might_start_in_stretch(const quest *self, sim_time from, sim_time until)
{
    return might_fit(self, from, plan_grid_least_cover(self->grid, from, self->time), until) &&
           (!self->ready || enough_last_once_ready(self, (time_window){from, until}));
}

/* Whether the job could start within a slice, if it needed its nodes only up to `until`. */
static bool might_start_in_slice(const quest *self, uint32_t slice_index, sim_time until)
{
    const plan *promises = self->owner->promises;
    return might_fit(self, plan_slice_start(promises, slice_index), until,
                     plan_slice_start(promises, slice_index + 1) - 1);
}

/* A time before which the job cannot start, from `from` on. Any start within one limit of `from` needs its nodes up to
 * the end of that span, and the later it is the less it asks, so whole spans are ruled out by bisection. */
static sim_time skip_ahead(const quest *self, sim_time from)
{
    const plan *promises = self->owner->promises;
    while (from < self->grid->window.end) {
        const sim_time until = MIN(plan_grid_least_cover(self->grid, from, self->time), self->grid->window.end - 1);
        const uint32_t first = plan_slice_at(promises, from);
        uint32_t low = first, high = plan_slice_at(promises, until);
        if (!might_start_in_slice(self, high, until))
            low = ++high;
        while (low < high) {
            if (might_start_in_slice(self, (low + high) / 2, until))
                high = (low + high) / 2;
            else
                low = (low + high) / 2 + 1;
        }
        if (low == first)
            break;
        from = plan_slice_start(promises, low);
    }
    return from;
}

static bool ever_has_enough_candidates(const quest *self)
{
    for (sim_time from = self->now; from < self->grid->window.end;) {
        const sim_time boundary = begin_stretch(self, from);
        find_candidates(self, from, from + self->time);
        if (has_enough_candidates(self))
            return true;
        from = boundary;
    }
    return false;
}

static bool is_acceptable(const quest *self, sim_time start, const placement *nodes)
{
    slot_search *owner = self->owner;
    return plan_first_conflict(owner->promises, plan_grid_cover(self->grid, start, self->time), nodes) == SIM_NEVER &&
           !runs_into_reservation(owner, self->entry, start, least_time_limit(&self->entry->stream->kind), nodes);
}

/* Tries each stretch between two boundaries in turn. `not_before` rises over those in which no start is possible. */
static slot search(const quest *self, sim_time *not_before)
{
    const slot_search *owner = self->owner;
    scheduler *shared = owner->shared;
    demand room;
    const preemptor job = {self->entry->job,
                           engine_demand_within_limits(shared->state, self->entry->job, self->entry->option, &room),
                           self->entry->priority};
    slot found = {.start = SIM_NEVER, .candidates = owner->candidates};
    int32_t failures = 0;
    const sim_time last_passed = plan_last_comeback(owner->promises, *not_before, owner->suitable);

    for (sim_time from = MAX(self->now, last_passed), boundary; from < self->grid->window.end; from = boundary) {
        boundary = begin_stretch(self, from);
        const sim_time of_interest = MIN(boundary, self->horizon);
        if (!might_start_in_stretch(self, from, of_interest)) {
            const bool skips = ++failures > FAILURES_BEFORE_SKIPPING && !self->open_nodes_vary;
            const sim_time earliest = skips ? skip_ahead(self, of_interest) : of_interest;
            *not_before = from <= *not_before ? MAX(*not_before, earliest) : *not_before;
            if (earliest >= self->horizon)
                break;
            if (earliest > boundary) {
                const sim_time resumed = plan_last_comeback(owner->promises, earliest, owner->suitable);
                boundary = MAX(boundary, resumed);
                failures = 0;
            }
            continue;
        }
        find_candidates(self, from, from + self->time);
        if (!has_enough_candidates(self))
            continue;
        found.was_tested = true;

        const sim_time start = forecast_start(owner->future, &job, owner->candidates, from, of_interest, &found.nodes);
        if (start > of_interest || start == SIM_NEVER)
            continue;
        if (start == from || is_acceptable(self, start, &found.nodes)) {
            found.start = start;
            break;
        }
        boundary = start;
    }
    return found;
}

static lesson *lesson_for(slot_search *self, const demand *wanted)
{
    const uint32_t known = self->lesson_capacity;
    GROW(self->lessons, self->lesson_capacity, wanted->index + 1);
    if (self->lesson_capacity > known)
        memset(self->lessons + known, 0, (self->lesson_capacity - known) * sizeof(lesson));
    return &self->lessons[wanted->index];
}

slot slot_search_find(slot_search *self, const plan *promises, const queue_entry *entry)
{
    self->promises = promises;
    const scheduler *shared = self->shared;
    const stream_kind *kind = &entry->stream->kind;
    quest asked = {
        .owner = self,
        .entry = entry,
        .grid = &shared->grid,
        .wanted = kind->demand,
        .seen = views_at_best(shared->running, kind->demand->partition, kind->qos),
        .time = planned_time_limit(shared->site, kind),
        .now = engine_now(shared->state),
        .horizon = engine_is_thorough(shared->state) ? SIM_NEVER : shared->grid.window.end,
        .open_nodes_vary = shared->site->reservation_count > 0,
    };
    lesson *known = lesson_for(self, kind->demand);
    if (known->pass != self->pass || known->seen != asked.seen || known->time > asked.time || asked.open_nodes_vary)
        *known = (lesson){.pass = self->pass, .seen = asked.seen, .not_before = asked.now};
    known->time = asked.time;

    slot found = {.start = SIM_NEVER};
    if (known->never_tested)
        return found;
    find_suitable(self, entry, asked.now, least_time_limit(kind));
    if (known->not_before < asked.horizon) {
        asked.ready = view_ready_times(asked.seen, kind->demand, shared->scratch.placer);
        found = search(&asked, &known->not_before);
    }
    found.was_tested = found.was_tested || ever_has_enough_candidates(&asked);
    known->never_tested = !found.was_tested;
    return found;
}

int32_t slot_search_longest_limit(slot_search *self, const queue_entry *entry, const placement *nodes)
{
    const sim_time now = engine_now(self->shared->state);
    const sim_time free_for = plan_first_conflict(self->promises, (time_window){now, SIM_NEVER}, nodes) - now;
    const int32_t least = least_time_limit(&entry->stream->kind);
    if (self->shared->site->settings.version < RAISES_TIME_MIN_VERSION)
        return least;
    int32_t longest = entry->option->time_limit;
    if (free_for < longest)
        longest = MAX(least, (int32_t)(free_for - free_for % MINUTE));
    if (!runs_into_reservation(self, entry, now, longest, nodes))
        return longest;

    int32_t low = least / MINUTE;
    for (int32_t high = longest / MINUTE + 1; high - low > 1;) {
        const int32_t middle = low + (high - low) / 2;
        *(runs_into_reservation(self, entry, now, middle * MINUTE, nodes) ? &high : &low) = middle;
    }
    return low * MINUTE;
}
