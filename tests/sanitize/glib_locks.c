/* GLib builds its mutexes on futexes, which ThreadSanitizer cannot see, so all that GStreamer
 * guards with one would look like a race. Preloaded, this tells it of each. In a process without
 * the sanitizer it only passes the calls on. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define REAL(name)                                                    \
  static __typeof__(&name) found;                                     \
  __typeof__(&name) real = __atomic_load_n(&found, __ATOMIC_RELAXED); \
  if (real == NULL) __atomic_store_n(&found, real = in_glib(#name), __ATOMIC_RELAXED)
/* NOLINTEND(bugprone-macro-parentheses) */

__attribute__((weak)) void __tsan_acquire(void* address);
__attribute__((weak)) void __tsan_release(void* address);

/* Not RTLD_NEXT, which misses a GLib that only a loaded module needs. */
static void* in_glib(const char* name) {
  return dlsym(dlopen("libglib-2.0.so.0", RTLD_LAZY), name);
}

static void acquired(GMutex* mutex) {
  if (__tsan_acquire != NULL) __tsan_acquire(mutex);
}

static void releasing(GMutex* mutex) {
  if (__tsan_release != NULL) __tsan_release(mutex);
}

void g_mutex_lock(GMutex* mutex) {
  REAL(g_mutex_lock);
  real(mutex);
  acquired(mutex);
}

gboolean g_mutex_trylock(GMutex* mutex) {
  REAL(g_mutex_trylock);
  const gboolean locked = real(mutex);
  if (locked) acquired(mutex);
  return locked;
}

void g_mutex_unlock(GMutex* mutex) {
  REAL(g_mutex_unlock);
  releasing(mutex);
  real(mutex);
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  REAL(g_cond_wait);
  releasing(mutex);
  real(cond, mutex);
  acquired(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  REAL(g_cond_wait_until);
  releasing(mutex);
  const gboolean signalled = real(cond, mutex, end_time);
  acquired(mutex);
  return signalled;
}
