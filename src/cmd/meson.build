command_sources = files(
  'command.c',
  'evlist.c',
  'input_options.c',
  'main.c',
  'record.c',
  'script.c',
  'version.c',
)
