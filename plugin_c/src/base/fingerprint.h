/* Labels, productions and matching keys are known by 64-bit fingerprints, so that examples need no
 * shared dictionary: they are prepared on any thread, and streaming them leaves nothing behind.
 * Among a million distinct labels, the chance that any two share a fingerprint is 3 in 10^8. */
#ifndef SVMTK_FINGERPRINT_H
#define SVMTK_FINGERPRINT_H

#include <stdint.h>
#include <string.h>

/* The fingerprint of a sequence, from that of its beginning and its next element. */
static inline uint64_t svmtk_extend(uint64_t fingerprint, uint64_t next) {
    uint64_t mixed = fingerprint * 0x9e3779b97f4a7c15u + next + 1;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebu;
    return mixed ^ (mixed >> 31);
}

static inline uint64_t svmtk_fingerprint(const char *text, size_t length) {
    uint64_t fingerprint = svmtk_extend(0, length);
    uint64_t chunk;
    for (; length >= sizeof chunk; text += sizeof chunk, length -= sizeof chunk) {
        memcpy(&chunk, text, sizeof chunk);
        fingerprint = svmtk_extend(fingerprint, chunk);
    }
    chunk = 0;
    for (size_t i = 0; i < length; i++) {
        chunk = chunk << 8 | (unsigned char)text[i];
    }
    return svmtk_extend(fingerprint, chunk);
}

#endif
