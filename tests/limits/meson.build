# A sanitizer cannot start under a cap on the address space.
if sanitizer == 'none'
  test('limits', find_program('refusals.py'), env: build_env, depends: [agelens, plugin], timeout: 300)
endif
