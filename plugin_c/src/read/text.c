#include "text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Digits beyond these lie far below a double's precision, and are dropped. */
#define SIGNIFICANT_DIGITS 64
#define EXACT_DIGITS 15
#define EXACT_EXPONENT 22

typedef struct {
    char digits[SIGNIFICANT_DIGITS + sizeof "e-9223372036854775808"];
    int count;
    long exponent;
} decimal;

svmtk_text svmtk_trim(svmtk_text text) {
    svmtk_skip_spaces(&text);
    while (text.length && svmtk_is_space(text.start[text.length - 1])) {
        text.length--;
    }
    return text;
}

svmtk_text svmtk_word(svmtk_text text, const char *stops) {
    size_t length = 0;
    while (length < text.length && !svmtk_is_space(text.start[length]) &&
           !memchr(stops, text.start[length], strlen(stops))) {
        length++;
    }
    return (svmtk_text){text.start, length};
}

static bool take_one_of(svmtk_text *text, char first, char second) {
    bool found = text->length && (*text->start == first || *text->start == second);
    svmtk_take(text, found);
    return found;
}

/* True for a minus sign. */
static bool take_sign(svmtk_text *text) {
    return take_one_of(text, '+', '-') && text->start[-1] == '-';
}

static size_t take_digits(svmtk_text *text, decimal *number, bool in_fraction) {
    size_t taken = 0;
    for (; text->length && svmtk_is_digit(*text->start); taken++) {
        char digit = *svmtk_take(text, 1).start;
        if (number->count == SIGNIFICANT_DIGITS) {
            number->exponent += !in_fraction;
            continue;
        }
        number->exponent -= in_fraction;
        if (number->count || digit != '0') {
            number->digits[number->count++] = digit;
        }
    }
    return taken;
}

static long take_exponent(svmtk_text *text) {
    svmtk_text rest = *text;
    if (!take_one_of(&rest, 'e', 'E')) {
        return 0;
    }
    bool negative = take_sign(&rest);
    long exponent = 0;
    while (rest.length && svmtk_is_digit(*rest.start)) {
        int digit = *svmtk_take(&rest, 1).start - '0';
        exponent = exponent < 100000000 ? 10 * exponent + digit : exponent;
        *text = rest;
    }
    return negative ? -exponent : exponent;
}

static double nearest_double(decimal *number) {
    if (number->count > EXACT_DIGITS || labs(number->exponent) > EXACT_EXPONENT) {
        /* Without a decimal point, strtod reads the same in every locale. */
        size_t room = sizeof number->digits - (size_t)number->count;
        snprintf(number->digits + number->count, room, "e%ld", number->exponent);
        return strtod(number->digits, NULL);
    }
    double mantissa = 0;
    double power = 1;
    for (int i = 0; i < number->count; i++) {
        mantissa = 10 * mantissa + (number->digits[i] - '0');
    }
    for (long i = labs(number->exponent); i > 0; i--) {
        power *= 10;
    }
    return number->exponent < 0 ? mantissa / power : mantissa * power;
}

bool svmtk_take_number(svmtk_text *text, double *value) {
    svmtk_text rest = *text;
    decimal number;
    number.count = 0;
    number.exponent = 0;
    bool negative = take_sign(&rest);
    size_t digits = take_digits(&rest, &number, false);
    if (take_one_of(&rest, '.', '.')) {
        digits += take_digits(&rest, &number, true);
    }
    if (!digits) {
        return false;
    }
    number.exponent += take_exponent(&rest);
    double magnitude = nearest_double(&number);
    if (!isfinite(magnitude)) {
        return false;
    }
    *value = negative ? -magnitude : magnitude;
    *text = rest;
    return true;
}

/* Whatever the locale has for a decimal point becomes one. */
static void copy_with_point(const char *from, char *to) {
    for (; *from; from++) {
        if (strchr("0123456789e+-", *from)) {
            *to++ = *from;
        } else if (to[-1] != '.') {
            *to++ = '.';
        }
    }
    *to = '\0';
}

void svmtk_write_number(double value, char text[SVMTK_NUMBER_BYTES]) {
    double read = NAN;
    for (int digits = EXACT_DIGITS; digits <= EXACT_DIGITS + 2 && read != value; digits++) {
        char local[SVMTK_NUMBER_BYTES];
        snprintf(local, sizeof local, "%.*g", digits, value);
        copy_with_point(isfinite(value) ? local : "", text);
        svmtk_take_number(&(svmtk_text){text, strlen(text)}, &read);
    }
}
