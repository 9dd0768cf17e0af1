#include "analysis/compare/estimate.h"
#include "tests/support/support.h"
#include "workloads/generators/draw.h"

#include <gsl/gsl_randist.h>
#include <math.h>

Test(estimates, an_interval_worked_out_on_paper)
{
    /* The differences 1, 2 and 6 have a variance of 7, and t is 4.3027 for two degrees of freedom. */
    paired_sample pairs = {0};
    paired_sample_add(&pairs, 10, 11);
    cr_expect_eq(change_of(&pairs).verdict, CHANGE_UNKNOWN);
    paired_sample_add(&pairs, 200, 202);
    paired_sample_add(&pairs, NAN, 5);
    paired_sample_add(&pairs, 30, 36);
    const change found = change_of(&pairs);
    cr_expect_float_eq(found.before, 80, 1e-9);
    cr_expect_float_eq(found.difference.mean, 3, 1e-9);
    cr_expect_float_eq(found.difference.margin, 4.3027 * sqrt(7.0 / 3), 1e-3);
    cr_expect_str_eq(change_verdict_text(found.verdict), "no clear difference");
}

Test(estimates, intervals_cover_a_known_difference_95_times_in_100)
{
    enum {
        TRIALS = 4000
    };
    static const int sizes[] = {2, 5, 20};
    g_autoptr(gsl_rng) random = draw_stream_new(1);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        int covered = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            paired_sample pairs = {0};
            for (int replicate = 0; replicate < sizes[i]; replicate++) {
                const double of_workload = gsl_ran_exponential(random, 1000);
                paired_sample_add(&pairs, of_workload, of_workload + 7 + gsl_ran_gaussian(random, 3));
            }
            const estimate found = change_of(&pairs).difference;
            covered += fabs(found.mean - 7) <= found.margin;
        }
        cr_expect_float_eq((double)covered / TRIALS, 0.95, 0.012, "%d replicates: %d", sizes[i], covered);
    }
}
