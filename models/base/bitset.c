#include "models/base/bitset.h"

#include "models/base/vectors.h"

#include <string.h>

static size_t word_bytes(const bitset *self)
{
    return (size_t)self->word_count * sizeof(uint64_t);
}

bitset *bitset_new(int32_t size)
{
    const int32_t word_count = (size + 63) / 64;
    bitset *self = g_malloc0(sizeof(bitset) + (size_t)word_count * sizeof(uint64_t));
    self->size = size;
    self->word_count = self->end_word = word_count;
    return self;
}

bitset *bitset_copy(const bitset *self)
{
    bitset *copy = g_memdup2(self, sizeof(bitset) + word_bytes(self));
    bitset_widen(copy);
    return copy;
}

void bitset_free(bitset *self)
{
    g_free(self);
}

void bitset_narrow(bitset *self)
{
    while (self->end_word > self->first_word && !self->words[self->end_word - 1])
        self->end_word--;
    while (self->first_word < self->end_word && !self->words[self->first_word])
        self->first_word++;
}

void bitset_clear(bitset *self)
{
    bitset_widen(self);
    memset(self->words, 0, word_bytes(self));
}

void bitset_assign(bitset *self, const bitset *other)
{
    bitset_widen(self);
    memcpy(self->words, other->words, word_bytes(self));
}

void bitset_unite(bitset *self, const bitset *other)
{
    bitset_widen(self);
    for (int32_t i = other->first_word, end = other->end_word; i < end; i++)
        self->words[i] |= other->words[i];
}

void bitset_intersect(bitset *self, const bitset *other)
{
    for (int32_t i = self->first_word, end = self->end_word; i < end; i++)
        self->words[i] &= other->words[i];
}

void bitset_subtract(bitset *self, const bitset *other)
{
    for (int32_t i = self->first_word, end = self->end_word; i < end; i++)
        self->words[i] &= ~other->words[i];
}

VECTORIZED int32_t bitset_count_common(const bitset *self, const bitset *other, int32_t first, int32_t count)
{
    const int32_t end = MIN(first + count, self->end_word * 64), last = (end - 1) >> 6;
    if (end <= first)
        return 0;
    const uint64_t *a = self->words, *b = other->words;
    int32_t common = -__builtin_popcountll(a[first >> 6] & b[first >> 6] & ~(UINT64_MAX << (first & 63)));
#pragma GCC unroll 4
    for (int32_t i = first >> 6; i < last; i++)
        common += __builtin_popcountll(a[i] & b[i]);
    return common + __builtin_popcountll((a[last] & b[last]) << (63 - ((end - 1) & 63)));
}

int32_t bitset_count_range(const bitset *self, int32_t first, int32_t count)
{
    return bitset_count_common(self, self, first, count);
}

int32_t bitset_count(const bitset *self)
{
    return bitset_count_range(self, self->first_word * 64, (self->end_word - self->first_word) * 64);
}

bool bitset_equal(const bitset *self, const bitset *other)
{
    return memcmp(self->words, other->words, word_bytes(self)) == 0;
}

bool bitset_overlaps(const bitset *self, const bitset *other)
{
    for (int32_t i = self->first_word; i < self->end_word; i++)
        if (self->words[i] & other->words[i])
            return true;
    return false;
}

bool bitset_contains_all(const bitset *self, const bitset *other)
{
    for (int32_t i = other->first_word; i < other->end_word; i++)
        if (other->words[i] & ~self->words[i])
            return false;
    return true;
}
