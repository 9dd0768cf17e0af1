/* A set of small integers, mostly node indexes. Sets that meet in one operation have the same size.
 *
 * A set can be narrowed to the words that hold its members, so that a small pool of a large cluster is quick to work
 * on. Whatever may add members widens it again. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct bitset {
    int32_t size;
    int32_t word_count;
    int32_t first_word; /* no member lies outside [first_word, end_word) */
    int32_t end_word;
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

static inline void bitset_widen(bitset *self)
{
    self->first_word = 0;
    self->end_word = self->word_count;
}

static inline void bitset_add(bitset *self, int32_t member)
{
    bitset_widen(self);
    self->words[member >> 6] |= UINT64_C(1) << (member & 63);
}

static inline void bitset_remove(bitset *self, int32_t member)
{
    self->words[member >> 6] &= ~(UINT64_C(1) << (member & 63));
}

/* The least member >= from, or -1. */
static inline int32_t bitset_next(const bitset *self, int32_t from)
{
    from = MAX(from, self->first_word * 64);
    int32_t index = from >> 6;
    if (index >= self->end_word)
        return -1;
    uint64_t word = self->words[index] & UINT64_MAX << (from & 63);
    while (!word) {
        if (++index == self->end_word)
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
    bitset_widen(self);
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

void bitset_narrow(bitset *self);

/* Makes it as narrow as `other`, for the caller to fill in those words. */
static inline void bitset_narrow_like(bitset *self, const bitset *other)
{
    for (int32_t i = self->first_word, end = MIN(self->end_word, other->first_word); i < end; i++)
        self->words[i] = 0;
    for (int32_t i = MAX(self->first_word, other->end_word), end = self->end_word; i < end; i++)
        self->words[i] = 0;
    self->first_word = other->first_word;
    self->end_word = other->end_word;
}

/* The members of both, as narrow as `first`. */
static inline void bitset_assign_common(bitset *self, const bitset *first, const bitset *second)
{
    bitset_narrow_like(self, first);
    for (int32_t i = first->first_word, end = first->end_word; i < end; i++)
        self->words[i] = first->words[i] & second->words[i];
}

void bitset_clear(bitset *self);
void bitset_assign(bitset *self, const bitset *other);
void bitset_unite(bitset *self, const bitset *other);
void bitset_intersect(bitset *self, const bitset *other);
void bitset_subtract(bitset *self, const bitset *other);

int32_t bitset_count(const bitset *self);
int32_t bitset_count_range(const bitset *self, int32_t first, int32_t count);
/* The members of both within a range. */
int32_t bitset_count_common(const bitset *self, const bitset *other, int32_t first, int32_t count);
bool bitset_equal(const bitset *self, const bitset *other);
bool bitset_overlaps(const bitset *self, const bitset *other);
bool bitset_contains_all(const bitset *self, const bitset *other);
