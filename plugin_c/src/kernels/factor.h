/* Reading one named factor of a specification, such as ptk@1:l=0.5,n=0. */
#ifndef SVMTK_FACTOR_H
#define SVMTK_FACTOR_H

#include "family.h"

/* Removes the factor from the front of text. */
bool svmtk_read_factor(svmtk_text *text, const svmtk_vector_defaults *defaults,
                       svmtk_factor *factor, svmtk_error *error);

void svmtk_describe_factor(const svmtk_factor *factor, svmtk_description *description);

#endif
