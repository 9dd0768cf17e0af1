#include "sim/experiment/scenarios.h"

#include "models/base/line_reader.h"

#include <string.h>

static void scenario_free(gpointer data)
{
    scenario *self = data;
    g_free(self->name);
    g_ptr_array_unref(self->lines);
    g_free(self);
}

/* Gives its lines, which begin as a copy of `shared`. */
static GPtrArray *add_scenario(GPtrArray *scenarios, const char *name, const GPtrArray *shared)
{
    scenario *added = g_new(scenario, 1);
    *added = (scenario){g_strdup(name), g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < shared->len; i++)
        g_ptr_array_add(added->lines, g_strdup(shared->pdata[i]));
    g_ptr_array_add(scenarios, added);
    return added->lines;
}

static bool has_scenario(const GPtrArray *scenarios, const char *name)
{
    for (guint i = 0; i < scenarios->len; i++)
        if (strcmp(((const scenario *)scenarios->pdata[i])->name, name) == 0)
            return true;
    return false;
}

/* A line may be pasted from a command, with its option and quotes, or from slurm.conf, with its #SIM. */
static char *bare_line(char *text)
{
    static const char *const prefixes[] = {"--set", "--vary", "#SIM "};
    g_strstrip(text);
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(text, prefixes[i]))
            text += strlen(prefixes[i]) + strspn(text + strlen(prefixes[i]), " \t=");
    text[strcspn(text, "#")] = '\0';
    const size_t length = strlen(g_strchomp(text));
    if (length >= 2 && strchr("'\"", *text) && text[length - 1] == *text) {
        text[length - 1] = '\0';
        text++;
    }
    return text;
}

static bool read_file(const char *path, GPtrArray *shared, GPtrArray *scenarios, GError **error)
{
    g_autoptr(line_reader) reader = line_reader_open(path, error);
    if (!reader)
        return false;
    GPtrArray *lines = shared;
    for (text_span span; line_reader_next(reader, &span);) {
        char *line = bare_line(span.text);
        const int64_t number = line_reader_number(reader);
        if (*line == '[' && g_str_has_suffix(line, "]")) {
            line[strlen(line) - 1] = '\0';
            const char *name = g_strstrip(line + 1);
            if (!*name || has_scenario(scenarios, name))
                return fail_at(error, path, number, "each scenario needs a name of its own");
            if (scenarios->len == MAX_SCENARIOS)
                return fail_at(error, path, number, "a file may have at most %d scenarios", MAX_SCENARIOS);
            lines = add_scenario(scenarios, name, shared);
        } else if (strchr(line, '=')) {
            g_ptr_array_add(lines, g_strdup(line));
        } else if (*line) {
            return fail_at(error, path, number, "'%.60s' is neither a [name] nor a line for --set or --vary", line);
        }
    }
    return line_reader_finish(reader, error) &&
           (scenarios->len > 0 || fail(error, "%s has no scenario; begin each with a name such as [today]", path));
}

GPtrArray *scenarios_read(const char *path, const char *const *varied, GError **error)
{
    g_autoptr(GPtrArray) scenarios = g_ptr_array_new_with_free_func(scenario_free);
    g_autoptr(GPtrArray) shared = g_ptr_array_new_with_free_func(g_free);
    if (!path)
        add_scenario(scenarios, NULL, shared);
    else if (!read_file(path, shared, scenarios, error))
        return NULL;
    for (guint i = 0; i < scenarios->len; i++)
        for (const char *const *line = varied; line && *line; line++)
            g_ptr_array_add(((scenario *)scenarios->pdata[i])->lines, g_strdup(*line));
    return g_steal_pointer(&scenarios);
}
