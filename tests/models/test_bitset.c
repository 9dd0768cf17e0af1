#include "models/base/bitset.h"
#include "tests/support/support.h"

enum {
    SIZE = 300,
    SETS = 3,
};

typedef enum operation {
    ADD,
    ADD_RANGE,
    REMOVE,
    CLEAR,
    NARROW,
    ASSIGN,
    UNITE,
    INTERSECT,
    SUBTRACT,
    ASSIGN_COMMON,
    OPERATIONS,
} operation;

/* A set, and the flags that it must agree with. */
typedef struct mirrored {
    bitset *set;
    bool has[SIZE];
} mirrored;

static void change_set(operation what, bitset *self, const bitset *b, const bitset *c, int32_t first, int32_t count)
{
    static void (*const with_other[OPERATIONS])(bitset *, const bitset *) = {
        [ASSIGN] = bitset_assign, [UNITE] = bitset_unite, [INTERSECT] = bitset_intersect, [SUBTRACT] = bitset_subtract};
    if (with_other[what])
        with_other[what](self, b);
    else if (what == ADD)
        bitset_add(self, first);
    else if (what == ADD_RANGE)
        bitset_add_range(self, first, count);
    else if (what == REMOVE)
        bitset_remove(self, first);
    else if (what == CLEAR)
        bitset_clear(self);
    else if (what == NARROW)
        bitset_narrow(self);
    else
        bitset_assign_common(self, b, c);
}

static void change(operation what, mirrored *a, const mirrored *b, const mirrored *c, int32_t first, int32_t count)
{
    change_set(what, a->set, b->set, c->set, first, count);
    for (int32_t i = 0; i < SIZE; i++) {
        const bool had = a->has[i], other = b->has[i];
        const bool outcomes[OPERATIONS] = {[ADD] = had || i == first,
                                           [ADD_RANGE] = had || (i >= first && i < first + count),
                                           [REMOVE] = had && i != first,
                                           [NARROW] = had,
                                           [ASSIGN] = other,
                                           [UNITE] = had || other,
                                           [INTERSECT] = had && other,
                                           [SUBTRACT] = had && !other,
                                           [ASSIGN_COMMON] = other && c->has[i]};
        a->has[i] = outcomes[what];
    }
}

static bool agrees(const mirrored *a, const mirrored *b)
{
    int32_t members = 0, shared = 0, others = 0, next = -1, next_absent = SIZE;
    for (int32_t i = SIZE - 1; i >= 0; i--) {
        members += a->has[i];
        others += b->has[i];
        shared += a->has[i] && b->has[i];
        *(a->has[i] ? &next : &next_absent) = i;
        if (bitset_has(a->set, i) != a->has[i] || bitset_next(a->set, i) != next ||
            bitset_next_absent(a->set, i) != next_absent || bitset_count_range(a->set, i, SIZE - i) != members ||
            bitset_count_common(a->set, b->set, i, SIZE - i) != shared)
            return false;
    }
    return bitset_count(a->set) == members && bitset_overlaps(a->set, b->set) == (shared > 0) &&
           bitset_contains_all(a->set, b->set) == (shared == others) &&
           bitset_equal(a->set, b->set) == (shared == members && shared == others);
}

Test(bitset, narrowed_or_not_a_set_agrees_with_an_array_of_flags)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    mirrored sets[SETS] = {{.set = bitset_new(SIZE)}, {.set = bitset_new(SIZE)}, {.set = bitset_new(SIZE)}};
    uint32_t narrow = 0;
    for (uint32_t step = 0; step < seed_count(5000); step++) {
        const int32_t at = g_rand_int_range(dice, 0, SETS), first = g_rand_int_range(dice, 0, SIZE);
        const operation what = (operation)g_rand_int_range(dice, 0, OPERATIONS);
        mirrored *a = &sets[at], *b = &sets[(at + 1) % SETS];
        change(what, a, b, &sets[(at + 2) % SETS], first, g_rand_int_range(dice, 0, MIN(SIZE - first, 90) + 1));
        if (!agrees(a, b))
            cr_assert_fail("step %u, operation %d", step, what);
        narrow += a->set->first_word > 0 && a->set->end_word < a->set->word_count;
    }
    cr_expect_gt(narrow, 50);
    for (int32_t i = 0; i < SETS; i++)
        bitset_free(sets[i].set);
}
