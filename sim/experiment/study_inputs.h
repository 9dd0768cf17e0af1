/* What settles a study's figures, so that runs from different processes are joined only if they belong together. */
#pragma once

#include "sim/experiment/study.h"

/* Appends "name: value" for each input. Files go by a digest of what was read from them, not by their paths. */
void study_list_inputs(const study *self, GPtrArray *inputs);
