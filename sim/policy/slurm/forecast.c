#include "sim/policy/slurm/forecast.h"

#include "models/base/grow.h"

#include <string.h>

enum {
    FIRST_BATCH_SPAN = 30,
    RELEASES_DUE_JOBS_VERSION = 2411, /* from here on, a trial at a later time begins with the jobs due by then gone */
    LAST_IN_THE_WAY_VERSION = 2505,   /* from here on, the start is the end of the last job in the way */
};

typedef struct release {
    sim_time end;
    live_job *job;
} release;

struct forecast {
    scheduler *shared;
    release *releases; /* by end, then by job */
    uint32_t count;
    uint32_t capacity;
    vacancy *sketch;
    bitset *scratch;
};

forecast *forecast_new(scheduler *shared)
{
    forecast *self = g_new0(forecast, 1);
    self->shared = shared;
    self->sketch = vacancy_new(shared->site);
    self->scratch = bitset_new(shared->site->node_count);
    return self;
}

void forecast_free(forecast *self)
{
    if (!self)
        return;
    g_free(self->releases);
    vacancy_free(self->sketch);
    bitset_free(self->scratch);
    g_free(self);
}

static uint32_t position_of(const forecast *self, const live_job *job)
{
    const sim_time end = live_job_expected_end(job);
    uint32_t low = 0, high = self->count;
    while (low < high) {
        const release *middle = &self->releases[(low + high) / 2];
        if (middle->end != end ? middle->end < end : middle->job->index < job->index)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return low;
}

void forecast_job_started(forecast *self, live_job *job)
{
    const uint32_t at = position_of(self, job);
    GROW(self->releases, self->capacity, self->count + 1);
    memmove(self->releases + at + 1, self->releases + at, (self->count++ - at) * sizeof(release));
    self->releases[at] = (release){live_job_expected_end(job), job};
}

void forecast_job_stopped(forecast *self, const live_job *job)
{
    const uint32_t at = position_of(self, job);
    memmove(self->releases + at, self->releases + at + 1, (--self->count - at) * sizeof(release));
}

uint32_t forecast_running_count(const forecast *self)
{
    return self->count;
}

const live_job *forecast_running_job(const forecast *self, uint32_t position)
{
    return self->releases[position].job;
}

typedef struct trial {
    forecast *owner;
    const scheduler *shared;
    const preemptor *job;
    const bitset *candidates;
    bool victims_are_gone;
    uint32_t next; /* the first release that has not been passed */
} trial;

/* A job past its limit is expected to last as long as it may be allowed to. */
static sim_time believed_end(const scheduler *shared, const release *running)
{
    const sim_time now = engine_now(shared->state);
    if (running->end > now)
        return running->end;
    const sim_time allowance = shared->site->partitions[running->job->demand->partition].over_time_limit;
    return MAX(running->end + allowance + shared->site->settings.kill_wait, now + 1);
}

static bool is_victim(const trial *self, const release *running)
{
    return self->victims_are_gone && preemption_allows(self->shared->preemption, self->job, running->job);
}

/* Passes the next running job, and frees its nodes on paper if it is on a candidate. */
static bool release_next(trial *self)
{
    const release *running = &self->owner->releases[self->next++];
    const placement held = engine_placement_of(self->shared->state, running->job);
    if (placement_count_in(&held, self->candidates) == 0 || is_victim(self, running))
        return false;
    vacancy_give(self->owner->sketch, running->job->demand->partition, held.spans, held.span_count);
    return true;
}

static bool fits(const trial *self, const vacancy *available, placement *nodes)
{
    return placer_choose(self->shared->placer, self->job->wanted, self->candidates, available, nodes);
}

static bool fits_after_releases(const trial *self, placement *nodes)
{
    const forecast *owner = self->owner;
    if (self->shared->site->settings.backfill.busy_nodes) {
        bitset_assign(owner->scratch, self->candidates);
        bitset_subtract(owner->scratch, engine_vacancy(self->shared->state)->idle);
        if (placer_choose(self->shared->placer, self->job->wanted, owner->scratch, owner->sketch, nodes))
            return true;
    }
    return fits(self, owner->sketch, nodes);
}

/* Sketches the machine without the job's victims, if it is to be so, and without the jobs that are due by `due`. */
static void sketch_present(trial *self, bool without_victims, sim_time due)
{
    const scheduler *shared = self->shared;
    const preemptor *job = self->job;
    self->victims_are_gone = without_victims;
    self->next = 0;
    const bool is_ready = without_victims && preemption_is_plain(shared->preemption);
    vacancy_sketch(self->owner->sketch,
                   is_ready ? preemption_reach(shared->preemption, job->wanted->partition, job->job->qos)
                            : engine_vacancy(shared->state));
    if (without_victims && !is_ready)
        preemption_clear_victims(shared->preemption, job, self->owner->sketch);
    while (self->next < self->owner->count && self->owner->releases[self->next].end <= due)
        release_next(self);
}

/* Releases jobs until the next one ends more than `span` after the first. One that is not on a candidate is passed
 * over without closing the batch. Returns the last job released, or NULL if none was left. */
static const release *release_batch(trial *self, sim_time span)
{
    const release *all = self->owner->releases, *first = NULL, *last = NULL;
    while (self->next < self->owner->count) {
        if (!release_next(self))
            continue;
        last = &all[self->next - 1];
        first = first ? first : last;
        if (self->next < self->owner->count && all[self->next].end > first->end + span)
            break;
    }
    return last;
}

static const release *last_in_the_way(const trial *self, const release *last, const placement *nodes)
{
    bitset *chosen = self->owner->scratch;
    bitset_clear(chosen);
    placement_add_to(nodes, chosen);
    for (const release *each = last + 1; each-- > self->owner->releases;) {
        const placement held = engine_placement_of(self->shared->state, each->job);
        if (placement_count_in(&held, chosen) > 0 && !is_victim(self, each))
            return each;
    }
    return last;
}

sim_time forecast_start(forecast *self, const preemptor *job, const bitset *candidates, sim_time from,
                        sim_time of_interest, placement *nodes)
{
    const scheduler *shared = self->shared;
    const settings *rules = &shared->site->settings;
    if (!placer_might_fit(shared->placer, job->wanted, candidates, NULL))
        return SIM_NEVER;

    trial attempt = {.owner = self, .shared = shared, .job = job, .candidates = candidates};
    const bool is_later = from > engine_now(shared->state) && rules->version >= RELEASES_DUE_JOBS_VERSION;
    const sim_time due = is_later ? from : -SIM_NEVER;
    sketch_present(&attempt, false, due);
    if (fits(&attempt, self->sketch, nodes))
        return from;
    if (shared->preemption && preemption_reach(shared->preemption, job->wanted->partition, job->job->qos)) {
        sketch_present(&attempt, true, due);
        if (fits(&attempt, self->sketch, nodes))
            return from;
    }

    sim_time span = FIRST_BATCH_SPAN;
    for (const release *last; (last = release_batch(&attempt, span));) {
        if (fits_after_releases(&attempt, nodes)) {
            if (rules->version >= LAST_IN_THE_WAY_VERSION)
                last = last_in_the_way(&attempt, last, nodes);
            return MAX(from, believed_end(shared, last));
        }
        if (last->end > of_interest)
            return last->end;
        span = rules->backfill.window_linear ? span + rules->backfill.window_linear : MIN(2 * span, TIME_UNLIMITED);
    }
    return SIM_NEVER;
}
