torch_prefix = get_option('torch_prefix')
torch_dirs = torch_prefix == '' ? [] : [torch_prefix / 'lib']
torch_includes = (torch_prefix == '' ? '/usr' : torch_prefix) / 'include'
torch_libraries = []
foreach name : ['torch_cpu', 'c10']
  torch_libraries += cpp.find_library(name, dirs: torch_dirs, required: get_option('trainer'))
endforeach

if torch_libraries[0].found()
  # Only these files see LibTorch's headers, whose prefix may hold other copies of our libraries.
  fitting = static_library('fitting',
    'fit.cpp', 'losses.cpp', 'optimiser.cpp', 'torch_network.cpp',
    cpp_args: ['-O1', '-isystem' + torch_includes / 'torch/csrc/api/include'] +
              (torch_prefix == '' ? [] : ['-isystem' + torch_includes]),
    dependencies: learn_dep)
  executable('agelens-trainer',
    'age_task.cpp', 'augment.cpp', 'finder_task.cpp', 'main.cpp', 'photos.cpp', 'refiner_task.cpp',
    link_with: fitting,
    link_args: ['-Wl,--allow-shlib-undefined'],
    dependencies: [learn_dep, cli11, torch_libraries])
endif
