/* Compares 64 times at once. The vector form is chosen at run time, so that one binary runs on any machine. */
#pragma once

#include "models/base/units.h"

/* Bit i of the answer is set if times[i] <= due. */
typedef uint64_t due_mask_function(const sim_time *times, sim_time due);

due_mask_function due_mask_portable;
due_mask_function *due_mask_fastest(void);
