/* As much of SVM-light as kernel.h sees. */
#ifndef HOST_H
#define HOST_H

typedef struct {
    int wnum; /* 0 ends the vector */
    float weight;
} WORD;

typedef struct {
    WORD *words;
    double twonorm_sq;
    char *userdefined;
} SVECTOR;

typedef struct {
    SVECTOR *fvec;
} DOC;

typedef struct {
    long poly_degree;
    double rbf_gamma;
    double coef_lin;
    double coef_const;
    char custom[50];
} KERNEL_PARM;

double custom_kernel(KERNEL_PARM *kernel_parm, SVECTOR *a, SVECTOR *b);

/* How many columns the row has that answered the last call; 0 if it was answered as a pair. */
unsigned long length_of_current_row(void);

#endif
