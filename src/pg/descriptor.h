/* The type facedescriptor. */
#ifndef FACEVW_PG_DESCRIPTOR_H
#define FACEVW_PG_DESCRIPTOR_H

#include "fmgr.h"

#include "papers/descriptor.h"

/* The result points into the detoasted value. */
extern FvwDescriptor fvw_descriptor_from_datum(Datum value);

#endif
