command_sources = files(
  'input_options.c',
  'command.c',
  'evlist.c',
  'main.c',
  'version.c',
)
