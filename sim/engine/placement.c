#include "sim/engine/placement.h"

#include "models/base/grow.h"
#include "sim/engine/node_choice.h"
#include "sim/engine/switch_choice.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_FIT_VERSION = 2605, /* from here on, a one-node job takes the first node that fits */
    WEIGHT_SHIFT = 28,        /* room below a node's weight for the preferences that break its ties */
};

struct placer {
    const cluster *site;
    vacancy *all_idle;
    int32_t *shape_end; /* by node: where the neighbours of its shape and weight end */
    bool mixes_gpus;    /* some node has more than one type */
    bool has_threads;   /* some node counts several CPUs to a core */
    bitset *usable;
    bitset *usable_idle;
    bitset *alternative;
    segment_list offers;
    node_chooser *chooser;
    switch_chooser *switches; /* NULL without topology/tree */
    node_span *spans;
    uint32_t span_count;
    uint32_t span_capacity;
};

static bool are_alike(const node *a, const node *b)
{
    return memcmp(&a->size, &b->size, sizeof a->size) == 0 && a->weight == b->weight && a->pool == b->pool &&
           a->leaf_switch == b->leaf_switch && memcmp(a->gpu_types, b->gpu_types, sizeof a->gpu_types) == 0 &&
           a->cpus_per_core == b->cpus_per_core;
}

placer *placer_new(const cluster *site)
{
    placer *self = g_new0(placer, 1);
    self->site = site;
    self->all_idle = vacancy_new(site);
    self->shape_end = g_new(int32_t, (size_t)site->node_count);
    self->usable = bitset_new(site->node_count);
    self->usable_idle = bitset_new(site->node_count);
    self->alternative = bitset_new(site->node_count);
    self->chooser = node_chooser_new();
    self->switches = switch_chooser_new(site);
    for (int32_t n = site->node_count - 1; n >= 0; n--) {
        const bool continues = n + 1 < site->node_count && are_alike(&site->nodes[n], &site->nodes[n + 1]);
        self->mixes_gpus |= node_share_gpus(&site->nodes[n].size) > site->nodes[n].size.gpus[0];
        self->has_threads |= site->nodes[n].cpus_per_core > 1;
        self->shape_end[n] = continues ? self->shape_end[n + 1] : n + 1;
    }
    return self;
}

void placer_free(placer *self)
{
    if (!self)
        return;
    vacancy_free(self->all_idle);
    g_free(self->shape_end);
    bitset_free(self->usable);
    bitset_free(self->usable_idle);
    bitset_free(self->alternative);
    g_free(self->offers.items);
    node_chooser_free(self->chooser);
    switch_chooser_free(self->switches);
    g_free(self->spans);
    g_free(self);
}

bool node_can_serve(const cluster *site, const demand *wanted, int32_t node_index, const node_share *available)
{
    return node_offer(site, wanted, node_index, available).cpus > 0;
}

/* A walk over the candidates that can serve a job, segment by segment. */
typedef struct survey {
    const placer *owner;
    const demand *wanted;
    const vacancy *available;
    bool takes_any_cpus; /* so that a node offers every free CPU for which it has the memory */
    int32_t mem_per_cpu;
    int32_t word;           /* of the usable nodes, that is being walked */
    uint64_t left;          /* its nodes that are still to come */
    int32_t idle_shape_end; /* the shape for which idle_offer holds */
    offer idle_offer;
} survey;

static survey survey_begin(placer *self, const demand *wanted, const bitset *candidates, const vacancy *available)
{
    const uint64_t shared = wanted->exclusive ? 0 : UINT64_MAX;
    bitset_narrow_like(self->usable, candidates);
    bitset_narrow_like(self->usable_idle, candidates);
    uint64_t *restrict usable = self->usable->words, *restrict usable_idle = self->usable_idle->words;
    const uint64_t *idle = available->idle->words, *partial = available->partial->words;
    for (int32_t i = candidates->first_word, end = candidates->end_word; i < end; i++) {
        usable_idle[i] = candidates->words[i] & idle[i];
        usable[i] = candidates->words[i] & (idle[i] | (partial[i] & shared));
    }
    const bool counts_memory = self->site->settings.select.tracks_memory && wanted->memory.basis != MEMORY_NOT_GIVEN;
    return (survey){
        .owner = self,
        .wanted = wanted,
        .available = available,
        .word = candidates->first_word - 1,
        .takes_any_cpus = !self->has_threads && !available->partition_cpus && demand_takes_any_cpus(wanted) &&
                          (!counts_memory || wanted->memory.basis == MEMORY_PER_CPU),
        .mem_per_cpu = counts_memory ? wanted->memory.mib : 0,
    };
}

static offer offer_of(const survey *walk, int32_t n)
{
    const node_share share = vacancy_of_node(walk->available, walk->wanted->partition, n);
    return node_offer(walk->owner->site, walk->wanted, n, &share);
}

static inline offer offer_of_partial(const survey *walk, int32_t n)
{
    const node_share *share = &walk->available->share[n];
    if (!walk->takes_any_cpus)
        return share->cpus < walk->wanted->cpus_per_task ? (offer){0} : offer_of(walk, n);
    const bool has_memory = (int64_t)share->cpus * walk->mem_per_cpu <= share->mem_mib;
    return (offer){has_memory ? share->cpus : share->mem_mib / walk->mem_per_cpu, 0};
}

static inline int32_t next_usable(survey *walk)
{
    const bitset *usable = walk->owner->usable;
    while (!walk->left) {
        if (++walk->word >= usable->end_word)
            return -1;
        walk->left = usable->words[walk->word];
    }
    const int32_t n = walk->word * 64 + __builtin_ctzll(walk->left);
    walk->left &= walk->left - 1;
    return n;
}

static inline void skip_to(survey *walk, int32_t n)
{
    const bitset *usable = walk->owner->usable;
    walk->word = n / 64;
    walk->left = walk->word < usable->word_count ? usable->words[walk->word] & UINT64_MAX << (n % 64) : 0;
}

__attribute__((always_inline)) static inline bool survey_next(survey *walk, segment *found)
{
    const placer *self = walk->owner;
    const bitset *required = walk->wanted->required;
    for (int32_t n; (n = next_usable(walk)) >= 0;) {
        int32_t end = n + 1;
        offer each;
        if (bitset_has(self->usable_idle, n)) {
            if (walk->idle_shape_end != self->shape_end[n]) {
                walk->idle_shape_end = self->shape_end[n];
                walk->idle_offer = offer_of(walk, n);
            }
            each = walk->idle_offer;
            end = MIN(bitset_next_absent(self->usable_idle, n), self->shape_end[n]);
            const int32_t named = required ? bitset_next(required, n) : -1;
            if (named >= 0)
                end = MIN(end, MAX(named, n + 1));
        } else {
            each = offer_of_partial(walk, n);
        }
        if (end > n + 1)
            skip_to(walk, end);
        if (each.cpus > 0) {
            *found = (segment){n, end - n, each, 0, required && bitset_has(required, n)};
            return true;
        }
    }
    return false;
}

/* What the offers add up to, and the most that any one node gives. */
typedef struct tally {
    int64_t cpus;
    int64_t gpus;
    int32_t nodes;
    int32_t required;
    offer largest;
} tally;

static void tally_add(tally *sum, const segment *more)
{
    sum->cpus += (int64_t)more->count * more->each.cpus;
    sum->gpus += (int64_t)more->count * more->each.gpus;
    sum->nodes += more->count;
    sum->required += more->required;
    sum->largest = (offer){MAX(sum->largest.cpus, more->each.cpus), MAX(sum->largest.gpus, more->each.gpus)};
}

static bool tally_covers(const tally *sum, const job_needs *needs, const demand *wanted)
{
    return sum->nodes >= needs->min_nodes &&
           MIN(sum->cpus, (int64_t)sum->largest.cpus * needs->max_nodes) >= needs->cpus &&
           MIN(sum->gpus, (int64_t)sum->largest.gpus * needs->max_nodes) >= needs->gpus &&
           (!wanted->required || sum->required == bitset_count(wanted->required));
}

/* Like nodes that are taken to be idle make the same offer, so they need only be counted. */
static void tally_as_idle(const placer *self, const demand *wanted, const bitset *nodes, tally *sum)
{
    const survey idle = {.owner = self, .wanted = wanted, .available = self->all_idle};
    for (int32_t n = 0; (n = bitset_next(nodes, n)) >= 0; n = self->shape_end[n]) {
        const offer each = offer_of(&idle, n);
        if (each.cpus > 0)
            tally_add(sum, &(segment){n, bitset_count_range(nodes, n, self->shape_end[n] - n), each, 0, false});
    }
}

bool placer_idle_nodes_suffice(const placer *self, const demand *wanted, const bitset *nodes, const bitset *more)
{
    const job_needs needs = demand_needs(wanted);
    tally sum = {0};
    tally_as_idle(self, wanted, nodes, &sum);
    if (more)
        tally_as_idle(self, wanted, more, &sum);
    return tally_covers(&sum, &needs, wanted);
}

bool placer_might_fit(placer *self, const demand *wanted, const bitset *candidates, const vacancy *available)
{
    const job_needs needs = demand_needs(wanted);
    survey walk = survey_begin(self, wanted, candidates, available ? available : self->all_idle);
    tally sum = {0};
    if (wanted->required) {
        for (segment each; survey_next(&walk, &each);)
            tally_add(&sum, &each);
        return tally_covers(&sum, &needs, wanted);
    }
    tally_as_idle(self, wanted, self->usable_idle, &sum);
    for (int32_t w = candidates->first_word; w < candidates->end_word; w++) {
        uint64_t partial = self->usable->words[w] & ~self->usable_idle->words[w];
        if (partial && tally_covers(&sum, &needs, wanted))
            return true;
        for (; partial; partial &= partial - 1) {
            const offer each = offer_of_partial(&walk, w * 64 + __builtin_ctzll(partial));
            tally_add(&sum, &(segment){.count = each.cpus > 0, .each = each});
        }
    }
    return tally_covers(&sum, &needs, wanted);
}

typedef enum strategy {
    BEST_RUNS,
    BEST_SWITCHES,
    FIRST_FIT,
    LEAST_LOADED,
    LAST_NODE,
} strategy;

static strategy strategy_for(const cluster *site, const demand *wanted, const job_needs *needs)
{
    const select_settings *rules = &site->settings.select;
    if (wanted->contiguous)
        return BEST_RUNS;
    if (rules->least_loaded || site->partitions[wanted->partition].least_loaded)
        return LEAST_LOADED;
    const strategy best_fit = site->switch_count ? BEST_SWITCHES : BEST_RUNS;
    if (needs->max_nodes > 1 || wanted->required)
        return best_fit;
    if (rules->pack_serial_at_end && wanted->least_cpus == 1)
        return LAST_NODE;
    return site->settings.version >= FIRST_FIT_VERSION ? FIRST_FIT : best_fit;
}

bool placer_takes_first_fit(const placer *self, const demand *wanted)
{
    return wanted->alternative_count == 0 &&
           strategy_for(self->site, wanted, &(job_needs){.max_nodes = 1}) == FIRST_FIT;
}

bool placer_takes_nodes_alike(const placer *self, const demand *wanted)
{
    if (wanted->wants_most_nodes || strategy_for(self->site, wanted, &(job_needs){.max_nodes = 2}) != BEST_RUNS)
        return false;
    const bool has_fixed_gpus =
        wanted->gpu_basis == GPUS_NONE ||
        (wanted->gpu_basis == GPUS_PER_NODE && (wanted->gpu_type != ANY_GPU_TYPE || !self->mixes_gpus));
    return wanted->exclusive || (wanted->tasks_per_node && has_fixed_gpus);
}

int32_t placer_shape_end(const placer *self, int32_t node_index)
{
    return self->shape_end[node_index];
}

/* The node's Weight, and below it what the strategy prefers among equals. */
static int64_t weight_of(const survey *walk, strategy rule, const segment *each)
{
    const node *host = &walk->owner->site->nodes[each->first_node];
    int64_t preference = 0;
    if (rule == LEAST_LOADED)
        preference = ((int64_t)vacancy_of_node(walk->available, walk->wanted->partition, each->first_node).cpus
                      << (WEIGHT_SHIFT - 1)) /
                     host->size.cpus;
    else if (rule == LAST_NODE)
        preference = each->first_node;
    else if (rule == BEST_RUNS)
        preference = each->each.gpus; /* the more of a job's GPUs a node can supply, the sooner it is taken */
    return (host->weight << WEIGHT_SHIFT) - preference;
}

static int by_first_node(const void *first, const void *second)
{
    return ((const node_span *)first)->first_node - ((const node_span *)second)->first_node;
}

static void deal_out(placer *self, const demand *wanted, const vacancy *available, const segment *chosen,
                     uint32_t count)
{
    int32_t node_count = 0;
    for (uint32_t i = 0; i < count; i++)
        node_count += chosen[i].count;

    dealer tasks = dealer_for(self->site, wanted, node_count);
    bool in_order = true;
    self->span_count = 0;
    for (const segment *each = chosen; each < chosen + count; each++) {
        const node_share share = vacancy_of_node(available, wanted->partition, each->first_node);
        in_order &= each == chosen || each[-1].first_node < each->first_node;
        for (int32_t done = 0; done < each->count; done += self->spans[self->span_count++].node_count) {
            GROW(self->spans, self->span_capacity, self->span_count + 1);
            self->spans[self->span_count] =
                dealer_deal(&tasks, each->first_node + done, each->count - done, each->each, &share);
        }
    }
    if (!in_order)
        qsort(self->spans, self->span_count, sizeof *self->spans, by_first_node);
}

static bool place_on_one_node(placer *self, survey *walk, const job_needs *needs, strategy rule)
{
    segment best = {0};
    for (segment each; survey_next(walk, &each);) {
        if (each.each.cpus < needs->cpus || each.each.gpus < needs->gpus)
            continue;
        if (rule == LAST_NODE)
            each.first_node += each.count - 1;
        else
            skip_to(walk, self->shape_end[each.first_node]); /* no later node of this weight can win */
        each.weight = weight_of(walk, rule, &each);
        if (!best.count || each.weight < best.weight)
            best = each;
    }
    if (!best.count)
        return false;
    best.count = 1;
    deal_out(self, walk->wanted, walk->available, &best, 1);
    return true;
}

static tally gather_offers(placer *self, survey *walk, strategy rule)
{
    tally sum = {0};
    self->offers.count = 0;
    for (segment each; survey_next(walk, &each);) {
        each.weight = weight_of(walk, rule, &each);
        tally_add(&sum, &each);
        segment_list_add(&self->offers, &each);
    }
    return sum;
}

static bool place(placer *self, const demand *wanted, const bitset *candidates, const vacancy *available)
{
    const job_needs needs = demand_needs(wanted);
    const strategy rule = strategy_for(self->site, wanted, &needs);
    survey walk = survey_begin(self, wanted, candidates, available);
    if (rule == FIRST_FIT || rule == LAST_NODE)
        return place_on_one_node(self, &walk, &needs, rule);

    const tally sum = gather_offers(self, &walk, rule);
    if (!tally_covers(&sum, &needs, wanted))
        return false;

    const segment_list *chosen = rule == BEST_SWITCHES ? choose_by_switches(self->switches, &self->offers, &needs)
                                 : rule == LEAST_LOADED
                                     ? choose_by_weight(self->chooser, &self->offers, &needs)
                                     : choose_by_runs(self->chooser, &self->offers, &needs, wanted->contiguous);
    if (chosen)
        deal_out(self, wanted, available, chosen->items, chosen->count);
    return chosen;
}

bool placer_choose(placer *self, const demand *wanted, const bitset *candidates, const vacancy *available,
                   placement *chosen)
{
    if (!available)
        available = self->all_idle;
    bool placed = wanted->alternative_count == 0 && place(self, wanted, candidates, available);
    for (int32_t i = 0; !placed && i < wanted->alternative_count; i++) {
        bitset_assign_common(self->alternative, candidates, wanted->alternatives[i]);
        placed = place(self, wanted, self->alternative, available);
    }
    *chosen = (placement){self->spans, placed ? self->span_count : 0};
    return placed;
}
