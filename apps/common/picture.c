#include "apps/common/picture.h"

#include "apps/common/output.h"

#include <math.h>
#include <png.h>

enum {
    SMALLEST_SIDE = 512,
    LARGEST_SIDE = 4096,
    COLOURS = 255
}; /* of the longer side, in pixels */

static double value_at(const struct picture *picture, int64_t index)
{
    return picture->value_size == sizeof(double) ? ((const double *)picture->values)[index]
                                                 : ((const float *)picture->values)[index];
}

/* It grows steadily lighter, so it reads in grey too. */
static void make_palette(png_color palette[COLOURS])
{
    static const double STOPS[][3] = {
        {20, 20, 70}, {40, 80, 150}, {30, 150, 150}, {130, 200, 90}, {255, 235, 90}};
    for (int i = 0; i < COLOURS; i++) {
        const double place = 4.0 * i / COLOURS;
        const int stop = (int)place;
        png_byte rgb[3];
        for (int k = 0; k < 3; k++)
            rgb[k] =
                (png_byte)(STOPS[stop][k] + (place - stop) * (STOPS[stop + 1][k] - STOPS[stop][k]));
        palette[i] = (png_color){rgb[0], rgb[1], rgb[2]};
    }
}

/* Whole pixels to a value, or whole values to a pixel. */
static int64_t pixels_for(int64_t values, int64_t longer)
{
    if (longer <= LARGEST_SIDE)
        return values * ((SMALLEST_SIDE - 1) / longer + 1);
    return (values - 1) / ((longer - 1) / LARGEST_SIDE + 1) + 1;
}

static void encode(png_structp png, png_infop info, const struct picture *picture)
{
    double least = INFINITY;
    double greatest = -INFINITY;
    for (int64_t i = 0; i < picture->width * picture->height; i++) {
        least = fmin(least, value_at(picture, i));
        greatest = fmax(greatest, value_at(picture, i));
    }
    const int64_t longer = picture->width > picture->height ? picture->width : picture->height;
    const int64_t width = pixels_for(picture->width, longer);
    const int64_t height = pixels_for(picture->height, longer);
    png_color palette[COLOURS + 1] = {[COLOURS] = {255, 255, 255}};
    make_palette(palette);
    char key[] = "Comment";
    char comment[160];
    snprintf(comment, sizeof comment, "%s from %.9g (dark blue) to %.9g (yellow)", picture->name,
             least, greatest);
    png_set_IHDR(png, info, (png_uint_32)width, (png_uint_32)height, 8, PNG_COLOR_TYPE_PALETTE,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_PLTE(png, info, palette, COLOURS + 1);
    png_set_text(png, info,
                 &(png_text){.compression = PNG_TEXT_COMPRESSION_NONE, .key = key, .text = comment},
                 1);
    png_write_info(png, info);

    png_byte row[LARGEST_SIDE];
    for (int64_t y = height - 1; y >= 0; y--) {
        const int64_t start = y * picture->height / height * picture->width;
        for (int64_t x = 0; x < width; x++) {
            const double value = value_at(picture, start + x * picture->width / width);
            /* fmax turns the NaN of a flat plane into 0. */
            row[x] = isnan(value) ? COLOURS
                                  : (png_byte)lround(fmax(0, (value - least) / (greatest - least)) *
                                                     (COLOURS - 1));
        }
        png_write_row(png, row);
    }
    png_write_end(png, nullptr);
}

static void on_error(png_structp png, png_const_charp message)
{
    const struct output *output = png_get_error_ptr(png);
    yoke_set_error("cannot write %s: %s", output->path, message);
    png_longjmp(png, 1);
}

static yoke_status try_encoding(png_structp png, png_infop info, const struct picture *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return YOKE_ERR_RUN;
    encode(png, info, picture);
    return YOKE_OK;
}

yoke_status picture_write(const char *path, const struct picture *picture)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &output, on_error, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, output.file);
    const yoke_status status =
        info ? try_encoding(png, info, picture) : YOKE_FAIL(YOKE_ERR_RUN, "out of memory");
    png_destroy_write_struct(&png, &info);
    return output_close(&output, status);
}
