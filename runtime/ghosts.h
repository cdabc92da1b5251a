/* Halos between ranks. A span's edges are sent as soon as they are written, in messages of a few
 * megabytes, and wait as ghosts for whichever piece lies at the other rank's border. */
#ifndef YOKE_GHOSTS_H
#define YOKE_GHOSTS_H

#include "runtime/domain.h"

/** As exchange_prepare(). */
void ghosts_prepare(yoke_array *array, yoke_access access, struct tally *tally);

/** Add to the draft job the packing of any edge that a piece has towards another rank. */
void ghosts_pack(yoke_array *array, int part);

/** Once the packing is submitted: send the edges, and receive the ghosts. */
void ghosts_trade(yoke_array *array);

/** Add to the draft job the filling of the halo on one side of the span. */
void ghosts_unpack(yoke_array *array, enum side side, struct place halo);

#endif
