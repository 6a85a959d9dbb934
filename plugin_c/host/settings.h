/* What the user tells the plugin, through -u and the environment, and how the plugin gives up. */
#ifndef SVMTK_SETTINGS_H
#define SVMTK_SETTINGS_H

#include "../svmtk.h"

typedef struct {
    svmtk_kernel *kernel;
    svmtk_isa isa;      /* SVMTK_ISA */
    int threads;        /* SVMTK_THREADS */
    size_t cache_bytes; /* SVMTK_CACHE_MB */
} svmtk_settings;

svmtk_settings svmtk_read_settings(const char *option, size_t size,
                                   const svmtk_vector_defaults *defaults);

/* The host's arguments, followed by NULL. There are none where the C library does not tell. */
char *const *svmtk_arguments(void);

__attribute__((noreturn, format(printf, 1, 2))) void svmtk_stop(const char *format, ...);

/* Passes memory on, or stops if it is NULL. */
void *svmtk_required(void *memory);

#endif
