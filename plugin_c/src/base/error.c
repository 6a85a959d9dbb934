#include "error.h"

#include <stdarg.h>
#include <stdio.h>

#define QUOTED_BYTES 40

bool svmtk_fail(svmtk_error *error, svmtk_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}

bool svmtk_out_of_memory(svmtk_error *error) {
    return svmtk_fail(error, SVMTK_NO_MEMORY, "out of memory");
}

int svmtk_quoted_length(svmtk_text text) {
    if (text.length <= QUOTED_BYTES) {
        return (int)text.length;
    }
    int length = QUOTED_BYTES;
    while (length > QUOTED_BYTES - 3 && (text.start[length] & 0xc0) == 0x80) {
        length--;
    }
    return length;
}
