/* The user's folder for what one run learns and the next can use. */
#ifndef YOKE_CACHE_H
#define YOKE_CACHE_H

#include <stddef.h>

/** The path of `name` in it. False if there is no such folder, or `size` is too small. */
bool cache_path(char *path, size_t size, const char *name);

/** Try to make the folders that lead to a file. */
void cache_make_folders(char *path);

#endif
