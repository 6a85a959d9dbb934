#include "vector.h"

#include <stdlib.h>

#include "../base/error.h"
#include "text.h"
#include "vector_table.h"

static bool take_feature(svmtk_text *text, svmtk_feature *feature) {
    feature->key = 0;
    if (!svmtk_is_digit(*text->start)) {
        return false;
    }
    while (text->length && svmtk_is_digit(*text->start)) {
        uint64_t digit = (uint64_t)(*svmtk_take(text, 1).start - '0');
        feature->key = feature->key > SVMTK_MAX_FEATURE ? feature->key : 10 * feature->key + digit;
    }
    if (svmtk_starts_with(*text, ":1 ")) { /* by far the commonest value */
        svmtk_take(text, 2);
        feature->value = 1;
        return true;
    }
    if (!svmtk_starts_with(*text, ":")) {
        return false;
    }
    svmtk_take(text, 1);
    return svmtk_take_number(text, &feature->value) &&
           (!text->length || svmtk_is_space(*text->start));
}

static const char *advice(svmtk_text word) {
    if (svmtk_starts_with(word, "(")) {
        return "a tree stands between |BT| and |ET|";
    }
    if (svmtk_starts_with(word, "qid:") || svmtk_starts_with(word, "cost:")) {
        return "qid: and cost: stand once, right after the target";
    }
    if (memchr(word.start, ',', word.length)) {
        return "use a decimal point, and spaces between features";
    }
    return "a feature is a whole number, a colon and a finite number, as in 3:0.5";
}

static bool refuse(svmtk_text feature, svmtk_status status, const char *why, svmtk_error *error) {
    svmtk_text word = svmtk_word(feature, "");
    return svmtk_fail(error, status, "cannot read '%.*s' as a feature: %s", SVMTK_QUOTE(word),
                      why ? why : advice(word));
}

static bool read_features(svmtk_text text, svmtk_buffer *storage, size_t *count,
                          svmtk_error *error) {
    /* A feature and the space after it take four bytes or more. */
    svmtk_feature *features = svmtk_reserve(storage, text.length / 4 + 2, sizeof *features);
    if (!features) {
        return svmtk_out_of_memory(error);
    }
    uint64_t previous = 0;
    *count = 0;
    for (svmtk_skip_spaces(&text); text.length; svmtk_skip_spaces(&text)) {
        svmtk_text here = text;
        svmtk_feature *feature = &features[(*count)++];
        if (!take_feature(&text, feature)) {
            return refuse(here, SVMTK_BAD_INPUT, NULL, error);
        }
        if (feature->key > SVMTK_MAX_FEATURE) {
            return refuse(here, SVMTK_PAST_LIMIT, "the limit for an index is 99999999", error);
        }
        if (feature->key <= previous) {
            return refuse(here, SVMTK_BAD_INPUT, "indices start at 1 and must increase", error);
        }
        previous = feature->key;
    }
    return true;
}

static bool take_reference(svmtk_text *text, svmtk_text *word, uint64_t *id, svmtk_error *error) {
    *word = svmtk_take(text, svmtk_word(*text, "").length);
    svmtk_skip_spaces(text);
    return svmtk_read_reference(*word, id) ||
           svmtk_fail(error, SVMTK_BAD_INPUT,
                      "cannot read '%.*s' as a reference to a vector: each is @ and 16 lower-case "
                      "hexadecimal digits, and features cannot stand beside them",
                      SVMTK_QUOTE(*word));
}

static bool read_references(svmtk_text text, const svmtk_vectors *table, svmtk_buffer *storage,
                            size_t *count, svmtk_error *error) {
    for (*count = 0; text.length;) {
        svmtk_text word;
        uint64_t id;
        if (!take_reference(&text, &word, &id, error)) {
            return false;
        }
        const svmtk_stored_vector *vector = svmtk_find_vector(table, id);
        if (!vector) {
            return svmtk_missing_vector(table, word, error);
        }
        size_t end = *count + vector->dimensions;
        if (end > SVMTK_MAX_FEATURE) {
            return refuse(word, SVMTK_PAST_LIMIT, "the limit for an index is 99999999", error);
        }
        svmtk_feature *features =
            svmtk_reserve(storage, end + vector->dimensions, sizeof *features);
        if (!features) {
            return svmtk_out_of_memory(error);
        }
        float *values = (float *)(features + end);
        svmtk_unpack_vector(vector, values);
        for (; *count < end; ++*count) {
            features[*count] = (svmtk_feature){*count + 1, *values++};
        }
    }
    return true;
}

bool svmtk_read_vector(svmtk_text text, const svmtk_vectors *table, svmtk_buffer *storage,
                       size_t *count, svmtk_error *error) {
    svmtk_skip_spaces(&text);
    return svmtk_starts_with(text, "@") ? read_references(text, table, storage, count, error)
                                        : read_features(text, storage, count, error);
}

bool svmtk_check_vector(svmtk_text text, svmtk_buffer *storage, svmtk_error *error) {
    svmtk_skip_spaces(&text);
    if (!svmtk_starts_with(text, "@")) {
        return read_features(text, storage, &(size_t){0}, error);
    }
    bool ok = true;
    while (ok && text.length) {
        ok = take_reference(&text, &(svmtk_text){0}, &(uint64_t){0}, error);
    }
    return ok;
}

svmtk_vector *svmtk_vector_create(const char *text, size_t length, const svmtk_vectors *table,
                                  svmtk_error *error) {
    svmtk_buffer storage = {0};
    svmtk_vector *vector = malloc(sizeof *vector);
    if (vector
            ? svmtk_read_vector((svmtk_text){text, length}, table, &storage, &vector->count, error)
            : svmtk_out_of_memory(error)) {
        vector->features = storage.data;
        return vector;
    }
    free(storage.data);
    free(vector);
    return NULL;
}

void svmtk_vector_destroy(svmtk_vector *vector) {
    if (vector) {
        free(vector->features);
        free(vector);
    }
}
