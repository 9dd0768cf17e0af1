#include "models/base/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct staged_file {
    char *label;       /* for messages */
    char *destination; /* with links followed, so that a link stays a link; NULL for a device or a pipe */
    char *temporary;
    FILE *stream;
};

static bool fail_to_write(const staged_file *self, GError **error)
{
    return fail(error, "cannot write %s: %s", self->label, g_strerror(errno ? errno : EIO));
}

static FILE *open_temporary(staged_file *self, const struct stat *earlier)
{
    /* Renaming would get past the permissions of a file that its owner has protected. */
    if (earlier && g_access(self->destination, W_OK) != 0)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(self->destination);
    g_autofree char *temporary = g_build_filename(folder, ".qwhatif-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    self->temporary = g_steal_pointer(&temporary);
    if (earlier)
        fchmod(descriptor, earlier->st_mode & 0777);
    return fdopen(descriptor, "w");
}

staged_file *staged_file_open(const char *path, GError **error)
{
    g_autoptr(staged_file) self = g_new0(staged_file, 1);
    if (!path || strcmp(path, "-") == 0) {
        *self = (staged_file){g_strdup("to standard output"), NULL, NULL, stdout};
        return g_steal_pointer(&self);
    }
    struct stat earlier;
    const bool exists = stat(path, &earlier) == 0;
    g_autofree char *resolved = realpath(path, NULL);
    self->label = g_strdup(path);
    if (exists && !S_ISREG(earlier.st_mode)) {
        self->stream = fopen(path, "we");
    } else {
        self->destination = g_strdup(resolved ? resolved : path);
        self->stream = open_temporary(self, exists ? &earlier : NULL);
    }
    if (!self->stream) {
        fail_to_write(self, error);
        return NULL;
    }
    return g_steal_pointer(&self);
}

FILE *staged_file_stream(staged_file *self)
{
    return self->stream;
}

const char *staged_file_temporary_path(staged_file *self, GError **error)
{
    if (!self->temporary) {
        const int descriptor = g_file_open_tmp("qwhatif-XXXXXX", &self->temporary, error);
        if (descriptor >= 0)
            g_close(descriptor, NULL);
    }
    return self->temporary;
}

static bool copy_temporary(staged_file *self, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(self->temporary, FALSE, error);
    if (file && g_mapped_file_get_length(file) > 0)
        fwrite(g_mapped_file_get_contents(file), 1, g_mapped_file_get_length(file), self->stream);
    return file != NULL;
}

bool staged_file_commit(staged_file *self, GError **error)
{
    if (!self->destination && self->temporary && !copy_temporary(self, error))
        return false;
    if (fflush(self->stream) != 0 || ferror(self->stream))
        return fail_to_write(self, error);
    if (self->stream != stdout && fclose(g_steal_pointer(&self->stream)) != 0)
        return fail_to_write(self, error);
    if (self->destination) {
        if (g_rename(self->temporary, self->destination) != 0)
            return fail_to_write(self, error);
        g_clear_pointer(&self->temporary, g_free);
    }
    return true;
}

void staged_file_free(staged_file *self)
{
    if (!self)
        return;
    if (self->stream && self->stream != stdout)
        fclose(self->stream);
    if (self->temporary)
        g_unlink(self->temporary);
    g_free(self->label);
    g_free(self->destination);
    g_free(self->temporary);
    g_free(self);
}
