/* libnek_jit: compiles a source at run time, as nekc would, and loads it. C99.

   Any number of threads may call these functions at once. None of them prints.
   Those that return an int give NEK_SUCCESS, or another nek_status with the
   reason in nek_jit_diagnostics(). */

#ifndef NEK_JIT_H
#define NEK_JIT_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */

#include "nek.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nek_jit nek_jit;
typedef void (*nek_jit_function)(void);

/* Compiles the file at `path`, or else `text` as if that file held it. A path
   that ends in .mlir is NektarIR. `options` is null, or a list of words that
   ends with a null: the options that every command of nekc has, and
     --cache DIR       in place of NEK_JIT_CACHE, or else ~/.cache/nekc
     --cache-size MIB  the most to keep there; 1024 by default
     --no-cache
   On failure *out is null. */
int nek_jit_compile(const char *path, const char *text,
                    const char *const *options, nek_jit **out);

/* Frees the code and the module, so destroy their contexts first. Accepts
   null. */
void nek_jit_destroy(nek_jit *jit);

/* For nek_create. Null for NektarIR, which has no descriptor. */
const nek_module *nek_jit_module(const nek_jit *jit);

/* A kernel, or a function of NektarIR, to be cast to its type. Null if there is
   none of that name. */
nek_jit_function nek_jit_find(const nek_jit *jit, const char *name);

/* 1 if the code came from the cache, and 0 if it was compiled. */
int nek_jit_was_cached(const nek_jit *jit);

/* The compiled code as *size bytes, which last until nek_jit_destroy. */
const void *nek_jit_image(const nek_jit *jit, int64_t *size);

/* Loads an image without its sources, in this process or in another one. It is
   code that will run, so take it only from where you would take a library. On
   failure *out is null. */
int nek_jit_load(const void *image, int64_t size, nek_jit **out);

/* Removes the entries of the cache in `folder`, or for null in the default one.
   Other files stay, and so does loaded code. */
int nek_jit_clear_cache(const char *folder);

/* The errors and warnings of this thread's last nek_jit_compile, nek_jit_load
   or nek_jit_clear_cache, as nekc would print them; empty if there were
   none. */
const char *nek_jit_diagnostics(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif /* NEK_JIT_H */
