/* A week's rhythm of submissions. In weighted time jobs arrive at an even rate: a real second of a busy half-hour
 * uses up more than one weighted second, and one of a quiet half-hour less. Both clocks start at 0. */
#pragma once

#include "models/base/units.h"

enum {
    CYCLE_SLOT = 30 * MINUTE,
    SLOTS_PER_DAY = DAY / CYCLE_SLOT,
    SLOTS_PER_WEEK = WEEK / CYCLE_SLOT,
};

typedef struct cycle {
    double before[SLOTS_PER_WEEK + 1]; /* weighted seconds before each slot; the last is a whole WEEK */
} cycle;

/* From positive weights in any unit: of each half-hour of a day, and of each day of the week. */
void cycle_init(cycle *self, const double half_hours[SLOTS_PER_DAY], const double days[7]);

double cycle_weighted_time(const cycle *self, double real);
sim_time cycle_real_time(const cycle *self, double weighted);
