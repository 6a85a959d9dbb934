/* Writing a kernel as a specification. */
#include <stdio.h>

#include "../read/text.h"
#include "factor.h"
#include "specification.h"

typedef struct {
    const svmtk_kernel *kernel;
    char *text;
    size_t size;
    size_t length;
} writer;

static void put(writer *out, const char *piece) {
    if (out->length < out->size) {
        snprintf(out->text + out->length, out->size - out->length, "%s", piece);
    }
    out->length += strlen(piece);
}

static void put_number(writer *out, double number) {
    char text[SVMTK_NUMBER_BYTES];
    svmtk_write_number(number, text);
    put(out, text);
}

static void put_factor(writer *out, const svmtk_factor *factor) {
    svmtk_description description;
    svmtk_describe_factor(factor, &description);
    put(out, description.name);
    if (description.position >= 0) {
        put(out, "@");
        put_number(out, description.position);
    }
    const char *separator = ":";
    for (size_t i = 0; i < description.setting_count; i++) {
        if (!description.settings[i].is_default) {
            put(out, separator);
            put(out, description.settings[i].key);
            put(out, "=");
            put(out, description.settings[i].value);
            separator = ",";
        }
    }
}

static void put_term(writer *out, size_t number, bool in_brackets) {
    const svmtk_term *terms = out->kernel->terms;
    const svmtk_term *term = &terms[number];
    put(out, in_brackets ? "(" : "");
    if (term->kind == SVMTK_NUMBER) {
        put_number(out, term->number);
    } else if (term->kind == SVMTK_FACTOR) {
        put_factor(out, &out->kernel->factors[term->factor]);
    } else {
        svmtk_term_kind right = terms[number - 1].kind;
        put_term(out, term->left,
                 term->kind == SVMTK_PRODUCT && terms[term->left].kind == SVMTK_SUM);
        put(out, term->kind == SVMTK_SUM ? "+" : "*");
        put_term(out, number - 1, right == SVMTK_SUM || right == term->kind);
    }
    put(out, in_brackets ? ")" : "");
}

size_t svmtk_kernel_write(const svmtk_kernel *kernel, char *text, size_t size) {
    writer out = {kernel, text, size, 0};
    put_term(&out, kernel->term_count - 1, false);
    return out.length;
}
