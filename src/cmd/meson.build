command_sources = files(
  'command.c',
  'main.c',
  'version.c',
)
