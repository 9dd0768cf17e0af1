#include "analysis/compare/conf_diff.h"

static GHashTable *set_of(GStrv lines)
{
    GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *lines; lines++)
        g_hash_table_add(set, *lines);
    return set;
}

static GStrv append_own_lines(GStrv line, GHashTable *shared, char sign, GString *out)
{
    for (; *line && !g_hash_table_contains(shared, *line); line++)
        if (**line)
            g_string_append_printf(out, "%c%s\n", sign, *line);
    return *line ? line + 1 : line;
}

/* Both texts are walked in step, so that a changed line stands under the one that it replaces. */
static void append_diff(const char *before, const char *after, GString *out)
{
    g_auto(GStrv) old_lines = g_strsplit(before ? before : "", "\n", -1);
    g_auto(GStrv) new_lines = g_strsplit(after ? after : "", "\n", -1);
    g_autoptr(GHashTable) old_set = set_of(old_lines);
    g_autoptr(GHashTable) new_set = set_of(new_lines);
    for (GStrv old_line = old_lines, new_line = new_lines; *old_line || *new_line;) {
        old_line = append_own_lines(old_line, new_set, '-', out);
        new_line = append_own_lines(new_line, old_set, '+', out);
    }
}

char *conf_diff(const site_source *before, const site_source *after)
{
    static const char *const others[] = {"accounts.cfg", "qos.txt", "reservations.txt"};
    GString *out = g_string_new(NULL);
    g_autofree char *old_conf = site_source_effective_conf(before, NULL);
    g_autofree char *new_conf = site_source_effective_conf(after, NULL);
    if (old_conf && new_conf)
        append_diff(old_conf, new_conf, out);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        const site_file *old_file = site_source_find_file(before, others[i]);
        const site_file *new_file = site_source_find_file(after, others[i]);
        g_autoptr(GString) lines = g_string_new(NULL);
        append_diff(old_file ? old_file->text : NULL, new_file ? new_file->text : NULL, lines);
        if (lines->len > 0)
            g_string_append_printf(out, "%s:\n%s", others[i], lines->str);
    }
    return g_string_free(out, FALSE);
}
