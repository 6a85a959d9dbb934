#include "vector.h"

#include "../base/error.h"
#include "text.h"

static bool take_feature(svmtk_text *text, svmtk_feature *feature) {
    feature->key = 0;
    if (!svmtk_is_digit(*text->start)) {
        return false;
    }
    while (text->length && svmtk_is_digit(*text->start)) {
        uint64_t digit = (uint64_t)(*svmtk_take(text, 1).start - '0');
        feature->key = feature->key > SVMTK_MAX_FEATURE ? feature->key : 10 * feature->key + digit;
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

bool svmtk_read_vector(svmtk_text text, svmtk_buffer *storage, size_t *count, svmtk_error *error) {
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
