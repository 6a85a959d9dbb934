/* Example lines, in both dialects:
 *
 *   plugin   target options [vector] ["#" [forest] {"|BV|" vector} ["|EV|"] comment]
 *   tk       target options [forest] [vector {"|BV|" vector}] [("|EV|" | "#") comment]
 *   tk 1.0   target options tree "|STD|" ...
 *
 * Whatever SVM-light-TK would drop in silence is either read or refused. */
#include <math.h>
#include <stdlib.h>

#include "../base/error.h"
#include "text.h"
#include "tree.h"
#include "vector.h"

typedef struct {
    svmtk_text rest;
    svmtk_line *line;
    svmtk_buffer trees;
    svmtk_buffer vectors;
    svmtk_error *error;
} reader;

static bool is_marker(svmtk_text text) {
    return svmtk_starts_with(text, "|BT|") || svmtk_starts_with(text, "|ET|") ||
           svmtk_starts_with(text, "|BV|") || svmtk_starts_with(text, "|EV|") ||
           svmtk_starts_with(text, "|STD|");
}

/* The number of bytes before the first marker. */
static size_t before_marker(svmtk_text text) {
    svmtk_text rest = text;
    const char *bar;
    while ((bar = memchr(rest.start, '|', rest.length))) {
        svmtk_take(&rest, (size_t)(bar - rest.start));
        if (is_marker(rest)) {
            return text.length - rest.length;
        }
        svmtk_take(&rest, 1);
    }
    return text.length;
}

static svmtk_text take_vector_text(svmtk_text *text) {
    size_t length = before_marker(*text);
    const char *hash = memchr(text->start, '#', length);
    return svmtk_trim(svmtk_take(text, hash ? (size_t)(hash - text->start) : length));
}

static bool add_part(reader *in, svmtk_buffer *list, size_t *count, svmtk_text text) {
    if (*count == SVMTK_MAX_PARTS) {
        return svmtk_fail(in->error, SVMTK_PAST_LIMIT,
                          "the example passes the limit of %d trees or vectors", SVMTK_MAX_PARTS);
    }
    svmtk_text *texts = svmtk_reserve(list, *count + 1, sizeof *texts);
    if (!texts) {
        return svmtk_out_of_memory(in->error);
    }
    texts[(*count)++] = text;
    return true;
}

static bool add_vector(reader *in, svmtk_text text) {
    return add_part(in, &in->vectors, &in->line->parts.vector_count, text);
}

static bool read_tree(reader *in) {
    svmtk_text text = svmtk_trim(svmtk_take(&in->rest, before_marker(in->rest)));
    return add_part(in, &in->trees, &in->line->parts.tree_count, text);
}

static bool read_forest(reader *in) {
    while (svmtk_accept(&in->rest, "|BT|")) {
        if (!read_tree(in)) {
            return false;
        }
    }
    if (in->line->parts.tree_count && !svmtk_accept(&in->rest, "|ET|")) {
        return svmtk_fail(in->error, SVMTK_BAD_INPUT,
                          "the trees are not closed by |ET|; an example stands on one line");
    }
    return true;
}

static bool read_comment(reader *in) {
    svmtk_text comment = svmtk_trim(in->rest);
    svmtk_text stray = comment;
    svmtk_take(&stray, before_marker(comment));
    if (stray.length) {
        return svmtk_fail(in->error, SVMTK_BAD_INPUT,
                          "misplaced marker at '%.*s'; write '+1 1:1 #|BT| tree |BT| tree |ET|' "
                          "or '+1 |BT| tree |BT| tree |ET| 1:1 |EV|'",
                          SVMTK_QUOTE(stray));
    }
    in->line->comment = comment;
    return true;
}

/* The vectors, of which the first has been taken already and is there for sure if is_present. */
static bool read_vectors(reader *in, svmtk_text first, bool is_present) {
    svmtk_skip_spaces(&in->rest);
    is_present |= svmtk_starts_with(in->rest, "|BV|") || svmtk_starts_with(in->rest, "|EV|");
    if (is_present && !add_vector(in, first)) {
        return false;
    }
    while (svmtk_accept(&in->rest, "|BV|")) {
        if (!add_vector(in, take_vector_text(&in->rest))) {
            return false;
        }
    }
    return true;
}

static bool looks_like_feature(svmtk_text text) {
    double number;
    return svmtk_take_number(&text, &number) && svmtk_starts_with(text, ":");
}

static bool read_after_hash(reader *in, svmtk_text features, bool has_features) {
    if (!read_forest(in) || !read_vectors(in, features, has_features)) {
        return false;
    }
    if (!svmtk_accept(&in->rest, "|EV|") && in->line->parts.tree_count &&
        looks_like_feature(in->rest)) {
        return svmtk_fail(in->error, SVMTK_BAD_INPUT,
                          "the features '%.*s' stand after the '#'; move them before it",
                          SVMTK_QUOTE(in->rest));
    }
    return read_comment(in);
}

static bool read_body(reader *in) {
    svmtk_text ahead = in->rest;
    svmtk_take(&ahead, before_marker(ahead));
    if (svmtk_starts_with(ahead, "|STD|")) {
        if (!read_tree(in)) {
            return false;
        }
        svmtk_accept(&in->rest, "|STD|");
    } else if (!read_forest(in)) {
        return false;
    }
    svmtk_text features = take_vector_text(&in->rest);
    if (!in->line->parts.tree_count && svmtk_accept(&in->rest, "#")) {
        return read_after_hash(in, features, features.length);
    }
    if (!read_vectors(in, features, features.length)) {
        return false;
    }
    svmtk_accept(&in->rest, "|EV|");
    svmtk_accept(&in->rest, "#");
    return read_comment(in);
}

static bool read_number(reader *in, const char *what, double *value) {
    svmtk_text word = svmtk_word(in->rest, "|#(");
    svmtk_text digits = word;
    if (!svmtk_take_number(&digits, value) || digits.length) {
        svmtk_text found = word.length ? word : in->rest;
        return svmtk_fail(in->error, SVMTK_BAD_INPUT,
                          "expected %s, a number such as +1, -1 or 0.5, but found '%.*s'", what,
                          SVMTK_QUOTE(found));
    }
    svmtk_take(&in->rest, word.length);
    return true;
}

static bool read_options(reader *in) {
    svmtk_line *line = in->line;
    for (;;) {
        if (!line->has_cost && svmtk_accept(&in->rest, "cost:")) {
            line->has_cost = true;
            if (!read_number(in, "the cost", &line->cost)) {
                return false;
            }
            if (line->cost < 0) {
                return svmtk_fail(in->error, SVMTK_BAD_INPUT, "cost: cannot be negative");
            }
        } else if (!line->has_qid && svmtk_accept(&in->rest, "qid:")) {
            double qid;
            if (!read_number(in, "the qid", &qid)) {
                return false;
            }
            if (qid != floor(qid) || fabs(qid) >= 1e15) {
                return svmtk_fail(in->error, SVMTK_BAD_INPUT,
                                  "qid: takes a whole number of at most 15 digits");
            }
            line->has_qid = true;
            line->qid = (int64_t)qid;
        } else {
            return true;
        }
    }
}

static bool check_parts(reader *in) {
    const svmtk_text *trees = in->trees.data;
    const svmtk_text *vectors = in->vectors.data;
    svmtk_buffer storage = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < in->line->parts.tree_count; i++) {
        ok = svmtk_check_tree(trees[i], &storage, in->error);
    }
    for (size_t i = 0; ok && i < in->line->parts.vector_count; i++) {
        ok = svmtk_check_vector(vectors[i], &storage, in->error);
    }
    free(storage.data);
    return ok;
}

static char *copy_texts(const svmtk_text *texts, size_t count, char *to) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to, texts[i].start, texts[i].length);
        to += texts[i].length;
        *to++ = '\0';
    }
    return to;
}

/* A caller in another language takes one string much faster than many. */
static bool join_texts(reader *in, const char *text, size_t length) {
    if (memchr(text, '\0', length)) {
        return svmtk_fail(in->error, SVMTK_BAD_INPUT, "found a NUL character");
    }
    svmtk_line *line = in->line;
    char *start = malloc(length + line->parts.tree_count + line->parts.vector_count + 1);
    if (!start) {
        return svmtk_out_of_memory(in->error);
    }
    char *end = copy_texts(in->trees.data, line->parts.tree_count, start);
    end = copy_texts(in->vectors.data, line->parts.vector_count, end);
    end = copy_texts(&line->comment, 1, end);
    line->joined = (svmtk_text){start, (size_t)(end - start) - 1};
    return true;
}

static bool begin(reader *in, const char *text, size_t length, svmtk_error *error) {
    *in = (reader){.rest = svmtk_trim((svmtk_text){text, length}), .error = error};
    in->line = calloc(1, sizeof *in->line);
    return in->line || svmtk_out_of_memory(error);
}

static svmtk_line *finish(reader *in, bool ok) {
    if (in->line) {
        in->line->parts.trees = in->trees.data;
        in->line->parts.vectors = in->vectors.data;
    }
    if (ok && check_parts(in)) {
        return in->line;
    }
    svmtk_line_destroy(in->line);
    return NULL;
}

svmtk_line *svmtk_line_create(const char *text, size_t length, svmtk_error *error) {
    reader in;
    bool ok = begin(&in, text, length, error) && read_number(&in, "the target", &in.line->target) &&
              read_options(&in) && read_body(&in) && join_texts(&in, text, length);
    return finish(&in, ok);
}

svmtk_line *svmtk_line_create_from_comment(const char *text, size_t length, bool has_features,
                                           svmtk_error *error) {
    reader in;
    bool ok = begin(&in, text, length, error) &&
              read_after_hash(&in, (svmtk_text){text, 0}, has_features);
    return finish(&in, ok);
}

void svmtk_line_destroy(svmtk_line *line) {
    if (line) {
        free(line->parts.trees);
        free(line->parts.vectors);
        free((char *)line->joined.start);
        free(line);
    }
}
