/* Marks a function whose loops gain from instructions that the first x86-64 processors lack. It is compiled with and
 * without AVX2, and the loader chooses. Sanitized builds have only the portable form, so the tests run both. */
#pragma once

#include <stdint.h>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) &&              \
    !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORIZED
#endif
