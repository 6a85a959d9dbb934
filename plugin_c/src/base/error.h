/* Filling in an svmtk_error. Both functions return false, so `return svmtk_fail(...)` reads well.
 */
#ifndef SVMTK_ERROR_H
#define SVMTK_ERROR_H

#include "../../svmtk.h"

__attribute__((format(printf, 3, 4))) bool svmtk_fail(svmtk_error *error, svmtk_status status,
                                                      const char *format, ...);
bool svmtk_out_of_memory(svmtk_error *error);

/* The two arguments of "%.*s" for the start of a user's text. */
#define SVMTK_QUOTE(text) (int)((text).length < 40 ? (text).length : 40), (text).start

#endif
