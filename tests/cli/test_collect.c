/* collect against stand-ins that print what a real Slurm printed. The PATH holds nothing else. */
#include "tests/support/sites.h"

#include <glib/gstdio.h>

/* Each is the text of a `case` on the arguments. */
typedef struct stand_ins {
    const char *scontrol;
    const char *sacctmgr;
    const char *sshare;
    const char *sacct;
} stand_ins;

static const stand_ins as_collected = {
    .scontrol = "*config) show config.txt;; *nodes) show nodes.txt;; *partitions) show partitions.txt;; "
                "*reservations) show reservations.txt;;",
    .sacctmgr =
        "*'show qos'*) show qos.txt;; *'show assoc'*) show associations.txt;; *'show event'*) show events.txt;;",
    .sshare = "*) show sshare.txt;;",
    .sacct = "*) show jobs.sacct;;",
};

static void put_stand_in(const char *name, const char *cases, const char *recordings)
{
    if (!cases)
        return;
    g_autofree char *file = g_build_filename("bin", name, NULL);
    g_autofree char *folder = g_shell_quote(recordings);
    g_autofree char *script = g_strdup_printf("#!/bin/sh\nshow() { /bin/cat %s/$1; }\necho \"$TZ %s $*\" >> called\n"
                                              "case \"$*\" in %s *) echo '%s: refused' >&2; exit 1;; esac\n",
                                              folder, name, cases, name);
    g_autofree char *path = scratch_file(file, script);
    cr_assert_eq(g_chmod(path, 0755), 0);
}

static void install(const stand_ins *commands, const char *recordings)
{
    g_autofree char *own = source_path("tests/collected/output");
    g_autofree char *bin = scratch_path("bin");
    recordings = recordings ? recordings : own;
    put_stand_in("scontrol", commands->scontrol, recordings);
    put_stand_in("sacctmgr", commands->sacctmgr, recordings);
    put_stand_in("sshare", commands->sshare, recordings);
    put_stand_in("sacct", commands->sacct, recordings);
    g_setenv("PATH", bin, TRUE);
    g_setenv("TZ", "EST5EDT", TRUE);
}

static bool exists(const char *name)
{
    g_autofree char *path = scratch_path(name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Every line of the digest of the site's own files, but for the notes, is in that of the collected folder. */
static void expect_same_site(const char *own_files, const char *collected)
{
    g_autoptr(site_source) source = site_source_open(own_files, NULL);
    g_autoptr(cluster) own = cluster_from_source(source, NULL);
    g_autofree char *expected = cluster_digest(own);
    g_autofree char *folder = scratch_path(collected);
    g_autofree char *digest = opened_digest(folder);
    expect_parts(digest, expected);
}

static void expect_replay(const char *folder, const char *jobs)
{
    g_autofree char *trace = g_build_filename(folder, "jobs.sacct", NULL);
    g_autoptr(program_run) run = run_qwhatif("run", "--cluster", folder, "--trace", trace, "--json", NULL);
    cr_expect_eq(run->status, 0, "%s", run->err);
    expect_contains(run->out, jobs);
    expect_contains(run->out, "\"rejected\": 0");
}

Test(collect, the_folder_describes_the_same_cluster_as_the_sites_own_files)
{
    install(&as_collected, NULL);
    g_autoptr(program_run) run = run_qwhatif("collect", "my site;", "--from", "2025/1/2", NULL);
    cr_assert_eq(run->status, 0, "%s", run->err);
    cr_expect_str_empty(run->err);

    g_autofree char *own_files = source_path("tests/collected/site");
    g_autofree char *log = scratch_path("called");
    g_autofree char *called = read_text(log);
    expect_same_site(own_files, "my site;");
    expect_parts(called, "UTC sacct -a -X -D -P -S 2025-01-02T00:00:00 -E now -o JobID,\n,SubmitLine\n!EST");
    expect_replay("my site;", "\"started\": 11");
}

Test(collect, what_a_replay_can_do_without_is_left_out_with_a_warning)
{
    g_autofree char *formats = shared_path("slurm-recordings/formats");
    install(&(stand_ins){.scontrol = "*config) show scontrol-show-config.txt;; *nodes) show scontrol-show-nodes.txt;; "
                                     "*partitions) show scontrol-show-partitions.txt;; *) echo nonsense;;",
                         .sacctmgr = "*'show qos'*) show qos.txt;; *'show assoc'*) show sacctmgr-show-assoc.txt;;",
                         .sacct = "*) show sacct-final-X-P.txt;;"},
            formats);
    g_autoptr(program_run) run = run_qwhatif("collect", "site", NULL);
    cr_assert_eq(run->status, 0, "%s", run->err);
    expect_parts(run->err, "will lack reservations\nsacctmgr: refused\nwill lack outages\nsshare is not on the PATH");
    cr_expect(!exists("site/events.txt") && !exists("site/reservations.txt"));
    expect_replay("site", "\"started\": ");
}

Test(collect, nothing_is_written_if_a_needed_command_fails)
{
    stand_ins commands = as_collected;
    commands.sacct = "";
    install(&commands, NULL);
    g_autoptr(program_run) run = run_qwhatif("collect", "site", NULL);
    cr_expect_eq(run->status, 1);
    expect_parts(run->err, "sacct: refused\n`sacct -a");
    cr_expect_not(exists("site"));
}

Test(collect, a_dry_run_or_a_folder_in_use_runs_no_command)
{
    install(&as_collected, NULL);
    g_free(scratch_file("used/slurm.conf", "mine\n"));
    g_autoptr(program_run) dry = run_qwhatif("collect", "site", "--dry-run", NULL);
    g_autoptr(program_run) refused = run_qwhatif("collect", "used", NULL);
    g_autoptr(program_run) undated = run_qwhatif("collect", "site", "--from", "; id", NULL);

    cr_expect(dry->status == 0 && refused->status == 1 && undated->status == 2);
    expect_parts(dry->out, "scontrol show config > 'site/config.txt'\nsacct -a -X -D -P -S now-30days");
    expect_contains(refused->err, "collect overwrites nothing");
    cr_expect(!exists("called") && !exists("site"));
}
