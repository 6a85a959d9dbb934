/* A kernel specification is refused, or gives the same values by every way. */
#include <string.h>

#include "harness.h"

/* Whether it has a negative number, or a pairing that subtracts. */
static bool subtracts(const char *text) {
    for (const char *minus = text; (minus = strchr(minus, '-')); minus++) {
        bool is_exponent = minus > text && strchr("eE", minus[-1]);
        if (!is_exponent && strchr(".0123456789", minus[1])) {
            return true;
        }
    }
    return strstr(text, "rerank") || strstr(text, "halves") || strstr(text, "middle");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    try_kernel(text, NULL, subtracts(text));
    free(text);
    return 0;
}
