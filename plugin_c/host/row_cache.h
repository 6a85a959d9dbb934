/* The rows computed so far, within a budget. A row that has been used gets a second chance. */
#ifndef SVMTK_ROW_CACHE_H
#define SVMTK_ROW_CACHE_H

#include "../svmtk.h"

typedef struct svmtk_row_cache svmtk_row_cache;

/* For rows of length columns, numbered from 0 to columns inclusive. */
svmtk_row_cache *svmtk_row_cache_create(size_t columns, size_t bytes);
void svmtk_row_cache_destroy(svmtk_row_cache *cache);

/* NULL if the row is not there. */
const float *svmtk_row_cache_find(svmtk_row_cache *cache, size_t row);

/* Room for the caller to fill. Another row may have to go for it. */
float *svmtk_row_cache_add(svmtk_row_cache *cache, size_t row);

#endif
