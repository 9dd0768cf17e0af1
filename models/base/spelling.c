#include "models/base/spelling.h"

#include <glib.h>

enum {
    LONGEST_WORD = 63,
    LONGEST_SHORT_WORD = 5, /* two slips would turn it into another word altogether */
};

static gboolean same_letter(char first, char second)
{
    return g_ascii_tolower(first) == g_ascii_tolower(second);
}

/* The fewest letters to insert, delete, replace or swap with a neighbour. */
static size_t count_slips(const char *first, size_t rows, const char *second, size_t columns)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t replaced = cost[i - 1][j - 1] + !same_letter(first[i - 1], second[j - 1]);
            cost[i][j] = MIN(replaced, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(first[i - 1], second[j - 2]) && same_letter(first[i - 2], second[j - 1]))
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *spelling_nearest(const char *word, const char *const *known, size_t count)
{
    const size_t length = strlen(word);
    size_t too_many = length <= LONGEST_SHORT_WORD ? 2 : 3;
    const char *nearest = NULL;

    for (size_t i = 0; i < count && length <= LONGEST_WORD; i++) {
        const size_t other = strlen(known[i]);
        if (other > LONGEST_WORD || MAX(length, other) - MIN(length, other) >= too_many)
            continue;
        const size_t slips = count_slips(word, length, known[i], other);
        if (slips < too_many) {
            too_many = slips;
            nearest = known[i];
        }
    }
    return nearest;
}
