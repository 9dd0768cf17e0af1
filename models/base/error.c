#include "models/base/error.h"

GQuark qw_error_quark(void)
{
    return g_quark_from_static_string("qwhatif");
}

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(QW_ERROR, ERROR_INPUT, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_usage(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(QW_ERROR, ERROR_USAGE, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_at(GError **error, const char *file, int64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s:%" G_GINT64_FORMAT ": %s", file, line, message);
}
