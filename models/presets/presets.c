#include "models/presets/presets.h"

#include "models/base/embedded.h"

#include <string.h>

/* Named "PRESET/FILE". */
extern const embedded_file preset_files[];

/* The file's name within that preset, or NULL if it belongs to another. */
static const char *name_within(const embedded_file *file, const char *preset)
{
    const size_t length = strlen(preset);
    return g_str_has_prefix(file->name, preset) && file->name[length] == '/' ? file->name + length + 1 : NULL;
}

site_source *preset_source(const char *name)
{
    site_source *source = NULL;
    for (const embedded_file *file = preset_files; file->name; file++) {
        if (!name_within(file, name))
            continue;
        if (!source)
            source = site_source_new(name);
        site_source_add_file(source, name_within(file, name), file->text);
    }
    return source;
}

GStrv preset_names(void)
{
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (const embedded_file *file = preset_files; file->name; file++) {
        g_autofree char *folder = g_path_get_dirname(file->name);
        if (g_str_has_suffix(file->name, "/slurm.conf"))
            g_strv_builder_add(found, folder);
    }
    return g_strv_builder_end(found);
}

char *preset_description(const char *name)
{
    for (const embedded_file *file = preset_files; file->name; file++)
        if (g_strcmp0(name_within(file, name), "slurm.conf") == 0) {
            const char *title = file->text + strlen("# ");
            return g_strndup(title, strcspn(title, "\n"));
        }
    return NULL;
}
