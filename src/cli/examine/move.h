/* Gives a gallery the embeddings of another model, from its stored pictures. */
#ifndef FACEVW_CLI_EXAMINE_MOVE_H
#define FACEVW_CLI_EXAMINE_MOVE_H

#include "cli/examine/models.h"

/* To the recogniser that has been chosen. Ends the program on failure; a new call goes on. */
extern void fvw_move_gallery(const FvwGallery *gallery, const FvwModels *models, int jobs);

#endif
