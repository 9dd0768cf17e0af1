#include "models/base/line_reader.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <zlib.h>

/* The lines in brackets, then any fault. */
static char *drain(line_reader *reader)
{
    GString *seen = g_string_new("");
    for (text_span line; line_reader_next(reader, &line);)
        g_string_append_printf(seen, "[%s]", line.text);
    g_autoptr(GError) error = NULL;
    if (!line_reader_finish(reader, &error))
        g_string_assign(seen, error->message);
    line_reader_free(reader);
    return g_string_free(seen, FALSE);
}

static void append_gzip(const char *path, const char *text)
{
    gzFile file = gzopen(path, "ab1");
    gzputs(file, text);
    gzclose(file);
}

static void write_bytes(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    fwrite(bytes, 1, size, file);
    fclose(file);
}

Test(line_reader, every_kind_of_line_end_gives_the_same_lines)
{
    static const char *const texts[] = {"a\n\nb c\n", "a\n\nb c", "a\r\n\r\nb c\r\n", "a\r\rb c\r",
                                        "\357\273\277a\n\r\nb c\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *seen = drain(line_reader_from_memory("t", texts[i], strlen(texts[i])));
        cr_expect_str_eq(seen, "[a][][b c]", "case %zu", i);
    }
}

Test(line_reader, long_files_read_alike_when_plain_gzipped_or_gzipped_in_parts)
{
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GString) expected = g_string_new("");
    for (int i = 0; i < 3000; i++) {
        g_string_append_printf(text, "%*d\n", i == 1000 ? 600000 : i % 300, i);
        g_string_append_printf(expected, "[%*d]", i == 1000 ? 600000 : i % 300, i);
    }
    g_autofree char *plain = scratch_file("plain", text->str);
    g_autofree char *whole = scratch_path("whole");
    g_autofree char *parts = scratch_path("parts");
    g_autofree char *half = g_strndup(text->str, text->len / 2);
    append_gzip(whole, text->str);
    append_gzip(parts, half);
    append_gzip(parts, text->str + text->len / 2);
    for (const char *const *path = (const char *[]){plain, whole, parts, NULL}; *path; path++) {
        g_autofree char *seen = drain(line_reader_open(*path, NULL));
        cr_expect(strcmp(seen, expected->str) == 0, "%s", *path);
    }
}

Test(line_reader, no_truncation_or_corruption_of_gzip_data_passes)
{
    enum {
        HEADER_BYTES = 10
    };
    g_autofree char *path = scratch_path("t.gz");
    append_gzip(path, "1 0 5 10 4\n2 7 0 20 8\n3 9 1 30 2\n");
    g_autofree char *bytes = NULL;
    gsize size = 0;
    cr_assert(g_file_get_contents(path, &bytes, &size, NULL));
    for (gsize at = 2; at < size; at++) {
        write_bytes(path, bytes, at);
        g_autofree char *cut = drain(line_reader_open(path, NULL));
        expect_contains(cut, "t.gz: the gzip data is truncated");
        if (at < HEADER_BYTES)
            continue;
        bytes[at] ^= 1;
        write_bytes(path, bytes, size);
        bytes[at] ^= 1;
        g_autofree char *flipped = drain(line_reader_open(path, NULL));
        expect_contains(flipped, "t.gz: the gzip data is");
    }
}

Test(line_reader, what_is_not_lines_of_text_is_refused_with_the_cause)
{
    g_autofree char *utf16 = drain(line_reader_from_memory("t", "\377\376a\0b\0", 6));
    expect_contains(utf16, "t: this is not UTF-8 text");

    g_autofree char *endless = g_strnfill(LINE_MAX_BYTES + 5, 'x');
    endless[1] = '\n';
    g_autofree char *overlong = drain(line_reader_from_memory("t", endless, strlen(endless)));
    cr_expect_str_eq(overlong, "t:2: the line is longer than the limit of 4 MiB");

    g_autofree char *folder = scratch_path("");
    g_autofree char *unreadable = drain(line_reader_open(folder, NULL));
    expect_contains(unreadable, "cannot read: Is a directory");

    g_autoptr(GError) error = NULL;
    cr_assert_null(line_reader_open("absent.swf", &error));
    cr_expect_str_eq(error->message, "absent.swf: cannot read: No such file or directory");
}
