/* Interned strings: each distinct text gets a small dense number, in order of first appearance. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t name_id;
/* The empty string, present in every table. */
#define NO_NAME ((name_id)0)

typedef struct names names;

names *names_new(void);
names *names_copy(const names *self);
void names_free(names *self); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(names, names_free)

/* Bytes that are not UTF-8 are replaced, so every stored name is safe to put in JSON or HTML. */
name_id names_intern(names *self, const char *text);
/* NO_NAME if the text was never interned. */
name_id names_find(const names *self, const char *text);
/* Lives as long as the table. */
const char *names_text(const names *self, name_id id);
uint32_t names_count(const names *self);
