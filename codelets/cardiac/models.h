/* The table of cell models. The file of NAME defines NAME_STATES, NAME_FACTS and a function NAME.
 */
#ifndef CODELETS_CARDIAC_MODELS_H
#define CODELETS_CARDIAC_MODELS_H

#include "codelets/cardiac/models/grandi.h"
#include "codelets/cardiac/models/lr91.h"
#include "codelets/cardiac/models/ord.h"
#include "codelets/cardiac/models/tp06.h"

#define EACH_MODEL(ROW) ROW(lr91) ROW(tp06) ROW(grandi) ROW(ord)

#define MODEL_NUMBER(name) MODEL_##name,
enum { EACH_MODEL(MODEL_NUMBER) };

/* NOLINTBEGIN(bugprone-macro-parentheses): these are parts of a sum */
#define ONE_MORE(name, value) +1
#define STATE_COUNT(name) (0 name##_STATES(ONE_MORE))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
