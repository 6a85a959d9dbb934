/* The files on the host's command line, and the tables of vectors that go with them. */
#ifndef SVMTK_FILES_H
#define SVMTK_FILES_H

#include <glob.h>

#include "../svmtk.h"

typedef struct {
    const svmtk_vectors *table; /* of all the files read so far, or NULL */
    glob_t candidates;          /* the files that may have a missing vector, the likeliest first */
    size_t next;
} svmtk_vector_files;

/* Reads the files that SVMTK_VECTORS names. Without it, looks for FILE.vectors for each file on
 * the command line, and then for the other tables in their folders. Ids are made from content, so
 * a table that has an id has the right vector. */
svmtk_vector_files svmtk_open_vector_files(void);

/* Adds the next candidate to the table. False if none is left. */
bool svmtk_read_more_vectors(svmtk_vector_files *files);

/* Stops with a message about the example with this comment. The host does not say where an example
 * is from, so its line is sought in the files. */
__attribute__((noreturn)) void svmtk_stop_at(const char *comment, const svmtk_error *error);

#endif
