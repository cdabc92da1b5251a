#ifndef CODELETS_LEAPFROG_MATH_H
#define CODELETS_LEAPFROG_MATH_H

#include "codelets/common/quad.h"
#include "codelets/leapfrog/leapfrog.h"

HOST_DEVICE void leapfrog_move(struct quad *position, struct quad *velocity, struct quad pull,
                               struct leapfrog_args args)
{
    for (int k = 0; k < 3; k++) {
        velocity->at[k] = (real)(velocity->at[k] + args.kick * pull.at[k]);
        position->at[k] = (real)(position->at[k] + args.drift * velocity->at[k]);
    }
}

HOST_DEVICE void leapfrog_add_energy(struct leapfrog_energy *energy, struct quad position,
                                     struct quad velocity, struct quad pull)
{
    const double half_mass = 0.5 * position.at[3];
    for (int k = 0; k < 3; k++)
        energy->kinetic += half_mass * velocity.at[k] * velocity.at[k];
    energy->potential += half_mass * pull.at[3];
}

#endif
