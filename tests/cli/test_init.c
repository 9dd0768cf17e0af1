#include "tests/support/support.h"

Test(init, writes_a_folder_that_runs_as_the_preset_does)
{
    g_autoptr(program_run) made = run_qwhatif("init", "zaratan", "sites/mine", NULL);
    cr_assert_eq(made->status, 0, "%s", made->err);
    expect_contains(made->out, "qwhatif run --cluster sites/mine");
    static const char *const files[] = {"slurm.conf", "accounts.cfg", "qos.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *folder = scratch_path("sites/mine");
        g_autofree char *presets = source_path("models/presets/zaratan");
        g_autofree char *written_path = g_build_filename(folder, files[i], NULL);
        g_autofree char *original_path = g_build_filename(presets, files[i], NULL);
        g_autofree char *written = read_text(written_path);
        g_autofree char *original = read_text(original_path);
        cr_expect_str_eq(written, original);
    }
    g_autoptr(program_run) checked = run_qwhatif("check", "--cluster", "sites/mine", NULL);
    cr_expect_eq(checked->status, 0, "%s", checked->err);
}

Test(init, writes_nothing_where_there_is_a_site_file)
{
    g_autofree char *mine = scratch_file("site/qos.txt", "mine");
    g_autoptr(program_run) run = run_qwhatif("init", "campus", "site", NULL);
    cr_expect_eq(run->status, 1);
    expect_contains(run->err, "site/qos.txt is already there");
    g_autofree char *kept = read_text(mine);
    cr_expect_str_eq(kept, "mine");
    g_autofree char *conf = scratch_path("site/slurm.conf");
    cr_expect_not(g_file_test(conf, G_FILE_TEST_EXISTS));
}

Test(init, lists_the_presets_for_an_unknown_name)
{
    g_autoptr(program_run) run = run_qwhatif("init", "campos", "site", NULL);
    cr_expect_eq(run->status, 1);
    expect_contains(run->err, "no preset 'campos'");
    expect_contains(run->err, "campus    A mixed university cluster");
}
