/* A seeded exercise, with answers that come from simulating it. */
#pragma once

#include "models/base/error.h"
#include "sim/lessons/lessons.h"

/* Without answers, the text is a job list that `run --trace` reads, with the question in comments. */
bool exercise_append(const lesson *topic, uint64_t seed, bool with_answers, GString *out, GError **error);
