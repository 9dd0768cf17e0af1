/* Replays a trace under each textbook policy, and saves the last run:
 *     cc compare_policies.c $(pkg-config --cflags --libs qwhatif) -o compare_policies
 *     ./compare_policies trace.swf replan.h5 */
#include <qwhatif.h>

#include <inttypes.h>
#include <stdio.h>

static bool print_run(const char *policy, qw_result *run, qw_error **error)
{
    double mean_wait;
    size_t jobs;
    const int64_t *end = qw_result_column(run, "jobs/end", &jobs, error);
    if (!end || !qw_result_metric(run, "wait.mean", &mean_wait, error))
        return false;

    int64_t last_end = 0;
    for (size_t i = 0; i < jobs; i++)
        last_end = end[i] > last_end ? end[i] : last_end;
    printf("%-12s mean wait %.1f s, last end at %" PRId64 "\n", policy, mean_wait, last_end);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s TRACE RESULT.h5\n", argv[0]);
        return 2;
    }
    static const char *const policies[] = {"fcfs", "easy", "conservative", "replan"};
    qw_error *error = NULL;
    qw_result *run = NULL;
    qw_workload *jobs = qw_workload_load(argv[1], &error);
    bool ok = jobs != NULL;
    for (size_t i = 0; ok && i < sizeof policies / sizeof *policies; i++) {
        const char *const options[] = {"--policy", policies[i], NULL};
        qw_result_free(run);
        run = qw_run(NULL, jobs, options, &error);
        ok = run && print_run(policies[i], run, &error);
    }
    ok = ok && qw_result_save(run, argv[2], &error);

    if (!ok)
        fprintf(stderr, "%s\n", qw_error_message(error));
    qw_error_free(error);
    qw_result_free(run);
    qw_workload_free(jobs);
    return ok ? 0 : 1;
}
