#include "text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Digits beyond these lie far below a double's precision, and are dropped. */
#define SIGNIFICANT_DIGITS 64

/* So many digits fit into 64 bits, as does 5 to this power. */
#define WHOLE_DIGITS 19
#define LARGEST_POWER 27

#define FEWEST_WRITTEN_DIGITS 15

/* The digits on both sides of the point, and the power of ten of the last one. */
typedef struct {
    svmtk_text digits[2];
    uint64_t whole; /* all of them as a number, if they fit */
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

/* The value of eight digits, or a larger number if the bytes are something else. */
static uint64_t eight_digits(const char *text) {
    uint64_t bytes = 0;
    for (int i = 0; i < 8; i++) {
        bytes |= (uint64_t)(unsigned char)text[i] << 8 * i;
    }
    uint64_t digits = bytes ^ 0x3030303030303030u;
    if ((digits | (digits + 0x0606060606060606u)) & 0xf0f0f0f0f0f0f0f0u) {
        return UINT64_MAX;
    }
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ffu;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffffu;
    return (digits * 10000 + (digits >> 32)) & 0xffffffffu;
}

static inline svmtk_text take_digits(svmtk_text *text, uint64_t *whole) {
    size_t count = 0;
    uint64_t sum = *whole;
    uint64_t eight;
    for (; count + 8 <= text->length && (eight = eight_digits(text->start + count)) < UINT64_MAX;
         count += 8) {
        sum = sum * 100000000 + eight;
    }
    for (; count < text->length && svmtk_is_digit(text->start[count]); count++) {
        sum = sum * 10 + (uint64_t)(text->start[count] - '0');
    }
    *whole = sum;
    return svmtk_take(text, count);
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

/* Without a decimal point, strtod reads the same in every locale. */
static double read_slowly(const decimal *number) {
    char text[SIGNIFICANT_DIGITS + sizeof "e-9223372036854775808"];
    size_t count = 0;
    long exponent = number->exponent;
    for (const svmtk_text *side = number->digits; side < number->digits + 2; side++) {
        for (size_t i = 0; i < side->length; i++) {
            if (count == SIGNIFICANT_DIGITS) {
                exponent++;
            } else if (count || side->start[i] != '0') {
                text[count++] = side->start[i];
            }
        }
    }
    snprintf(text + count, sizeof text - count, "e%ld", exponent);
    return strtod(text, NULL);
}

static bool fits_whole(const decimal *number) {
    size_t count = number->digits[0].length + number->digits[1].length;
    for (const svmtk_text *side = number->digits; side < number->digits + 2; side++) {
        for (size_t i = 0; count > WHOLE_DIGITS && i < side->length; i++, count--) {
            if (side->start[i] != '0') {
                return false;
            }
        }
    }
    return true;
}

/* whole / 10^k is whole / 5^k, shifted. A quotient of 62 or 63 bits, whose last one tells whether
 * anything remains, rounds as the true one does. Dense vectors are millions of such numbers. */
static double nearest_double(const decimal *number) {
    if (number->exponent > 0 || number->exponent < -LARGEST_POWER || !fits_whole(number)) {
        return read_slowly(number);
    }
    if (!number->exponent || !number->whole) {
        return (double)number->whole;
    }
    uint64_t power = 1;
    for (uint64_t rest = (uint64_t)-number->exponent, base = 5; rest; rest /= 2, base *= base) {
        power *= rest % 2 ? base : 1;
    }
    int above = __builtin_clzll(number->whole) + 62;
    int below = __builtin_clzll(power);
    unsigned __int128 dividend = (unsigned __int128)number->whole << above;
    uint64_t quotient = (uint64_t)(dividend / (power << below));
    quotient |= quotient * (power << below) != (uint64_t)dividend;
    uint64_t bits = (uint64_t)(1023 + number->exponent + below - above) << 52;
    double shift;
    memcpy(&shift, &bits, sizeof shift);
    return (double)(int64_t)quotient * shift;
}

bool svmtk_take_number(svmtk_text *text, double *value) {
    svmtk_text rest = *text;
    decimal number = {0};
    bool negative = take_sign(&rest);
    number.digits[0] = take_digits(&rest, &number.whole);
    if (take_one_of(&rest, '.', '.')) {
        number.digits[1] = take_digits(&rest, &number.whole);
    }
    if (!number.digits[0].length && !number.digits[1].length) {
        return false;
    }
    number.exponent = take_exponent(&rest) - (long)number.digits[1].length;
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

void svmtk_write_rounded(double value, int digits, char text[SVMTK_NUMBER_BYTES]) {
    char local[SVMTK_NUMBER_BYTES];
    snprintf(local, sizeof local, "%.*g", digits, value);
    copy_with_point(isfinite(value) ? local : "", text);
}

void svmtk_write_number(double value, char text[SVMTK_NUMBER_BYTES]) {
    double read = NAN;
    for (int digits = FEWEST_WRITTEN_DIGITS; digits <= FEWEST_WRITTEN_DIGITS + 2 && read != value;
         digits++) {
        svmtk_write_rounded(value, digits, text);
        svmtk_take_number(&(svmtk_text){text, strlen(text)}, &read);
    }
}
