#include "models/base/spelling.h"
#include "models/base/units.h"
#include "tests/support/support.h"

#define REFUSED INT64_MIN

typedef struct spelling {
    const char *text;
    int64_t value;
} spelling;

static void expect_values(bool (*parse)(const char *, int64_t *, GError **), const spelling *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GError) error = NULL;
        int64_t got = REFUSED;
        cr_expect_eq(parse(cases[i].text, &got, &error), cases[i].value != REFUSED, "%s", cases[i].text);
        cr_expect_eq(got, cases[i].value, "%s gave %" G_GINT64_FORMAT, cases[i].text, got);
        if (error)
            expect_contains(error->message, cases[i].text);
    }
}

Test(units, a_bare_time_limit_is_minutes_but_hours_after_a_day)
{
    static const spelling cases[] = {
        {"90", 5400},       {"1:30", 90},         {"1:30:00", 5400}, {"2-1", 176400},
        {"2-1:30", 178200}, {"00-00:10:05", 605}, {"0", 0},          {"infinite", TIME_UNLIMITED},
        {"2h", REFUSED},    {"", REFUSED},        {"-5", REFUSED},   {"1:2:3:4", REFUSED},
        {"1-", REFUSED},    {"99999-0", REFUSED}, {"1.5", REFUSED},  {"99999999999999999999", REFUSED},
    };
    expect_values(time_limit_parse, cases, G_N_ELEMENTS(cases));
}

Test(units, a_bare_duration_is_seconds)
{
    static const spelling cases[] = {
        {"90", 90},        {"90s", 90},     {"15m", 900},          {"1.5h", 5400},   {"2d", 172800},
        {"1w", 604800},    {"1h30m", 5400}, {"2 days", 172800},    {"1-12", 129600}, {"1:00:00", 3600},
        {"1h30", REFUSED}, {"h", REFUSED},  {"3 months", REFUSED}, {"-1h", REFUSED}, {"", REFUSED},
        {"nan", REFUSED},
    };
    expect_values(duration_parse, cases, G_N_ELEMENTS(cases));
}

Test(units, a_date_is_utc_whatever_the_machines_zone)
{
    static const spelling cases[] = {
        {"1970-01-01", 0},
        {"2024-02-29T12:00:05", 1709208005},
        {"2024-02-29 12:00", 1709208000},
        {"2024/2/29 12:00:05.75", 1709208005},
        {"2024-02-29T12:00:05Z", 1709208005},
        {"2024-02-29T13:30:05+01:30", 1709208005},
        {"2024-02-29T07:00:05-0500", 1709208005},
        {"2023-02-29", REFUSED},
        {"01/02/2024", REFUSED},
        {"2024-02-29T24:00:00", REFUSED},
        {"2024-02-29T", REFUSED},
    };
    g_setenv("TZ", "EST5EDT", TRUE);
    expect_values(date_parse, cases, G_N_ELEMENTS(cases));
    cr_expect_str_eq(date_text(1709208005).text, "2024-02-29T12:00:05");
}

Test(units, memory_is_mib_rounded_up)
{
    static const spelling cases[] = {
        {"100", 100}, {"4G", 4096},   {"1.5t", 1572864}, {"512K", 1},     {"2GiB", 2048},   {"16 GB", 16384},
        {"0", 0},     {"G", REFUSED}, {"4Gc", REFUSED},  {"-1", REFUSED}, {"1e3", REFUSED},
    };
    expect_values(memory_parse, cases, G_N_ELEMENTS(cases));
}

Test(units, figures_are_written_for_people)
{
    const struct {
        short_text got;
        const char *expected;
    } cases[] = {
        {time_limit_text(93784), "1-02:03:04"},
        {time_limit_text(900), "00:15:00"},
        {time_limit_text(TIME_UNLIMITED), "UNLIMITED"},
        {duration_text(42), "42 s"},
        {duration_text(210), "3.5 min"},
        {duration_text(-22320), "-6.2 h"},
        {duration_text(181440), "2.1 d"},
        {memory_text(24576), "24G"},
        {memory_text(1600), "1600M"},
        {count_text(1234567), "1,234,567"},
        {count_text(-123), "-123"},
        {count_text(INT64_MIN), "-9,223,372,036,854,775,808"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(cases[i].got.text, cases[i].expected);
}

Test(spelling, a_suggestion_is_two_slips_away_or_one_for_a_short_word)
{
    static const char *const known[] = {"MaxTime", "MaxNodes", "gpu"};
    static const char *const cases[][2] = {
        {"maxtiem", "MaxTime"}, {"MxNods", "MaxNodes"}, {"gpus", "gpu"}, {"cpus", NULL}, {"Timeout", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_eq(g_strcmp0(spelling_nearest(cases[i][0], known, 3), cases[i][1]), 0, "%s", cases[i][0]);
}
