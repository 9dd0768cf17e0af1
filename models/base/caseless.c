#include "models/base/caseless.h"

static guint hash_word(gconstpointer key)
{
    guint hash = 5381;
    /* Setting this bit makes the two cases of a letter alike. */
    for (const unsigned char *letter = key; *letter; letter++)
        hash = hash * 33 + (*letter | 0x20U);
    return hash;
}

static gboolean equal_words(gconstpointer first, gconstpointer second)
{
    return same_word(first, second);
}

GHashTable *caseless_table_new(void)
{
    return g_hash_table_new(hash_word, equal_words);
}
