/* The kernels in plain C, against which the others are tested, and the choice among them. */
#include "exact/kernels.h"

#include "base/cpu.h"

static void
multiply(const uint8_t *codes, int count, const FvwRoundedProbe *probe, int32_t *sums,
	const uint8_t *upcoming)
{
	for (int row = 0; row < count; row++)
	{
		int32_t sum = 0;

		for (int start = 0; start < probe->count; start += FVW_POINT_BLOCK, codes += FVW_CODE_BLOCK)
			for (int i = 0; i < FVW_CODE_BLOCK; i++)
				sum += (codes[i] & 0x0f) * probe->values[start + i] +
					   (codes[i] >> 4) * probe->values[start + FVW_CODE_BLOCK + i];
		sums[row] = sum;
	}
}

static const FvwCodeKernels plain_kernels = {multiply, fvw_mark_near, fvw_checksum};

const FvwCodeKernels *
fvw_code_kernels(void)
{
	switch (fvw_instructions())
	{
#ifdef __x86_64__
		case FVW_AVX512_VNNI:
			return &fvw_avx512_code_kernels;
		case FVW_AVX2:
			return &fvw_avx2_code_kernels;
#elif defined(__aarch64__)
		case FVW_NEON_DOT:
			return &fvw_neon_dot_code_kernels;
		case FVW_NEON:
			return &fvw_neon_code_kernels;
#endif
		default:
			return &plain_kernels;
	}
}
