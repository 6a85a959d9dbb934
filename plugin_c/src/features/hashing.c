/* From the names of flat features to a vector's text, by the hashing trick. */
#include <stdlib.h>
#include <string.h>

#include "../base/buffer.h"
#include "../base/error.h"
#include "../read/text.h"

#define NAME_END '\xff'
#define ROW_END '\xfe'
#define VALUE_DIGITS 6

/* An index, a colon, a value and a space. */
#define FEATURE_BYTES (8 + 1 + SVMTK_NUMBER_BYTES + 1)

typedef struct {
    svmtk_text name;
    double value;
    uint32_t index;
} entry;

typedef struct {
    uint32_t dimensions;
    const double *values; /* of the names still to come, or NULL */
    svmtk_buffer entries, sorted, starts, text;
    size_t length; /* of the text */
} hasher;

static uint32_t rotate(uint32_t bits, int by) {
    return bits << by | bits >> (32 - by);
}

static uint32_t scramble(uint32_t chunk) {
    return rotate(chunk * 0xcc9e2d51u, 15) * 0x1b873593u;
}

/* Austin Appleby's MurmurHash3, in its 32-bit form with the seed 0. */
static uint32_t murmur_hash(svmtk_text name) {
    const unsigned char *bytes = (const unsigned char *)name.start;
    uint32_t hash = 0;
    size_t left = name.length;
    for (; left >= 4; left -= 4, bytes += 4) {
        uint32_t chunk = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                         (uint32_t)bytes[3] << 24;
        hash = rotate(hash ^ scramble(chunk), 13) * 5 + 0xe6546b64u;
    }
    uint32_t tail = 0;
    while (left) {
        tail = tail << 8 | bytes[--left];
    }
    hash ^= scramble(tail) ^ (uint32_t)name.length;
    hash = (hash ^ hash >> 16) * 0x85ebca6bu;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35u;
    return hash ^ hash >> 16;
}

static bool read_row(hasher *work, svmtk_text row, size_t *count) {
    const char *end;
    for (*count = 0; (end = memchr(row.start, NAME_END, row.length)); ++*count) {
        entry *entries = svmtk_reserve(&work->entries, *count + 1, sizeof *entries);
        if (!entries) {
            return false;
        }
        svmtk_text name = svmtk_take(&row, (size_t)(end - row.start));
        svmtk_take(&row, 1);
        uint32_t hash = murmur_hash(name);
        uint32_t size = hash > INT32_MAX ? -hash : hash; /* that of the hash as a signed number */
        entries[*count] =
            (entry){name, work->values ? *work->values++ : 1, size % work->dimensions};
    }
    return true;
}

/* A stable sort. Hashes are spread evenly, so after a pass by buckets few are out of order. */
static const entry *sort_row(hasher *work, size_t count) {
    const entry *entries = work->entries.data;
    int shift = 0;
    while ((work->dimensions - 1) >> shift > 4 * count) {
        shift++;
    }
    size_t buckets = ((work->dimensions - 1) >> shift) + 1;
    size_t *starts = svmtk_reserve(&work->starts, buckets + 1, sizeof *starts);
    entry *sorted = svmtk_reserve(&work->sorted, count, sizeof *sorted);
    if (!starts || !sorted) {
        return NULL;
    }
    memset(starts, 0, (buckets + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[(entries[i].index >> shift) + 1]++;
    }
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        starts[bucket + 1] += starts[bucket];
    }
    for (size_t i = 0; i < count; i++) {
        sorted[starts[entries[i].index >> shift]++] = entries[i];
    }
    for (size_t i = 1; i < count; i++) {
        for (size_t at = i; at && sorted[at - 1].index > sorted[at].index; at--) {
            entry moved = sorted[at];
            sorted[at] = sorted[at - 1];
            sorted[at - 1] = moved;
        }
    }
    return sorted;
}

static bool is_repeated(const entry *first, const entry *last) {
    svmtk_text name = last->name;
    for (; first < last; first++) {
        if (first->name.length == name.length &&
            !memcmp(first->name.start, name.start, name.length)) {
            return true;
        }
    }
    return false;
}

static char *write_feature(uint32_t index, double value, char *to) {
    size_t digits = 1;
    for (uint32_t power = 10; power <= index; power *= 10) {
        digits++;
    }
    for (size_t at = digits; at; index /= 10) {
        to[--at] = (char)('0' + index % 10);
    }
    to += digits;
    *to++ = ':';
    if (value == 1) {
        *to++ = '1';
    } else {
        svmtk_write_rounded(value, VALUE_DIGITS, to);
        to += strlen(to);
    }
    return to;
}

static bool write_row(hasher *work, const entry *sorted, size_t count) {
    char *text = svmtk_reserve(&work->text, work->length + count * FEATURE_BYTES + 2, 1);
    if (!text) {
        return false;
    }
    char *to = text + work->length;
    for (const entry *first = sorted, *next; first < sorted + count; first = next) {
        double sum = 0;
        for (next = first; next < sorted + count && next->index == first->index; next++) {
            sum += is_repeated(first, next) ? 0 : next->value;
        }
        if (first > sorted) {
            *to++ = ' ';
        }
        to = write_feature(first->index + 1, sum, to);
    }
    *to++ = '\n';
    *to = '\0';
    work->length = (size_t)(to - text);
    return true;
}

char *svmtk_hashed_vectors_create(const char *names, size_t length, const double *values,
                                  uint32_t dimensions, svmtk_error *error) {
    if (!dimensions || dimensions > SVMTK_MAX_FEATURE) {
        svmtk_fail(error, SVMTK_PAST_LIMIT, "hashed vectors have 1 to %d dimensions",
                   SVMTK_MAX_FEATURE);
        return NULL;
    }
    hasher work = {.dimensions = dimensions, .values = values};
    svmtk_text rest = {names, length};
    bool ok = true;
    for (bool is_last = false; ok && !is_last;) {
        const char *end = memchr(rest.start, ROW_END, rest.length);
        is_last = !end;
        svmtk_text row = svmtk_take(&rest, is_last ? rest.length : (size_t)(end - rest.start));
        svmtk_take(&rest, !is_last);
        size_t count;
        const entry *sorted = read_row(&work, row, &count) ? sort_row(&work, count) : NULL;
        ok = sorted && write_row(&work, sorted, count);
    }
    free(work.entries.data);
    free(work.sorted.data);
    free(work.starts.data);
    if (!ok) {
        free(work.text.data);
        svmtk_out_of_memory(error);
        return NULL;
    }
    return work.text.data;
}

void svmtk_hashed_vectors_destroy(char *vectors) {
    free(vectors);
}
