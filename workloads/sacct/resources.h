/* Works back from what a job was given to what it asked for. */
#pragma once

#include "workloads/sacct/columns.h"

/* Returns why the row is malformed, or NULL. `cpus` is how many the job held. The record's texts may be changed. */
const char *sacct_read_request(sacct_record *record, reading *input, request *asked, int32_t *cpus);
