/* The lessons' own commands are run by test_transcripts.py. */
#include "tests/support/support.h"

Test(narration, each_kind_of_decision_has_its_sentence)
{
    static const char overtaking[] = "0 1h a -n 3 -t 60\n5m 1h b -n 3 -t 60\n10m 2h c -n 1 -t 120\n";
    static const struct {
        const char *policy;
        const char *change;
        const char *jobs;
        const char *sentence;
    } cases[] = {
        {"easy", NULL, overtaking,
         "job 3 starts ahead of job 2: it may outlast job 2's planned start at 1:00, but leaves room"},
        {"slurm", NULL, overtaking,
         "job 3 starts ahead of job 2: it may outlast job 2's planned start at 1:00, but leaves room"},
        {"fcfs", NULL, overtaking, "job 3 would fit now, but this policy lets no job go ahead of its turn"},
        {"slurm", NULL, "0 1h a -n 2 -t 60\n5m 1h b -n 4 -t 60\n10m 30m c -n 2 -t 30\n",
         "job 3 starts ahead of job 2: it ends by 0:40, before job 2's planned start at 1:00"},
        {"replan", NULL, "0 1h a -n 2 -t 60\n0 10m a -n 2 -t 90\n5m 1h b -n 4 -t 60\n",
         "job 3's planned start moves from 1:30 to 1:00"},
        {"slurm", NULL, "0 1h a -p nowhere\n", "job 1 is rejected: Invalid partition name specified"},
        {"slurm", NULL, "0 1h a -t 60\n0 1h a -d afterok:1\n", "job 2 waits, for the reason \"Dependency\""},
        {"easy", NULL, "0 0 a -t 1\n", "job 1 starts at once on n1\n0:00  job 1 ends 1 min before its limit"},
        {"slurm", "Outage=fire Nodes=n[1-4] Start=600 Duration=1h", "0 1h a -t 60\n",
         "an outage takes n[1-4] until 1:10"},
        {"easy", "Outage=fire Nodes=n[1-4] Start=600 Duration=1h", "0 1h a -t 60\n",
         "job 1 is stopped by a failed node, loses 10 min of work and goes back to the queue"},
    };
    g_free(scratch_file("slurm.conf", "NodeName=n[1-4] CPUs=1\nPartitionName=all Nodes=ALL Default=YES\n"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_free(scratch_file("jobs", cases[i].jobs));
        g_autoptr(program_run) run =
            run_qwhatif("run", "--cluster", "slurm.conf", "--trace", "jobs", "--narrate", "--policy", cases[i].policy,
                        cases[i].change ? "--set" : NULL, cases[i].change, NULL);
        cr_expect_eq(run->status, 0, "%s", run->err);
        expect_contains(run->out, cases[i].sentence);
    }
}

Test(narration, json_stays_alone_on_standard_output)
{
    g_free(scratch_file("jobs", "0 1h a -n 2 -t 60\n"));
    g_autoptr(program_run) run = run_qwhatif("run", "--procs", "4", "--trace", "jobs", "--narrate", "--json", NULL);
    cr_expect(g_str_has_prefix(run->out, "{") && g_str_has_suffix(run->out, "}\n"), "%s", run->out);
    expect_contains(run->err, "job 1 starts at once");
}

Test(narration, a_long_run_breaks_off_and_says_so)
{
    g_autoptr(GString) jobs = g_string_new(NULL);
    for (int i = 0; i < 4000; i++)
        g_string_append_printf(jobs, "%d 5 a -t 1\n", 10 * i);
    g_free(scratch_file("jobs", jobs->str));
    g_autoptr(program_run) run = run_qwhatif("run", "--procs", "4", "--trace", "jobs", "--narrate", NULL);
    cr_expect(strstr(run->out, "too long to tell further") && strstr(run->out, "4,000 started"));
    cr_expect_null(strstr(run->out, "job 4000 "));
}

Test(exercise, the_seed_chooses_the_jobs_and_only_the_switch_shows_answers)
{
    g_autoptr(program_run) first = run_qwhatif("exercise", "backfill", "--seed", "5", NULL);
    g_autoptr(program_run) other = run_qwhatif("exercise", "backfill", "--seed", "6", NULL);
    g_autoptr(program_run) answered = run_qwhatif("exercise", "backfill", "--seed", "5", "--answers", NULL);
    cr_expect_str_neq(strstr(first->out, "# submit"), strstr(other->out, "# submit"));
    cr_expect_null(strstr(first->out, "in the order"));
    cr_assert(g_str_has_prefix(answered->out, first->out));

    /* The answer is what a student gets by running the exercise. */
    g_free(scratch_file("mine.jobs", first->out));
    g_autoptr(program_run) run = run_qwhatif("run", "--procs", "4", "--trace", "mine.jobs", "--policy", "easy", NULL);
    *strstr(run->out, "\n\n") = '\0';
    expect_contains(strstr(answered->out, "EASY: "), run->out);

    g_autoptr(program_run) unknown = run_qwhatif("exercise", "fifo", NULL);
    cr_expect_eq(unknown->status, 2);
    expect_contains(unknown->err, "choose from backfill, estimates");
}
