#include "base/cpu.h"

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

int fvw_instruction_limit = FVW_AVX512_VNNI;

FvwInstructions
fvw_instructions(void)
{
#ifdef __x86_64__
	if (fvw_instruction_limit >= FVW_AVX2 && __builtin_cpu_supports("avx2") &&
		__builtin_cpu_supports("bmi2"))
	{
		if (fvw_instruction_limit >= FVW_AVX512_VNNI && __builtin_cpu_supports("avx512vnni") &&
			__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
			return FVW_AVX512_VNNI;
		return FVW_AVX2;
	}
#elif defined(__aarch64__)
	if (fvw_instruction_limit >= FVW_NEON_DOT && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP))
		return FVW_NEON_DOT;
	if (fvw_instruction_limit >= FVW_NEON)
		return FVW_NEON;
#endif
	return FVW_PLAIN_C;
}
