#include "factor.h"

#include <math.h>
#include <stdio.h>

#include "../base/error.h"
#include "../read/text.h"
#include "subsequences.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PUNCTUATION "+*()@:,="
#define DECIMAL_HINT " (numbers take a decimal point)"
#define LARGEST_COUNT 1000000

static const svmtk_family *const families[] = {
    &svmtk_ptk,    &svmtk_uptk, &svmtk_st,        &svmtk_sst,      &svmtk_sst_bow,
    &svmtk_sk,     &svmtk_dtk,  &svmtk_all_pairs, &svmtk_path_dtk, &svmtk_spk,
    &svmtk_linear, &svmtk_poly, &svmtk_rbf,       &svmtk_sigmoid,  &svmtk_shallow_semantic,
};

typedef enum {
    REAL,
    POSITIVE,
    NOT_NEGATIVE,
    WHOLE_REAL, /* a whole number, kept in a double */
    COUNT_FROM_0,
    COUNT_FROM_1,
    POSITIONS,
    CHOICE
} key_kind;

typedef struct {
    const char *name;
    size_t offset;
    key_kind kind;
    const char *expected; /* for a choice, the words in the order of their values */
} key;

static const key keys[] = {
    {"n", offsetof(svmtk_factor, normalise), CHOICE, "0 1"},
    {"pair", offsetof(svmtk_factor, pairing), CHOICE, "position all rerank halves middle"},
    {"l", offsetof(svmtk_factor, lambda), POSITIVE, "a number above 0"},
    {"m", offsetof(svmtk_factor, mu), POSITIVE, "a number above 0"},
    {"tf", offsetof(svmtk_factor, terminal_factor), NOT_NEGATIVE, "a number from 0"},
    {"sigma", offsetof(svmtk_factor, sigma), NOT_NEGATIVE, "a number from 0"},
    {"cap", offsetof(svmtk_factor, cap), COUNT_FROM_0, "a whole number from 0 to 1000000"},
    {"q", offsetof(svmtk_factor, window), COUNT_FROM_1, "a whole number from 1 to 1000000"},
    {"match", offsetof(svmtk_factor, match), POSITIONS, "digits from 1 to 9, as in 123"},
    {"algorithm", offsetof(svmtk_factor, algorithm), CHOICE, "fast 1 2 zelenko"},
    {"d", offsetof(svmtk_factor, vector.degree), WHOLE_REAL, "a whole number from 0 to 1000000"},
    {"g", offsetof(svmtk_factor, vector.gamma), NOT_NEGATIVE, "a number from 0"},
    {"s", offsetof(svmtk_factor, vector.scale), REAL, "a number"},
    {"r", offsetof(svmtk_factor, vector.offset), REAL, "a number"},
};

/* The position of word in a list separated by spaces, or -1. */
static int position_in(const char *list, svmtk_text word) {
    svmtk_text rest = {list, strlen(list)};
    for (int i = 0; rest.length; i++, svmtk_skip_spaces(&rest)) {
        svmtk_text entry = svmtk_take(&rest, svmtk_word(rest, "").length);
        if (entry.length == word.length && !memcmp(entry.start, word.start, word.length)) {
            return i;
        }
    }
    return -1;
}

static svmtk_text take_word(svmtk_text *text) {
    svmtk_skip_spaces(text);
    return svmtk_take(text, svmtk_word(*text, PUNCTUATION).length);
}

static bool is_whole(double value, double least) {
    return value >= least && value <= LARGEST_COUNT && value == floor(value);
}

static bool take_positions(svmtk_text *text, int *mask) {
    svmtk_text word = take_word(text);
    *mask = 0;
    for (size_t i = 0; i < word.length; i++) {
        if (word.start[i] < '1' || word.start[i] > '9') {
            return false;
        }
        *mask |= 1 << (word.start[i] - '1');
    }
    return *mask;
}

static bool take_value(svmtk_text *text, const key *entry, void *field) {
    if (entry->kind == CHOICE) {
        *(int *)field = position_in(entry->expected, take_word(text));
        return *(int *)field >= 0;
    }
    if (entry->kind == POSITIONS) {
        return take_positions(text, field);
    }
    double value;
    if (!svmtk_take_number(text, &value)) {
        return false;
    }
    if (entry->kind == COUNT_FROM_0 || entry->kind == COUNT_FROM_1) {
        bool ok = is_whole(value, entry->kind == COUNT_FROM_1);
        *(int *)field = ok ? (int)value : 0;
        return ok;
    }
    *(double *)field = value;
    if (entry->kind == WHOLE_REAL) {
        return is_whole(value, 0);
    }
    return entry->kind == REAL || value > 0 || (entry->kind == NOT_NEGATIVE && value == 0);
}

static bool read_key(svmtk_text *text, svmtk_factor *factor, unsigned *seen, svmtk_error *error) {
    const svmtk_family *family = factor->family;
    svmtk_text name = take_word(text);
    if (position_in("n pair", name) < 0 && position_in(family->keys, name) < 0) {
        bool is_decimal = name.length && svmtk_is_digit(*name.start);
        return svmtk_fail(error, SVMTK_BAD_INPUT, "%s has no key '%.*s'%s; its keys are: n pair %s",
                          family->name, SVMTK_QUOTE(name), is_decimal ? DECIMAL_HINT : "",
                          family->keys);
    }
    const key *entry = keys;
    while (!svmtk_equals(name, entry->name)) {
        entry++;
    }
    unsigned bit = 1u << (entry - keys);
    if (*seen & bit) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "the key %s is given twice", entry->name);
    }
    *seen |= bit;
    bool has_equals = svmtk_accept(text, "=");
    svmtk_skip_spaces(text);
    svmtk_text found = svmtk_word(*text, PUNCTUATION);
    if (!has_equals || !take_value(text, entry, (char *)factor + entry->offset)) {
        bool is_decimal = text->length > 1 && *text->start == ',' && svmtk_is_digit(text->start[1]);
        return svmtk_fail(error, SVMTK_BAD_INPUT, "%s= takes %s%s, but found '%.*s'%s", entry->name,
                          entry->kind == CHOICE ? "one of: " : "", entry->expected,
                          SVMTK_QUOTE(found), is_decimal ? DECIMAL_HINT : "");
    }
    return true;
}

static bool read_name(svmtk_text *text, svmtk_factor *factor, svmtk_error *error) {
    svmtk_text name = take_word(text);
    for (size_t i = 0; i < COUNT(families); i++) {
        if (svmtk_equals(name, families[i]->name)) {
            factor->family = families[i];
            return true;
        }
    }
    svmtk_text found = name.length ? name : *text;
    svmtk_fail(error, SVMTK_BAD_INPUT,
               "expected a kernel but found '%.*s'; the kernels are:", SVMTK_QUOTE(found));
    for (size_t i = 0; i < COUNT(families); i++) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, " %s", families[i]->name);
    }
    return false;
}

static bool read_position(svmtk_text *text, svmtk_factor *factor, svmtk_error *error) {
    double position;
    svmtk_skip_spaces(text);
    if (!svmtk_take_number(text, &position) || !is_whole(position, 0)) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "@ takes a position, counted from 0");
    }
    factor->position = (int)position;
    return true;
}

bool svmtk_read_factor(svmtk_text *text, const svmtk_vector_defaults *defaults,
                       svmtk_factor *factor, svmtk_error *error) {
    *factor = (svmtk_factor){.position = -1,
                             .normalise = true,
                             .lambda = 0.4,
                             .mu = 0.4,
                             .terminal_factor = 1,
                             .sigma = 1,
                             .window = 1,
                             .match = 7,
                             .vector = defaults ? *defaults : (svmtk_vector_defaults){3, 1, 1, 1},
                             .node_weight = 1};
    if (!read_name(text, factor, error) ||
        (svmtk_accept(text, "@") && !read_position(text, factor, error))) {
        return false;
    }
    if (factor->family->set_defaults) {
        factor->family->set_defaults(factor);
    }
    unsigned seen = 0;
    for (bool more = svmtk_accept(text, ":"); more; more = svmtk_accept(text, ",")) {
        if (!read_key(text, factor, &seen, error)) {
            return false;
        }
    }
    if (factor->position >= 0 && factor->pairing != SVMTK_BY_POSITION) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "@ takes one position, so pair= cannot apply");
    }
    if (factor->family == &svmtk_poly && !is_whole(factor->vector.degree, 0)) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "the degree must lie from 0 to 1000000");
    }
    if (factor->family->derive) {
        factor->family->derive(factor);
    }
    return factor->algorithm != SVMTK_ALGORITHM_2 || svmtk_prepare_index_sequences(factor, error);
}
