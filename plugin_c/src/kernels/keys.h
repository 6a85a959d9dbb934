/* The keys of the specification. A family lists its own, and this reads and writes their values. */
#ifndef SVMTK_KEYS_H
#define SVMTK_KEYS_H

#include <math.h>

#include "../../svmtk.h"

typedef enum {
    /* Kept in a double. */
    SVMTK_REAL,
    SVMTK_POSITIVE,
    SVMTK_NOT_NEGATIVE,
    SVMTK_WHOLE,

    /* Kept in an int. */
    SVMTK_COUNT_FROM_0,
    SVMTK_COUNT_FROM_1,
    SVMTK_POSITIONS, /* bit i is set for the digit i + 1 */
    SVMTK_CHOICE
} svmtk_key_kind;

/* A list of keys ends with a zeroed one. */
typedef struct {
    const char *name;
    size_t offset; /* in svmtk_factor */
    svmtk_key_kind kind;
    double preset;
    const char *choices; /* separated by spaces, in the order of their values */
} svmtk_key;

#define SVMTK_KEY(name, field, kind, preset) {name, offsetof(svmtk_factor, field), kind, preset, ""}

/* The first choice is the default. */
#define SVMTK_CHOICE_KEY(name, field, choices)                                                     \
    {name, offsetof(svmtk_factor, field), SVMTK_CHOICE, 0, choices}

void svmtk_preset_key(const svmtk_key *key, void *factor);

/* Reads what follows the key's name. */
bool svmtk_read_key(svmtk_text *text, const svmtk_key *key, void *factor, svmtk_error *error);

void svmtk_describe_key(const svmtk_key *key, const void *factor, svmtk_setting *setting);

/* A name or a value of the specification. */
svmtk_text svmtk_take_name(svmtk_text *text);

static inline bool svmtk_is_whole(double value, double least) {
    return value >= least && value <= 1000000 && value == floor(value);
}

#define SVMTK_DECIMAL_HINT " (numbers take a decimal point)"

#endif
