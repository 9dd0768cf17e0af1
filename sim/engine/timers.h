/* A heap of things that are due at a time. Those of one second come out by their number. */
#pragma once

#include "models/base/units.h"

typedef struct timer {
    sim_time due;
    uint32_t number;
    uint32_t subject;
} timer;

/* All zero is empty. Release `items` with g_free. */
typedef struct timers {
    timer *items;
    uint32_t count;
    uint32_t capacity;
} timers;

void timers_add(timers *self, timer added);
timer timers_take_first(timers *self);

static inline sim_time timers_next(const timers *self)
{
    return self->count ? self->items[0].due : SIM_NEVER;
}

/* The first time at or after `from` of a clock that ticks every `period` from `origin`. */
static inline sim_time next_tick(sim_time origin, sim_time period, sim_time from)
{
    return from <= origin ? origin : origin + (from - origin + period - 1) / period * period;
}
