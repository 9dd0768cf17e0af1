/* The lines to change in a site's files to get from one layout to another. */
#pragma once

#include "models/conf/site.h"

/* Lines that begin with "-" or "+", each ending in a line break: those of slurm.conf, and then those of any other file
 * under its name. Empty if the sites agree. Release with g_free. */
char *conf_diff(const site_source *before, const site_source *after);
