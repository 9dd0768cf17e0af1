/* conservative and replan: every waiting job has a reservation, at the earliest time at which it fits around the
 * others, and starts when that time comes. Under conservative a reservation is kept, and only ever moves earlier. Under
 * replan all are dropped and made again at each pass. */
#include "sim/policy/textbook/passes.h"

static void reserve_earliest(lane *home, waiter *next)
{
    lane_cancel_reservation(home, next);
    lane_reserve(home, next, profile_earliest(&home->plan, next->planned_width, next->size.duration, SIM_NEVER));
}

/* The same for a reservation that is known to be sound: from its start on the job has its own CPUs, so it need not be
 * taken out to be tried earlier. */
static void move_earlier(lane *home, waiter *next)
{
    const sim_time start = profile_earliest(&home->plan, next->planned_width, next->size.duration, next->reserved);
    if (start < next->reserved) {
        lane_cancel_reservation(home, next);
        lane_reserve(home, next, start);
    }
}

/* A job that was planned wider than it is gets a try whenever there are CPUs enough. */
static bool may_be_due(const lane *home, const waiter *next)
{
    return next->reserved == home->plan.now || (next->reserved != SIM_NEVER && next->planned_width > next->size.width &&
                                                next->size.width <= home->idle_cpus);
}

/* Goes through the queue once, and returns how many jobs may be due. */
static uint32_t place_jobs(lanes *machine, lane *home, bool compress, bool is_repeat)
{
    const bool plan_is_sound = !compress || !profile_is_overbooked(&home->plan);
    uint32_t due = 0;
    JOB_QUEUE_FOR_EACH (next, &home->queue) {
        if (next->is_new || (next->obstacle != REASON_NONE && !is_repeat))
            lanes_look_for_obstacle(machine, home, next);
        if (next->obstacle != REASON_NONE)
            continue;
        if (next->reserved == SIM_NEVER || next->reserved < machine->now || !plan_is_sound)
            reserve_earliest(home, next);
        else if (compress)
            move_earlier(home, next);
        due += may_be_due(home, next);
    }
    return due;
}

static bool fits_the_plan(const lane *blocked, int64_t cpus, sim_time duration)
{
    return profile_fits_now(&blocked->plan, cpus, duration);
}

static bool is_due(lane *home, waiter *next)
{
    const sim_time promised = next->reserved;
    if (promised == home->plan.now)
        return true;
    if (!may_be_due(home, next))
        return false;
    lane_cancel_reservation(home, next);
    const bool fits = fits_the_plan(home, next->size.width, next->size.duration);
    lane_reserve(home, next, promised);
    return fits;
}

static void start_or_put_off(lanes *machine, lane *home, waiter *next)
{
    const sim_time promised = next->reserved;
    const turn_result turn = lanes_give_turn(machine, home, next, fits_the_plan);
    if (turn == TURN_SET_ASIDE) {
        lane_cancel_reservation(home, next);
    } else if (turn == TURN_WAITS && promised == machine->now) {
        lane_cancel_reservation(home, next);
        lane_widen_after_refusal(home, next);
        reserve_earliest(home, next);
    }
    const bool started_as_planned = turn == TURN_STARTED && promised == machine->now;
    machine->plans_loosened |= next->reserved != promised && !started_as_planned;
}

static void start_due_jobs(lanes *machine, uint32_t due)
{
    lane *home;
    lanes_begin_walk(machine);
    for (waiter *next; due > 0 && (next = lanes_walk_on(machine, &home));) {
        due -= may_be_due(home, next);
        if (is_due(home, next))
            start_or_put_off(machine, home, next);
        home->is_blocked |= next->reserved != SIM_NEVER;
    }
}

static void tell_plans(lanes *machine)
{
    for (lane *home = machine->all; home < machine->all + machine->count; home++) {
        reason why = REASON_RESOURCES;
        JOB_QUEUE_FOR_EACH (each, &home->queue) {
            if (each->reserved != SIM_NEVER && each->reserved > machine->now) {
                lanes_tell(machine, each, why, each->reserved);
                why = REASON_PRIORITY;
            }
        }
    }
}

void conservative_pass(lanes *machine, bool is_repeat)
{
    uint32_t due = 0;
    for (int32_t i = 0; i < machine->count; i++)
        due += place_jobs(machine, &machine->all[i], machine->plans_loosened, is_repeat);
    machine->plans_loosened = false;
    if (engine_is_thorough(machine->state))
        tell_plans(machine);
    start_due_jobs(machine, due);
}

void replan_pass(lanes *machine, bool is_repeat)
{
    for (lane *home = machine->all; home < machine->all + machine->count; home++)
        JOB_QUEUE_FOR_EACH (each, &home->queue)
            lane_cancel_reservation(home, each);
    conservative_pass(machine, is_repeat);
}
