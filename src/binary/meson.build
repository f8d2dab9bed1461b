sources += files(
  'address_array.c',
  'build_id_read.c',
  'cfi/abi.c',
  'cfi/cfi_row.c',
  'cfi/cfi_table.c',
  'cfi/expression.c',
  'cfi/step.c',
  'elf/elf_compression.c',
  'elf/elf_file.c',
  'elf/elf_plt.c',
  'elf/elf_symbols.c',
  'module.c',
  'module_cfi.c',
  'module_kernel.c',
  'module_symbols.c',
  'range_map.c',
  'search.c',
  'symbols/demangle.c',
  'symbols/kallsyms.c',
  'symbols/perf_map.c',
  'symbols/symbol_table.c',
  'unwind.c',
)
# Linked statically, so that commands which read no binaries do not pay to load them.
libraries += [
  cc.find_library('iberty', static: true),
  dependency('libdeflate', static: true),
]
