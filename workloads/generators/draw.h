/* Random draws that the generators share. */
#pragma once

#include <glib.h>
#include <gsl/gsl_rng.h>
#include <stdbool.h>
#include <stdint.h>

/* GSL keeps only 32 bits of a seed and takes 0 for another value, so the seed is mixed first. */
gsl_rng *draw_stream_new(uint64_t seed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

static inline bool draw_chance(gsl_rng *random, double probability)
{
    return gsl_rng_uniform(random) < probability;
}

/* One of 0 to count - 1, all alike. */
uint32_t draw_index(gsl_rng *random, uint32_t count);
/* The same, with a chance that falls as 1 / (index + 2): Zipf's law, without a first who has nearly all. */
uint32_t draw_rank(gsl_rng *random, uint32_t count);
/* One of 1, 2, 4... that is at most `most`, all alike. */
int32_t draw_power_of_two(gsl_rng *random, int32_t most);
