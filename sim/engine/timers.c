#include "sim/engine/timers.h"

#include "models/base/grow.h"

static bool is_before(const timer *a, const timer *b)
{
    return (a->due < b->due) | ((a->due == b->due) & (a->number < b->number));
}

void timers_add(timers *self, timer added)
{
    GROW(self->items, self->capacity, self->count + 1);
    uint32_t at = self->count++;
    for (; at > 0 && is_before(&added, &self->items[(at - 1) / 2]); at = (at - 1) / 2)
        self->items[at] = self->items[(at - 1) / 2];
    self->items[at] = added;
}

timer timers_take_first(timers *self)
{
    const timer first = self->items[0], last = self->items[--self->count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < self->count; child = 2 * at + 1) {
        child += child + 1 < self->count && is_before(&self->items[child + 1], &self->items[child]);
        if (!is_before(&self->items[child], &last))
            break;
        self->items[at] = self->items[child];
        at = child;
    }
    self->items[at] = last;
    return first;
}
