#include "models/conf/document.h"

#include "models/base/caseless.h"
#include "models/conf/node_set.h"

static void free_line(void *line)
{
    g_array_unref(((conf_line *)line)->pairs);
    g_free(line);
}

document *document_new(const site_source *source)
{
    document *self = g_new0(document, 1);
    self->source = source;
    self->lines = g_ptr_array_new();
    self->edits = g_ptr_array_new();
    self->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    self->notes = notes_new();
    self->owned_lines = g_ptr_array_new_with_free_func(free_line);
    self->strings = g_string_chunk_new(4096);
    self->settings = document_new_line(self, IN_CLUSTER);
    return self;
}

void document_free(document *self)
{
    if (!self)
        return;
    g_ptr_array_unref(self->lines);
    g_ptr_array_unref(self->edits);
    g_hash_table_unref(self->nodes);
    notes_free(self->notes);
    g_ptr_array_unref(self->owned_lines);
    g_string_chunk_free(self->strings);
    g_free(self);
}

const char *document_keep(document *self, const char *text)
{
    return g_string_chunk_insert(self->strings, text);
}

conf_place document_place(document *self, conf_origin origin, const char *file)
{
    g_autofree char *path = site_source_path(self->source, file);
    return (conf_place){.origin = origin, .file = document_keep(self, file), .path = document_keep(self, path)};
}

void document_note(const document *self, note_kind kind, const conf_place *place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (place)
        notes_add(self->notes, kind, text, place->origin == FROM_SET ? "--set" : place->file, place->line);
    else
        notes_add(self->notes, kind, text, NULL, 0);
}

conf_line *document_new_line(document *self, option_scope scope)
{
    conf_line *line = g_new0(conf_line, 1);
    line->scope = scope;
    line->pairs = g_array_new(FALSE, FALSE, sizeof(conf_pair));
    g_ptr_array_add(self->owned_lines, line);
    return line;
}

conf_line *document_named_line(document *self, option_scope scope, const char *name, const conf_place *place)
{
    conf_line *line = document_new_line(self, scope);
    const option *head = option_head(scope);
    const conf_pair pair = {.option = head, .key = head->name, .text = document_keep(self, name), .place = *place};
    g_array_append_val(line->pairs, pair);
    return line;
}

/* A key that is close to none that we know may be a newer Slurm's, which is no reason to refuse a site's own file. */
static bool check_unknown_key(option_scope scope, const conf_pair *pair, GError **error)
{
    const conf_place *place = &pair->place;
    if (place->origin == FROM_REPORT || option_is_irrelevant(scope, pair->key))
        return true;

    const char *nearest = option_suggest(scope, pair->key);
    const option *elsewhere = option_find(IN_ANY_LINE, pair->key);
    if (scope & IN_LIMIT_OWNER &&
        conf_find_choice("MaxCPUs|MaxNodes|GrpCPUs|GrpNodes|GrpMem|GrpCPUMins", pair->key) >= 0)
        return conf_fail(error, place, "write %s as a list of resources, as in MaxTRES=node=2 or GrpTRES=cpu=64",
                         pair->key);
    if (elsewhere && elsewhere->scopes & IN_CLUSTER)
        return conf_fail(error, place, "%s is a setting of the cluster; give it a line of its own", pair->key);
    if (elsewhere && scope & IN_ANY_LINE)
        return conf_fail(error, place, "%s belongs on a line that begins with %s=", pair->key,
                         option_head(elsewhere->scopes & IN_PARTITION ? IN_PARTITION : elsewhere->scopes)->name);
    if (scope == IN_CLUSTER && option_find(IN_SCHEDULER_PARAMETERS, pair->key))
        return conf_fail(error, place, "write it as SchedulerParameters=%s=%s", pair->key, pair->text);
    if (nearest)
        return conf_fail(error, place, "unknown key '%s'; did you mean %s?", pair->key, nearest);
    if (place->origin == FROM_CONF && !(scope & (IN_PREEMPT_MODE | IN_ENFORCE)))
        return true;
    return conf_fail(error, place, "unknown key '%s'; docs/settings.md lists them all", pair->key);
}

static bool check_pair(option_scope scope, conf_pair *pair, GError **error)
{
    if (!pair->option)
        return check_unknown_key(scope, pair, error);

    const option_type type = pair->option->type;
    const bool is_list = type == TYPE_WORDS || type == TYPE_NODES || type == TYPE_LIST || type == TYPE_TRES;
    if (pair->place.origin == FROM_CONF && (pair->option->status == OURS || pair->operation != ASSIGN))
        return conf_fail(error, &pair->place, "Slurm would not accept %s%s; put it on a line that begins with #SIM",
                         pair->key, pair->operation == ASSIGN ? "" : " with += or -=");
    if (pair->operation != ASSIGN && scope & IN_ANY_LINE && !is_list)
        return conf_fail(error, &pair->place, "%s is no list, so it takes '=' and not '+=' or '-='", pair->key);

    /* An entry that is being dropped from a list needs no value. */
    g_autoptr(GError) cause = NULL;
    if ((pair->operation == SUBTRACT && !is_list) || conf_parse_value(pair, &cause))
        return true;
    return conf_fail(error, &pair->place, "%s: %s", pair->key, cause->message);
}

static bool append_pair(document *self, conf_line *line, const char *key, conf_operator operation, const char *text,
                        const conf_place *place, GError **error)
{
    conf_pair pair = {
        .option = option_find(line->scope, key),
        .key = document_keep(self, key),
        .text = document_keep(self, text),
        .operation = operation,
        .place = *place,
    };
    if (!check_pair(line->scope, &pair, error))
        return false;
    g_array_append_val(line->pairs, pair);
    return true;
}

static bool parse_entries(document *self, conf_pair *list, GError **error)
{
    g_auto(GStrv) words = conf_split(list->text);
    list->entries = document_new_line(self, list->option->entries);
    for (size_t i = 0; words[i]; i++) {
        char *value = words[i] + strcspn(words[i], "=");
        if (*value)
            *value++ = '\0';
        if (!append_pair(self, list->entries, words[i], list->operation, value, &list->place, error))
            return false;
    }
    return true;
}

bool document_add_pair(document *self, conf_line *line, const char *key, conf_operator operation, const char *text,
                       const conf_place *place, GError **error)
{
    if (!append_pair(self, line, key, operation, text, place, error))
        return false;
    conf_pair *added = conf_pair_at(line, line->pairs->len - 1);
    if (added->option && added->option->type == TYPE_NAME && line->pairs->len > 1)
        return conf_fail(error, place, "%s must come first on its line, and only once", key);
    return !added->option || added->option->type != TYPE_LIST || parse_entries(self, added, error);
}

void conf_put_pair(conf_line *line, const conf_pair *pair)
{
    for (guint i = line->pairs->len; i-- > 0;) {
        conf_pair *old = conf_pair_at(line, i);
        if (old->option == pair->option && (old->option || same_word(old->key, pair->key))) {
            const char *spelling = old->key;
            *old = *pair;
            old->key = spelling;
            return;
        }
    }
    g_array_append_vals(line->pairs, pair, 1);
}

void document_put(document *self, conf_line *line, const char *key, const char *text, const conf_place *place)
{
    const conf_place trusted = {.origin = FROM_REPORT, .file = "", .path = ""};
    conf_line *scratch = document_new_line(self, line->scope);
    if (!document_add_pair(self, scratch, key, ASSIGN, text, &trusted, NULL))
        g_assert_not_reached();
    conf_head(scratch)->place = *place;
    conf_put_pair(line, conf_head(scratch));
}

void conf_drop(conf_line *line, const char *key)
{
    for (const conf_pair *pair; (pair = conf_find_own(line, key));)
        g_array_remove_index(line->pairs, (guint)(pair - conf_head(line)));
}

static bool is_default_line(const conf_line *line)
{
    return line->scope & (IN_NODE | IN_PARTITION) && same_word(conf_name(line), "DEFAULT");
}

bool document_add_line(document *self, conf_line *line, GError **error)
{
    g_ptr_array_add(self->lines, line);
    if (!(line->scope & (IN_NODE | IN_PARTITION)))
        return true;

    conf_line **defaults = line->scope == IN_NODE ? &self->node_defaults : &self->partition_defaults;
    line->defaults = *defaults;
    if (is_default_line(line)) {
        *defaults = line;
        return true;
    }
    return line->scope != IN_NODE || document_define_nodes(self, line, error);
}

GPtrArray *document_lines(const document *self, uint32_t scopes)
{
    GPtrArray *lines = g_ptr_array_new();
    for (guint i = 0; i < self->lines->len; i++) {
        conf_line *line = self->lines->pdata[i];
        if (line->scope & scopes && !is_default_line(line))
            g_ptr_array_add(lines, line);
    }
    return lines;
}

GPtrArray *document_names(const document *self, uint32_t scopes)
{
    GPtrArray *list = document_lines(self, scopes);
    for (guint i = 0; i < list->len; i++)
        list->pdata[i] = (void *)conf_name(list->pdata[i]);
    return list;
}

conf_line *document_find(const document *self, option_scope scope, const char *name)
{
    int (*compare)(const char *, const char *) = scope & (IN_ACCOUNT | IN_QOS) ? g_ascii_strcasecmp : strcmp;
    for (guint i = self->lines->len; i-- > 0;) {
        conf_line *line = self->lines->pdata[i];
        if (line->scope == scope && !compare(conf_name(line), name) && !is_default_line(line))
            return line;
    }
    return NULL;
}

bool document_fail_unknown(const document *self, option_scope scope, const char *kind, const char *name,
                           const conf_place *place, GError **error)
{
    g_autoptr(GPtrArray) known = document_names(self, scope);
    return conf_fail_unknown(error, place, kind, name, (const char *const *)known->pdata, known->len);
}
