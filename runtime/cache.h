/* The user's folder for what one run learns and the next can use. */
#ifndef YOKE_CACHE_H
#define YOKE_CACHE_H

#include <stddef.h>
#include <stdint.h>

/** The path of `name` in it. False if there is no such folder, or `size` is too small. */
bool cache_path(char *path, size_t size, const char *name);

/** Try to make the folders that lead to a file. */
void cache_make_folders(char *path);

/** False unless the file has `count` numbers that were stored under `key`, each from 0 to 1e9. */
bool cache_load(const char *path, uint32_t key, double numbers[], int count);

/** Replace the file, or else leave it as it was. */
void cache_store(const char *path, uint32_t key, const double numbers[], int count);

#endif
