/* Text files that are built into the program. A meson.build makes an array of them with
 *
 *     custom_target(input: FILES, output: 'NAME.c', command: [embed, 'NAME', BASE_FOLDER, '@OUTPUT@', '@INPUT@'])
 *
 * and their reader declares it as `extern const embedded_file NAME[]`. It ends with an entry whose name is NULL. */
#pragma once

typedef struct embedded_file {
    const char *name; /* the path from the base folder */
    const char *text;
} embedded_file;
