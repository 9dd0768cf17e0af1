/* Example sites. Each is a plain site folder beside this file, built into the program. */
#pragma once

#include "models/conf/site.h"

#define DEFAULT_PRESET "campus"

/* NULL if there is no preset of that name. */
site_source *preset_source(const char *name);

/* The names, in the order in which they are shown. */
GStrv preset_names(void);

/* What the first line of its slurm.conf says it is. NULL if there is no such preset. Release with g_free. */
char *preset_description(const char *name);
