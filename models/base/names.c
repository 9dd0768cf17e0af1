#include "models/base/names.h"

struct names {
    GStringChunk *storage;
    GPtrArray *texts;
    GHashTable *ids;
};

names *names_new(void)
{
    names *self = g_new(names, 1);
    *self = (names){g_string_chunk_new(4096), g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(self->texts, g_string_chunk_insert(self->storage, ""));
    return self;
}

names *names_copy(const names *self)
{
    names *copy = names_new();
    for (name_id id = 1; id < names_count(self); id++)
        names_intern(copy, names_text(self, id));
    return copy;
}

void names_free(names *self)
{
    if (!self)
        return;
    g_hash_table_destroy(self->ids);
    g_ptr_array_free(self->texts, TRUE);
    g_string_chunk_free(self->storage);
    g_free(self);
}

name_id names_intern(names *self, const char *text)
{
    name_id id = names_find(self, text);
    if (id != NO_NAME || !*text)
        return id;

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    id = names_find(self, valid);
    if (id == NO_NAME) {
        char *stored = g_string_chunk_insert(self->storage, valid);
        id = self->texts->len;
        g_ptr_array_add(self->texts, stored);
        g_hash_table_insert(self->ids, stored, GUINT_TO_POINTER(id));
    }
    return id;
}

name_id names_find(const names *self, const char *text)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->ids, text));
}

const char *names_text(const names *self, name_id id)
{
    g_assert(id < self->texts->len);
    return self->texts->pdata[id];
}

uint32_t names_count(const names *self)
{
    return self->texts->len;
}
