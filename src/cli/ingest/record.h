/* The record of an examination, as JSON objects from fvw_alloc. */
#ifndef FACEVW_CLI_INGEST_RECORD_H
#define FACEVW_CLI_INGEST_RECORD_H

#include "cli/examine/models.h"
#include "footage/examine.h"

/* Equal settings give equal text. */
extern char *fvw_settings_json(const FvwExamineSettings *settings);

extern char *fvw_record_json(
	const FvwExamination *examination, const FvwModels *models, int64_t file_size);

#endif
