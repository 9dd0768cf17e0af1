#include "workloads/sacct/dates.h"

#include "workloads/reading.h"

#include <string.h>
#include <time.h>

/* The order that a date at the start of `text` must have, if it is one like 25/12/2024. */
static date_order order_of(const char *text, size_t length, bool *either)
{
    int parts[3] = {0};
    size_t at = 0;
    for (size_t part = 0; part < 3; part++) {
        const size_t start = at;
        while (at < length && at - start < 4 && g_ascii_isdigit(text[at]))
            parts[part] = 10 * parts[part] + text[at++] - '0';
        const bool fits =
            part == 2 ? at - start == 4 : at > start && at - start <= 2 && at < length && strchr("/-", text[at++]);
        if (!fits)
            return ORDER_UNKNOWN;
    }
    *either = parts[0] != parts[1] && parts[0] <= 12 && parts[1] <= 12;
    return parts[0] > 12 ? ORDER_DAY_FIRST : parts[1] > 12 ? ORDER_MONTH_FIRST : ORDER_UNKNOWN;
}

date_order date_order_shown(text_span text)
{
    bool either = false;
    for (size_t at = 1; at < text.length; at++) {
        const date_order order = g_ascii_isdigit(text.text[at]) && strchr("|,;\t\" \n", text.text[at - 1])
                                     ? order_of(text.text + at, text.length - at, &either)
                                     : ORDER_UNKNOWN;
        if (order != ORDER_UNKNOWN)
            return order;
    }
    return ORDER_UNKNOWN;
}

static bool parse_spelling(const char *text, const char *day_format, sim_time *unix_time)
{
    static const char *const time_formats[] = {"", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "T%H:%M:%S"};
    struct tm day = {0};
    const char *rest = strptime(text, day_format, &day);
    for (size_t i = 0; rest && day.tm_year >= 70 && i < G_N_ELEMENTS(time_formats); i++) {
        struct tm moment = day;
        const char *end = strptime(rest + (*rest == ','), time_formats[i], &moment);
        if (end && !*end &&
            g_date_valid_dmy((GDateDay)day.tm_mday, (GDateMonth)(day.tm_mon + 1), (GDateYear)(day.tm_year + 1900))) {
            *unix_time = timegm(&moment);
            return true;
        }
    }
    return false;
}

static date_verdict parse_respelled(const char *text, date_order order, sim_time *unix_time)
{
    static const char *const plain[] = {"%d.%m.%Y",  "%d %b %Y",    "%d-%b-%Y",     "%b %d %Y",
                                        "%b %d, %Y", "%a %d %b %Y", "%a, %d %b %Y", "%a %b %d %H:%M:%S %Y"};
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        if (parse_spelling(text, plain[i], unix_time))
            return DATE_READ;
    bool either = false;
    const date_order own = order_of(text, strlen(text), &either);
    if (either && order == ORDER_UNKNOWN)
        return DATE_AMBIGUOUS;
    const bool day_first = (order == ORDER_UNKNOWN ? own : order) == ORDER_DAY_FIRST;
    return parse_spelling(text, day_first ? "%d/%m/%Y" : "%m/%d/%Y", unix_time) ||
                   parse_spelling(text, day_first ? "%d-%m-%Y" : "%m-%d-%Y", unix_time)
               ? DATE_READ
               : DATE_MALFORMED;
}

static bool parse_seconds(const char *text, sim_time *unix_time)
{
    sim_time seconds = 0;
    for (; g_ascii_isdigit(*text) && seconds <= TRACE_LAST_SECOND; text++)
        seconds = 10 * seconds + *text - '0';
    if (*text && strcmp(text, ".0") != 0)
        return false;
    *unix_time = seconds;
    return true;
}

static bool is_absent(const char *text)
{
    static const char *const words[] = {"", "Unknown", "None", "N/A", "NA", "NaT", "NaN", "NULL", "INVALID", "-"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

date_verdict sacct_date_parse(const char *text, date_order order, sim_time *unix_time)
{
    *unix_time = NOT_GIVEN;
    if (!g_ascii_isdigit(*text) && is_absent(text))
        return DATE_ABSENT;
    sim_time found = 0;
    const date_verdict verdict = parse_seconds(text, &found) || date_parse(text, &found, NULL)
                                     ? DATE_READ
                                     : parse_respelled(text, order, &found);
    if (verdict != DATE_READ)
        return verdict;
    if (found < 0 || found > TRACE_LAST_SECOND)
        return DATE_MALFORMED;
    *unix_time = found;
    return DATE_READ;
}
