/* GLib never frees a table of quarks that it has outgrown, since other threads may be reading it
 * (quark_new in gquark.c). Its stack ends at g_malloc, so a suppression would hide every leak of a
 * GLib object too. Preloaded, this knows the tables by their sizes instead. */
#include <stddef.h>

typedef void MallocHook(const volatile void* block, size_t size);
typedef void FreeHook(const volatile void* block);

__attribute__((weak)) int __sanitizer_install_malloc_and_free_hooks(MallocHook*, FreeHook*);
__attribute__((weak)) void __lsan_ignore_object(const void* block);

static void allocated(const volatile void* block, size_t size) {
  const size_t step = 2048 * sizeof(char*);
  if (size > 0 && size <= 3 * step && size % step == 0) __lsan_ignore_object((const void*)block);
}

static void freed(const volatile void* block) {
  (void)block;
}

/* Linked with -z initfirst, this runs before GLib makes its first table. */
__attribute__((constructor)) static void start(void) {
  if (__lsan_ignore_object != NULL) __sanitizer_install_malloc_and_free_hooks(allocated, freed);
}
