#include "analysis/charts/scale.h"

#include <math.h>
#include <time.h>

/* What a value is divided by, and what is then written after it. */
typedef struct multiple {
    double size;
    const char *suffix;
} multiple;

/* The largest multiple that suits values up to `magnitude`. */
static multiple multiple_for(chart_unit unit, double magnitude)
{
    if (unit == AXIS_PERCENT)
        return (multiple){0.01, "%"};
    if (unit == AXIS_DURATION) {
        if (magnitude >= 3 * DAY)
            return (multiple){DAY, " d"};
        if (magnitude >= 3 * HOUR)
            return (multiple){HOUR, " h"};
        return magnitude >= 3 * MINUTE ? (multiple){MINUTE, " min"} : (multiple){1, " s"};
    }
    if (magnitude >= 1e9)
        return (multiple){1e9, "G"};
    if (magnitude >= 1e6)
        return (multiple){1e6, "M"};
    return magnitude >= 1e4 ? (multiple){1e3, "k"} : (multiple){1, ""};
}

static short_text multiple_text(multiple of, double value, int digits)
{
    short_text out;
    g_snprintf(out.text, sizeof out.text, "%.*g%s", digits, value / of.size + 0.0, of.suffix);
    return out;
}

static short_text calendar_text(double unix_time, const char *format)
{
    short_text out = {""};
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)unix_time);
    g_autofree char *text = date ? g_date_time_format(date, format) : NULL;
    if (text)
        g_strlcpy(out.text, text, sizeof out.text);
    return out;
}

short_text chart_value_text(chart_unit unit, double value)
{
    if (!isfinite(value))
        return (short_text){"–"};
    if (unit == AXIS_DATE)
        return calendar_text(value, "%F %R");
    if (unit == AXIS_DURATION) {
        short_text out;
        g_snprintf(out.text, sizeof out.text, "%s%s", value < 0 ? "-" : "", duration_text(fabs(value)).text);
        char *nought = strstr(out.text, ".0 ");
        if (nought)
            memmove(nought, nought + 2, strlen(nought + 2) + 1);
        return out;
    }
    const multiple of = multiple_for(unit, fabs(value));
    const double shown = fabs(value / of.size);
    if (shown >= 999.5)
        return unit != AXIS_PERCENT && of.size == 1 ? count_text(llround(value))
                                                    : multiple_text(of, round(value / of.size) * of.size, 15);
    if (shown > 0 && shown < (unit == AXIS_PERCENT ? 0.1 : 0.001))
        return unit == AXIS_PERCENT ? (short_text){"≈0%"} : (short_text){"≈0"};
    return multiple_text(of, value, unit == AXIS_PERCENT && shown < 99.5 ? 2 : 3);
}

void extent_add(extent *self, double value)
{
    if (!isfinite(value))
        return;
    self->min = self->is_set ? MIN(self->min, value) : value;
    self->max = self->is_set ? MAX(self->max, value) : value;
    self->is_set = true;
    if (value > 0 && (self->min_positive == 0 || value < self->min_positive))
        self->min_positive = value;
}

static void add_tick(scale *self, double value, short_text label)
{
    if (self->tick_count < SCALE_MAX_TICKS)
        self->ticks[self->tick_count++] = (tick){value, label};
}

/* The least of 1, 2 or 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    const double leading = least / power * (1 - 1e-9);
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static void add_linear_ticks(scale *self, const chart_axis *axis, double room)
{
    const multiple of = multiple_for(axis->unit, MAX(fabs(self->min), fabs(self->max)));
    double step = round_step((self->max - self->min) / of.size / room) * of.size;
    if (axis->unit == AXIS_COUNT)
        step = MAX(step, 1);
    if (axis->range != RANGE_EXACT) {
        self->min = floor(self->min / step + 1e-9) * step;
        self->max = MAX(ceil(self->max / step - 1e-9) * step, self->min + step);
    }
    const double first = ceil(self->min / step - 1e-9);
    for (int32_t i = 0; i < SCALE_MAX_TICKS && (first + i) * step <= self->max + step * 1e-6; i++) {
        const double value = (first + i) * step;
        add_tick(self, value, value == 0 ? (short_text){"0"} : multiple_text(of, value, 8));
    }
}

static void add_month_ticks(scale *self, double least_step)
{
    const double months = least_step / (30.4 * DAY);
    const int step = months <= 3 ? (int)ceil(months) : months <= 6 ? 6 : 12 * (int)MIN(round_step(months / 12), 1e4);
    const time_t from = (time_t)self->min;
    struct tm date;
    if (!gmtime_r(&from, &date))
        return;
    for (int month = 0; self->tick_count < SCALE_MAX_TICKS; month += step) {
        struct tm first_day = {.tm_year = date.tm_year, .tm_mon = month, .tm_mday = 1};
        const double value = (double)timegm(&first_day);
        if (value > self->max || value == -1)
            return;
        if (value >= self->min)
            add_tick(self, value, calendar_text(value, step < 12 ? "%b %Y" : "%Y"));
    }
}

static void add_date_ticks(scale *self, double room)
{
    static const int32_t steps[] = {1,       10,       MINUTE,   5 * MINUTE, 15 * MINUTE, 30 * MINUTE,
                                    HOUR,    3 * HOUR, 6 * HOUR, 12 * HOUR,  DAY,         2 * DAY,
                                    4 * DAY, WEEK,     2 * WEEK, 3 * WEEK};
    const double least = (self->max - self->min) / room;
    size_t choice = 0;
    while (choice < G_N_ELEMENTS(steps) && steps[choice] < least)
        choice++;
    if (choice == G_N_ELEMENTS(steps)) {
        add_month_ticks(self, least);
        return;
    }
    const sim_time step = steps[choice];
    for (sim_time value = (sim_time)ceil(self->min / (double)step) * step; (double)value <= self->max; value += step) {
        const char *format = value % DAY == 0 ? "%-d %b" : step < MINUTE ? "%T" : "%R";
        add_tick(self, (double)value, calendar_text((double)value, format));
    }
}

/* Ticks that a logarithmic axis may use: from the last one at or below `low` to the first at or above `high`. */
static GArray *log_candidates(chart_unit unit, double low, double high)
{
    static const tick durations[] = {
        {1, {"≤1 s"}},        {10, {"10 s"}},       {MINUTE, {"1 min"}},    {10 * MINUTE, {"10 min"}},
        {HOUR, {"1 h"}},      {6 * HOUR, {"6 h"}},  {DAY, {"1 d"}},         {WEEK, {"7 d"}},
        {30 * DAY, {"30 d"}}, {365 * DAY, {"1 y"}}, {3650 * DAY, {"10 y"}},
    };
    GArray *ticks = g_array_new(false, false, sizeof(tick));
    if (unit == AXIS_DURATION) {
        size_t first = 0;
        while (first + 2 < G_N_ELEMENTS(durations) && durations[first + 1].value <= low)
            first++;
        for (size_t i = first; i < G_N_ELEMENTS(durations) && (i < first + 2 || durations[i - 1].value < high); i++)
            g_array_append_val(ticks, durations[i]);
        return ticks;
    }
    const int first = (int)floor(log10(low));
    for (int power = first; power <= MAX((int)ceil(log10(high)), first + 1); power++) {
        const tick next = {pow(10, power), chart_value_text(unit, pow(10, power))};
        g_array_append_val(ticks, next);
    }
    return ticks;
}

static scale log_scale(chart_unit unit, extent data, double room)
{
    const double low = unit == AXIS_DURATION ? data.min : data.min_positive > 0 ? data.min_positive : 1;
    g_autoptr(GArray) candidates = log_candidates(unit, low, MAX(low, data.max));
    const tick *ticks = &g_array_index(candidates, tick, 0);
    scale self = {.is_log = true, .min = ticks[0].value, .max = ticks[candidates->len - 1].value};
    const guint stride = (guint)ceil((candidates->len - 1) / room);
    for (guint i = 0; i < candidates->len; i += stride)
        add_tick(&self, ticks[i].value, ticks[i].label);
    return self;
}

scale scale_new(const chart_axis *axis, extent data, double room)
{
    room = CLAMP(room, 2, SCALE_MAX_TICKS - 4);
    if (axis->reach != 0)
        extent_add(&data, axis->reach);
    if (axis->range == RANGE_LOG)
        return log_scale(axis->unit, data, room);
    if (axis->range == RANGE_FROM_ZERO && axis->unit != AXIS_DATE)
        extent_add(&data, 0);

    scale self = {.min = data.min, .max = data.max};
    if (self.max - self.min <= fabs(self.max) * 1e-12)
        self.max = self.min + MAX(1, fabs(self.min) * 1e-6);
    if (axis->unit == AXIS_DATE)
        add_date_ticks(&self, room);
    else
        add_linear_ticks(&self, axis, room);
    return self;
}

double scale_fraction(const scale *self, double value)
{
    value = CLAMP(value, self->min, self->max);
    return self->is_log ? log(value / self->min) / log(self->max / self->min)
                        : (value - self->min) / (self->max - self->min);
}
