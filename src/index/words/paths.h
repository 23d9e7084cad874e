/* Offers FacevwScan to the planner. */
#ifndef FACEVW_INDEX_WORDS_PATHS_H
#define FACEVW_INDEX_WORDS_PATHS_H

/* Installs the planner's hooks and the setting facevw.enable_scan. */
extern void fvw_register_words_scan(void);

#endif
