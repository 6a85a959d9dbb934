/* Numbers are read as the C library reads them, and messages quote whole characters. */
#include <math.h>
#include <string.h>

#include "src/read/text.h"
#include "support/check.h"
#include "support/samples.h"

static void check_number(const char *text) {
    svmtk_text rest = {text, strlen(text)};
    char *end;
    double expected = strtod(text, &end);
    double found = NAN;
    bool is_read = svmtk_take_number(&rest, &found);
    CHECK_THAT(is_read == (end > text && isfinite(expected)), "%s", text);
    CHECK_THAT(!is_read || (!memcmp(&found, &expected, sizeof found) && rest.start == end),
               "%s is read as %.17g", text, found);
}

static void check_numbers(void) {
    static const char *const edges[] = {"",
                                        ".",
                                        "-0",
                                        "1e",
                                        "1e+",
                                        "1.e2",
                                        "1,5",
                                        "nan",
                                        "1e22",
                                        "1e23",
                                        "-inf",
                                        "5e-324",
                                        "1e309",
                                        "1e-400",
                                        "0e9999",
                                        "9007199254740993",
                                        "4503599627370497.5",
                                        "4503599627370496.5",
                                        "4503599627370496.501",
                                        "18446744073709551616",
                                        "0.000000009999999999999999999",
                                        "1234567:8",
                                        "1234567/8",
                                        "1234567\xf9",
                                        "1e99999999999999999999"};
    for (size_t i = 0; i < COUNT(edges); i++) {
        check_number(edges[i]);
    }
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        char text[500];
        int exponent = i % 2 ? (int)draw(&seed, 2060) - 1070 : (int)draw(&seed, 100) - 80;
        double value = ldexp((double)draw(&seed, 1u << 31) - 1e9, exponent) / 3;
        snprintf(text, sizeof text, i % 3 ? "%.*g" : "%+.*f", (int)draw(&seed, 25), value);
        check_number(text);
    }
}

static void check_quotes(void) {
    for (size_t skipped = 0; skipped < 3; skipped++) {
        const char *text = &"abc日本語の文章は四十バイトより長くなります"[skipped];
        svmtk_error error;
        CHECK(!svmtk_tree_create(text, strlen(text), &error));
        const char *quoted = strstr(error.message, "found '") + strlen("found '");
        size_t bytes = strcspn(quoted, "'") - (3 - skipped);
        CHECK_THAT(bytes > 30 && bytes % 3 == 0, "%s", error.message);
    }
}

/* Every shorter table, and every table with one bit changed, is refused. */
static void check_damaged_tables(void) {
    svmtk_text bytes = sample_table_bytes();
    svmtk_error error;
    for (size_t i = 1; i < 9 * bytes.length; i++) {
        size_t length = i < bytes.length ? i : bytes.length;
        char *copy = memcpy(malloc(length), bytes.start, length);
        if (i >= bytes.length) {
            copy[i % length] ^= (char)(1 << (i / length - 1));
        }
        CHECK(!svmtk_vectors_create(copy, length, NULL, &error) && error.status == SVMTK_BAD_INPUT);
        free(copy);
    }
}

int main(void) {
    check_damaged_tables();
    check_numbers();
    check_quotes();
    return 0;
}
