#pragma once

// Compiles a plain loop once for each instruction set, and lets the loader pick. ThreadSanitizer
// cannot run such resolvers, and Clang 14 cannot clone templates.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define AGELENS_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define AGELENS_VECTORISED
#endif
