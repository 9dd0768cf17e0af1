/* Compares 64 times at once. The vector form is chosen at run time, so that one binary runs on any machine. */
#pragma once

#include "models/base/units.h"

/* Bit i of the answer is set if times[i] <= due. */
typedef uint64_t due_mask_function(const sim_time *times, sim_time due);

due_mask_function due_mask_portable;
due_mask_function *due_mask_fastest(void);

/* Those of `among` that are due. One or two are quicker to ask than all. */
static inline uint64_t due_among(due_mask_function *due_mask, const sim_time *times, uint64_t among, sim_time due)
{
    if (!among)
        return 0;
    const uint64_t rest = among & (among - 1);
    if (rest & (rest - 1))
        return among & due_mask(times, due);
    const int32_t first = __builtin_ctzll(among), last = 63 - __builtin_clzll(among);
    return (uint64_t)(times[first] <= due) << first | (uint64_t)(times[last] <= due) << last;
}
