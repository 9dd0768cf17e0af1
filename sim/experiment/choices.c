#include "sim/experiment/choices.h"

#include "models/base/units.h"

#include <math.h>
#include <string.h>

/* One part of a range, such as "008", "0.75" or "4h". */
typedef struct range_part {
    double value;
    int decimals;
    int width; /* of a number written with leading zeros, else 0 */
    const char *unit;
} range_part;

static bool read_part(const char *text, range_part *part)
{
    const size_t sign = *text == '-';
    const size_t whole = strspn(text + sign, "0123456789");
    const char *rest = text + sign + whole;
    const size_t decimals = *rest == '.' ? strspn(rest + 1, "0123456789") : 0;
    const char *unit = rest + (decimals ? decimals + 1 : 0);
    g_autofree char *number = g_strndup(text, (size_t)(unit - text));
    *part = (range_part){g_ascii_strtod(number, NULL), (int)decimals, whole > 1 && *text == '0' ? (int)whole : 0, unit};
    while (g_ascii_isalpha(*unit))
        unit++;
    return whole > 0 && whole + decimals <= 15 && !*unit;
}

static bool add_range(const char *text, int32_t most, GPtrArray *choices, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "..", 3);
    range_part from;
    range_part to;
    range_part step = {.value = 1, .unit = ""};
    if (!read_part(g_strstrip(parts[0]), &from) || !read_part(g_strstrip(parts[1]), &to) ||
        (parts[2] && !read_part(g_strstrip(parts[2]), &step)) || strcmp(from.unit, to.unit) != 0 ||
        (*step.unit && strcmp(step.unit, to.unit) != 0))
        return fail_usage(error, "'%s' is not a range; write FROM..TO or FROM..TO..STEP in one unit, as in 8..32..8",
                          text);
    if (to.value < from.value || step.value <= 0)
        return fail_usage(error, "the range %s is empty; it must go upwards, by a step above zero", text);
    const double count = floor((to.value - from.value) / step.value + 1e-9) + 1;
    if (count + choices->len > most)
        return fail_usage(error, "the range %s is too large: a grid may have at most %s layouts", text,
                          count_text(most).text);
    for (int32_t i = 0; i < (int32_t)count; i++)
        g_ptr_array_add(choices, g_strdup_printf("%0*.*f%s", from.width, MAX(from.decimals, step.decimals),
                                                 from.value + i * step.value, from.unit));
    return true;
}

/* Commas within a hostlist's brackets or a formula's parentheses divide nothing. */
static size_t item_length(const char *text, char separator)
{
    int32_t depth = 0;
    size_t length = 0;
    for (; text[length] && (depth > 0 || text[length] != separator); length++)
        depth += (strchr("[(", text[length]) != NULL) - (strchr("])", text[length]) != NULL);
    return length;
}

GPtrArray *choices_parse(const char *text, int32_t most, GError **error)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    const char separator = strchr(text, '|') ? '|' : ',';
    for (const char *at = text;; at++) {
        const size_t length = item_length(at, separator);
        g_autofree char *item = g_strstrip(g_strndup(at, length));
        at += length;
        if (!*item) {
            fail_usage(error, "a choice in {%s} is empty; write a list such as {15,30} or a range such as {8..32..8}",
                       text);
            return NULL;
        }
        if (!strstr(item, "..") || strchr(item, '/'))
            g_ptr_array_add(choices, g_steal_pointer(&item));
        else if (!add_range(item, most, choices, error))
            return NULL;
        if (!*at)
            return g_steal_pointer(&choices);
    }
}
