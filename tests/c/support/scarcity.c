#include "scarcity.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument);

static bool is_refusing;
static atomic_long allowed;
static atomic_long live;

/* Relaxed, or these counters would order the threads and hide races from ThreadSanitizer. */
static long add(atomic_long *counter, long amount) {
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

void refuse_after(long count) {
    is_refusing = true;
    allowed = count;
}

bool stop_refusing(void) {
    is_refusing = false;
    return allowed < 0;
}

long live_blocks(void) {
    return live;
}

static bool is_granted(void) {
    return !is_refusing || add(&allowed, -1) != 0;
}

void *__wrap_malloc(size_t size) {
    void *block = is_granted() ? __real_malloc(size) : NULL;
    add(&live, block != NULL);
    return block;
}

void *__wrap_calloc(size_t count, size_t size) {
    void *block = is_granted() ? __real_calloc(count, size) : NULL;
    add(&live, block != NULL);
    return block;
}

void *__wrap_realloc(void *old, size_t size) {
    bool is_new = !old;
    void *block = is_granted() ? __real_realloc(old, size) : NULL;
    add(&live, block && is_new);
    return block;
}

void __wrap_free(void *block) {
    add(&live, -(block != NULL));
    __real_free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
    return is_granted() ? __real_pthread_create(thread, attributes, start, argument) : EAGAIN;
}
