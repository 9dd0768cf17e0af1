#include "workloads/generators/cycle.h"

#include <gsl/gsl_interp.h>
#include <math.h>

void cycle_init(cycle *self, const double half_hours[SLOTS_PER_DAY], const double days[7])
{
    self->before[0] = 0;
    for (int slot = 0; slot < SLOTS_PER_WEEK; slot++)
        self->before[slot + 1] = self->before[slot] + half_hours[slot % SLOTS_PER_DAY] * days[slot / SLOTS_PER_DAY];
    const double scale = WEEK / self->before[SLOTS_PER_WEEK];
    for (int slot = 1; slot <= SLOTS_PER_WEEK; slot++)
        self->before[slot] *= scale;
}

double cycle_weighted_time(const cycle *self, double real)
{
    const double within = fmod(real, WEEK);
    const int slot = (int)(within / CYCLE_SLOT);
    const double part = fmod(within, CYCLE_SLOT) / CYCLE_SLOT;
    return real - within + self->before[slot] + part * (self->before[slot + 1] - self->before[slot]);
}

sim_time cycle_real_time(const cycle *self, double weighted)
{
    const double within = fmod(weighted, WEEK);
    const size_t slot = gsl_interp_bsearch(self->before, within, 0, SLOTS_PER_WEEK);
    const double part = (within - self->before[slot]) / (self->before[slot + 1] - self->before[slot]);
    return llround(weighted - within + ((double)slot + part) * CYCLE_SLOT);
}
