/* The built-in cases, each of mass 1 and at rest at the origin. A Plummer sphere's radii invert the
 * enclosed mass, and its speeds are drawn by rejection from the isotropic distribution function. */
#include "apps/common/threads.h"
#include "apps/nbody/nbody.h"
#include "codelets/common/draws.h"

#include <math.h>

enum { BLOCK = 2048 }; /* bodies that a thread draws at once */

static const double SCALE_RADIUS = 3 * M_PI / 16;
static const double MASS_KEPT = 0.999; /* the rest would lie very far out */

static const double DISC_MASS = 0.2, DISC_KEPT = 0.85; /* parts of a galaxy, and of a sphere */
static const double DISC_THICKNESS = 0.03, DISC_STIRRING = 0.1; /* parts of radius and speed */
static const double DISC_TILTS[] = {0.2, 1};                    /* radians from the orbit's plane */
static const double APART = 8, CLOSEST = 1.5;

static void point_anywhere(struct draws *draws, double length, double out[3])
{
    const double height = 2 * draw_uniform(draws) - 1;
    const double angle = 2 * M_PI * draw_uniform(draws);
    out[0] = length * sqrt(1 - height * height) * cos(angle);
    out[1] = length * sqrt(1 - height * height) * sin(angle);
    out[2] = length * height;
}

/* A fraction q of the escape speed, with density q^2 (1 - q^2)^(7/2), which stays below 0.1. */
static double speed_fraction(struct draws *draws)
{
    for (;;) {
        const double q = draw_uniform(draws);
        const double rest = 1 - q * q;
        if (0.1 * draw_uniform(draws) < q * q * rest * rest * rest * sqrt(rest))
            return q;
    }
}

static double radius_holding(double mass)
{
    return SCALE_RADIUS / sqrt(pow(mass, -2.0 / 3) - 1);
}

/* `pull` is G times the sphere's mass. */
static struct body sphere_body(struct draws *draws, double pull)
{
    const double radius = radius_holding(MASS_KEPT * draw_uniform(draws));
    const double escape = sqrt(2 * pull / hypot(radius, SCALE_RADIUS));
    struct body body = {};
    point_anywhere(draws, radius, body.position);
    point_anywhere(draws, escape * speed_fraction(draws), body.velocity);
    return body;
}

/* The sphere's radii, flattened, on nearly circular orbits. */
static struct body disc_body(struct draws *draws, double pull, double tilt)
{
    const double within = DISC_KEPT * draw_uniform(draws);
    const double radius = radius_holding(within);
    const double speed = sqrt(pull * within / radius);
    const double angle = 2 * M_PI * draw_uniform(draws);
    const double axes[2][3] = {{1, 0, 0}, {0, cos(tilt), sin(tilt)}};
    struct body body = {};
    point_anywhere(draws, DISC_THICKNESS * radius, body.position);
    point_anywhere(draws, DISC_STIRRING * speed, body.velocity);
    for (int k = 0; k < 3; k++) {
        body.position[k] += radius * (cos(angle) * axes[0][k] + sin(angle) * axes[1][k]);
        body.velocity[k] += speed * (cos(angle) * axes[1][k] - sin(angle) * axes[0][k]);
    }
    return body;
}

/* Bodies go in turn to the two haloes and the two discs. The galaxies start on a parabola. */
static struct body galaxy_body(struct draws *draws, int64_t index, int64_t count, double gravity)
{
    const int galaxy = (int)(index % 2);
    const bool disc = index % 4 >= 2;
    struct body body =
        disc ? disc_body(draws, gravity / 2, DISC_TILTS[galaxy]) : sphere_body(draws, gravity / 2);
    const int64_t fellows = (count - index % 4 + 3) / 4;
    body.mass = (disc ? DISC_MASS : 1 - DISC_MASS) / 2 / (double)fellows;
    const double half = galaxy ? 0.5 : -0.5;
    const double speed = sqrt(2 * gravity / APART);
    body.position[0] += half * APART;
    body.velocity[0] -= half * speed * sqrt(1 - CLOSEST / APART);
    body.velocity[1] += half * speed * sqrt(CLOSEST / APART);
    return body;
}

struct drawing {
    enum scene scene;
    int64_t count;
    uint64_t seed;
    double gravity;
    struct batch batch;
};

static yoke_status draw_block(void *context, int64_t block, int)
{
    const struct drawing *drawing = context;
    struct body *bodies = drawing->batch.at;
    for (int64_t i = block * BLOCK; i < (block + 1) * BLOCK && i < drawing->batch.count; i++) {
        const int64_t index = drawing->batch.first + i;
        struct draws draws = draws_for(drawing->seed, (uint64_t)index, 0);
        if (drawing->scene == GALAXIES) {
            bodies[i] = galaxy_body(&draws, index, drawing->count, drawing->gravity);
        } else {
            bodies[i] = sphere_body(&draws, drawing->gravity);
            bodies[i].mass = 1 / (double)drawing->count;
        }
    }
    return YOKE_OK;
}

yoke_status bodies_draw(enum scene scene, int64_t count, uint64_t seed, double gravity,
                        struct rows *out)
{
    YOKE_REQUIRE(scene != GALAXIES || count >= 4, YOKE_ERR_INPUT,
                 "two galaxies need 4 bodies at the least");
    YOKE_TRY(rows_create(out, count));
    struct drawing drawing = {scene, count, seed, gravity, {}};
    for (int64_t round = 0; round < rows_rounds(out); round++) {
        drawing.batch = rows_batch(out, round);
        YOKE_TRY(threads_run((drawing.batch.count + BLOCK - 1) / BLOCK, draw_block, &drawing));
    }
    threads_end();
    struct body *const end = (struct body *)out->at + out->held;
    double mean[6] = {}; /* position, then velocity */
    for (const struct body *body = out->at; body < end; body++)
        for (int k = 0; k < 3; k++) {
            mean[k] += body->mass * body->position[k];
            mean[3 + k] += body->mass * body->velocity[k];
        }
    yoke_combine(mean, 6, YOKE_SUM);
    for (struct body *body = out->at; body < end; body++)
        for (int k = 0; k < 3; k++) {
            body->position[k] -= mean[k];
            body->velocity[k] -= mean[3 + k];
        }
    return YOKE_OK;
}
