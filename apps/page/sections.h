/* The parts of the page. Each takes JSON that may lack any member. */
#ifndef PAGE_SECTIONS_H
#define PAGE_SECTIONS_H

#include "apps/page/html.h"

/** What limited a run, and why devices were idle, as a list of sentences. */
void put_verdict(FILE *page, const json_t *report);

/** All about one run. */
void put_run(FILE *page, const json_t *report);

/** Bars of the rates of a comparison's entries. */
void put_rates(FILE *page, const json_t *entries, const char *unit);

/** All about a comparison, with each scheduler's typical run. */
void put_comparison(FILE *page, const json_t *summary);

#endif
