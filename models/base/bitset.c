#include "models/base/bitset.h"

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
    self->word_count = word_count;
    return self;
}

bitset *bitset_copy(const bitset *self)
{
    return g_memdup2(self, sizeof(bitset) + word_bytes(self));
}

void bitset_free(bitset *self)
{
    g_free(self);
}

void bitset_clear(bitset *self)
{
    memset(self->words, 0, word_bytes(self));
}

void bitset_add_range(bitset *self, int32_t first, int32_t count)
{
    while (count > 0) {
        const int32_t offset = first & 63, taken = MIN(count, 64 - offset);
        self->words[first >> 6] |= UINT64_MAX >> (64 - taken) << offset;
        first += taken;
        count -= taken;
    }
}

void bitset_assign(bitset *self, const bitset *other)
{
    memcpy(self->words, other->words, word_bytes(self));
}

void bitset_unite(bitset *self, const bitset *other)
{
    for (int32_t i = 0; i < self->word_count; i++)
        self->words[i] |= other->words[i];
}

void bitset_intersect(bitset *self, const bitset *other)
{
    for (int32_t i = 0; i < self->word_count; i++)
        self->words[i] &= other->words[i];
}

void bitset_subtract(bitset *self, const bitset *other)
{
    for (int32_t i = 0; i < self->word_count; i++)
        self->words[i] &= ~other->words[i];
}

int32_t bitset_count(const bitset *self)
{
    int32_t count = 0;
    for (int32_t i = 0; i < self->word_count; i++)
        count += __builtin_popcountll(self->words[i]);
    return count;
}

bool bitset_equal(const bitset *self, const bitset *other)
{
    return memcmp(self->words, other->words, word_bytes(self)) == 0;
}

bool bitset_overlaps(const bitset *self, const bitset *other)
{
    for (int32_t i = 0; i < self->word_count; i++)
        if (self->words[i] & other->words[i])
            return true;
    return false;
}

bool bitset_contains_all(const bitset *self, const bitset *other)
{
    for (int32_t i = 0; i < self->word_count; i++)
        if (other->words[i] & ~self->words[i])
            return false;
    return true;
}
