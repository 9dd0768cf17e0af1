#include "models/base/staged_file.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <unistd.h>

static void expect_only_file(const char *path, const char *text)
{
    g_autofree char *found = read_text(path);
    cr_expect_str_eq(found, text);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    cr_expect(g_dir_read_name(listing) && !g_dir_read_name(listing), "a temporary file is left");
}

Test(staged_file, an_earlier_file_stays_until_the_commit)
{
    g_autofree char *path = scratch_file("out.txt", "earlier");
    for (int commits = 0; commits <= 1; commits++) {
        staged_file *out = staged_file_open(path, NULL);
        fputs("later", staged_file_stream(out));
        cr_assert(!commits || staged_file_commit(out, NULL));
        staged_file_free(out);
        expect_only_file(path, commits ? "later" : "earlier");
    }
}

Test(staged_file, a_link_stays_a_link_and_permissions_are_kept)
{
    g_autofree char *target = scratch_file("real/out.txt", "earlier");
    g_autofree char *link = scratch_path("link");
    cr_assert(symlink(target, link) == 0 && g_chmod(target, 0640) == 0);
    g_autoptr(staged_file) out = staged_file_open(link, NULL);
    fputs("later", staged_file_stream(out));
    cr_assert(staged_file_commit(out, NULL));
    expect_only_file(target, "later");
    GStatBuf status;
    cr_expect(g_stat(target, &status) == 0 && (status.st_mode & 0777) == 0640);
}

Test(staged_file, a_failure_names_the_file_and_the_cause)
{
    static const char *const cases[][2] = {
        {"/no/such/folder/out.txt", "cannot write /no/such/folder/out.txt: No such file or directory"},
        {"/", "cannot write /: Is a directory"},
        {"/dev/full", "cannot write /dev/full: No space left on device"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(staged_file) out = staged_file_open(cases[i][0], &error);
        if (out)
            cr_assert_not(fputs("text", staged_file_stream(out)) >= 0 && staged_file_commit(out, &error));
        cr_expect_str_eq(error->message, cases[i][1]);
    }
}
