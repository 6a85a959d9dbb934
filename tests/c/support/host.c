#include "host.h"

#include "kernel.h"

unsigned long length_of_current_row(void) {
    return svmtk_current.length;
}
