/* Atoms as text, in two of LAMMPS's formats. */
#include "apps/common/output.h"
#include "apps/lj/atoms.h"

#include <inttypes.h>

enum { FRAME_BATCH = 1 << 14, FRAME_DIGITS = 12, ALL_DIGITS = 17 };

static void print_vector(FILE *file, const double vector[3], int digits)
{
    fprintf(file, " %.*g %.*g %.*g", digits, vector[0], digits, vector[1], digits, vector[2]);
}

/* id type x y z ix iy iz */
static void print_place(FILE *file, const struct atoms *atoms, int64_t index, int digits)
{
    const struct label label = atoms_label(atoms, index);
    double at[3];
    int64_t images[3];
    for (int k = 0; k < 3; k++)
        at[k] = atoms->sample.low[k] + atoms_wrap(atoms, index, k, &images[k]);
    fprintf(file, "%" PRId64 " %d", label.id, label.type);
    print_vector(file, at, digits);
    fprintf(file, " %" PRId64 " %" PRId64 " %" PRId64, images[0], images[1], images[2]);
}

static void print_data(FILE *file, const struct atoms *atoms, int64_t step)
{
    const struct sample *sample = &atoms->sample;
    fprintf(file, "LAMMPS data file from yoke lj, timestep = %" PRId64 ", units = lj\n\n", step);
    fprintf(file, "%" PRId64 " atoms\n%d atom types\n\n", sample->count, sample->types);
    for (int k = 0; k < 3; k++)
        fprintf(file, "%.17g %.17g %clo %chi\n", sample->low[k], sample->high[k], 'x' + k, 'x' + k);
    fputs("\nMasses\n\n", file);
    for (int type = 1; type <= sample->types; type++)
        fprintf(file, "%d %.17g\n", type, sample->mass);
    /* LAMMPS reads this section only after a pair_style, so it is left out where it says nothing.
     */
    const bool reduced = sample->epsilon == 1 && sample->sigma == 1 && sample->cutoff == 0;
    for (int type = 1; !reduced && type <= sample->types; type++) {
        fprintf(file, "%s%d %.17g %.17g", type == 1 ? "\nPair Coeffs # lj/cut\n\n" : "", type,
                sample->epsilon, sample->sigma);
        if (sample->cutoff > 0)
            fprintf(file, " %.17g", sample->cutoff);
        fputc('\n', file);
    }
    fputs("\nAtoms # atomic\n\n", file);
    for (int64_t i = 0; i < sample->count; i++) {
        print_place(file, atoms, i, ALL_DIGITS);
        fputc('\n', file);
    }
    fputs("\nVelocities\n\n", file);
    for (int64_t i = 0; i < sample->count; i++) {
        fprintf(file, "%" PRId64, atoms_label(atoms, i).id);
        print_vector(file, atoms->at[i].velocity, ALL_DIGITS);
        fputc('\n', file);
    }
}

yoke_status atoms_write(const struct atoms *atoms, const char *path, int64_t step)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    if (output.file)
        print_data(output.file, atoms, step);
    return output_close(&output, YOKE_OK);
}

/* Some of a frame's atoms. */
struct portion {
    const struct atoms *atoms;
    int64_t step, first;
};

static void print_frame(FILE *file, const void *context)
{
    const struct portion *portion = context;
    const struct atoms *atoms = portion->atoms;
    const int64_t first = portion->first;
    const struct sample *sample = &atoms->sample;
    if (first == 0) {
        fprintf(file,
                "ITEM: TIMESTEP\n%" PRId64 "\nITEM: NUMBER OF ATOMS\n%" PRId64
                "\nITEM: BOX BOUNDS pp pp pp\n",
                portion->step, sample->count);
        for (int k = 0; k < 3; k++)
            fprintf(file, "%.17g %.17g\n", sample->low[k], sample->high[k]);
        fputs("ITEM: ATOMS id type x y z ix iy iz vx vy vz fx fy fz\n", file);
    }
    for (int64_t i = first; i < first + FRAME_BATCH && i < sample->count; i++) {
        print_place(file, atoms, i, FRAME_DIGITS);
        print_vector(file, atoms->at[i].velocity, FRAME_DIGITS);
        print_vector(file, atoms->forces[i], FRAME_DIGITS);
        fputc('\n', file);
    }
}

yoke_status atoms_dump(const struct atoms *atoms, struct ledger *trajectory, int64_t step)
{
    const struct extent before = *trajectory->extent;
    yoke_status status = ledger_rewind(trajectory);
    for (int64_t first = 0; status == YOKE_OK && first < atoms->sample.count; first += FRAME_BATCH)
        status = ledger_print(trajectory, print_frame, &(struct portion){atoms, step, first});
    if (status != YOKE_OK) {
        *trajectory->extent = before;
        ledger_rewind(trajectory);
    }
    return status;
}
