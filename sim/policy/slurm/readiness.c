#include "sim/policy/slurm/readiness.h"

enum {
    CACHE_BYTES = 64 << 20, /* demands that do not fit in this take each other's places */
    MOST_TABLES = 4096,
};

struct ready_times {
    const demand *wanted;
    due_mask_function *due_mask;
    uint64_t changes_seen;
    int32_t first_word; /* its nodes lie in [first_word, end_word) */
    int32_t end_word;
    sim_time *earliest; /* by word */
    sim_time *times;    /* by node */
};

struct readiness {
    const timeline *nodes;
    ready_times *tables;
    uint32_t table_count; /* a power of two */
    bitset *stale_words;
};

readiness *readiness_new(const timeline *nodes)
{
    const int32_t words = nodes->shared->word_count;
    readiness *self = g_new(readiness, 1);
    self->nodes = nodes;
    self->table_count = MOST_TABLES;
    while (self->table_count > 1 && (size_t)self->table_count * (size_t)words * 64 * sizeof(sim_time) > CACHE_BYTES)
        self->table_count /= 2;
    self->tables = g_new0(ready_times, self->table_count);
    self->stale_words = bitset_new(words);
    return self;
}

void readiness_free(readiness *self)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < self->table_count; i++) {
        g_free(self->tables[i].earliest);
        g_free(self->tables[i].times);
    }
    g_free(self->tables);
    bitset_free(self->stale_words);
    g_free(self);
}

static void sum_up_word(ready_times *table, int32_t w)
{
    sim_time earliest = SIM_NEVER;
    for (uint64_t left = table->wanted->nodes->words[w]; left; left &= left - 1)
        earliest = MIN(earliest, table->times[w * 64 + __builtin_ctzll(left)]);
    table->earliest[w] = earliest;
}

static void fill(const readiness *self, ready_times *table, const demand *wanted)
{
    const bitset *nodes = wanted->nodes;
    if (!table->times) {
        table->earliest = g_new(sim_time, nodes->word_count);
        table->times = g_new0(sim_time, (size_t)nodes->word_count * 64);
    }
    table->wanted = wanted;
    table->due_mask = self->nodes->due_mask;
    table->first_word = table->end_word = MAX(bitset_next(nodes, 0), 0) / 64;
    BITSET_FOR_EACH (n, nodes) {
        table->times[n] = timeline_ready_for(self->nodes, n, wanted);
        table->end_word = n / 64 + 1;
    }
    for (int32_t w = table->first_word; w < table->end_word; w++)
        sum_up_word(table, w);
}

static void catch_up(const readiness *self, ready_times *table)
{
    const timeline *nodes = self->nodes;
    for (uint64_t change = table->changes_seen; change < nodes->change_count; change++) {
        const int32_t n = nodes->changed_nodes[change % TIMELINE_LOG_SIZE];
        if (!bitset_has(table->wanted->nodes, n))
            continue;
        const sim_time before = table->times[n];
        table->times[n] = timeline_ready_for(nodes, n, table->wanted);
        if (table->times[n] <= table->earliest[n / 64])
            table->earliest[n / 64] = table->times[n];
        else if (before == table->earliest[n / 64])
            bitset_add(self->stale_words, n / 64);
    }
    BITSET_FOR_EACH (w, self->stale_words) {
        sum_up_word(table, w);
        bitset_remove(self->stale_words, w);
    }
}

const ready_times *readiness_of(readiness *self, const demand *wanted)
{
    ready_times *table = &self->tables[wanted->index & (self->table_count - 1)];
    const uint64_t missed = self->nodes->change_count - table->changes_seen;
    if (table->wanted != wanted || missed > (uint64_t)MIN(self->nodes->site->node_count, TIMELINE_LOG_SIZE))
        fill(self, table, wanted);
    else if (missed > 0)
        catch_up(self, table);
    table->changes_seen = self->nodes->change_count;
    return table;
}

sim_time ready_time_of(const ready_times *self, int32_t node_index)
{
    return self->times[node_index];
}

/* Those of the word's candidates that are ready by then. */
static uint64_t ready_in_word(const ready_times *self, int32_t w, uint64_t candidates, sim_time time)
{
    return self->earliest[w] > time ? 0 : due_among(self->due_mask, self->times + (size_t)w * 64, candidates, time);
}

sim_time ready_earliest(const ready_times *self, const bitset *candidates, sim_time of_interest)
{
    sim_time earliest = SIM_NEVER;
    for (int32_t w = self->first_word; w < self->end_word; w++) {
        const sim_time bound = MIN(of_interest, earliest - 1);
        for (uint64_t left = ready_in_word(self, w, candidates->words[w], bound); left; left &= left - 1)
            earliest = MIN(earliest, self->times[w * 64 + __builtin_ctzll(left)]);
    }
    return earliest;
}

bool ready_restrict(const ready_times *self, sim_time time, bitset *nodes)
{
    uint64_t any = 0;
    for (int32_t w = self->first_word; w < self->end_word; w++)
        any |= nodes->words[w] = ready_in_word(self, w, nodes->words[w], MIN(time, SIM_NEVER - 1));
    return any;
}

int32_t ready_next_node(const ready_times *self, const bitset *candidates, int32_t from, sim_time time)
{
    time = MIN(time, SIM_NEVER - 1);
    for (int32_t w = MAX(from / 64, self->first_word); w < self->end_word; w++) {
        const uint64_t allowed = w == from / 64 ? UINT64_MAX << (from % 64) : UINT64_MAX;
        const uint64_t ready = ready_in_word(self, w, candidates->words[w] & allowed, time);
        if (ready)
            return w * 64 + __builtin_ctzll(ready);
    }
    return -1;
}

void readiness_verify(readiness *self, const demand *wanted)
{
    const ready_times *table = readiness_of(self, wanted);
    BITSET_FOR_EACH (n, wanted->nodes) {
        g_assert(table->times[n] == timeline_ready_for(self->nodes, n, wanted));
        g_assert(table->earliest[n / 64] <= table->times[n]);
    }
}
