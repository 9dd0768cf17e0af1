#include "sim/policy/slurm/end_order.h"

#include "models/base/grow.h"

#include <string.h>

enum {
    BLOCK_SIZE = 64,
};

/* Never empty. */
typedef struct block {
    uint32_t count;
    ending items[BLOCK_SIZE];
} block;

struct end_order {
    block **blocks;
    uint32_t count;
    uint32_t capacity;
};

end_order *end_order_new(void)
{
    return g_new0(end_order, 1);
}

void end_order_free(end_order *self)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < self->count; i++)
        g_free(self->blocks[i]);
    g_free(self->blocks);
    g_free(self);
}

static bool is_before(const ending *a, const ending *b)
{
    return a->end != b->end ? a->end < b->end : a->index < b->index;
}

static const ending *last_of(const block *part)
{
    return &part->items[part->count - 1];
}

/* At the first job that is not before `sought`. */
static end_cursor find(const end_order *self, const ending *sought)
{
    end_cursor at = {self, 0, 0};
    for (uint32_t high = self->count; at.block < high;) {
        const uint32_t middle = (at.block + high) / 2;
        if (is_before(last_of(self->blocks[middle]), sought))
            at.block = middle + 1;
        else
            high = middle;
    }
    for (uint32_t high = at.block < self->count ? self->blocks[at.block]->count : 0; at.offset < high;) {
        const uint32_t middle = (at.offset + high) / 2;
        if (is_before(&self->blocks[at.block]->items[middle], sought))
            at.offset = middle + 1;
        else
            high = middle;
    }
    return at;
}

static block *insert_block(end_order *self, uint32_t at)
{
    GROW(self->blocks, self->capacity, self->count + 1);
    memmove(self->blocks + at + 1, self->blocks + at, (self->count++ - at) * sizeof(block *));
    self->blocks[at] = g_new(block, 1);
    self->blocks[at]->count = 0;
    return self->blocks[at];
}

void end_order_add(end_order *self, live_job *job, const placement *nodes)
{
    const ending added = {live_job_expected_end(job), job, job->index, placement_only_node(nodes)};
    end_cursor at = find(self, &added);
    if (self->count == 0)
        insert_block(self, 0);
    else if (at.block == self->count)
        at.offset = self->blocks[--at.block]->count;

    block *part = self->blocks[at.block];
    memmove(part->items + at.offset + 1, part->items + at.offset, (part->count++ - at.offset) * sizeof(ending));
    part->items[at.offset] = added;
    if (part->count == BLOCK_SIZE) {
        block *later = insert_block(self, at.block + 1);
        later->count = part->count = BLOCK_SIZE / 2;
        memcpy(later->items, part->items + BLOCK_SIZE / 2, BLOCK_SIZE / 2 * sizeof(ending));
    }
}

void end_order_remove(end_order *self, const live_job *job)
{
    const end_cursor at = find(self, &(ending){.end = live_job_expected_end(job), .index = job->index});
    block *part = self->blocks[at.block];
    memmove(part->items + at.offset, part->items + at.offset + 1, (--part->count - at.offset) * sizeof(ending));
    if (part->count == 0) {
        g_free(part);
        memmove(self->blocks + at.block, self->blocks + at.block + 1, (--self->count - at.block) * sizeof(block *));
    }
}

end_cursor end_order_after(const end_order *self, sim_time time)
{
    return find(self, &(ending){.end = time, .index = NO_JOB});
}

const ending *end_cursor_peek(const end_cursor *self)
{
    return self->block < self->order->count ? &self->order->blocks[self->block]->items[self->offset] : NULL;
}

const ending *end_cursor_next(end_cursor *self)
{
    const ending *passed = end_cursor_peek(self);
    if (passed && ++self->offset == self->order->blocks[self->block]->count)
        *self = (end_cursor){self->order, self->block + 1, 0};
    return passed;
}

bool end_order_has(const end_order *self, sim_time end)
{
    const end_cursor at = end_order_after(self, end - 1);
    return end_cursor_peek(&at) && end_cursor_peek(&at)->end == end;
}

sim_time end_order_earliest(const end_order *self)
{
    const ending *first = end_cursor_peek(&(end_cursor){.order = self});
    return first ? first->end : SIM_NEVER;
}

sim_time end_order_latest(const end_order *self)
{
    return self->count ? last_of(self->blocks[self->count - 1])->end : -SIM_NEVER;
}

void end_order_verify(const end_order *self)
{
    end_cursor at = {self, 0, 0};
    for (const ending *each; (each = end_cursor_next(&at));) {
        g_assert(each->end == live_job_expected_end(each->job));
        g_assert(!end_cursor_peek(&at) || is_before(each, end_cursor_peek(&at)));
    }
}
