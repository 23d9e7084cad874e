#include "method/method.h"

#include <strings.h>

#include "base/arithmetic.h"
#include "method/sift_words.h"

static const FvwMethod *const methods[] = {&fvw_lbp_method, &fvw_ldp_method, &fvw_intensity_method,
	&fvw_sift_method, &fvw_whitened_method, &fvw_embedding_method};

const FvwMethod *
fvw_default_method(FvwInput input)
{
	return input == FVW_IMAGES ? &fvw_whitened_method : &fvw_embedding_method;
}

const FvwMethod *
fvw_method_named(const char *name)
{
	for (int i = 0; i < FVW_LENGTH(methods); i++)
		if (strcasecmp(methods[i]->name, name) == 0)
			return methods[i];
	fvw_fail(FVW_BAD_ARGUMENT, "The methods are: whitened, embedding, lbp, ldp, intensity, sift.",
		"method \"%s\" does not exist", name);
}

const FvwMethod *
fvw_method_numbered(int32_t number)
{
	for (int i = 0; i < FVW_LENGTH(methods); i++)
		if (methods[i]->number == number)
			return methods[i];
	return NULL;
}
