/* Finds the first use of a variable that has no value. It is compiled as C or as C++.
 *
 * The compiler and the allocator fill new memory with one byte, and the compiler calls these
 * functions for each read of memory, each comparison and each signed addition or product. */
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __clang__
#define UNSET 0xAAAAAAAAu
#define UNCHECKED __attribute__((no_sanitize("address", "coverage")))
#else
#define UNSET 0xFEFEFEFEu
#define UNCHECKED __attribute__((no_sanitize_address, no_sanitize_coverage))
#endif

void __sanitizer_print_stack_trace(void);

UNCHECKED static void check(uint32_t value) {
    static int has_reported;
    if (value == UNSET && !has_reported) {
        has_reported = 1;
        fputs("\njudge: a value that was never set\n", stderr);
        __sanitizer_print_stack_trace();
    }
}

UNCHECKED static void check_wide(uint64_t value) {
    if ((uint32_t) (value >> 32) == UNSET) check((uint32_t) value);
}

/* One or two bytes would often match by chance, so four are looked at, if their page has them. */
UNCHECKED static void check_at(const void *place) {
    uint32_t value;
    if ((uintptr_t) place % 4096 <= 4096 - sizeof value) {
        __builtin_memcpy(&value, place, sizeof value);
        check(value);
    }
}

/* Copying a structure may take eight bytes of which only half are ever used. */
UNCHECKED static void check_wide_at(const void *place) {
    uint64_t value;
    __builtin_memcpy(&value, place, sizeof value);
    check_wide(value);
}

#ifdef __clang__
#define READ(size) __sanitizer_cov_load##size
#else
#define READ(size) __asan_load##size
#endif
UNCHECKED void READ(1)(void *place) { check_at(place); }
UNCHECKED void READ(2)(void *place) { check_at(place); }
UNCHECKED void READ(4)(void *place) { check_at(place); }
UNCHECKED void READ(8)(void *place) { check_wide_at(place); }

/* GCC does not count a plain local variable as memory, so its uses are seen below instead. */
#define COMPARISON(name) UNCHECKED void __sanitizer_cov_trace_##name
COMPARISON(cmp4)(uint32_t a, uint32_t b) { check(a); check(b); }
COMPARISON(cmp8)(uint64_t a, uint64_t b) { check_wide(a); check_wide(b); }
COMPARISON(cmpf)(float a, float b) { check_at(&a); check_at(&b); }
COMPARISON(cmpd)(double a, double b) { check_wide_at(&a); check_wide_at(&b); }
COMPARISON(const_cmp4)(uint32_t constant, uint32_t b) { (void) constant; check(b); }
COMPARISON(const_cmp8)(uint64_t constant, uint64_t b) { (void) constant; check_wide(b); }

/* With -ftrapv these do the arithmetic. They are unsigned, so that an overflow wraps. */
#define ARITHMETIC(name, sign) \
    UNCHECKED uint32_t __##name##vsi3(uint32_t a, uint32_t b) { check(a); check(b); return a sign b; } \
    UNCHECKED uint64_t __##name##vdi3(uint64_t a, uint64_t b) { check_wide(a); check_wide(b); return a sign b; }
ARITHMETIC(add, +)
ARITHMETIC(sub, -)
ARITHMETIC(mul, *)

#ifdef __cplusplus
}
#endif
