#include "analysis/verify/verify.h"
#include "sim/engine/engine.h"
#include "sim/policy/simulate.h"
#include "tests/reference/slow_slurm.h"
#include "tests/support/random_site.h"
#include "tests/support/support.h"

#include <stdlib.h>

/* QWHATIF_SEEDS=N tries N times as many cases. */
static uint32_t seeds(uint32_t usual)
{
    const char *factor = getenv("QWHATIF_SEEDS");
    return usual * (factor ? (uint32_t)strtoul(factor, NULL, 10) : 1);
}

static result *run_case(const random_case *made, const observer *watcher)
{
    const run_options options = run_options_default();
    result *run = simulate(made->site, made->jobs, &options, watcher, NULL);
    cr_assert_not_null(run);
    return run;
}

Test(slurm_properties, the_schedule_is_that_of_the_slow_twin)
{
    uint32_t backfilled = 0, preempted = 0;
    for (uint32_t seed = 1; seed <= seeds(150); seed++) {
        g_autoptr(random_case) made = random_case_new(seed, 50);
        g_autoptr(result) fast = run_case(made, NULL);
        g_autoptr(result) slow = slow_slurm_run(made->site, made->jobs, &fast->options);
        g_autofree char *difference = first_schedule_difference(fast, slow);
        cr_assert_null(difference, "seed %u: %s\n%s", seed, difference, made->text);
        for (uint32_t i = 0; i < fast->attempt_count; i++) {
            backfilled += fast->attempts[i].started_by == STARTED_BY_BACKFILL;
            preempted += fast->attempts[i].state == STATE_PREEMPTED;
        }
    }
    cr_expect_gt(backfilled, 1000);
    cr_expect_gt(preempted, 200);
}

static bool verify_vacancy(G_GNUC_UNUSED void *context, const engine *state, G_GNUC_UNUSED sim_time next)
{
    vacancy_verify(engine_vacancy(state));
    return true;
}

Test(slurm_properties, passes_that_leave_nothing_out_decide_the_same)
{
    const observer thorough = {.second_done = verify_vacancy, .thorough_until = DAY};
    for (uint32_t seed = 1; seed <= seeds(60); seed++) {
        g_autoptr(random_case) made = random_case_new(100000 + seed, 150);
        g_autoptr(result) plain = run_case(made, NULL);
        g_autoptr(result) watched = run_case(made, &thorough);
        g_autofree char *difference = first_schedule_difference(plain, watched);
        cr_assert_null(difference, "seed %u: %s\n%s", seed, difference, made->text);
    }
}

Test(slurm_properties, every_schedule_is_legal_and_accounts_for_every_job)
{
    for (uint32_t seed = 1; seed <= seeds(250); seed++) {
        g_autoptr(random_case) made = random_case_new(200000 + seed, 80);
        g_autoptr(result) run = run_case(made, NULL);
        g_autoptr(GError) violation = NULL;
        cr_assert(verify_result(run, &violation), "seed %u: %s\n%s", seed, violation ? violation->message : "",
                  made->text);
    }
}

Test(slurm_properties, the_useful_hours_of_a_finished_job_are_its_run_time)
{
    uint32_t resumed = 0;
    for (uint32_t seed = 1; seed <= seeds(150); seed++) {
        g_autoptr(random_case) made = random_case_new(300000 + seed, 80);
        if (strstr(made->text, "Speed="))
            continue;
        g_autoptr(result) run = run_case(made, NULL);
        for (job_index j = 0; j < made->jobs->job_count; j++) {
            sim_time useful = 0;
            for (const attempt *row = result_first_attempt(run, j); row; row = result_next_attempt(run, row)) {
                resumed += useful > 0;
                useful += row->end - row->start - row->lost_seconds;
            }
            if (run->outcomes[j].state == STATE_COMPLETED && useful != made->jobs->jobs[j].run_time)
                cr_assert_fail("seed %u: job %u did %ld s of useful work\n%s", seed, j, useful, made->text);
        }
    }
    cr_expect_gt(resumed, 10);
}
