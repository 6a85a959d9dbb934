/* Filling in an svmtk_error. Both functions return false, so `return svmtk_fail(...)` reads well.
 */
#ifndef SVMTK_ERROR_H
#define SVMTK_ERROR_H

#include "../../svmtk.h"

__attribute__((format(printf, 3, 4))) bool svmtk_fail(svmtk_error *error, svmtk_status status,
                                                      const char *format, ...);
bool svmtk_out_of_memory(svmtk_error *error);

/* How much of a user's text a message shows: its start, in whole UTF-8 characters. */
int svmtk_quoted_length(svmtk_text text);

/* The two arguments of "%.*s" for that. */
#define SVMTK_QUOTE(text) svmtk_quoted_length(text), (text).start

#endif
