#include "tests/support/atoms.h"

#include <stdio.h>

void frame_write(const struct frame *frame, const char *path, const char *more)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fprintf(file, "A test\n\n%d atoms\n1 atom types\n", frame->count);
    for (int k = 0; k < 3; k++)
        fprintf(file, "%.17g %.17g %clo %chi\n", frame->low[k], frame->low[k] + frame->box[k],
                'x' + k, 'x' + k);
    fputs(more, file);
    for (int part = POSITION; part <= VELOCITY; part += 3) {
        fputs(part == POSITION ? "\nAtoms\n\n" : "\nVelocities\n\n", file);
        for (int i = 0; i < frame->count; i++) {
            const double *values = frame->atoms[i] + part;
            fprintf(file, "%d %s%.17g %.17g %.17g\n", i + 1, part == POSITION ? "1 " : "",
                    values[0], values[1], values[2]);
        }
    }
    fclose(file);
}

static double next_number(FILE *file)
{
    double value = 0;
    assert_int_equal(fscanf(file, "%lf ", &value), 1);
    return value;
}

static void expect_line(FILE *file, const char *text)
{
    char line[128];
    assert_non_null(fgets(line, sizeof line, file));
    assert_string_equal(line, text);
}

static void read_next(struct frame *frame, FILE *file)
{
    expect_line(file, "ITEM: TIMESTEP\n");
    frame->step = (int64_t)next_number(file);
    expect_line(file, "ITEM: NUMBER OF ATOMS\n");
    frame->count = (int)next_number(file);
    assert_in_range(frame->count, 1, MOST_ATOMS);
    expect_line(file, "ITEM: BOX BOUNDS pp pp pp\n");
    for (int k = 0; k < 3; k++) {
        frame->low[k] = next_number(file);
        frame->box[k] = next_number(file) - frame->low[k];
    }
    expect_line(file, "ITEM: ATOMS id type x y z ix iy iz vx vy vz fx fy fz\n");
    for (int i = 0; i < frame->count; i++) {
        double *atom = frame->atoms[i];
        assert_true(next_number(file) == i + 1);
        assert_true(next_number(file) == 1);
        for (int k = 0; k < 3; k++) {
            atom[k] = next_number(file);
            ASSERT_NEAR(atom[k], frame->low[k] + frame->box[k] / 2, frame->box[k] / 2 + 1e-9);
        }
        for (int k = 0; k < 3; k++)
            atom[k] += next_number(file) * frame->box[k];
        for (int v = VELOCITY; v < VALUES; v++)
            atom[v] = next_number(file);
    }
}

void frame_read(struct frame *frame, const char *path, int number)
{
    FILE *file = fopen(path, "re");
    assert_non_null(file);
    for (int f = 0; f <= number; f++)
        read_next(frame, file);
    fclose(file);
}

void assert_frames_near(const struct frame *frame, const struct frame *expected, int first, int end,
                        double tolerance)
{
    assert_int_equal(frame->count, expected->count);
    for (int i = 0; i < frame->count; i++)
        for (int v = first; v < end; v++)
            ASSERT_NEAR(frame->atoms[i][v], expected->atoms[i][v],
                        tolerance * (1 + fabs(expected->atoms[i][v])));
}
