/* Kernels for ARM64, with and without its optional dot product. */
#include "exact/kernels.h"

#ifdef __aarch64__

#include <arm_neon.h>

#include "base/cpu.h"

/* Sixteen bytes of code times the probe's values for their lower and their upper halves. */
FVW_INLINE int32x4_t
add_products(int32x4_t sums, uint8x16_t both, int8x16_t for_lower, int8x16_t for_upper, bool dot)
{
	int8x16_t lower = vreinterpretq_s8_u8(vandq_u8(both, vdupq_n_u8(0x0f)));
	int8x16_t upper = vreinterpretq_s8_u8(vshrq_n_u8(both, 4));

	if (dot)
	{
		/* Written out because the intrinsic cannot share a function with code for older CPUs. */
		__asm__(FVW_ALLOW_DOT_PRODUCT "sdot %0.4s, %1.16b, %2.16b\n\tsdot %0.4s, %3.16b, %4.16b"
				: "+&w"(sums)
				: "w"(lower), "w"(for_lower), "w"(upper), "w"(for_upper));
		return sums;
	}

	/* Four products of a half and a byte fit 16 bits. */
	int16x8_t products = vmull_s8(vget_low_s8(lower), vget_low_s8(for_lower));

	products = vmlal_high_s8(products, lower, for_lower);
	products = vmlal_s8(products, vget_low_s8(upper), vget_low_s8(for_upper));
	products = vmlal_high_s8(products, upper, for_upper);
	return vpadalq_s16(sums, products);
}

FVW_INLINE void
multiply_group(const uint8_t *codes, int stride, int blocks, const int8_t *values, int32_t *sums,
	const uint8_t *upcoming, bool dot)
{
	int32x4_t rows[FVW_ROW_GROUP] = {0};

	for (int block = 0; block < blocks; block++, codes += FVW_CODE_BLOCK)
	{
		int8x16x4_t probe = vld1q_s8_x4(values + block * FVW_POINT_BLOCK);

		__builtin_prefetch(upcoming + 64 * block);
#pragma GCC unroll 4
		for (int row = 0; row < FVW_ROW_GROUP; row++)
		{
			const uint8_t *code = codes + row * stride;

			rows[row] = add_products(rows[row], vld1q_u8(code), probe.val[0], probe.val[2], dot);
			rows[row] =
				add_products(rows[row], vld1q_u8(code + 16), probe.val[1], probe.val[3], dot);
		}
	}
	vst1q_s32(sums, vpaddq_s32(vpaddq_s32(rows[0], rows[1]), vpaddq_s32(rows[2], rows[3])));
}

FVW_INLINE void
multiply_group_without_dot(const uint8_t *codes, int stride, int blocks, const int8_t *values,
	int32_t *sums, const uint8_t *upcoming)
{
	multiply_group(codes, stride, blocks, values, sums, upcoming, false);
}

FVW_INLINE void
multiply_group_with_dot(const uint8_t *codes, int stride, int blocks, const int8_t *values,
	int32_t *sums, const uint8_t *upcoming)
{
	multiply_group(codes, stride, blocks, values, sums, upcoming, true);
}

static void
multiply_without_dot(const uint8_t *codes, int count, const FvwRoundedProbe *probe,
	int32_t *restrict sums, const uint8_t *upcoming)
{
	fvw_multiply(multiply_group_without_dot, codes, count, probe, sums, upcoming);
}

static void
multiply_with_dot(const uint8_t *codes, int count, const FvwRoundedProbe *probe,
	int32_t *restrict sums, const uint8_t *upcoming)
{
	fvw_multiply(multiply_group_with_dot, codes, count, probe, sums, upcoming);
}

const FvwCodeKernels fvw_neon_code_kernels = {multiply_without_dot, fvw_mark_near, fvw_checksum};
const FvwCodeKernels fvw_neon_dot_code_kernels = {multiply_with_dot, fvw_mark_near, fvw_checksum};

#endif
