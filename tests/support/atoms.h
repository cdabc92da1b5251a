/* The files of yoke lj, for its tests. */
#ifndef TESTS_ATOMS_H
#define TESTS_ATOMS_H

#include "tests/support/command.h"

enum { MOST_ATOMS = 1000, POSITION = 0, VELOCITY = 3, FORCE = 6, VALUES = 9 };

/** Ids count from 1, and positions are not wrapped. */
struct frame {
    int count;
    int64_t step;
    double low[3], box[3];
    double atoms[MOST_ATOMS][VALUES];
};

/** A data file, with `more` before its atoms. */
void frame_write(const struct frame *frame, const char *path, const char *more);

/** Read frame `number` of a trajectory. */
void frame_read(struct frame *frame, const char *path, int number);

/** In values `first` to `end` of each atom. */
void assert_frames_near(const struct frame *frame, const struct frame *expected, int first, int end,
                        double tolerance);

#endif
