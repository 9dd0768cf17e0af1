/* Instead of shrinking every meter at each tick, we inflate what is charged: a charge at tick k weighs d^-(k - base).
 * Before the weights can overflow, and at each reset, all meters are brought to a new base. */
#include "sim/priority/usage.h"

#include "models/base/grow.h"

#include <math.h>

/* Slurm's constant, which is not quite ln 2. */
static const double SLURM_LN_2 = 0.693;
/* The natural logarithm of the largest weight. */
static const double MAX_LOG_WEIGHT = 200;

/* Jobs and their summed rate. Counting them lets the sum return to exactly zero. */
typedef struct flow {
    double rate;
    int64_t jobs;
} flow;

/* What has happened to a meter since the last tick. */
typedef struct news {
    flow left;            /* ran at the last tick and have stopped */
    flow joined;          /* started since, and still run */
    double joined_charge; /* what the next tick charges those */
    double stopped_charge;
    bool is_listed;
} news;

typedef struct meter {
    double settled;
    double settled_at; /* the book's steady_charge at that tick */
    int64_t settled_tick;
    double before_charge; /* at that tick */
    flow running;         /* at the last tick */
    bool is_moving;
    news since_tick;
} meter;

typedef struct meter_list {
    uint32_t *items;
    uint32_t count;
    uint32_t capacity;
} meter_list;

struct usage_book {
    sim_time period;
    sim_time controller_start;
    sim_time epoch;
    usage_reset reset;
    double decay_rate; /* -ln d, per second */
    double period_decay;

    sim_time now;
    sim_time opened; /* when the first job started, else SIM_NEVER */
    int64_t tick;
    sim_time tick_time;
    int64_t base_tick;
    int64_t next_base_tick;
    int64_t next_reset_tick;
    double weight;        /* of a charge at this tick */
    double steady_charge; /* what a rate of 1 has been charged since the base, scaled */
    double period_charge; /* what this tick added to that */

    meter *meters;
    uint32_t meter_count;
    uint32_t meter_capacity;
    meter_list with_news;
    meter_list moving; /* running, or settled since the changes were last taken */
    meter_list taken;
    bool all_changed;
};

static void list_add(meter_list *list, uint32_t meter_index)
{
    GROW(list->items, list->capacity, list->count + 1);
    list->items[list->count++] = meter_index;
}

static int64_t tick_at(const usage_book *self, sim_time time)
{
    const sim_time elapsed = time - self->controller_start;
    return elapsed / self->period - (elapsed % self->period < 0);
}

static sim_time time_of_tick(const usage_book *self, int64_t tick)
{
    return self->controller_start + tick * self->period;
}

/* The first midnight after `unix_time` at which a period begins. Weeks begin on Sunday. */
static sim_time next_reset_time(usage_reset reset, sim_time unix_time)
{
    static const int months_in[] = {[RESET_MONTHLY] = 1, [RESET_QUARTERLY] = 3, [RESET_YEARLY] = 12};
    const time_t instant = (time_t)unix_time;
    struct tm date;

    if (reset == RESET_NONE || !gmtime_r(&instant, &date))
        return SIM_NEVER;
    date.tm_hour = date.tm_min = date.tm_sec = 0;
    if (reset == RESET_DAILY || reset == RESET_WEEKLY) {
        date.tm_mday += reset == RESET_DAILY ? 1 : 7 - date.tm_wday;
    } else {
        date.tm_mday = 1;
        date.tm_mon += months_in[reset] - date.tm_mon % months_in[reset];
    }
    return timegm(&date);
}

static void set_base(usage_book *self, int64_t tick)
{
    const double ticks_to_overflow = MAX_LOG_WEIGHT / (self->decay_rate * (double)self->period);
    const sim_time reset_time = next_reset_time(self->reset, self->epoch + time_of_tick(self, tick));

    self->base_tick = tick;
    self->next_reset_tick = tick_at(self, reset_time - self->epoch - 1) + 1;
    self->next_base_tick = self->next_reset_tick;
    if (ticks_to_overflow < (double)(self->next_base_tick - tick))
        self->next_base_tick = tick + MAX((int64_t)ticks_to_overflow, 1);
}

static double decay_over(const usage_book *self, sim_time seconds)
{
    return exp(-self->decay_rate * (double)seconds);
}

static void set_tick(usage_book *self, int64_t tick)
{
    const double period = (double)self->period;
    const double elapsed = (double)(tick - self->base_tick) * period;
    const double growth = expm1(self->decay_rate * elapsed);

    self->tick = tick;
    self->tick_time = time_of_tick(self, tick);
    self->weight = 1 + growth;
    self->period_charge = self->weight * period * self->period_decay;
    self->steady_charge = elapsed;
    if (self->decay_rate > 0)
        self->steady_charge = period * self->period_decay * growth / -expm1(-self->decay_rate * period);
}

usage_book *usage_book_new(const priority_settings *rules, sim_time controller_start, sim_time epoch)
{
    usage_book *self = g_new0(usage_book, 1);
    self->period = MAX(rules->calc_period, 1);
    self->controller_start = controller_start;
    self->epoch = epoch;
    self->reset = rules->reset;
    self->decay_rate = rules->half_life > 0 ? -log1p(-SLURM_LN_2 / (double)rules->half_life) : 0;
    self->period_decay = decay_over(self, self->period);
    self->opened = SIM_NEVER;
    self->weight = 1;
    self->all_changed = true;
    return self;
}

void usage_book_free(usage_book *self)
{
    if (!self)
        return;
    g_free(self->meters);
    g_free(self->with_news.items);
    g_free(self->moving.items);
    g_free(self->taken.items);
    g_free(self);
}

uint32_t usage_add_meter(usage_book *self, double initial)
{
    GROW(self->meters, self->meter_capacity, self->meter_count + 1);
    self->meters[self->meter_count] = (meter){.settled = initial, .before_charge = initial};
    return self->meter_count++;
}

sim_time usage_last_tick(const usage_book *self, sim_time now)
{
    return time_of_tick(self, tick_at(self, now));
}

static double reading(const meter *gauge, double steady_charge)
{
    return gauge->settled + gauge->running.rate * (steady_charge - gauge->settled_at);
}

static void flow_add(flow *self, double rate, int64_t jobs)
{
    self->jobs += jobs;
    self->rate = self->jobs > 0 ? self->rate + rate : 0;
}

/* Takes a meter's news in at the current tick, on top of `carried`, its scaled usage before the tick. */
static void settle(usage_book *self, uint32_t meter_index, double carried, bool is_reset)
{
    meter *gauge = &self->meters[meter_index];
    const news *recent = &gauge->since_tick;

    flow_add(&gauge->running, -recent->left.rate, -recent->left.jobs);
    gauge->before_charge = is_reset ? 0 : carried + self->weight * recent->stopped_charge * self->period_decay;
    gauge->settled =
        gauge->before_charge + gauge->running.rate * self->period_charge + self->weight * recent->joined_charge;
    gauge->settled_tick = self->tick;
    gauge->settled_at = self->steady_charge;
    flow_add(&gauge->running, recent->joined.rate, recent->joined.jobs);
    if (recent->is_listed && !gauge->is_moving) {
        gauge->is_moving = true;
        list_add(&self->moving, meter_index);
    }
    gauge->since_tick = (news){0};
}

static void settle_news(usage_book *self)
{
    const double steady_before = self->steady_charge;

    set_tick(self, self->tick + 1);
    for (uint32_t i = 0; i < self->with_news.count; i++) {
        const uint32_t index = self->with_news.items[i];
        settle(self, index, reading(&self->meters[index], steady_before), false);
    }
    self->with_news.count = 0;
}

static void move_to_next_base(usage_book *self)
{
    const int64_t tick = self->next_base_tick;
    const bool is_reset = tick == self->next_reset_tick;
    const double kept = is_reset ? 0 : decay_over(self, (tick - self->base_tick) * self->period);

    set_tick(self, tick - 1);
    const double steady_before = self->steady_charge;
    set_base(self, tick);
    set_tick(self, tick);
    for (uint32_t i = 0; i < self->meter_count; i++)
        settle(self, i, kept * reading(&self->meters[i], steady_before), is_reset);
    self->with_news.count = 0;
    self->all_changed = true;
}

void usage_advance(usage_book *self, sim_time now)
{
    self->now = now;
    if (self->opened == SIM_NEVER || now < self->tick_time + self->period)
        return;
    const int64_t tick = tick_at(self, now);
    if (self->with_news.count > 0 && self->tick + 1 < self->next_base_tick)
        settle_news(self);
    while (self->next_base_tick <= tick)
        move_to_next_base(self);
    if (self->tick < tick)
        set_tick(self, tick);
}

static news *news_of(usage_book *self, uint32_t meter_index)
{
    news *recent = &self->meters[meter_index].since_tick;
    if (!recent->is_listed) {
        recent->is_listed = true;
        list_add(&self->with_news, meter_index);
    }
    return recent;
}

static double charge_for(const usage_book *self, double rate, sim_time seconds)
{
    return rate * (double)seconds * decay_over(self, seconds);
}

void usage_job_started(usage_book *self, uint32_t meter_index, double rate)
{
    if (self->opened == SIM_NEVER) {
        self->opened = self->now;
        set_base(self, tick_at(self, self->now));
        set_tick(self, self->base_tick);
    }
    if (rate <= 0)
        return;
    news *recent = news_of(self, meter_index);
    flow_add(&recent->joined, rate, 1);
    recent->joined_charge += charge_for(self, rate, self->tick_time + self->period - self->now);
}

void usage_job_stopped(usage_book *self, uint32_t meter_index, double rate, sim_time start)
{
    if (rate <= 0)
        return;
    news *recent = news_of(self, meter_index);
    /* A job of a warm start is charged from when the run began. */
    start = MAX(start, self->opened);
    recent->stopped_charge += charge_for(self, rate, self->now - MAX(start, self->tick_time));
    if (start < self->tick_time) {
        flow_add(&recent->left, rate, 1);
        return;
    }
    flow_add(&recent->joined, -rate, -1);
    const double withdrawn = charge_for(self, rate, self->tick_time + self->period - start);
    recent->joined_charge = recent->joined.jobs > 0 ? recent->joined_charge - withdrawn : 0;
}

double usage_scaled(const usage_book *self, uint32_t meter_index)
{
    return reading(&self->meters[meter_index], self->steady_charge);
}

double usage_scaled_before_charge(const usage_book *self, uint32_t meter_index)
{
    const meter *gauge = &self->meters[meter_index];
    return gauge->settled_tick == self->tick ? gauge->before_charge
                                             : reading(gauge, self->steady_charge - self->period_charge);
}

double usage_raw(const usage_book *self, uint32_t meter_index)
{
    return usage_scaled(self, meter_index) / self->weight + self->meters[meter_index].since_tick.stopped_charge;
}

usage_changes usage_take_changes(usage_book *self)
{
    const meter_list moved = self->moving;
    const usage_changes changes = {.all = self->all_changed, .count = moved.count, .meters = moved.items};

    self->moving = self->taken;
    self->moving.count = 0;
    self->taken = moved;
    self->all_changed = false;
    for (uint32_t i = 0; i < moved.count; i++) {
        meter *gauge = &self->meters[moved.items[i]];
        gauge->is_moving = gauge->running.jobs > 0;
        if (gauge->is_moving)
            list_add(&self->moving, moved.items[i]);
    }
    return changes;
}
