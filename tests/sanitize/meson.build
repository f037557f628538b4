# What a build with -Db_sanitize needs. `./run asan` and `./run tsan` set one up, with Clang.
here = meson.current_source_dir()
out = meson.current_build_dir()

if sanitizer != 'none'
  add_project_arguments('-gline-tables-only', '-fno-sanitize-recover=all', language: ['c', 'cpp'])
endif
if sanitizer.contains('address')
  add_project_arguments('-D_GLIBCXX_ASSERTIONS',
    '-fno-sanitize=null,object-size',  # AddressSanitizer finds the same faults.
    '-fsanitize=fuzzer-no-link', '-fsanitize-coverage-ignorelist=' + here / 'unfuzzed.txt',
    language: 'cpp')
endif

# In a plain build, the target only tells the linter how to compile it.
glib_shim = shared_module('glib-shim', sanitizer == 'thread' ? [] : 'glib_quarks.c',
  sanitizer.contains('address') ? [] : 'glib_locks.c',
  c_args: '-fno-sanitize=all',
  link_args: '-Wl,-z,initfirst',
  dependencies: dependency('glib-2.0').partial_dependency(compile_args: true),
  build_by_default: false)
if sanitizer == 'none'
  subdir_done()
endif
build_env.set('LD_PRELOAD', glib_shim.full_path())
build_env.set('G_SLICE', 'always-malloc')

# Reports go to files, so that one from a child process cannot pass unseen. `run` looks for them.
common = 'abort_on_error=1:log_path=' + meson.project_build_root() / 'reports/report'
if sanitizer == 'thread'
  runtime = 'libtsan.so.2'  # GCC's: Clang 14's shared one crashes any program at its start.
  # The libraries are not instrumented, so their own memory accesses cannot be judged.
  build_env.set('TSAN_OPTIONS', common, 'ignore_noninstrumented_modules=1',
    'suppressions=' + here / 'races.txt', separator: ':')
else
  runtime = run_command(cpp.cmd_array(),
    '-print-file-name=libclang_rt.asan-@0@.so'.format(host_machine.cpu_family()),
    check: true).stdout().strip()
  # Before version 17, LeakSanitizer can misjudge where a library's thread-locals lie, and crash.
  build_env.set('ASAN_OPTIONS', common, 'quarantine_size_mb=32', 'intercept_tls_get_addr=0',
    separator: ':')
  build_env.set('UBSAN_OPTIONS', common, 'print_stacktrace=1', separator: ':')
  build_env.set('LSAN_OPTIONS', 'print_suppressions=0', 'suppressions=' + here / 'leaks.txt',
    separator: ':')
endif

# Other people's programs can load the plugin only after the sanitizer's runtime. These stand in for
# them, and `$AGELENS_HOST PROGRAM` does the same for any.
scanner = dependency('gstreamer-1.0').get_variable('pluginscannerdir') / 'gst-plugin-scanner'
foreach name, program : {'host': '', 'gst-plugin-scanner': scanner,
                         'gst-launch-1.0': '/usr/bin/gst-launch-1.0',
                         'gst-inspect-1.0': '/usr/bin/gst-inspect-1.0'}
  configure_file(input: 'host.in', output: name,
    configuration: {'RUNTIME': runtime, 'PROGRAM': program})
endforeach
build_env.prepend('PATH', out)
build_env.set('AGELENS_HOST', out / 'host')
build_env.set('GST_PLUGIN_SCANNER', out / 'gst-plugin-scanner')
build_env.set('GST_REGISTRY', out / 'registry.bin')
