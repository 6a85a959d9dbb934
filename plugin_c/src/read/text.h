/* Scanning text from the front. Nothing here depends on the locale. */
#ifndef SVMTK_TEXT_H
#define SVMTK_TEXT_H

#include <string.h>

#include "../../svmtk.h"

static inline bool svmtk_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool svmtk_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Removes the first length bytes of text, and returns them. */
static inline svmtk_text svmtk_take(svmtk_text *text, size_t length) {
    svmtk_text front = {text->start, length};
    text->start += length;
    text->length -= length;
    return front;
}

static inline void svmtk_skip_spaces(svmtk_text *text) {
    while (text->length && svmtk_is_space(*text->start)) {
        svmtk_take(text, 1);
    }
}

static inline bool svmtk_starts_with(svmtk_text text, const char *prefix) {
    return text.length >= strlen(prefix) && !memcmp(text.start, prefix, strlen(prefix));
}

static inline bool svmtk_equals(svmtk_text text, const char *other) {
    return text.length == strlen(other) && svmtk_starts_with(text, other);
}

/* Removes prefix, if it is next after white space. */
static inline bool svmtk_accept(svmtk_text *text, const char *prefix) {
    svmtk_skip_spaces(text);
    if (!svmtk_starts_with(*text, prefix)) {
        return false;
    }
    svmtk_take(text, strlen(prefix));
    return true;
}

svmtk_text svmtk_trim(svmtk_text text);

/* What comes before the first white space or the first of the characters in stops. */
svmtk_text svmtk_word(svmtk_text text, const char *stops);

/* Removes the longest decimal number from the front. False if there is none, or it is infinite. */
bool svmtk_take_number(svmtk_text *text, double *value);

/* As "%.*g" writes a finite value in the C locale. Any other gives no text. */
void svmtk_write_rounded(double value, int digits, char text[SVMTK_NUMBER_BYTES]);

/* Text that reads back as a finite value, without needless digits. */
void svmtk_write_number(double value, char text[SVMTK_NUMBER_BYTES]);

#endif
