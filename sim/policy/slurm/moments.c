#include "sim/policy/slurm/moments.h"

enum {
    MOMENT_BITS = 7,
};

typedef struct word_state {
    uint64_t idle;
    uint64_t partial;
    uint64_t version; /* of the word when this was found; 0 if it was not */
} word_state;

typedef struct moment {
    int32_t time;
    word_state *words;
} moment;

struct moments {
    int32_t word_count;
    const int32_t *idle_times;
    const int32_t *open_times;
    due_mask_function *due_mask;
    uint64_t *versions; /* by word, from 1 */
    moment kept[1 << MOMENT_BITS];
};

moments *moments_new(int32_t word_count, const int32_t *idle_times, const int32_t *open_times)
{
    moments *self = g_new(moments, 1);
    *self =
        (moments){word_count, idle_times, open_times, due_mask_fastest(), g_new(uint64_t, (size_t)word_count), {{0}}};
    for (int32_t w = 0; w < word_count; w++)
        self->versions[w] = 1;
    return self;
}

void moments_free(moments *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(self->kept); i++)
        g_free(self->kept[i].words);
    g_free(self->versions);
    g_free(self);
}

void moments_nodes_changed(moments *self, int32_t first_node, int32_t count)
{
    for (int32_t w = first_node / 64; w <= (first_node + count - 1) / 64; w++)
        self->versions[w]++;
}

static word_state work_out(const moments *self, int32_t time, int32_t w)
{
    word_state found = {.idle = UINT64_MAX, .version = self->versions[w]};
    self->due_mask(self->idle_times + (size_t)w * 64, time, &found.idle, &found.idle, 1);
    found.partial = ~found.idle;
    self->due_mask(self->open_times + (size_t)w * 64, time, &found.partial, &found.partial, 1);
    return found;
}

static word_state *words_at(moments *self, int32_t time)
{
    moment *place = &self->kept[(uint32_t)time * 0x9E3779B1U >> (32 - MOMENT_BITS)];
    if (!place->words)
        place->words = g_new0(word_state, (size_t)self->word_count);
    for (int32_t w = 0; place->time != time && w < self->word_count; w++)
        place->words[w].version = 0;
    place->time = time;
    return place->words;
}

void moments_look_up(moments *self, int32_t time, const bitset *candidates, bitset *idle, bitset *partial)
{
    word_state *words = words_at(self, time);
    bitset_narrow_like(idle, candidates);
    bitset_narrow_like(partial, candidates);
    for (int32_t w = candidates->first_word, end = candidates->end_word; w < end; w++) {
        const uint64_t asked = candidates->words[w];
        if (words[w].version != self->versions[w] && asked)
            words[w] = work_out(self, time, w);
        idle->words[w] = asked & words[w].idle;
        partial->words[w] = asked & words[w].partial;
    }
}

void moments_verify(const moments *self)
{
    for (const moment *each = self->kept; each < self->kept + G_N_ELEMENTS(self->kept); each++) {
        for (int32_t w = 0; each->words && w < self->word_count; w++) {
            const word_state *held = &each->words[w], truth = work_out(self, each->time, w);
            g_assert(held->version != truth.version || (held->idle == truth.idle && held->partial == truth.partial));
        }
    }
}
