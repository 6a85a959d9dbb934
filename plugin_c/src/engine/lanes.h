/* The vector operations that the recurrences are written in. One lane holds one subtree.
 *
 * The including file defines `real`, LANE_BITS (its size: 32 or 64) and VECTOR_BITS (128, 256 or
 * 512; 0 for plain scalars). Arithmetic is the compiler's own vector extension, so only masks and
 * gathers differ between the instruction sets. */

#define INLINE static inline __attribute__((always_inline, unused))
#define OUTLINE static __attribute__((noinline)) /* keeps the registers for the loops within */
#define UNROLLED _Pragma("GCC unroll 32")

#if VECTOR_BITS == 0
#define WIDTH 1
typedef real vec;
typedef uint32_t ids;
#else
#define WIDTH (VECTOR_BITS / LANE_BITS)
typedef real vec __attribute__((vector_size(WIDTH * sizeof(real))));
typedef uint32_t ids __attribute__((vector_size(WIDTH * sizeof(uint32_t))));
typedef uint64_t lane_bits __attribute__((vector_size(sizeof(vec))));
#endif

INLINE vec splat(real value) {
    return value - (vec){0};
}

INLINE vec load(const real *from) {
    vec values;
    memcpy(&values, from, sizeof values);
    return values;
}

INLINE void store(real *to, vec values) {
    memcpy(to, &values, sizeof values);
}

/* from[at[lane]] in each lane. Where the indices are in memory, this beats a gather instruction. */
INLINE vec pick(const real *from, const int32_t *at) {
    real values[WIDTH];
    UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
        values[lane] = from[at[lane]];
    }
    return load(values);
}

/* below(a, n)           the lanes in which a < n
 * equal(a, n)           the lanes in which a == n
 * at_least(v, w)        the lanes in which v >= w
 * any(mask)             whether there is such a lane
 * keep(mask, v)         v in those lanes, 0 in the others
 * gather(mask, from, a) from[a] in those lanes, anything in the others
 * is_zero(v)            whether all lanes are 0 */

#if VECTOR_BITS == 0

typedef bool lane_mask;
#define below(a, n) ((a) < (n))
#define equal(a, n) ((a) == (n))
#define at_least(v, w) ((v) >= (w))
#define any(mask) (mask)
#define keep(mask, v) ((mask) ? (v) : 0)
#define gather(mask, from, a) ((from)[a])

#elif VECTOR_BITS == 512 && LANE_BITS == 32

typedef __mmask16 lane_mask;
#define below(a, n) _mm512_cmplt_epu32_mask((__m512i)(a), _mm512_set1_epi32((int)(n)))
#define equal(a, n) _mm512_cmpeq_epu32_mask((__m512i)(a), _mm512_set1_epi32((int)(n)))
#define at_least(v, w) _mm512_cmp_ps_mask(v, w, _CMP_GE_OQ)
#define any(mask) ((mask) != 0)
#define keep(mask, v) ((vec)_mm512_maskz_mov_ps(mask, v))
#define gather(mask, from, a) _mm512_mask_i32gather_ps(splat(0), mask, (__m512i)(a), from, 4)
#define is_zero(v) (!_mm512_test_epi32_mask((__m512i)(v), (__m512i)(v)))

#elif VECTOR_BITS == 512

typedef __mmask8 lane_mask;
#define below(a, n) _mm256_cmplt_epu32_mask((__m256i)(a), _mm256_set1_epi32((int)(n)))
#define equal(a, n) _mm256_cmpeq_epu32_mask((__m256i)(a), _mm256_set1_epi32((int)(n)))
#define at_least(v, w) _mm512_cmp_pd_mask(v, w, _CMP_GE_OQ)
#define any(mask) ((mask) != 0)
#define keep(mask, v) ((vec)_mm512_maskz_mov_pd(mask, v))
#define gather(mask, from, a) _mm512_mask_i32gather_pd(splat(0), mask, (__m256i)(a), from, 8)
#define is_zero(v) (!_mm512_test_epi32_mask((__m512i)(v), (__m512i)(v)))

#elif VECTOR_BITS == 256 && LANE_BITS == 32

typedef __m256 lane_mask;
#define below(a, n) ((__m256)((a) < (n)))
#define equal(a, n) ((__m256)((a) == (n)))
#define at_least(v, w) ((__m256)((v) >= (w)))
#define any(mask) (_mm256_movemask_ps(mask) != 0)
#define keep(mask, v) ((vec)_mm256_and_ps(mask, v))
#define gather(mask, from, a) _mm256_mask_i32gather_ps(splat(0), from, (__m256i)(a), mask, 4)
#define is_zero(v) _mm256_testz_si256((__m256i)(v), (__m256i)(v))

#elif VECTOR_BITS == 256

typedef __m256d lane_mask;
#define below(a, n) ((__m256d)_mm256_cvtepi32_epi64((__m128i)((a) < (n))))
#define equal(a, n) ((__m256d)_mm256_cvtepi32_epi64((__m128i)((a) == (n))))
#define at_least(v, w) ((__m256d)((v) >= (w)))
#define any(mask) (_mm256_movemask_pd(mask) != 0)
#define keep(mask, v) ((vec)_mm256_and_pd(mask, v))
#define gather(mask, from, a) _mm256_mask_i32gather_pd(splat(0), from, (__m128i)(a), mask, 8)
#define is_zero(v) _mm256_testz_si256((__m256i)(v), (__m256i)(v))

#else

typedef __typeof__((vec){0} < (vec){0}) lane_mask;
#define below(a, n) __builtin_convertvector((a) < (n), lane_mask)
#define equal(a, n) __builtin_convertvector((a) == (n), lane_mask)
#define at_least(v, w) ((v) >= (w))
#define any(mask) ((((lane_bits)(mask))[0] | ((lane_bits)(mask))[1]) != 0)
#define keep(mask, v) ((vec)((mask) & (lane_mask)(v)))
#define is_zero(v) (!any(v))

INLINE vec gather(lane_mask mask, const real *from, ids at) {
    at &= __builtin_convertvector(mask, ids);
#if WIDTH == 4
    return (vec){from[at[0]], from[at[1]], from[at[2]], from[at[3]]};
#else
    return (vec){from[at[0]], from[at[1]]};
#endif
}

#endif

#if VECTOR_BITS > 0

INLINE vec load_floats(const float *from) {
#if VECTOR_BITS == 512 && LANE_BITS == 64 /* where gcc would convert half a vector at a time */
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif VECTOR_BITS == 256 && LANE_BITS == 64
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
    float values __attribute__((vector_size(WIDTH * sizeof(float))));
    memcpy(&values, from, sizeof values);
    return __builtin_convertvector(values, vec);
#endif
}

INLINE vec load_doubles(const double *from) {
    double values __attribute__((vector_size(WIDTH * sizeof(double))));
    memcpy(&values, from, sizeof values);
    return __builtin_convertvector(values, vec);
}

#endif
