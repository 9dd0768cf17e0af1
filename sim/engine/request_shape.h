/* The arithmetic of a request: how sbatch and the controller settle its nodes, tasks, CPUs, memory and GPUs for one
 * partition, before any node is looked at. */
#pragma once

#include "models/cluster/cluster.h"
#include "models/cluster/reason.h"
#include "sim/engine/demand.h"

/* Fills in all of `wanted` but its index and its node sets; wanted->partition, gpu_type and required must be set.
 * Returns REASON_MAX_MEMORY if the partition's memory limit bars the job, else REASON_NONE. */
reason request_shape(const cluster *site, const request *asked, demand *wanted);
