#include "sim/policy/slurm/precedents.h"

#include "models/base/grow.h"

#include <string.h>

typedef struct precedent {
    const demand *wanted;
    const view *seen;
    int32_t time;
    bool was_tested;
    bool was_promised;
    sim_time start;
    sim_time valid_until;
    uint32_t first_span;
    uint32_t span_count;
} precedent;

struct precedents {
    const scheduler *shared;
    const plan *promises;
    bool is_recording;
    bool was_recalled;
    uint64_t machine_changes; /* when the list was made */
    sim_time first_end;       /* of a running job; past it, its end is guessed from the clock */
    precedent *items;
    uint32_t count;
    uint32_t capacity;
    uint32_t next; /* those before it agree with this pass */
    node_span *spans;
    uint32_t span_capacity;
};

precedents *precedents_new(const scheduler *shared, const plan *promises)
{
    precedents *self = g_new0(precedents, 1);
    self->shared = shared;
    self->promises = promises;
    return self;
}

void precedents_free(precedents *self)
{
    if (!self)
        return;
    g_free(self->items);
    g_free(self->spans);
    g_free(self);
}

void precedents_begin_pass(precedents *self)
{
    const scheduler *shared = self->shared;
    /* Under these, a search also depends on the hour or on whose job it is. */
    self->is_recording = shared->site->reservation_count == 0 && !shared->site->settings.backfill.running_job_reserve &&
                         (!shared->preemption || preemption_is_plain(shared->preemption)) &&
                         !engine_is_thorough(shared->state);
    if (!self->is_recording || self->machine_changes != shared->machine_changes)
        self->count = 0;
    self->machine_changes = shared->machine_changes;
    self->next = 0;

    const end_cursor running = end_order_after(views_end_order(shared->running), AS_THINGS_STAND);
    self->first_end = end_cursor_peek(&running) ? end_cursor_peek(&running)->end : SIM_NEVER;
}

static precedent question_of(const precedents *self, const queue_entry *entry)
{
    const stream_kind *kind = &entry->stream->kind;
    return (precedent){.wanted = kind->demand,
                       .seen = views_at_best(self->shared->running, kind->demand->partition, kind->qos),
                       .time = planned_time_limit(self->shared->site, kind)};
}

static const precedent *next_if_alike(const precedents *self, const precedent *asked)
{
    if (self->next == self->count)
        return NULL;
    const precedent *old = &self->items[self->next];
    return old->wanted == asked->wanted && old->seen == asked->seen && old->time == asked->time ? old : NULL;
}

bool precedents_recall(precedents *self, const queue_entry *entry, slot *found)
{
    self->is_recording &= self->machine_changes == self->shared->machine_changes;
    self->was_recalled = false;
    if (!self->is_recording)
        return false;
    const precedent asked = question_of(self, entry), *old = next_if_alike(self, &asked);
    if (!old || engine_now(self->shared->state) >= old->valid_until)
        return false;
    *found = (slot){old->start, {self->spans + old->first_span, old->span_count}, NULL, old->was_tested};
    return self->was_recalled = true;
}

static sim_time valid_until(const precedents *self, const precedent *answer)
{
    const sim_time now = engine_now(self->shared->state), end = plan_end(self->promises);
    if (answer->start == now || (answer->wanted->wants_most_nodes && engine_has_limits(self->shared->state)))
        return now;
    const sim_time front = plan_next_slice(self->promises, now);
    const sim_time back = plan_next_slice(self->promises, now + answer->time) - answer->time;
    /* What was not found in the window may be found once the window moves on. */
    const sim_time window = answer->start < end ? SIM_NEVER
                                                : end - self->shared->site->settings.backfill.window +
                                                      self->shared->site->settings.backfill.resolution;
    return MIN(MIN(front, back), MIN(window, self->first_end));
}

static bool has_same_promise(const precedents *self, const precedent *old, const precedent *answer, const slot *found)
{
    if (!old || old->was_promised != answer->was_promised || old->start != answer->start)
        return false;
    return old->span_count == answer->span_count &&
           (!old->span_count ||
            memcmp(self->spans + old->first_span, found->nodes.spans, old->span_count * sizeof(node_span)) == 0);
}

void precedents_record(precedents *self, const queue_entry *entry, const slot *found, bool is_promised)
{
    if (!self->is_recording)
        return;
    if (self->was_recalled) {
        precedent *old = &self->items[self->next++];
        self->count = old->was_promised == is_promised ? self->count : self->next;
        old->was_promised = is_promised;
        return;
    }
    precedent answer = question_of(self, entry);
    answer.was_tested = found->was_tested;
    answer.was_promised = is_promised;
    answer.start = found->start;
    answer.valid_until = valid_until(self, &answer);
    answer.first_span =
        self->next ? self->items[self->next - 1].first_span + self->items[self->next - 1].span_count : 0;
    answer.span_count = found->start == SIM_NEVER || (found->start == engine_now(self->shared->state) && !is_promised)
                            ? 0
                            : found->nodes.span_count;

    if (!has_same_promise(self, next_if_alike(self, &answer), &answer, found)) {
        self->count = self->next + 1;
        GROW(self->items, self->capacity, self->count);
        GROW(self->spans, self->span_capacity, answer.first_span + answer.span_count + 1);
        if (answer.span_count)
            memcpy(self->spans + answer.first_span, found->nodes.spans, answer.span_count * sizeof(node_span));
    }
    self->items[self->next++] = answer;
}
