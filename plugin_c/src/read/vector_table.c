/*  table = { block }
 *  block = "svmtkvec" version value_bytes dimensions rows note_bytes note ids values checksum
 *
 * Numbers are little-endian: an id has 8 bytes, a value 2 or 4, and the others 4. The checksum is
 * zlib's CRC-32 of all that comes before it in the block. */
#include "vector_table.h"

#include <stdlib.h>

#include "../base/buffer.h"
#include "../base/error.h"
#include "../base/fingerprint.h"
#include "../base/table.h"
#include "text.h"

#define MAGIC "svmtkvec"
#define HEADER_BYTES 28
#define CHECKSUM_BYTES 4
#define ID_BYTES 8
#define ADVICE "; copy it again, or convert again"

struct svmtk_vectors {
    svmtk_table ids;
    svmtk_buffer rows;
    const svmtk_vectors *earlier;
};

static inline uint32_t read_16(const unsigned char *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static inline uint32_t read_32(const unsigned char *bytes) {
    return read_16(bytes) | read_16(bytes + 2) << 16;
}

static inline uint64_t read_64(const unsigned char *bytes) {
    return read_32(bytes) | (uint64_t)read_32(bytes + 4) << 32;
}

/* Entry [k][b] is the remainder of the byte b followed by k zero bytes. */
typedef uint32_t remainders[8][256];

static void fill_remainders(remainders table) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 64; bit++) {
            remainder = remainder >> 1 ^ (remainder & 1 ? 0xedb88320u : 0);
            table[bit / 8][byte] = remainder;
        }
    }
}

static uint32_t checksum(remainders table, const unsigned char *bytes, size_t size) {
    uint32_t sum = ~0u;
    for (; size >= 8; bytes += 8, size -= 8) {
        uint64_t chunk = read_64(bytes) ^ sum;
        sum = 0;
        for (int k = 0; k < 8; k++) {
            sum ^= table[7 - k][chunk >> 8 * k & 0xff];
        }
    }
    for (; size; bytes++, size--) {
        sum = sum >> 8 ^ table[0][(sum ^ *bytes) & 0xff];
    }
    return ~sum;
}

/* Infinities and NaNs have all the bits of the exponent, which lies in a value's last two bytes. */
static bool is_finite(const svmtk_stored_vector *vector) {
    uint32_t exponent = vector->value_bytes == 2 ? 0x7c00 : 0x7f80;
    bool ok = true;
    for (size_t i = 1; i <= vector->dimensions; i++) {
        ok &= (read_16(vector->bytes + i * vector->value_bytes - 2) & exponent) != exponent;
    }
    return ok;
}

static bool add_rows(svmtk_vectors *table, const unsigned char *ids, size_t count,
                     svmtk_stored_vector vector, svmtk_error *error) {
    vector.bytes = ids + count * ID_BYTES;
    for (size_t i = 0; i < count; i++, vector.bytes += vector.dimensions * vector.value_bytes) {
        uint64_t id = read_64(ids + i * ID_BYTES);
        if (!is_finite(&vector)) {
            return svmtk_fail(error, SVMTK_BAD_INPUT,
                              "the vector @%016llx holds NaN or an infinite number",
                              (unsigned long long)id);
        }
        int32_t known = table->ids.count;
        svmtk_stored_vector *rows = svmtk_reserve(&table->rows, (size_t)known + 1, sizeof *rows);
        if (!rows || svmtk_table_add(&table->ids, id) < 0) {
            return svmtk_out_of_memory(error);
        }
        rows[known] = vector; /* which is spare room if the id was known */
    }
    return true;
}

static bool read_block(svmtk_vectors *table, svmtk_text *rest, remainders sums,
                       svmtk_error *error) {
    const unsigned char *block = (const unsigned char *)rest->start;
    if (!svmtk_starts_with(*rest, MAGIC)) {
        return svmtk_fail(error, SVMTK_BAD_INPUT,
                          "this is no table of vectors, or a damaged one" ADVICE);
    }
    if (rest->length < HEADER_BYTES) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "the table of vectors is cut short" ADVICE);
    }
    if (read_32(block + 8) != 1) {
        return svmtk_fail(error, SVMTK_BAD_INPUT,
                          "the table of vectors is of version %u; upgrade svmtk-bridge",
                          read_32(block + 8));
    }
    svmtk_stored_vector vector = {NULL, read_32(block + 16), read_32(block + 12)};
    uint64_t count = read_32(block + 20);
    uint64_t before_ids = HEADER_BYTES + (uint64_t)read_32(block + 24);
    if ((vector.value_bytes != 2 && vector.value_bytes != 4) ||
        vector.dimensions > SVMTK_MAX_DIMENSIONS || (count && !vector.dimensions)) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "the table of vectors is damaged" ADVICE);
    }
    uint64_t size = before_ids + count * (ID_BYTES + vector.dimensions * vector.value_bytes);
    if (size + CHECKSUM_BYTES > rest->length) {
        return svmtk_fail(error, SVMTK_BAD_INPUT, "the table of vectors is cut short" ADVICE);
    }
    if (checksum(sums, block, size) != read_32(block + size)) {
        return svmtk_fail(error, SVMTK_BAD_INPUT,
                          "the table of vectors was altered: its checksum differs" ADVICE);
    }
    svmtk_take(rest, size + CHECKSUM_BYTES);
    return add_rows(table, block + before_ids, count, vector, error);
}

svmtk_vectors *svmtk_vectors_create(const char *data, size_t size, const svmtk_vectors *earlier,
                                    svmtk_error *error) {
    remainders sums;
    fill_remainders(sums);
    svmtk_vectors *table = calloc(1, sizeof *table);
    bool ok = table || svmtk_out_of_memory(error);
    for (svmtk_text rest = {data, size}; ok && rest.length;) {
        ok = read_block(table, &rest, sums, error);
    }
    if (!ok) {
        svmtk_vectors_destroy(table);
        return NULL;
    }
    table->earlier = earlier;
    return table;
}

void svmtk_vectors_destroy(svmtk_vectors *table) {
    if (table) {
        free(table->ids.slots);
        free(table->rows.data);
        free(table);
    }
}

uint64_t svmtk_name_id(const char *name, size_t length) {
    return svmtk_fingerprint(name, length);
}

const svmtk_stored_vector *svmtk_find_vector(const svmtk_vectors *table, uint64_t id) {
    const svmtk_stored_vector *found = NULL;
    for (; table; table = table->earlier) {
        int32_t number = svmtk_table_find(&table->ids, id);
        found = number < 0 ? found : (const svmtk_stored_vector *)table->rows.data + number;
    }
    return found;
}

bool svmtk_missing_vector(const svmtk_vectors *table, svmtk_text reference, svmtk_error *error) {
    return svmtk_fail(error, SVMTK_NO_VECTOR,
                      "'%.*s' refers to a vector%s; an example file needs the FILE.vectors that "
                      "was written with it",
                      SVMTK_QUOTE(reference),
                      table ? " that the table lacks" : ", and there is no table of vectors");
}

/* Half precision has the layout of single precision, with a narrower exponent. */
void svmtk_unpack_vector(const svmtk_stored_vector *vector, float *values) {
    bool is_half = vector->value_bytes == 2;
    for (size_t i = 0; i < vector->dimensions; i++) {
        uint32_t bits = is_half ? read_16(vector->bytes + 2 * i) : read_32(vector->bytes + 4 * i);
        bits = is_half ? (bits & 0x8000) << 16 | (bits & 0x7fff) << 13 : bits;
        memcpy(&values[i], &bits, sizeof bits);
        values[i] *= is_half ? 0x1p112f : 1;
    }
}

bool svmtk_read_reference(svmtk_text text, uint64_t *id) {
    if (text.length != SVMTK_REFERENCE_BYTES || *text.start != '@') {
        return false;
    }
    *id = 0;
    for (size_t i = 1; i < text.length; i++) {
        char digit = text.start[i];
        if (!svmtk_is_digit(digit) && (digit < 'a' || digit > 'f')) {
            return false;
        }
        *id = *id << 4 | (uint64_t)(svmtk_is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    return true;
}

svmtk_label svmtk_split_label(const char *text, size_t length) {
    svmtk_label label = {.key = {text, length}};
    size_t end = length - SVMTK_REFERENCE_BYTES;
    if (length <= SVMTK_REFERENCE_BYTES ||
        !svmtk_read_reference((svmtk_text){text + end, SVMTK_REFERENCE_BYTES}, &label.id)) {
        return label;
    }
    for (size_t start = end; start && !label.has_vector; start--) {
        if (text[start - 1] == '|') {
            label = (svmtk_label){{text, start - 1}, true, {text + start, end - start}, label.id};
        }
    }
    return label;
}
