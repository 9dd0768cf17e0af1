#include "models/base/hostlist.h"

#include <inttypes.h>

enum {
    MAX_DIGITS = 18,
};

static const char separators[] = ", \t\r\n";

typedef struct number_range {
    int64_t first;
    int64_t last;
    int width; /* digits as written, so that "01" keeps its zero */
} number_range;

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

static bool take_number(const char **cursor, int64_t *number)
{
    const size_t digits = count_digits(*cursor);
    *number = g_ascii_strtoll(*cursor, NULL, 10);
    *cursor += digits;
    return digits > 0 && digits <= MAX_DIGITS;
}

/* Reads "07" or "01-04" from just after a '[' or ',', and stops on the ',' or ']' that follows. */
static bool take_range(const char **cursor, number_range *range)
{
    range->width = (int)MIN(count_digits(*cursor), MAX_DIGITS);
    if (!take_number(cursor, &range->first))
        return false;
    range->last = range->first;
    if (**cursor == '-') {
        ++*cursor;
        if (!take_number(cursor, &range->last))
            return false;
    }
    return range->first <= range->last && (**cursor == ',' || **cursor == ']');
}

/* Checks the pattern at the cursor, such as "gpu[1-2]x[0-3]", and counts its names without making them. */
static bool measure_pattern(const char **cursor, double *count, GError **error)
{
    const char *pattern = *cursor;
    int length = 0;

    for (*count = 1; !strchr(separators, **cursor); ++*cursor) {
        if (**cursor == ']')
            return fail(error, "the hostlist '%.60s' has a ']' with no '['", pattern);
        double choices = **cursor == '[' ? 0 : 1;
        int width = 1;
        for (number_range range; **cursor == '[' ? choices == 0 : **cursor == ',';) {
            ++*cursor;
            if (!take_range(cursor, &range))
                return fail(error, "the hostlist '%.60s' has a bad range; write rising numbers, as in n[01-04,07]",
                            pattern);
            choices += (double)(range.last - range.first + 1);
            const int widest = g_snprintf(NULL, 0, "%0*" G_GINT64_FORMAT, range.width, range.last);
            width = MAX(width, widest);
        }
        *count *= choices;
        length += width;
        if (length > HOSTLIST_MAX_NAME_LENGTH)
            return fail(error, "the host name '%.60s...' is longer than %d characters", pattern,
                        HOSTLIST_MAX_NAME_LENGTH);
    }
    return true;
}

/* Adds every name that continues `name` by the rest of a checked pattern. It recurses once for each bracket. */
static void expand_pattern(const char *rest, GString *name, GPtrArray *hosts) /* NOLINT(misc-no-recursion) */
{
    const size_t literal = strcspn(rest, "[, \t\r\n");
    g_string_append_len(name, rest, (gssize)literal);
    rest += literal;
    if (*rest != '[') {
        g_ptr_array_add(hosts, g_strndup(name->str, name->len));
        return;
    }
    const char *after = strchr(rest, ']') + 1;
    const size_t stem = name->len;
    for (number_range range; *rest++ != ']' && take_range(&rest, &range);) {
        for (int64_t number = range.first; number <= range.last; number++) {
            char digits[MAX_DIGITS + 2];
            g_snprintf(digits, sizeof digits, "%0*" PRId64, range.width, number);
            expand_pattern(after, g_string_append(g_string_truncate(name, stem), digits), hosts);
        }
    }
}

bool hostlist_count(const char *text, int64_t *count, GError **error)
{
    double total = 0;
    for (const char *cursor = text; *(cursor += strspn(cursor, separators));) {
        double names = 0;
        if (!measure_pattern(&cursor, &names, error))
            return false;
        total += names;
        if (total > HOSTLIST_MAX_NAMES)
            return fail(error, "the hostlist '%.60s' has more than %d names, which is the limit", text,
                        HOSTLIST_MAX_NAMES);
    }
    *count = (int64_t)total;
    return true;
}

GPtrArray *hostlist_expand(const char *text, GError **error)
{
    int64_t count = 0;
    if (!hostlist_count(text, &count, error))
        return NULL;

    GPtrArray *hosts = g_ptr_array_new_full((guint)count, g_free);
    g_autoptr(GString) name = g_string_new(NULL);
    for (const char *cursor = text; *(cursor += strspn(cursor, separators));) {
        double names = 0;
        expand_pattern(cursor, g_string_truncate(name, 0), hosts);
        measure_pattern(&cursor, &names, NULL);
    }
    return hosts;
}

/* A name split before its closing digits. */
typedef struct numbered_name {
    const char *text;
    size_t stem;
    size_t digits; /* 0 if it ends in no number */
    int64_t number;
} numbered_name;

static numbered_name split_name(const char *text)
{
    numbered_name name = {.text = text, .stem = strlen(text)};
    for (int64_t scale = 1; name.stem && name.digits < MAX_DIGITS && g_ascii_isdigit(text[name.stem - 1]);
         scale *= 10) {
        name.number += scale * (text[--name.stem] - '0');
        name.digits++;
    }
    return name;
}

static bool shares_stem(const numbered_name *first, const numbered_name *second)
{
    return first->digits && second->digits && first->stem == second->stem &&
           !memcmp(first->text, second->text, first->stem);
}

/* A range pads every number to the width of its first. */
static bool continues_range(const numbered_name *first, const numbered_name *last, const numbered_name *next)
{
    const bool same_padding =
        next->digits == first->digits || (next->digits > first->digits && next->text[next->stem] != '0');
    return shares_stem(first, next) && next->number == last->number + 1 && same_padding;
}

/* Appends the numbers of the leading hosts that share a stem, as "01-04,07". Returns how many they were. */
static size_t append_ranges(GString *out, const char *const *hosts, size_t count)
{
    numbered_name next = split_name(hosts[0]);
    for (size_t taken = 0;;) {
        const numbered_name first = next;
        numbered_name last = first;
        while (++taken < count) {
            next = split_name(hosts[taken]);
            if (!continues_range(&first, &last, &next))
                break;
            last = next;
        }
        g_string_append(out, first.text + first.stem);
        if (last.number != first.number)
            g_string_append(g_string_append_c(out, '-'), last.text + last.stem);
        if (taken == count || !shares_stem(&first, &next))
            return taken;
        g_string_append_c(out, ',');
    }
}

void hostlist_append(GString *out, const char *const *hosts, size_t count)
{
    for (size_t i = 0; i < count;) {
        const numbered_name first = split_name(hosts[i]);
        const numbered_name second = split_name(i + 1 < count ? hosts[i + 1] : "");
        if (i)
            g_string_append_c(out, ',');
        if (shares_stem(&first, &second)) {
            g_string_append_c(g_string_append_len(out, first.text, (gssize)first.stem), '[');
            i += append_ranges(out, hosts + i, count - i);
            g_string_append_c(out, ']');
        } else {
            g_string_append(out, hosts[i++]);
        }
    }
}

int hostlist_compare_names(const char *first, const char *second)
{
    const char *left = first;
    const char *right = second;

    while (*left && *right) {
        if (!g_ascii_isdigit(*left) || !g_ascii_isdigit(*right)) {
            if (*left != *right)
                break;
            left++;
            right++;
            continue;
        }
        left += strspn(left, "0");
        right += strspn(right, "0");
        const size_t digits = count_digits(left);
        const size_t other_digits = count_digits(right);
        if (digits != other_digits)
            return digits < other_digits ? -1 : 1;
        const int order = memcmp(left, right, digits);
        if (order)
            return order;
        left += digits;
        right += digits;
    }
    /* Names that differ only in padding still need an order. */
    return *left == *right ? strcmp(first, second) : (unsigned char)*left - (unsigned char)*right;
}
