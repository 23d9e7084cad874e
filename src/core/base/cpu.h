/* Which vector instructions the kernels may use. Every choice gives the same results. */
#ifndef FACEVW_BASE_CPU_H
#define FACEVW_BASE_CPU_H

/* From the narrowest to the widest, whatever the architecture. */
typedef enum FvwInstructions
{
	FVW_PLAIN_C,
	FVW_NEON,
	FVW_NEON_DOT,   /* with the dot product */
	FVW_AVX2,       /* with BMI2 */
	FVW_AVX512_VNNI /* with BW and VL */
} FvwInstructions;

#ifdef __x86_64__
#define FVW_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define FVW_TARGET_AVX512_VNNI                                                                     \
	__attribute__((target("avx512f,avx512bw,avx512vl,avx512vnni,bmi,bmi2")))
#endif

/* On ARM64, for the assembler alone: the compiler keeps to the instructions that it was told of. */
#ifdef __ARM_FEATURE_DOTPROD
#define FVW_ALLOW_DOT_PRODUCT ""
#else
#define FVW_ALLOW_DOT_PRODUCT ".arch armv8.2-a+dotprod\n\t"
#endif

/* A ceiling, for tests and benchmarks: an FvwInstructions. */
extern int fvw_instruction_limit;

/* The best set that this CPU has, up to the ceiling. */
extern FvwInstructions fvw_instructions(void);

#endif
