#include "host.h"

#include "kernel.h"

unsigned long length_of_current_row(void) {
    return (unsigned long)-svmtk_current.last_stamp;
}
