#include "sim/policy/slurm/due_mask.h"

uint64_t due_mask_portable(const sim_time *times, sim_time due)
{
    uint64_t mask = 0;
    for (int32_t i = 0; i < 64; i++)
        mask |= (uint64_t)(times[i] <= due) << i;
    return mask;
}

#ifdef __x86_64__
#include <immintrin.h>

__attribute__((target("avx2"))) static uint64_t due_mask_avx2(const sim_time *times, sim_time due)
{
    const __m256i limit = _mm256_set1_epi64x(due);
    uint64_t later = 0;
    for (int32_t i = 0; i < 64; i += 4) {
        const __m256i four = _mm256_cmpgt_epi64(_mm256_loadu_si256((const __m256i *)(times + i)), limit);
        later |= (uint64_t)_mm256_movemask_pd(_mm256_castsi256_pd(four)) << i;
    }
    return ~later;
}
#endif

due_mask_function *due_mask_fastest(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return due_mask_avx2;
#endif
    return due_mask_portable;
}
