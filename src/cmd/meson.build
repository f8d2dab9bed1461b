command_sources = files(
  'report.c',
  'report_options.c',
  'command.c',
  'evlist.c',
  'input_options.c',
  'main.c',
  'record.c',
  'script.c',
  'version.c',
)
