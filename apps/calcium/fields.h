/* A run's fields, for ParaView. Each is NaN outside its compartment. */
#ifndef CALCIUM_FIELDS_H
#define CALCIUM_FIELDS_H

#include "apps/calcium/stack.h"

/** A nullptr path is none. */
yoke_status fields_write(const struct stack *stack, const char *path);

#endif
