/* The recordings of real Slurm in tests/recordings, run here. */
#pragma once

#include "models/cluster/result.h"
#include "tests/support/support.h"

/* Runs the folder's jobs on its site, as Slurm 22.05 and with the timers in the phase that they had. */
result *simulate_recording(const char *folder);
