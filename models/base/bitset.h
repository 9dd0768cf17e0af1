/* A set of small integers, mostly node indexes. Sets that meet in one operation have the same size. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct bitset {
    int32_t size;
    int32_t word_count;
    uint64_t words[]; /* bits at and beyond `size` are always clear */
} bitset;

bitset *bitset_new(int32_t size); /* empty */
bitset *bitset_copy(const bitset *self);
void bitset_free(bitset *self); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bitset, bitset_free)

static inline bool bitset_has(const bitset *self, int32_t member)
{
    return self->words[member >> 6] >> (member & 63) & 1;
}

static inline void bitset_add(bitset *self, int32_t member)
{
    self->words[member >> 6] |= UINT64_C(1) << (member & 63);
}

static inline void bitset_remove(bitset *self, int32_t member)
{
    self->words[member >> 6] &= ~(UINT64_C(1) << (member & 63));
}

/* The least member >= from, or -1. */
static inline int32_t bitset_next(const bitset *self, int32_t from)
{
    int32_t index = from >> 6;
    if (index >= self->word_count)
        return -1;
    uint64_t word = self->words[index] & UINT64_MAX << (from & 63);
    while (!word) {
        if (++index == self->word_count)
            return -1;
        word = self->words[index];
    }
    return index * 64 + __builtin_ctzll(word);
}

/* The least non-member >= from, which is at most the size. */
static inline int32_t bitset_next_absent(const bitset *self, int32_t from)
{
    for (int32_t index = from >> 6; index < self->word_count; index++) {
        const uint64_t word = ~self->words[index] & (index == from >> 6 ? UINT64_MAX << (from & 63) : UINT64_MAX);
        if (word)
            return index * 64 + __builtin_ctzll(word);
    }
    return self->size;
}

static inline void bitset_add_range(bitset *self, int32_t first, int32_t count)
{
    while (count > 0) {
        const int32_t offset = first & 63, taken = MIN(count, 64 - offset);
        self->words[first >> 6] |= UINT64_MAX >> (64 - taken) << offset;
        first += taken;
        count -= taken;
    }
}

static inline bool bitset_overlaps_range(const bitset *self, int32_t first, int32_t count)
{
    while (count > 0) {
        const int32_t offset = first & 63, taken = MIN(count, 64 - offset);
        if (self->words[first >> 6] >> offset << (64 - taken))
            return true;
        first += taken;
        count -= taken;
    }
    return false;
}

#define BITSET_FOR_EACH(member, set)                                                                                   \
    for (int32_t member = bitset_next(set, 0); (member) >= 0; (member) = bitset_next(set, (member) + 1))

void bitset_clear(bitset *self);
void bitset_assign(bitset *self, const bitset *other);
void bitset_unite(bitset *self, const bitset *other);
void bitset_intersect(bitset *self, const bitset *other);
void bitset_subtract(bitset *self, const bitset *other);

int32_t bitset_count(const bitset *self);
int32_t bitset_count_range(const bitset *self, int32_t first, int32_t count);
bool bitset_equal(const bitset *self, const bitset *other);
bool bitset_overlaps(const bitset *self, const bitset *other);
bool bitset_contains_all(const bitset *self, const bitset *other);
