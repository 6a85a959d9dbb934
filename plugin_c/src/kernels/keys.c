#include "keys.h"

#include <stdio.h>

#include "../base/error.h"
#include "../read/text.h"

#define PUNCTUATION "+*()@:,="

static const char *const expectations[] = {
    [SVMTK_REAL] = "a number",
    [SVMTK_POSITIVE] = "a number above 0",
    [SVMTK_NOT_NEGATIVE] = "a number from 0",
    [SVMTK_WHOLE] = "a whole number from 0 to 1000000",
    [SVMTK_COUNT_FROM_0] = "a whole number from 0 to 1000000",
    [SVMTK_COUNT_FROM_1] = "a whole number from 1 to 1000000",
    [SVMTK_POSITIONS] = "digits from 1 to 9, as in 123",
    [SVMTK_CHOICE] = "one of: ",
};

svmtk_text svmtk_take_name(svmtk_text *text) {
    svmtk_skip_spaces(text);
    return svmtk_take(text, svmtk_word(*text, PUNCTUATION).length);
}

static void set_value(const svmtk_key *key, void *factor, double value) {
    void *field = (char *)factor + key->offset;
    if (key->kind <= SVMTK_WHOLE) {
        *(double *)field = value;
    } else {
        *(int *)field = (int)value;
    }
}

static double value_of(const svmtk_key *key, const void *factor) {
    const void *field = (const char *)factor + key->offset;
    return key->kind <= SVMTK_WHOLE ? *(const double *)field : *(const int *)field;
}

void svmtk_preset_key(const svmtk_key *key, void *factor) {
    set_value(key, factor, key->preset);
}

/* Empty if there are fewer. */
static svmtk_text choice_at(const svmtk_key *key, int number) {
    svmtk_text rest = {key->choices, strlen(key->choices)};
    for (int i = 0; i < number; i++) {
        svmtk_take_name(&rest);
    }
    return svmtk_take_name(&rest);
}

static bool take_choice(svmtk_text *text, const svmtk_key *key, double *value) {
    svmtk_text word = svmtk_take_name(text);
    svmtk_text choice;
    for (int i = 0; (choice = choice_at(key, i)).length; i++) {
        if (choice.length == word.length && !memcmp(choice.start, word.start, word.length)) {
            *value = i;
            return true;
        }
    }
    return false;
}

static bool take_positions(svmtk_text *text, double *value) {
    svmtk_text word = svmtk_take_name(text);
    int mask = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (word.start[i] < '1' || word.start[i] > '9') {
            return false;
        }
        mask |= 1 << (word.start[i] - '1');
    }
    *value = mask;
    return mask;
}

static bool take_value(svmtk_text *text, const svmtk_key *key, double *value) {
    switch (key->kind) {
    case SVMTK_CHOICE:
        return take_choice(text, key, value);
    case SVMTK_POSITIONS:
        return take_positions(text, value);
    case SVMTK_REAL:
        return svmtk_take_number(text, value);
    case SVMTK_POSITIVE:
        return svmtk_take_number(text, value) && *value > 0;
    case SVMTK_NOT_NEGATIVE:
        return svmtk_take_number(text, value) && *value >= 0;
    default:
        return svmtk_take_number(text, value) &&
               svmtk_is_whole(*value, key->kind == SVMTK_COUNT_FROM_1);
    }
}

bool svmtk_read_key(svmtk_text *text, const svmtk_key *key, void *factor, svmtk_error *error) {
    bool has_equals = svmtk_accept(text, "=");
    svmtk_skip_spaces(text);
    svmtk_text found = svmtk_word(*text, PUNCTUATION);
    double value;
    if (!has_equals || !take_value(text, key, &value)) {
        bool is_decimal = text->length > 1 && *text->start == ',' && svmtk_is_digit(text->start[1]);
        return svmtk_fail(error, SVMTK_BAD_INPUT, "%s= takes %s%s, but found '%.*s'%s", key->name,
                          expectations[key->kind], key->choices, SVMTK_QUOTE(found),
                          is_decimal ? SVMTK_DECIMAL_HINT : "");
    }
    set_value(key, factor, value);
    return true;
}

void svmtk_describe_key(const svmtk_key *key, const void *factor, svmtk_setting *setting) {
    double value = value_of(key, factor);
    *setting = (svmtk_setting){.key = key->name, .is_default = value == key->preset};
    if (key->kind == SVMTK_CHOICE) {
        svmtk_text choice = choice_at(key, (int)value);
        snprintf(setting->value, sizeof setting->value, "%.*s", SVMTK_QUOTE(choice));
    } else if (key->kind == SVMTK_POSITIONS) {
        char *next = setting->value;
        for (int rest = (int)value; rest; rest &= rest - 1) {
            *next++ = (char)('1' + __builtin_ctz((unsigned)rest));
        }
    } else {
        svmtk_write_number(value, setting->value);
    }
}
