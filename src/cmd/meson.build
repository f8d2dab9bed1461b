command_sources = files(
  'command.c',
  'evlist.c',
  'main.c',
  'version.c',
)
