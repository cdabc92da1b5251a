/* A file of the source tree as a string. CMake must be told that the object depends on it. */
#ifndef APPS_EMBED_H
#define APPS_EMBED_H

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" SOURCE_FOLDER "/" path "\"\n"            \
            ".byte 0\n.popsection");                                                               \
    extern const char(name)[] __attribute__((visibility("hidden")))

#endif
