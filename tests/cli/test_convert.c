#include "tests/support/support.h"

static const char dump[] = "JobID|User|Account|Partition|Submit|Start|Elapsed|Timelimit|AllocTRES|NodeList\n"
                           "7|ann|lab|gpu|100|130|60|5|cpu=4,gres/gpu=1,mem=8G,node=1|g1\n"
                           "8|bob|lab|gpu|200|200|30|5|cpu=2,mem=1G,node=1|g1\n";

Test(convert, writes_each_format_shaped_and_says_what_is_lost)
{
    g_autofree char *path = scratch_file("dump", dump);
    g_autoptr(program_run) packed = run_qwhatif("convert", path, "--user", "ann", "-o", "a.swf.gz", NULL);
    cr_assert_eq(packed->status, 0, "%s", packed->err);
    expect_contains(packed->err, "SWF has no place for GPUs");
    g_autoptr(program_run) unpacked = run_command((const char *[]){"gzip", "-dc", "a.swf.gz", NULL});
    cr_expect(
        g_str_has_suffix(unpacked->out, "; Partition: 1 gpu\n7 100 30 60 4 -1 -1 4 300 2097152 -1 1 1 -1 -1 1 -1 -1\n"),
        "%s", unpacked->out);
}

Test(convert, an_anonymized_trace_runs_on_the_site_written_with_it)
{
    g_autofree char *path = scratch_file("dump", dump);
    g_autoptr(program_run) made = run_qwhatif("convert", path, "--anonymize", "--site-out", "site", "-o", "jobs", NULL);
    cr_assert_eq(made->status, 0, "%s", made->err);
    g_autofree char *jobs_path = scratch_path("jobs");
    g_autofree char *jobs = read_text(jobs_path);
    expect_contains(jobs, "\n200 30 user2 -A account1 -p gpu -N 1 -n 2 --mem=1G -t 00:05:00\n");
    g_autoptr(program_run) run = run_qwhatif("run", "--cluster", "site", "--trace", "jobs", NULL);
    expect_contains(run->out, "2 started");

    g_autoptr(program_run) again = run_qwhatif("convert", path, "--site-out", "site", "-o", "jobs", NULL);
    g_autofree char *kept = read_text(jobs_path);
    cr_expect_eq(again->status, 1);
    expect_contains(again->err, "site/slurm.conf is already there");
    cr_expect_str_eq(kept, jobs);
}

Test(convert, a_run_exported_as_sacct_reads_back_to_the_same_schedule)
{
    static const char *const steps[][8] = {
        {"run", "--jobs", "200", "-o", "a.h5"},
        {"export", "a.h5", "--format", "sacct", "-o", "a.txt"},
        {"run", "--cluster", "campus", "--trace", "a.txt", "-o", "b.h5"},
        {"export", "b.h5", "--format", "sacct", "-o", "b.txt"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        const char *const *word = steps[i];
        g_autoptr(program_run) step = run_qwhatif(word[0], word[1], word[2], word[3], word[4], word[5], word[6], NULL);
        cr_assert_eq(step->status, 0, "%s", step->err);
    }
    g_autoptr(program_run) compared = run_command((const char *[]){"diff", "a.txt", "b.txt", NULL});
    cr_expect_eq(compared->status, 0, "%s", compared->out);
}
