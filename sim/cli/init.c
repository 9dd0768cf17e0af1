#include "models/base/staged_file.h"
#include "models/presets/presets.h"
#include "sim/cli/cli.h"

#include <errno.h>
#include <glib/gstdio.h>

static char *preset_list(const char *heading)
{
    GString *text = g_string_new(heading);
    g_auto(GStrv) presets = preset_names();
    for (char **name = presets; *name; name++) {
        g_autofree char *description = preset_description(*name);
        g_string_append_printf(text, "\n  %-10s%s", *name, description);
    }
    return g_string_free(text, false);
}

/* A file that the preset lacks would be read along with its own, so any site file is in the way. */
static bool check_vacant(const char *folder, GError **error)
{
    static const char *const site_files[] = {"slurm.conf", "accounts.cfg", "qos.txt", "reservations.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(site_files); i++) {
        g_autofree char *path = g_build_filename(folder, site_files[i], NULL);
        GStatBuf status;
        if (g_lstat(path, &status) == 0)
            return fail(error, "%s is already there, and init overwrites nothing; name a new folder", path);
    }
    return true;
}

static bool write_file(const char *path, const char *text, GError **error)
{
    g_autoptr(staged_file) out = staged_file_open(path, error);
    if (!out)
        return false;
    fputs(text, staged_file_stream(out));
    return staged_file_commit(out, error);
}

/* All of the files or none, so that a second try finds nothing in its way. */
static bool write_files(const site_source *source, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < source->files->len; i++) {
        const site_file *file = g_ptr_array_index(source->files, i);
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        if (!write_file(path, file->text, error)) {
            for (guint j = 0; j < written->len; j++)
                g_unlink(g_ptr_array_index(written, j));
            return false;
        }
        g_ptr_array_add(written, g_steal_pointer(&path));
    }
    for (guint i = 0; i < written->len; i++)
        printf("Wrote %s\n", (const char *)g_ptr_array_index(written, i));
    return true;
}

bool command_init(int argc, char **argv, GError **error)
{
    g_autofree char *summary = preset_list("Writes a preset out as a site folder to edit.\n\nPresets:");
    const command_help help = {
        .operands = "PRESET DIR",
        .summary = summary,
        .examples = "qwhatif init campus mysite\nqwhatif run --cluster mysite",
        .min_operands = 2,
        .max_operands = 2,
    };
    g_auto(GStrv) operands = cli_parse(argc, argv, &help, (const GOptionEntry *[]){NULL}, error);
    if (!operands)
        return false;
    g_autoptr(site_source) source = preset_source(operands[0]);
    if (!source) {
        g_autofree char *list = preset_list("choose one of");
        return fail(error, "there is no preset '%s'; %s", operands[0], list);
    }

    const char *folder = operands[1];
    if (!check_vacant(folder, error))
        return false;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    if (!write_files(source, folder, error))
        return false;
    printf("Edit them, then: qwhatif run --cluster %s\n", folder);
    return true;
}
