/* Puts into words what stands behind a waiting job's reason: which jobs, which resource, whose limit. */
#pragma once

#include "sim/replay/replay.h"

/* NULL if there is nothing to add to the reason. */
char *describe_obstacle(const replay *state, const live_job *job);
