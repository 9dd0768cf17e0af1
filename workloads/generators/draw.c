#include "workloads/generators/draw.h"

#include <math.h>

gsl_rng *draw_stream_new(uint64_t seed)
{
    uint64_t mixed = seed + UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, mixed >> 32);
    return random;
}

uint32_t draw_index(gsl_rng *random, uint32_t count)
{
    return (uint32_t)(gsl_rng_uniform(random) * count);
}

uint32_t draw_rank(gsl_rng *random, uint32_t count)
{
    const double rank = 2 * pow((count + 2) / 2.0, gsl_rng_uniform(random)) - 2;
    return MIN((uint32_t)rank, count - 1);
}

int32_t draw_power_of_two(gsl_rng *random, int32_t most)
{
    return 1 << draw_index(random, g_bit_storage((gulong)most));
}
