# Only Clang can build it. Elsewhere, the target tells the linter how to compile it.
fuzz = executable('fuzz',
  'commands.cpp', 'files.cpp', 'main.cpp', 'metas.cpp', 'models.cpp', 'mutate_model.cpp',
  '../learn/drawn_faces.cpp',
  link_args: '-fsanitize=fuzzer',
  dependencies: [learn_dep, harness_dep, archive_command_dep, watch_command_dep],
  kwargs: test_options)
if not sanitizer.contains('address')
  subdir_done()
endif

# Each target's seeds and findings are replayed. `campaign` takes the names from these tests.
foreach name : ['network', 'recipe-model', 'focus', 'gallery', 'recipe', 'zones', 'labels', 'records',
                'photo', 'metas', 'container', 'results', 'config']
  seeds = meson.current_build_dir() / 'seeds' / name
  found = meson.current_source_dir() / 'found' / name
  test('fuzz-' + name, fuzz,
    args: ['--target=' + name, '--write-seeds=' + seeds, '-runs=0', '-detect_leaks=0', '-max_len=2000000',
           '-error_exitcode=1', seeds] +  # To Meson, libFuzzer's own 77 would mean "skipped".
          (import('fs').is_dir(found) ? [found] : []),
    suite: 'fuzz',
    env: build_env,
    timeout: 120)
endforeach
